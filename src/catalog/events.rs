//! Finds events by words, place and date. The dates decide, not the `status` that the app stores.

use std::{borrow::Cow, ops::Range, sync::Arc};

use jiff::{Timestamp, ToSpan, civil::Date, tz::TimeZone};
use serde::Serialize;

use super::{
    facets,
    index::{Filter, IndexField, Indexed, IndexedFields, IndexedRecord, SearchIndex},
    places::{self, PlaceArguments, PlaceSearch, PlacedPage},
    query::SearchText,
    spots::SpotCatalog,
};
use crate::domain::{
    Candidate, Coordinates, Direction, Failure, Result, Sport, Vocabulary, Zone,
    page::{Pager, Paging, Rank},
    records::Event,
    spoken_as_text,
    text::{title_key, words},
};

/// Events whose distances differ by less than this are equally near, so the sooner comes first.
const DISTANCE_STEP_KM: f64 = 50.0;
/// No location has more words, and each costs a look-up.
const MAX_LOCATION_WORDS: usize = 16;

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
    /// Whether the range depends on a time zone.
    pub fn follows_the_calendar(self) -> bool {
        !matches!(self, Self::Upcoming | Self::Past)
    }

    /// Weeks run from Monday. On a Saturday or Sunday, the weekend is the one under way.
    fn span(self, now: Timestamp, zone: &Zone) -> Range<Timestamp> {
        let today = zone.day_of(now).0;
        let days_since_monday = today.weekday().to_monday_zero_offset();
        let days_to_saturday = (5 - days_since_monday).max(0);
        let days_to_monday = 7 - days_since_monday;
        let in_days = |days: i8| start_of(today.saturating_add(days.days()), &zone.0);
        match self {
            Self::Today => in_days(0)..in_days(1),
            Self::Weekend => in_days(days_to_saturday)..in_days(days_to_monday),
            Self::NextWeek => in_days(days_to_monday)..in_days(days_to_monday + 7),
            Self::Upcoming => now..Timestamp::MAX,
            Self::Past => Timestamp::MIN..now,
        }
    }
}

fn start_of(day: Date, zone: &TimeZone) -> Timestamp {
    zone.to_timestamp(day.into()).unwrap_or(Timestamp::MAX)
}

/// An event with the time that it takes, which every search needs.
pub struct DatedEvent {
    pub event: Event,
    /// It is `None` if the event has no date yet.
    span: Option<Range<Timestamp>>,
}

impl DatedEvent {
    /// An event with no end lasts for the rest of its first day.
    pub(super) fn new(event: Event) -> Self {
        let end_of_day = |start| {
            let zone = event.timezone.as_deref().and_then(|zone| TimeZone::get(zone).ok());
            let zone = zone.unwrap_or(TimeZone::UTC);
            start_of(zone.to_datetime(start).date().saturating_add(1.day()), &zone)
        };
        let span = event.starts_at.or(event.ends_at).map(|start| {
            let stated_end = event.ends_at.filter(|end| *end > start);
            start..stated_end.unwrap_or_else(|| end_of_day(start))
        });
        Self { event, span }
    }

    /// Sorts the soonest first, or for past events the latest. Those with no date come last.
    fn time_order(&self, range: Option<DateRange>) -> u64 {
        let Some(span) = &self.span else { return u64::MAX };
        let origin = if range == Some(DateRange::Past) { Timestamp::MAX } else { Timestamp::MIN };
        span.start.as_second().abs_diff(origin.as_second())
    }
}

impl Indexed for DatedEvent {
    fn id(&self) -> &str {
        &self.event.id
    }

    fn fields(&self) -> IndexedFields<'_> {
        let event = &self.event;
        let mut places = places::place_names(&event.place);
        places.extend(event.venue.as_deref());

        let mut facets = places::place_facets(&event.place);
        facets.extend(event.sports.iter().copied().map(facets::sport));
        facets.extend(places.iter().flat_map(|name| words(name)).map(location_facet));
        facets.extend(event.slug.as_deref().map(slug_facet));
        facets.extend(event.registration_status.as_deref().map(registration_facet));

        let hosts = event.series.iter().chain(&event.organizer);
        let mut labels: Vec<Cow<str>> = hosts.map(Cow::from).collect();
        labels.extend(facets::sport_labels(&event.sports));
        labels.push("event".into());
        let description = event.description.as_deref();
        IndexedFields { name: &event.title, aliases: &[], labels, places, description, facets }
    }

    fn direction(&self) -> Option<Direction> {
        places::point_of(&self.event.place).map(Coordinates::direction)
    }
}

fn location_facet(word: String) -> String {
    format!("location:{word}")
}

fn slug_facet(slug: &str) -> String {
    format!("slug:{slug}")
}

fn registration_facet(status: &str) -> String {
    format!("registration:{}", title_key(status))
}

#[derive(Default, Serialize)]
pub struct EventSearch {
    pub text: Option<String>,
    pub sport: Option<Sport>,
    pub place: PlaceArguments,
    /// Words that must all be in the event's venue, city, region or country.
    pub location: Option<String>,
    /// `None` means upcoming events, and then those with no date.
    pub range: Option<DateRange>,
    #[serde(skip)]
    pub zone: Zone,
    pub registration_open: bool,
}

impl EventSearch {
    fn facets(&self) -> Vec<Vec<String>> {
        let mut lists = self.place.area.facets();
        lists.extend(self.sport.map(|sport| vec![facets::sport(sport)]));
        if self.registration_open {
            lists.push(vec![registration_facet("open")]);
        }
        if let Some(location) = &self.location {
            // "España" is no word of an event in "Spain", but it names the same country.
            let same_area = places::area_facets(location);
            for word in words(location).into_iter().take(MAX_LOCATION_WORDS) {
                lists.push(same_area.iter().cloned().chain([location_facet(word)]).collect());
            }
        }
        lists
    }
}

impl SearchIndex<DatedEvent> {
    /// The best match comes first, or with a place the nearest. Among equals it is the soonest.
    pub fn search(
        &self,
        search: &EventSearch,
        paging: &Paging,
        now: Timestamp,
        spots: &SpotCatalog,
    ) -> Result<PlacedPage<&DatedEvent>> {
        let pager = Pager::new(paging, search)?;
        let wanted = search.range.unwrap_or(DateRange::Upcoming).span(now, &search.zone);
        let is_in_range = |indexed: &IndexedRecord<DatedEvent>| match &indexed.record.span {
            None => search.range.is_none(),
            Some(span) if search.range == Some(DateRange::Past) => span.end <= now,
            Some(span) => span.start < wanted.end && span.end > wanted.start,
        };
        let filter = Filter { facets: search.facets(), ids: None, test: Some(&is_in_range) };

        let (index, spots) = (self, &spots.index);
        let place_search = PlaceSearch { index, spots, filter: &filter, arguments: &search.place };
        let matches = place_search.run(search.text.as_deref());
        let is_by_distance = matches.is_by_distance;
        // Within a step of distance, the sooner event comes first.
        let is_nearest_first = false;
        Ok(matches.page_by(pager, is_nearest_first, |indexed, score, chord| {
            let mut rank =
                Rank { order: indexed.record.time_order(search.range), ..indexed.rank(score) };
            if is_by_distance {
                rank.tier = (chord / Direction::chord_of_km(DISTANCE_STEP_KM)) as u32;
            }
            rank
        }))
    }

    pub fn with_slug_or_id(&self, slug_or_id: &str) -> Result<&Event> {
        let by_slug = || self.with_term(IndexField::Facet, &slug_facet(slug_or_id), 1).pop();
        if let Some(dated) = self.get(slug_or_id).or_else(by_slug).map(Arc::as_ref) {
            return Ok(&dated.event);
        }
        let (text, filter) = (SearchText::parse(slug_or_id), Filter::default());
        let mut alike = self.find_exactly(&text, &filter);
        if alike.is_empty() {
            alike = self.find_with_typos(&text, &filter);
        }
        let events = alike.matches.first(5).into_iter().map(|dated| &dated.event);
        Err(Failure::not_found(
            "No event has that slug or id. Take the id from search_events.",
            events.map(|event| Candidate::new(&event.id, &event.title)).collect(),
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
