//! Dates and times as people write them.

use anyhow::{Result, bail};
use jiff::{
    Timestamp,
    civil::{Date, DateTime, Time},
};

use super::cells::quoted;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum DateOrder {
    /// 31/07/2026
    Dmy,
    /// 07/31/2026
    Mdy,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Moment {
    Exact(Timestamp),
    Local(Date, Option<Time>),
}

const MONTHS: &str =
    "january february march april may june july august september october november december";
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";

/// The order that the file's own dates prove. Dates with dots are day first everywhere.
pub fn order<'a>(dates: impl Iterator<Item = &'a (usize, String)>) -> Result<DateOrder> {
    let (mut day_first, mut month_first, mut open) = (None, None, None);
    for date @ (_, text) in dates {
        match [DateOrder::Dmy, DateOrder::Mdy].map(|order| moment(text, order)) {
            [Some(_), None] => day_first = day_first.or(Some(date)),
            [None, Some(_)] => month_first = month_first.or(Some(date)),
            [a, b] if a != b && text.contains(['/', '-']) => open = open.or(Some(date)),
            _ => {}
        }
    }
    let shown = |(line, text): &(usize, String)| format!("{} on line {line}", quoted(text));
    let fix = "add --date-order dmy or --date-order mdy";
    match (day_first, month_first, open) {
        (Some(a), Some(b), _) => {
            bail!("{} has the day first, and {} the month; mend one, or {fix}", shown(a), shown(b))
        }
        (None, None, Some(date)) => {
            bail!("the date {} could have the day or the month first; {fix}", shown(date))
        }
        (None, Some(_), _) => Ok(DateOrder::Mdy),
        _ => Ok(DateOrder::Dmy),
    }
}

pub fn moment(text: &str, order: DateOrder) -> Option<Moment> {
    let zoned = text.replace(" UTC", "Z").parse().ok();
    if let Some(exact) = zoned.or_else(|| Some(jiff::fmt::rfc2822::parse(text).ok()?.timestamp())) {
        return Some(Moment::Exact(exact));
    }
    let (date, time) = match text.parse::<DateTime>() {
        Ok(local) => (local.date(), text.contains([':', 'T']).then(|| local.time())),
        Err(_) => {
            // The time, if there is one, starts at some word.
            let spaces = text.match_indices(' ').map(|(at, _)| text.split_at(at));
            let mut timed =
                spaces.filter_map(|(day, rest)| Some((date(day, order)?, Some(time(rest)?))));
            timed.next().or_else(|| Some((date(text, order)?, None)))?
        }
    };
    (1900..3000).contains(&date.year()).then_some(Moment::Local(date, time))
}

/// `18:30`, `6:30 pm` or `6pm`.
pub fn time(text: &str) -> Option<Time> {
    let text = text.to_uppercase().replace(['.', ' ', '\u{202f}'], "");
    let formats = ["%I:%M:%S%p", "%I:%M%p", "%I%p", "%H:%M:%S", "%H:%M"];
    formats.into_iter().find_map(|format| Time::strptime(format, &text).ok())
}

fn date(text: &str, order: DateOrder) -> Option<Date> {
    let text = text.to_lowercase();
    let among = |names: &str, word: &str| {
        names.split(' ').position(|name| word.len() > 2 && name.starts_with(word))
    };
    let (mut numbers, mut month) = (Vec::new(), None);
    for word in text.split([' ', ',', '.', '/', '-']).filter(|it| !["", "of", "at"].contains(it)) {
        if let Some(index) = among(MONTHS, word).filter(|_| month.is_none()) {
            month = Some(index as i16 + 1);
        } else if among(WEEKDAYS, word).is_none() {
            let digits = ["st", "nd", "rd", "th"].iter().find_map(|it| word.strip_suffix(it));
            numbers.push(digits.unwrap_or(word).parse::<i16>().ok()?);
        }
    }
    let (year, month, day) = match (month, numbers.as_slice(), order) {
        (Some(month), &[year @ (100..), day] | &[day, year], _) => (year, month, day),
        (None, &[year @ (100..), month, day], _)
        | (None, &[day, month, year], DateOrder::Dmy)
        | (None, &[month, day, year], DateOrder::Mdy) => (year, month, day),
        _ => return None,
    };
    let century = match year {
        0..69 => 2000,
        69..100 => 1900,
        _ => 0,
    };
    Date::new(century + year, month.try_into().ok()?, day.try_into().ok()?).ok()
}

#[cfg(test)]
mod tests {
    use jiff::civil;

    use super::*;

    #[test]
    fn spellings_of_one_day_agree() {
        let day = civil::date(2031, 7, 4);
        let read = |text| moment(text, DateOrder::Dmy);
        for text in ["2031-07-04", "2031/7/4", "4.7.31", "04-Jul-31", "Friday, July 4th, 2031"] {
            assert_eq!(read(text), Some(Moment::Local(day, None)), "{text}");
        }
        for text in ["2031-07-04 18:00", "4/7/2031 6:00 PM", "4 July 2031 at 6pm"] {
            assert_eq!(
                read(text),
                Some(Moment::Local(day, Some(civil::time(18, 0, 0, 0)))),
                "{text}"
            );
        }
        for text in ["July 2031", "4-6 July 2031", "31/2/2031", "48033", "4/7/2031 18:00 PST"] {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
