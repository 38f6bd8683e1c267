//! The dates on which a calendar's event takes place.

use std::collections::{BTreeSet, HashSet};

use anyhow::{Context, Result, anyhow, ensure};
use jiff::{Timestamp, ToSpan, civil::DateTime, tz::Offset};
use rrule::RRuleSet;

use super::time::CalendarTime;

const MAX_DATES: usize = 1_000;
/// An endless series is followed from its first date up to now. A daily one since 1900 fits.
const MAX_DATES_PASSED: usize = 50_000;

#[derive(Default)]
pub struct Recurrence {
    /// The RRULE, such as `FREQ=WEEKLY;BYDAY=TU`.
    pub rule: Option<String>,
    pub added: Vec<CalendarTime>,
    pub excluded: Vec<CalendarTime>,
}

impl Recurrence {
    pub fn repeats(&self) -> bool {
        self.rule.is_some() || !self.added.is_empty()
    }

    pub fn is_endless(&self) -> bool {
        self.rule.as_ref().is_some_and(|rule| !rule.contains("COUNT=") && !rule.contains("UNTIL="))
    }

    /// Every start, on the clock of the first. A series without end gives its coming year.
    pub fn starts(&self, first: &CalendarTime, now: Timestamp) -> Result<Vec<DateTime>> {
        let mut starts = BTreeSet::new();
        match &self.rule {
            Some(rule) if self.is_endless() => {
                let today = Offset::UTC.to_datetime(now).start_of_day();
                let from = first.local.max(today);
                starts.extend(expand(rule, first, from, from.checked_add(1.year())?)?);
            }
            Some(rule) => {
                starts.insert(first.local);
                starts.extend(expand(rule, first, first.local, end_of(rule, first)?)?);
            }
            None => drop(starts.insert(first.local)),
        }
        for added in &self.added {
            starts.insert(added.on_clock_of(first)?);
        }

        let mut excluded_days = HashSet::new();
        for excluded in &self.excluded {
            if excluded.is_date || first.is_date {
                excluded_days.insert(excluded.local.date());
            } else {
                starts.remove(&excluded.on_clock_of(first)?);
            }
        }
        Ok(starts.into_iter().filter(|start| !excluded_days.contains(&start.date())).collect())
    }
}

/// The rule's UNTIL on the event's own clock. One that is only a date includes that whole day.
fn end_of(rule: &str, first: &CalendarTime) -> Result<DateTime> {
    let Some(until) = rule.split(';').find_map(|part| part.strip_prefix("UNTIL=")) else {
        return Ok(DateTime::MAX);
    };
    let until = CalendarTime::parse(until, None)?;
    if until.is_date { Ok(until.local.end_of_day()) } else { until.on_clock_of(first) }
}

/// The rule's dates from `from` to `to`.
///
/// A rule keeps the time on the wall when the clocks change. So the library is given that time as
/// if it were UTC, and is not told of UNTIL, which is in the true UTC.
fn expand(rule: &str, first: &CalendarTime, from: DateTime, to: DateTime) -> Result<Vec<DateTime>> {
    let parts = rule.split(';').filter(|part| !part.is_empty() && !part.starts_with("UNTIL="));
    let rule = parts.collect::<Vec<_>>().join(";");
    let start = first.local.strftime("%Y%m%dT%H%M%SZ");
    let series: RRuleSet = format!("DTSTART:{start}\nRRULE:{rule}")
        .parse()
        .map_err(|cause| anyhow!("its rule for repeating cannot be read: {cause}"))?;

    let mut dates = Vec::new();
    for (count, date) in series.limit().into_iter().enumerate() {
        let timestamp =
            Timestamp::from_second(date.timestamp()).context("it repeats for too long")?;
        let date = Offset::UTC.to_datetime(timestamp);
        if date > to {
            break;
        }
        if date >= from {
            dates.push(date);
        }
        let is_within_limits = dates.len() <= MAX_DATES && count < MAX_DATES_PASSED;
        ensure!(is_within_limits, "it repeats more than {MAX_DATES} times");
    }
    Ok(dates)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endless_series_that_began_long_ago_gives_the_coming_year() {
        let first = CalendarTime::parse("20010107T100000", Some("Europe/Oslo")).unwrap();
        let rule = Some("FREQ=MONTHLY;BYDAY=1SU".to_owned());
        let recurrence = Recurrence { rule, ..Recurrence::default() };
        let starts = recurrence.starts(&first, "2031-07-04T12:00Z".parse().unwrap()).unwrap();
        assert_eq!(starts.len(), 12);
        assert_eq!(starts[0].to_string(), "2031-07-06T10:00:00");
        assert_eq!(starts[11].to_string(), "2032-06-06T10:00:00");
    }
}
