//! Dates and times as people write them.

use anyhow::{Result, bail};
use jiff::{
    Timestamp,
    civil::{Date, DateTime, Time},
    fmt::rfc2822,
};

use super::{summary::LineText, values::quoted};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum DateOrder {
    /// 31/07/2026
    Dmy,
    /// 07/31/2026
    Mdy,
}

/// A date, with as much of a time and a zone as was written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WrittenTime {
    /// The text gave its offset from UTC.
    Exact(Timestamp),
    Local {
        date: Date,
        time: Option<Time>,
    },
}

const MONTHS: &str =
    "january february march april may june july august september october november december";
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";

/// The order of day and month that a file's own dates prove, as 31/07/2026 does. Fails if they
/// prove both, or if they prove neither and it matters.
pub fn detect_order(dates: &[LineText]) -> Result<DateOrder> {
    let mut day_first = None;
    let mut month_first = None;
    let mut ambiguous = None;
    for date in dates {
        let as_dmy = parse_date_time(&date.text, DateOrder::Dmy);
        let as_mdy = parse_date_time(&date.text, DateOrder::Mdy);
        match (as_dmy, as_mdy) {
            (Some(_), None) => day_first = day_first.or(Some(date)),
            (None, Some(_)) => month_first = month_first.or(Some(date)),
            // A date with dots has the day first everywhere, so it is never ambiguous.
            _ if as_dmy != as_mdy && date.text.contains(['/', '-']) => {
                ambiguous = ambiguous.or(Some(date));
            }
            _ => {}
        }
    }

    const ADVICE: &str = "add --date-order dmy or --date-order mdy";
    let describe = |date: &LineText| format!("{} on line {}", quoted(&date.text), date.line);
    match (day_first, month_first, ambiguous) {
        (Some(day_first), Some(month_first), _) => bail!(
            "{} has the day first, and {} the month; mend one, or {ADVICE}",
            describe(day_first),
            describe(month_first)
        ),
        (None, None, Some(date)) => {
            bail!("the date {} could have the day or the month first; {ADVICE}", describe(date))
        }
        (None, Some(_), _) => Ok(DateOrder::Mdy),
        _ => Ok(DateOrder::Dmy),
    }
}

/// Whether the text is a date, with day and month in either order.
pub fn is_date(text: &str) -> bool {
    [DateOrder::Dmy, DateOrder::Mdy].into_iter().any(|order| parse_date_time(text, order).is_some())
}

/// A date, with or without a time: `2031-07-04T18:00Z`, `4/7/31` or `4 July 2031 at 6pm`.
pub fn parse_date_time(text: &str, order: DateOrder) -> Option<WrittenTime> {
    if let Ok(timestamp) = text.replace(" UTC", "Z").parse() {
        return Some(WrittenTime::Exact(timestamp));
    }
    if let Ok(zoned) = rfc2822::parse(text) {
        return Some(WrittenTime::Exact(zoned.timestamp()));
    }
    let (date, time) = parse_local(text, order)?;
    (1900..3000).contains(&date.year()).then_some(WrittenTime::Local { date, time })
}

fn parse_local(text: &str, order: DateOrder) -> Option<(Date, Option<Time>)> {
    if let Ok(iso) = text.parse::<DateTime>() {
        let has_time = text.contains([':', 'T']);
        return Some((iso.date(), has_time.then(|| iso.time())));
    }
    // If there is a time, it starts after one of the spaces.
    for (position, _) in text.match_indices(' ') {
        let (before, after) = text.split_at(position);
        if let Some(date) = parse_date(before, order)
            && let Some(time) = parse_time(after)
        {
            return Some((date, Some(time)));
        }
    }
    Some((parse_date(text, order)?, None))
}

/// `18:30`, `6:30 pm` or `6pm`.
pub fn parse_time(text: &str) -> Option<Time> {
    const FORMATS: [&str; 5] = ["%I:%M:%S%p", "%I:%M%p", "%I%p", "%H:%M:%S", "%H:%M"];
    let compact = text.to_uppercase().replace(['.', ' ', '\u{202f}'], "");
    FORMATS.into_iter().find_map(|format| Time::strptime(format, &compact).ok())
}

fn parse_date(text: &str, order: DateOrder) -> Option<Date> {
    let DateParts { named_month, numbers } = DateParts::parse(text)?;
    let (year, month, day) = match (named_month, numbers.as_slice()) {
        (Some(month), &[year, day]) if year >= 100 => (year, month, day),
        (Some(month), &[day, year]) => (year, month, day),
        (None, &[year, month, day]) if year >= 100 => (year, month, day),
        (None, &[day, month, year]) if order == DateOrder::Dmy => (year, month, day),
        (None, &[month, day, year]) => (year, month, day),
        _ => return None,
    };
    Date::new(with_century(year), month.try_into().ok()?, day.try_into().ok()?).ok()
}

/// The first day of a month such as `June 2019`, `Jun '19`, `06/2019` or `2019-06`. `June 19` is
/// not one, as it may be a day.
pub fn parse_month(text: &str) -> Option<Date> {
    let is_year = |number: i16| number >= 1900 || text.contains(['\'', '’']);
    let DateParts { named_month, numbers } = DateParts::parse(&text.replace(['\'', '’'], " "))?;
    let (year, month) = match (named_month, numbers.as_slice()) {
        (Some(month), &[year]) if is_year(year) => (year, month),
        (None, &[month, year]) if is_year(year) => (year, month),
        (None, &[year, month]) if is_year(year) => (year, month),
        _ => return None,
    };
    Date::new(with_century(year), month.try_into().ok()?, 1).ok()
}

/// The words of a date, without its weekday and small words.
struct DateParts {
    named_month: Option<i16>,
    numbers: Vec<i16>,
}

impl DateParts {
    /// `None` if the text has a word that no date has.
    fn parse(text: &str) -> Option<Self> {
        let mut parts = Self { named_month: None, numbers: Vec::new() };
        for word in text.to_lowercase().split([' ', ',', '.', '/', '-']) {
            if matches!(word, "" | "of" | "at") || position_among(WEEKDAYS, word).is_some() {
                continue;
            }
            if parts.named_month.is_none()
                && let Some(position) = position_among(MONTHS, word)
            {
                parts.named_month = Some(position as i16 + 1);
                continue;
            }
            let ordinal = ["st", "nd", "rd", "th"].iter().find_map(|end| word.strip_suffix(end));
            parts.numbers.push(ordinal.unwrap_or(word).parse().ok()?);
        }
        Some(parts)
    }
}

/// Which of the names the word is, in full or cut to three letters or more.
fn position_among(names: &str, word: &str) -> Option<usize> {
    names.split(' ').position(|name| word.len() >= 3 && name.starts_with(word))
}

/// Two digits mean a year from 1969 to 2068, as they do in POSIX.
fn with_century(year: i16) -> i16 {
    match year {
        0..69 => 2000 + year,
        69..100 => 1900 + year,
        _ => year,
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil;

    use super::*;

    #[test]
    fn spellings_of_one_day_agree() {
        let day = civil::date(2031, 7, 4);
        let read = |text| parse_date_time(text, DateOrder::Dmy);
        for text in ["2031-07-04", "2031/7/4", "4.7.31", "04-Jul-31", "Friday, July 4th, 2031"] {
            assert_eq!(read(text), Some(WrittenTime::Local { date: day, time: None }), "{text}");
        }
        for text in ["2031-07-04 18:00", "4/7/2031 6:00 PM", "4 July 2031 at 6pm"] {
            assert_eq!(
                read(text),
                Some(WrittenTime::Local { date: day, time: Some(civil::time(18, 0, 0, 0)) }),
                "{text}"
            );
        }
        for text in ["July 2031", "4-6 July 2031", "31/2/2031", "48033", "4/7/2031 18:00 PST"] {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
