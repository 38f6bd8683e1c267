//! iCalendar's dates, times and time zones.

use anyhow::{Context, Result};
use jiff::{
    Timestamp,
    civil::{Date, DateTime},
    tz::TimeZone,
};
use windows_timezones::WindowsTimezone;

use crate::import::values::quoted;

/// The value of DTSTART, DTEND, EXDATE and the like.
#[derive(Clone)]
pub struct CalendarTime {
    pub local: DateTime,
    /// Whether it is a whole day, with no time.
    pub is_date: bool,
    /// `None` for a time that is the same on the wall everywhere, or in a zone that we do not know.
    pub zone: Option<TimeZone>,
}

impl CalendarTime {
    /// Reads `20310704`, `20310704T180000` or `20310704T160000Z`.
    pub fn parse(text: &str, zone_name: Option<&str>) -> Result<Self> {
        let text = text.trim();
        let not_a_time = || format!("{} is not a date such as 20310731T183000", quoted(text));
        if !text.contains('T') {
            let date: Date = text.parse().ok().with_context(not_a_time)?;
            return Ok(Self { local: date.into(), is_date: true, zone: None });
        }
        let (local, zone) = match text.strip_suffix('Z') {
            Some(utc) => (utc, Some(TimeZone::UTC)),
            None => (text, zone_name.and_then(find_zone)),
        };
        Ok(Self { local: local.parse().ok().with_context(not_a_time)?, is_date: false, zone })
    }

    /// The same moment on the clock of `other`. If either has no zone, the clocks are one.
    pub fn on_clock_of(&self, other: &Self) -> Result<DateTime> {
        match (self.timestamp()?, &other.zone) {
            (Some(timestamp), Some(zone)) => Ok(zone.to_datetime(timestamp)),
            _ => Ok(self.local),
        }
    }

    pub fn timestamp(&self) -> Result<Option<Timestamp>> {
        let Some(zone) = &self.zone else { return Ok(None) };
        Ok(Some(zone.to_timestamp(self.local)?))
    }
}

/// Most programs write `Europe/Oslo`. Outlook writes `W. Europe Standard Time`, and some others
/// put a prefix before the name, as in `/mozilla.org/20050126_1/Europe/Oslo`.
pub fn find_zone(name: &str) -> Option<TimeZone> {
    if let Ok(windows_zone) = name.parse::<WindowsTimezone>() {
        return TimeZone::get(windows_zone.tzdb_id()).ok();
    }
    let mut rest = name;
    loop {
        if let Ok(zone) = TimeZone::get(rest) {
            return Some(zone);
        }
        (_, rest) = rest.split_once('/')?;
    }
}
