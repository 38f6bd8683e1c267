//! When a trick was landed, as riders remember it: a day, a month, a year, or "years ago".

use jiff::{Timestamp, ToSpan, civil::Date, tz::Offset};

use crate::{
    domain::{LandingDate, text::title_key},
    import::dates::{DateOrder, WrittenTime, parse_date_time, parse_month},
};

/// Words before a month or a year that make it no more exact.
const VAGUE_WORDS: &str =
    "in on about around circa ca c early mid late spring summer autumn fall winter sometime of";
const EARLIEST_YEAR: i16 = 1950;

/// The period that a date names, in ISO form, and its first day.
struct WrittenPeriod {
    iso: String,
    first_day: Date,
}

/// The date, or what is wrong with it.
pub fn read_landing_date(text: &str, order: DateOrder) -> Result<LandingDate, &'static str> {
    const UNREADABLE: &str = "is not a day, a month or a year";
    if let Some(vague) = parse_vague(text) {
        return Ok(vague);
    }
    let period = parse_period(text, order).ok_or(UNREADABLE)?;
    // It is already tomorrow somewhere.
    let tomorrow = Offset::UTC.to_datetime(Timestamp::now()).date().saturating_add(1.day());
    if period.first_day > tomorrow {
        return Err("is in the future");
    }
    LandingDate::parse(&period.iso).ok_or(UNREADABLE)
}

/// Whether the text is nothing but a date, with day and month in either order.
pub fn is_landing_date(text: &str) -> bool {
    let orders = [DateOrder::Dmy, DateOrder::Mdy];
    parse_vague(text) == Some(LandingDate::Earlier)
        || orders.into_iter().any(|order| parse_period(text, order).is_some())
}

fn parse_vague(text: &str) -> Option<LandingDate> {
    match title_key(text).as_str() {
        "earlier" | "yearsago" | "agesago" | "longago" | "alongtimeago" | "awhileago"
        | "forever" | "always" | "asakid" | "backintheday" => Some(LandingDate::Earlier),
        "?" | "??" | "???" | "unknown" | "dontknow" | "idk" | "noidea" => {
            Some(LandingDate::Unknown)
        }
        _ => None,
    }
}

fn parse_period(text: &str, order: DateOrder) -> Option<WrittenPeriod> {
    let day = match parse_date_time(text, order) {
        Some(WrittenTime::Local { date, .. }) => Some(date),
        // The day is the one that was written, whatever its offset.
        Some(WrittenTime::Exact(instant)) => {
            let written = text.get(..10).and_then(|start| start.parse().ok());
            written.or(Some(Offset::UTC.to_datetime(instant).date()))
        }
        None => parse_serial_day(text),
    };
    if let Some(day) = day {
        return Some(WrittenPeriod { iso: day.to_string(), first_day: day });
    }

    let lower_case = text.to_lowercase();
    let words =
        lower_case.trim_matches(['~', '?', ' ', '.']).trim_end_matches("ish").split([' ', '.']);
    let is_vague = |word: &&str| VAGUE_WORDS.split(' ').any(|vague| vague == *word);
    let text = words.skip_while(is_vague).collect::<Vec<_>>().join(" ");
    if let Some(first_day) = parse_month(&text) {
        return Some(WrittenPeriod { iso: first_day.strftime("%Y-%m").to_string(), first_day });
    }
    let year = text.trim().parse().ok().filter(|year| (EARLIEST_YEAR..2100).contains(year))?;
    Some(WrittenPeriod { iso: year.to_string(), first_day: Date::new(year, 1, 1).ok()? })
}

/// A spreadsheet's date that has lost its format is a count of days, such as 44320.
fn parse_serial_day(text: &str) -> Option<Date> {
    let days: i32 = text.parse().ok().filter(|days| (25_000..75_000).contains(days))?;
    jiff::civil::date(1899, 12, 30).checked_add(days.days()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_keeps_the_precision_that_it_was_written_with() {
        let cases = [
            ("2019-06-03", &["3/6/19", "43619", "June 3rd, 2019", "2019-06-03T23:30:00-07:00"][..]),
            ("2019-06", &["2019-06", "06/2019", "June 2019", "Jun '19", "early June 2019"]),
            ("2019", &["2019", "~2019", "2019ish", "Summer of 2019", "ca. 2019"]),
            ("earlier", &["earlier", "Years ago", "as a kid"]),
        ];
        for (expected, spellings) in cases {
            for text in spellings {
                let read = read_landing_date(text, DateOrder::Dmy).ok();
                assert_eq!(read, LandingDate::parse(expected), "{text}");
            }
        }
        for text in ["June 19", "5-0", "360", "last week", "2091-01-01"] {
            assert!(read_landing_date(text, DateOrder::Dmy).is_err(), "{text}");
        }
    }
}
