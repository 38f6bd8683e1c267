//! The character's week, which gives the companion a life of its own to mention.

use std::{collections::BTreeMap, fs};

use jiff::{
    Timestamp,
    civil::{Time, Weekday},
    tz::TimeZone,
};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::domain::{Failure, Result};

const BUILT_IN: &str = include_str!("../../data/schedule.json");
pub const DAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const MAX_ACTIVITY_CHARS: usize = 300;
const MAX_SLOTS_PER_DAY: usize = 48;
/// What the character is doing at a time that the week leaves empty.
const FREE_TIME: &str = "Nothing in particular.";

#[derive(Clone)]
pub struct Schedule {
    zone: TimeZone,
    /// In the order of their starts.
    slots: Vec<ScheduleSlot>,
}

#[derive(Clone)]
struct ScheduleSlot {
    day: Weekday,
    from: Time,
    /// If this is not after `from`, it is on the next day.
    until: Time,
    activity: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ScheduleFile {
    timezone: Option<String>,
    #[serde(rename = "credit")]
    _credit: Option<String>,
    /// For each day, the activity in each range of times.
    week: BTreeMap<String, BTreeMap<String, String>>,
}

impl Schedule {
    pub fn built_in() -> Self {
        Self::parse(BUILT_IN).unwrap_or(Self { zone: TimeZone::UTC, slots: Vec::new() })
    }

    pub fn read(file: &str) -> Result<Self, String> {
        let text = fs::read_to_string(file).map_err(|error| error.to_string())?;
        Self::parse(text.trim_start_matches('\u{FEFF}'))
    }

    fn parse(json: &str) -> Result<Self, String> {
        let file: ScheduleFile = serde_json::from_str(json).map_err(|error| error.to_string())?;
        let zone = match &file.timezone {
            Some(name) => {
                TimeZone::get(name).map_err(|_| format!("{name:?} is not an IANA time zone"))?
            }
            None => TimeZone::system(),
        };
        let mut slots = Vec::new();
        for (name, activities) in file.week {
            let day = parse_day(&name).ok_or(format!("{name:?} is not a day, such as monday"))?;
            if activities.len() > MAX_SLOTS_PER_DAY {
                return Err(format!("{name} has more than {MAX_SLOTS_PER_DAY} activities"));
            }
            for (range, activity) in activities {
                let slot = ScheduleSlot::parse(day, &range, activity);
                slots.push(slot.map_err(|rule| format!("{name}, {range:?}: {rule}"))?);
            }
        }
        slots.sort_by_key(|slot| slot.from);
        Ok(Self { zone, slots })
    }

    /// Of two activities that overlap, the one that began later is the current one.
    pub fn current_activity(&self, now: Timestamp) -> Value {
        let now = self.zone.to_datetime(now);
        let (day, time) = (now.weekday(), now.time());
        let began_today = |slot: &&ScheduleSlot| {
            slot.day == day && slot.from <= time && (time < slot.until || slot.ends_next_day())
        };
        let began_yesterday = |slot: &&ScheduleSlot| {
            slot.day.next() == day && slot.ends_next_day() && time < slot.until
        };
        let slot =
            self.slots.iter().rfind(began_today).or(self.slots.iter().rfind(began_yesterday));
        json!({
            "activity": slot.map_or(FREE_TIME, |slot| &slot.activity),
            "day": day_name(day),
            "until": slot.map(|slot| clock_time(slot.until)),
            "timezone": self.zone.iana_name(),
        })
    }

    pub fn day(&self, name: &str) -> Result<Value> {
        let Some(day) = parse_day(name) else {
            return Err(Failure::not_found(
                "There is no such day. Use monday to sunday.",
                Vec::new(),
            ));
        };
        let activities = self.slots.iter().filter(|slot| slot.day == day).map(|slot| {
            json!({ "from": clock_time(slot.from), "until": clock_time(slot.until), "activity": slot.activity })
        });
        Ok(json!({
            "day": day_name(day),
            "timezone": self.zone.iana_name(),
            "activities": Value::from_iter(activities),
        }))
    }
}

impl ScheduleSlot {
    fn parse(day: Weekday, range: &str, activity: String) -> Result<Self, String> {
        let parse_time = |text: &str| match text.trim() {
            "24:00" => Some(Time::midnight()),
            time => Time::strptime("%H:%M", time).ok(),
        };
        let times = range.split_once(['-', '–']);
        let times = times.and_then(|(from, until)| parse_time(from).zip(parse_time(until)));
        let (from, until) = times.ok_or("times are written as 09:00-12:30")?;
        if !(1..=MAX_ACTIVITY_CHARS).contains(&activity.trim().chars().count()) {
            return Err(format!("an activity has 1 to {MAX_ACTIVITY_CHARS} characters"));
        }
        Ok(Self { day, from, until, activity })
    }

    fn ends_next_day(&self) -> bool {
        self.until <= self.from
    }
}

fn parse_day(name: &str) -> Option<Weekday> {
    let offset = DAYS.iter().position(|day| day.eq_ignore_ascii_case(name))?;
    Some(Weekday::Monday.wrapping_add(offset as i64))
}

fn day_name(day: Weekday) -> String {
    format!("{day:?}").to_lowercase()
}

fn clock_time(time: Time) -> String {
    time.strftime("%H:%M").to_string()
}

#[cfg(test)]
mod tests {
    use jiff::SignedDuration;

    use super::*;

    #[test]
    fn an_activity_goes_by_the_weeks_zone_and_may_pass_midnight() {
        let week = json!({
            "timezone": "Asia/Tokyo",
            "week": { "Sunday": { "22:00-06:00": "Asleep" }, "monday": { "05:00-07:00": "Surfing" } },
        });
        let schedule = Schedule::parse(&week.to_string()).unwrap();
        for (instant, activity) in [
            ("2027-01-03T21:59+09:00", FREE_TIME),
            ("2027-01-03T22:00+09:00", "Asleep"),
            ("2027-01-04T04:59+09:00", "Asleep"),
            ("2027-01-04T05:30+09:00", "Surfing"),
            ("2027-01-04T07:00+09:00", FREE_TIME),
        ] {
            let current = schedule.current_activity(instant.parse().unwrap());
            assert_eq!(current["activity"], activity, "{instant}");
        }
    }

    #[test]
    fn the_built_in_week_has_no_gap() {
        let schedule = Schedule::built_in();
        for half_hours in 0..7 * 48 {
            let now = Timestamp::UNIX_EPOCH + SignedDuration::from_mins(30 * half_hours);
            assert_ne!(schedule.current_activity(now)["activity"], FREE_TIME, "{now}");
        }
    }
}
