//! Calendar days and time zones, parsed from what callers write.

use std::{borrow::Cow, ops::Range};

use jiff::{
    Timestamp,
    civil::Date,
    tz::{self, Offset, TimeZone},
};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

/// A year outside these is taken for a typing mistake.
const PLAUSIBLE_YEARS: Range<i16> = 1900..3000;
/// Kiribati's time zone, in which each day begins first.
const EARLIEST_OFFSET: Offset = tz::offset(14);

/// A day on the calendar, with no time zone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Day(pub Date);

impl Day {
    /// Parses YYYY-MM-DD. A time after the date is dropped, so the day is the one that was written.
    pub fn parse(text: &str) -> Option<Self> {
        let date_text = text.split('T').next()?;
        let date: Date = date_text.parse().ok()?;
        PLAUSIBLE_YEARS.contains(&date.year()).then_some(Self(date))
    }

    /// Noon in UTC, which is the instant that falls on this day in the most time zones.
    pub fn noon(self) -> Timestamp {
        let Self(date) = self;
        Offset::UTC.to_timestamp(date.at(12, 0, 0, 0)).unwrap_or_default()
    }

    /// Whether the day has yet to begin anywhere on Earth.
    pub fn is_future(self, now: Timestamp) -> bool {
        self > Self(EARLIEST_OFFSET.to_datetime(now).date())
    }
}

impl<'de> Deserialize<'de> for Day {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        Self::parse(&text).ok_or_else(|| D::Error::custom("must be a date such as 2026-07-31"))
    }
}

impl JsonSchema for Day {
    fn schema_name() -> Cow<'static, str> {
        "Day".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}

// An IANA time zone. The default is UTC.
#[derive(Clone, Debug, PartialEq, JsonSchema)]
#[schemars(with = "String")]
pub struct Zone(pub TimeZone);

impl Zone {
    pub fn parse(name: &str) -> Option<Self> {
        TimeZone::get(name).ok().map(Self)
    }

    pub fn name(&self) -> &str {
        let Self(time_zone) = self;
        time_zone.iana_name().unwrap_or("UTC")
    }

    pub fn day_of(&self, instant: Timestamp) -> Day {
        let Self(time_zone) = self;
        Day(time_zone.to_datetime(instant).date())
    }
}

impl Default for Zone {
    fn default() -> Self {
        Self(TimeZone::UTC)
    }
}

impl Serialize for Zone {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Zone {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        let message = "must be an IANA time zone such as America/Denver";
        Self::parse(&name).ok_or_else(|| D::Error::custom(message))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_is_the_one_that_was_written_whatever_time_follows() {
        assert_eq!(Day::parse("2026-07-31T23:30:00-08:00"), Day::parse("2026-07-31"));
        assert_eq!(["2026-02-30", "0226-07-31", "31/07/2026"].map(Day::parse), [None; 3]);
    }

    #[test]
    fn a_day_stops_being_in_the_future_when_it_begins_anywhere() {
        let day = Day::parse("2026-08-01").unwrap();
        assert!(day.is_future("2026-07-31T09:59:59Z".parse().unwrap()));
        assert!(!day.is_future("2026-07-31T10:00:00Z".parse().unwrap()));
    }
}
