//! iCalendar. Each event is cut out of the file and parsed alone, so that a bad one has a line
//! number and does not take the others with it. An event that repeats gives a row for each date.

mod event;
mod recurrence;
mod time;

use std::collections::HashMap;

use anyhow::{Result, anyhow, ensure};
use jiff::Timestamp;

use crate::import::table::Table;
use event::CalendarEvent;

/// The lines of one event, without those of the alarms inside it.
struct EventSource {
    line: usize,
    text: String,
}

pub fn is_calendar(text: &str) -> bool {
    starts_with_ignoring_case(text.trim_start(), "BEGIN:VCALENDAR")
}

pub fn read(text: &str) -> Result<Table> {
    let calendar_zone = text.lines().find_map(|line| line.strip_prefix("X-WR-TIMEZONE:"));
    let calendar_zone = calendar_zone.and_then(|name| time::find_zone(name.trim()));
    let mut events = Vec::new();
    for source in cut_events(text)? {
        events.push((source.line, CalendarEvent::parse(&source.text, calendar_zone.as_ref())));
    }

    // An event with a RECURRENCE-ID moves or cancels one date of the series that has its UID.
    let mut replaced_by_uid: HashMap<String, Vec<_>> = HashMap::new();
    for event in events.iter().filter_map(|(_, event)| event.as_ref().ok()) {
        if let (Some(uid), Some(replaced)) = (&event.uid, &event.replaces) {
            replaced_by_uid.entry(uid.clone()).or_default().push(replaced.clone());
        }
    }

    let mut table = Table::default();
    let mut has_endless_series = false;
    for (line, event) in events {
        let dated_event = event.and_then(|mut event| {
            if event.replaces.is_none()
                && let Some(replaced) =
                    event.uid.as_ref().and_then(|uid| replaced_by_uid.remove(uid))
            {
                event.recurrence.excluded.extend(replaced);
            }
            event.check_is_public()?;
            let starts = event.recurrence.starts(&event.start, Timestamp::now())?;
            Ok((event, starts))
        });
        match dated_event {
            Ok((event, starts)) => {
                has_endless_series |= event.recurrence.is_endless();
                for start in starts {
                    table.push_named(line, event.values_at(start))?;
                }
            }
            Err(cause) => table.push_named(line, Err(anyhow!("{cause:#}")))?,
        }
    }
    if has_endless_series {
        let note = "An event that repeats without end is read for one year ahead.";
        table.notes.push(note.into());
    }
    Ok(table)
}

fn cut_events(text: &str) -> Result<Vec<EventSource>> {
    let mut events = Vec::new();
    let mut open_event: Option<EventSource> = None;
    let mut inner_depth = 0;
    for (index, line) in text.lines().enumerate() {
        let Some(event) = &mut open_event else {
            if starts_with_ignoring_case(line, "BEGIN:VEVENT") {
                open_event = Some(EventSource { line: index + 1, text: String::new() });
            }
            continue;
        };
        if starts_with_ignoring_case(line, "BEGIN:") {
            inner_depth += 1;
        } else if starts_with_ignoring_case(line, "END:") {
            match inner_depth {
                0 => events.extend(open_event.take()),
                _ => inner_depth -= 1,
            }
        } else if inner_depth == 0 && !line.is_empty() {
            event.text.push_str(line);
            event.text.push('\n');
        }
    }
    let last_line = text.trim_end().lines().next_back().unwrap_or_default();
    let is_whole = open_event.is_none() && starts_with_ignoring_case(last_line, "END:VCALENDAR");
    ensure!(is_whole, "it ends in the middle of its calendar");
    Ok(events)
}

fn starts_with_ignoring_case(text: &str, start: &str) -> bool {
    text.get(..start.len()).is_some_and(|own_start| own_start.eq_ignore_ascii_case(start))
}
