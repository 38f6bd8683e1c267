//! Calendar days and time zones, as callers write them.

use std::borrow::Cow;

use jiff::{
    Timestamp,
    civil::Date,
    tz::{Offset, TimeZone},
};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize, de::Error};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Day(pub Date);

impl Day {
    /// A time after the date is dropped: the day is the one that was written.
    pub fn parse(text: &str) -> Option<Self> {
        let date: Date = text.split('T').next()?.parse().ok()?;
        (1900..3000).contains(&date.year()).then_some(Self(date))
    }

    /// The instant that falls on this day in the most time zones.
    pub fn noon(self) -> Timestamp {
        Offset::UTC.to_timestamp(self.0.at(12, 0, 0, 0)).unwrap_or_default()
    }

    /// Whether the day has yet to begin anywhere on Earth.
    pub fn is_future(self, now: Timestamp) -> bool {
        self.0 > jiff::tz::offset(14).to_datetime(now).date()
    }
}

impl<'de> Deserialize<'de> for Day {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(input)?)
            .ok_or_else(|| D::Error::custom("must be a date such as 2026-07-31"))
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

#[derive(Clone, Debug, JsonSchema)]
#[schemars(with = "String")]
pub struct Zone(pub TimeZone);

impl Zone {
    pub fn day_of(&self, instant: Timestamp) -> Day {
        Day(self.0.to_datetime(instant).date())
    }
}

impl Default for Zone {
    fn default() -> Self {
        Self(TimeZone::UTC)
    }
}

impl<'de> Deserialize<'de> for Zone {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        TimeZone::get(&String::deserialize(input)?)
            .map(Self)
            .map_err(|_| D::Error::custom("must be an IANA time zone such as America/Denver"))
    }
}
