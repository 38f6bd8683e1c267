//! When a trick was landed, as exactly as the rider knows it.

use std::borrow::Cow;

use jiff::Timestamp;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use super::day::{Day, Zone};

const EARLIER: &str = "earlier";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LandingDate {
    /// Nobody said when, as with a tick in the app.
    Unknown,
    /// The rider said that it was long ago.
    Earlier,
    /// Some time in the year that begins on this day.
    Year(Day),
    /// Some time in the month that begins on this day.
    Month(Day),
    /// A day that the rider named. It is that day in every time zone.
    Day(Day),
    /// The moment at which we were told, with no other date.
    At(Timestamp),
}

/// The days on which a landing may have happened. Both ends are included.
#[derive(Clone, Copy, PartialEq)]
pub struct DaySpan {
    pub first: Day,
    pub last: Day,
}

impl DaySpan {
    fn contains(self, other: Self) -> bool {
        self.first <= other.first && other.last <= self.last
    }
}

impl LandingDate {
    /// Parses YYYY-MM-DD, YYYY-MM, YYYY or "earlier".
    pub fn parse(text: &str) -> Option<Self> {
        match text.len() {
            _ if text.eq_ignore_ascii_case(EARLIER) => Some(Self::Earlier),
            4 => Day::parse(&format!("{text}-01-01")).map(Self::Year),
            7 => Day::parse(&format!("{text}-01")).map(Self::Month),
            _ => Day::parse(text).map(Self::Day),
        }
    }

    /// What [`Self::parse`] reads back. A moment is given as its day in `zone`.
    pub fn text(self, zone: &Zone) -> Option<String> {
        match self {
            Self::Unknown => None,
            Self::Earlier => Some(EARLIER.into()),
            Self::Year(Day(first)) => Some(first.strftime("%Y").to_string()),
            Self::Month(Day(first)) => Some(first.strftime("%Y-%m").to_string()),
            Self::Day(Day(date)) => Some(date.to_string()),
            Self::At(instant) => Self::Day(zone.day_of(instant)).text(zone),
        }
    }

    /// `None` unless the day is known.
    pub fn instant(self) -> Option<Timestamp> {
        match self {
            Self::Day(day) => Some(day.noon()),
            Self::At(instant) => Some(instant),
            Self::Unknown | Self::Earlier | Self::Year(_) | Self::Month(_) => None,
        }
    }

    pub fn span(self, zone: &Zone) -> Option<DaySpan> {
        let (first, last) = match self {
            Self::Unknown | Self::Earlier => return None,
            Self::Year(Day(first)) => (Day(first), Day(first.last_of_year())),
            Self::Month(Day(first)) => (Day(first), Day(first.last_of_month())),
            Self::Day(day) => (day, day),
            Self::At(instant) => (zone.day_of(instant), zone.day_of(instant)),
        };
        Some(DaySpan { first, last })
    }

    /// Orders landings. It is `None` for one with no date, which therefore sorts before all others.
    pub fn first_day(self) -> Option<Day> {
        Some(self.span(&Zone::default())?.first)
    }

    pub fn is_future(self, now: Timestamp) -> bool {
        self.first_day().is_some_and(|day| day.is_future(now))
    }

    /// Whether this is a better date for the first landing than `known`, because it is earlier or
    /// more exact. If not, it is the date of a later landing, or says nothing new.
    pub fn improves_on(self, known: Self) -> bool {
        let utc = Zone::default();
        match (self, known) {
            _ if self == known => false,
            (Self::Unknown, _) => false,
            (_, Self::Unknown) | (Self::Earlier, _) => true,
            // A day is how one reports a new landing, and a year how one recalls an old one.
            (_, Self::Earlier) => self.instant().is_none(),
            (_, Self::At(_)) => self.first_day() <= known.first_day(),
            _ => self
                .span(&utc)
                .zip(known.span(&utc))
                .is_some_and(|(new, known)| new.last < known.first || known.contains(new)),
        }
    }
}

impl Serialize for LandingDate {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.text(&Zone::default()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for LandingDate {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let message = "must be a date such as 2026-07-31, 2026-07 or 2026, or the word earlier";
        Self::parse(&text).ok_or_else(|| D::Error::custom(message))
    }
}

impl JsonSchema for LandingDate {
    fn schema_name() -> Cow<'static, str> {
        "LandingDate".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_precision_is_written_as_it_was_read() {
        for text in ["2019", "2019-06", "2019-06-03", "earlier"] {
            assert_eq!(LandingDate::parse(text).unwrap().text(&Zone::default()).unwrap(), text);
        }
        assert_eq!(["19", "0019", "2019-13", "soon", "June 19"].map(LandingDate::parse), [None; 5]);
    }

    #[test]
    fn a_date_improves_on_another_if_it_is_earlier_or_more_exact() {
        for (new, known, improves) in [
            ("2019-06-02", "2019-06-03", true),
            ("2019-06-04", "2019-06-03", false),
            ("2019-06-03", "2019", true),
            ("2019", "2019-06-03", false),
            ("2018", "2019-06", true),
            ("earlier", "2019", true),
            ("2015", "earlier", true),
            ("2026-06-03", "earlier", false),
        ] {
            let [new_date, known_date] = [new, known].map(|it| LandingDate::parse(it).unwrap());
            assert_eq!(new_date.improves_on(known_date), improves, "{new} after {known}");
        }
    }
}
