//! Finding events. The dates decide, not the `status` that the app stores.

use std::{ops::Range, sync::Arc};

use jiff::{Timestamp, ToSpan, civil::Date, tz::TimeZone};
use serde::Serialize;

use super::{
    Area, Snapshot, facets,
    shelf::{Card, Indexed, Search, by_score},
};
use crate::domain::{
    Candidate, Failure, Result, Sport, Vocabulary, Zone,
    page::{Page, Pager, Paging},
    records::Event,
    spoken_as_text,
    text::{name_key, words},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DateRange {
    Today,
    Weekend,
    NextWeek,
    Upcoming,
    Past,
}

impl Vocabulary for DateRange {
    const TERMS: &'static [(Self, &'static str, &'static [&'static str])] = &[
        (Self::Today, "today", &[]),
        (Self::Weekend, "weekend", &["thisweekend"]),
        (Self::NextWeek, "next_week", &[]),
        (Self::Upcoming, "upcoming", &[]),
        (Self::Past, "past", &[]),
    ];
}

spoken_as_text!(DateRange);

impl DateRange {
    /// Weeks run from Monday. On a Saturday or Sunday, the weekend is the one under way.
    fn span(self, now: Timestamp, zone: &Zone) -> Range<Timestamp> {
        let today = zone.day_of(now).0;
        let weekday = today.weekday().to_monday_zero_offset();
        let in_days = |days: i8| start_of(today.saturating_add(days.days()), &zone.0);
        match self {
            Self::Today => in_days(0)..in_days(1),
            Self::Weekend => in_days((5 - weekday).max(0))..in_days(7 - weekday),
            Self::NextWeek => in_days(7 - weekday)..in_days(14 - weekday),
            Self::Upcoming => now..Timestamp::MAX,
            Self::Past => Timestamp::MIN..now,
        }
    }
}

fn start_of(day: Date, zone: &TimeZone) -> Timestamp {
    zone.to_timestamp(day.into()).unwrap_or(Timestamp::MAX)
}

/// An event with no end lasts for the rest of its first day.
fn dates(event: &Event) -> Option<(Timestamp, Timestamp)> {
    let start = event.starts_at.or(event.ends_at)?;
    let end = event.ends_at.filter(|end| *end > start).unwrap_or_else(|| {
        let zone = event.timezone.as_deref().and_then(|zone| TimeZone::get(zone).ok());
        let zone = zone.unwrap_or(TimeZone::UTC);
        start_of(zone.to_datetime(start).date().saturating_add(1.day()), &zone)
    });
    Some((start, end))
}

const REGISTRATION_OPEN: &str = "registration:open";

fn location_facets(text: &str) -> impl Iterator<Item = String> + use<> {
    words(text).into_iter().map(|word| format!("location:{word}"))
}

impl Indexed for Event {
    fn id(&self) -> &str {
        &self.id
    }

    fn card(&self) -> Card<'_> {
        let location: Vec<_> =
            facets::place_labels(&self.place).chain(self.venue.as_deref()).collect();
        let mut facets: Vec<_> = self.sports.iter().copied().map(facets::sport).collect();
        facets.extend(facets::place(&self.place));
        facets.extend(location.iter().flat_map(|part| location_facets(part)));
        facets.extend(self.slug.iter().map(|slug| format!("slug:{slug}")));
        facets.extend(
            self.registration_status.iter().map(|it| format!("registration:{}", name_key(it))),
        );
        let hosts = self.series.iter().chain(&self.organizer).map(String::as_str);
        let labels = location.into_iter().chain(hosts).chain(facets::sport_labels(&self.sports));
        Card {
            name: &self.title,
            labels: labels.chain(["event"]).collect(),
            text: self.description.iter().map(String::as_str).collect(),
            facets,
            ..Card::default()
        }
    }
}

#[derive(Default, Serialize)]
pub struct EventSearch {
    pub text: Option<String>,
    pub sport: Option<Sport>,
    pub area: Area,
    pub location: Option<String>,
    /// `None` is upcoming events, and then those with no date.
    pub range: Option<DateRange>,
    #[serde(skip)]
    pub zone: Zone,
    pub registration_open: bool,
}

impl Snapshot {
    /// The best match first, and among equals the nearest in time.
    pub fn search_events(
        &self,
        wanted: &EventSearch,
        paging: &Paging,
        now: Timestamp,
    ) -> Result<Page<Arc<Event>>> {
        const NEVER: i64 = (1 << 40) - 1;
        let mut facets: Vec<_> =
            wanted.area.facets().chain(wanted.sport.map(facets::sport)).collect();
        facets.extend(wanted.location.iter().flat_map(|location| location_facets(location)));
        facets.extend(wanted.registration_open.then(|| REGISTRATION_OPEN.into()));
        let search = Search { text: wanted.text.as_deref(), facets, among: None };
        let range = wanted.range.unwrap_or(DateRange::Upcoming);
        let span = range.span(now, &wanted.zone);
        self.events.page(&search, Pager::new(paging, wanted)?, |slot, score| {
            let order = match dates(&slot.record) {
                None => wanted.range.is_none().then_some(NEVER),
                Some((start, end)) if range == DateRange::Past => {
                    (end <= now).then(|| NEVER - start.as_second())
                }
                Some((start, end)) => {
                    (start < span.end && end > span.start).then(|| start.as_second())
                }
            };
            Some(by_score(score) << 40 | order?.clamp(0, NEVER) as u64)
        })
    }

    pub fn event(&self, slug_or_id: &str) -> Result<Arc<Event>> {
        let by_slug = self.events.with_facet(&format!("slug:{slug_or_id}"))?;
        if let Some(event) = self.events.get(slug_or_id)?.or(by_slug.first().copied()) {
            return Ok(event.clone());
        }
        let search = Search { text: Some(slug_or_id), ..Search::default() };
        let pager = Pager::new(&Paging::default(), &())?;
        let like = self.events.page(&search, pager, |_, score| Some(by_score(score)))?;
        Err(Failure::not_found(
            "No event has that slug or id. Take the id from search_events.",
            like.results.iter().map(|event| Candidate::new(&event.id, &event.title)).collect(),
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_follow_the_callers_calendar() {
        // Sunday evening in Denver, and Monday already in UTC. The clocks went forward that day.
        let now = "2026-03-09T02:00Z".parse().unwrap();
        let denver = Zone(TimeZone::get("America/Denver").unwrap());
        let span = |range: DateRange, zone: &Zone| {
            let span = range.span(now, zone);
            format!("{} {}", span.start, span.end)
        };
        assert_eq!(span(DateRange::Today, &denver), "2026-03-08T07:00:00Z 2026-03-09T06:00:00Z");
        assert_eq!(span(DateRange::Weekend, &denver), span(DateRange::Today, &denver));
        assert_eq!(span(DateRange::NextWeek, &denver), "2026-03-09T06:00:00Z 2026-03-16T06:00:00Z");
        let utc = Zone::default();
        assert_eq!(span(DateRange::Weekend, &utc), "2026-03-14T00:00:00Z 2026-03-16T00:00:00Z");
    }
}
