//! One event of a calendar, and the row that it gives for each of its dates.

use anyhow::{Context, Result, anyhow, ensure};
use icalendar::parser::{Property, read_calendar_simple, unfold};
use jiff::{Span, ToSpan, civil::DateTime, tz::TimeZone};

use super::{
    recurrence::Recurrence,
    time::{CalendarTime, find_zone},
};
use crate::import::{table::NamedValues, values::quoted};

/// The properties that are taken as they are, and the header that each gets.
const TEXT_PROPERTIES: [(&str, &str); 5] = [
    ("SUMMARY", "title"),
    ("DESCRIPTION", "description"),
    ("LOCATION", "venue"),
    ("GEO", "latlon"),
    ("URL", "url"),
];

pub struct CalendarEvent {
    pub uid: Option<String>,
    pub start: CalendarTime,
    pub recurrence: Recurrence,
    /// The date of a series that this event stands in for.
    pub replaces: Option<CalendarTime>,
    /// How long each date lasts, on the wall.
    length: Option<Span>,
    /// The zone for the row. One that we do not know is passed on, so that the row is refused for it.
    zone_name: Option<String>,
    is_cancelled: bool,
    is_private: bool,
    texts: NamedValues,
}

/// An event's properties, by name.
struct EventProperties<'a> {
    all: Vec<Property<'a>>,
}

impl CalendarEvent {
    /// `lines` is what stands between BEGIN:VEVENT and END:VEVENT.
    pub fn parse(lines: &str, calendar_zone: Option<&TimeZone>) -> Result<Self> {
        let source = unfold(&format!("BEGIN:VEVENT\n{lines}END:VEVENT\n"));
        let parsed = read_calendar_simple(&source).ok().and_then(|mut events| events.pop());
        let properties =
            EventProperties { all: parsed.context("it is not valid iCalendar")?.properties };

        let start = properties.times("DTSTART")?.pop().context("it has no start date")?;
        let own_zone_name = properties.parameter("DTSTART", "TZID").map(|written| {
            let known = find_zone(written).and_then(|zone| zone.iana_name().map(String::from));
            known.unwrap_or_else(|| written.to_owned())
        });
        let calendar_zone_name = calendar_zone.and_then(TimeZone::iana_name).map(String::from);
        let keyword = |name| properties.text(name).unwrap_or_default().to_uppercase();
        Ok(Self {
            uid: properties.text("UID").map(String::from),
            recurrence: Recurrence {
                rule: properties.text("RRULE").map(str::to_uppercase),
                added: properties.times("RDATE")?,
                excluded: properties.times("EXDATE")?,
            },
            replaces: properties.times("RECURRENCE-ID")?.pop(),
            length: properties.length_from(&start)?,
            zone_name: own_zone_name.or(calendar_zone_name),
            is_cancelled: keyword("STATUS") == "CANCELLED",
            is_private: matches!(keyword("CLASS").as_str(), "PRIVATE" | "CONFIDENTIAL"),
            texts: properties.texts(),
            start,
        })
    }

    pub fn check_is_public(&self) -> Result<()> {
        ensure!(!self.is_cancelled, "it is cancelled");
        ensure!(!self.is_private, "it is marked private");
        Ok(())
    }

    /// The row for the date that starts at `start`.
    pub fn values_at(&self, start: DateTime) -> Result<NamedValues> {
        let mut values = self.texts.clone();
        values.push(("start".into(), self.write_time(start).into()));
        if let Some(length) = self.length {
            let mut end = start.checked_add(length)?;
            // An all-day event's end is the day after its last.
            if self.start.is_date && end.date() > start.date() {
                end = end.checked_sub(1.day())?;
            }
            values.push(("end".into(), self.write_time(end).into()));
        }
        if let Some(zone_name) = &self.zone_name {
            values.push(("timezone".into(), zone_name.as_str().into()));
        }
        if let Some(id) = self.id_at(start)? {
            values.push(("id".into(), id.into()));
        }
        Ok(values)
    }

    /// Each date of a series has its own id, which it keeps when it is moved.
    fn id_at(&self, start: DateTime) -> Result<Option<String>> {
        let Some(uid) = &self.uid else { return Ok(None) };
        Ok(Some(match &self.replaces {
            Some(replaced) => format!("{uid}/{}", replaced.on_clock_of(&self.start)?),
            None if self.recurrence.repeats() => format!("{uid}/{start}"),
            None => uid.clone(),
        }))
    }

    fn write_time(&self, time: DateTime) -> String {
        if self.start.is_date {
            time.date().to_string()
        } else if self.start.zone == Some(TimeZone::UTC) {
            format!("{time}Z")
        } else {
            time.to_string()
        }
    }
}

impl EventProperties<'_> {
    fn named(&self, name: &str) -> impl Iterator<Item = &Property<'_>> {
        self.all.iter().filter(move |property| property.name.as_str().eq_ignore_ascii_case(name))
    }

    fn text(&self, name: &str) -> Option<&str> {
        Some(self.named(name).next()?.val.as_str().trim())
    }

    fn parameter(&self, name: &str, key: &str) -> Option<&str> {
        parameter_of(self.named(name).next()?, key)
    }

    /// Such a property can come several times, each with a list of times.
    fn times(&self, name: &str) -> Result<Vec<CalendarTime>> {
        let mut times = Vec::new();
        for property in self.named(name) {
            for text in property.val.as_str().split(',') {
                // A period is a start, a slash and an end.
                let start = text.split('/').next().unwrap_or(text);
                times.push(CalendarTime::parse(start, parameter_of(property, "TZID"))?);
            }
        }
        Ok(times)
    }

    fn length_from(&self, start: &CalendarTime) -> Result<Option<Span>> {
        if let Some(end) = self.times("DTEND")?.pop() {
            return Ok(Some(start.local.until(end.on_clock_of(start)?)?));
        }
        let Some(duration) = self.text("DURATION") else { return Ok(None) };
        let length = duration.parse();
        Ok(Some(
            length.map_err(|_| anyhow!("{} is not a duration such as PT2H", quoted(duration)))?,
        ))
    }

    fn texts(&self) -> NamedValues {
        let mut values = NamedValues::new();
        for (name, header) in TEXT_PROPERTIES {
            if let Some(text) = self.text(name) {
                values.push((header.into(), text.into()));
            }
        }
        // The organiser's own value is an email address, which is not ours to publish.
        let organizer = self.parameter("ORGANIZER", "CN").filter(|name| !name.contains('@'));
        if let Some(organizer) = organizer {
            values.push(("organizer".into(), organizer.into()));
        }
        values
    }
}

fn parameter_of<'a>(property: &'a Property, key: &str) -> Option<&'a str> {
    let mut parameters = property.params.iter();
    let parameter =
        parameters.find(|parameter| parameter.key.as_str().eq_ignore_ascii_case(key))?;
    Some(parameter.val.as_ref()?.as_str().trim_matches('"'))
}
