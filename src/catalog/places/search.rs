//! Searches around the place that a call names, or by words alone if it names none.
//!
//! The place is the first of these that the call has:
//!
//! 1. Coordinates, or the argument `near`.
//! 2. A name after a cue in the query: "surf near Lisbon".
//! 3. "Near me", which is the rider's home.
//! 4. A name with no cue: "skatepark berlin". Many spots share their name with some far village, so
//!    this counts only if the words themselves find nothing better.

use super::{
    Centre, PlaceProblem, PlaceSearch,
    area_filter::{area_facet, city_facet},
    centre::{DAY_TRIP_KM, IN_TOWN_KM, NEAR_TOWN_KM, within},
    matches::PlacedMatches,
    mention::{self, Mention, WELL_KNOWN_POPULATION},
};
use crate::{
    catalog::{
        index::{Filter, Indexed, IndexedRecord},
        query::{EXACT_NAME_SCORE, Found, QueryWord, SearchText, WordRole},
    },
    domain::{
        gazetteer::{self, KnownPlace},
        text::{place_key, place_words},
    },
};

/// The values of `near` that mean the rider's home. In capitals, "ME" is Maine.
const WORDS_FOR_HOME: [&str; 8] =
    ["me", "Me", "near me", "here", "home", "Home", "my home", "my location"];
/// A query that is only a town's name finds what is within this distance of the town.
const AROUND_TOWN_KM: f64 = 25.0;
/// A query that asks for something near a place is not answered exactly from further away.
const MAX_NEAR_KM: f64 = 200.0;
/// A name this short stands for a town, as "LA" does, even if it is a word in some spot's name.
const MAX_INITIALS: usize = 3;

impl<'a, R: Indexed> PlaceSearch<'a, '_, R> {
    pub fn run(&self, query: Option<&str>) -> PlacedMatches<'a, R> {
        let typed = SearchText::parse_for(self.index, query, |it| gazetteer::find(it).is_some());
        let as_typed = self.index.find_exactly(&typed.marked_if_kind_only(), self.filter);
        // The "in" of a spot called "Drop In" is no cue.
        let is_a_name = as_typed.matches.best_score() >= EXACT_NAME_SCORE;
        let without_near_me = mention::without_near_me(&typed).filter(|_| !is_a_name);
        let says_near_me = without_near_me.is_some();
        let text = without_near_me.unwrap_or(typed);
        let mut cued = if is_a_name { None } else { mention::after_cue(&text) };
        if says_near_me && cued.is_none() {
            // "nearest skatepark to Denver" is not about the rider's home.
            cued = mention::without_cue(&text).filter(|it| !it.rest.has_specific_word());
        }

        if self.arguments.point.is_some() || self.arguments.near.is_some() {
            // A model often puts the place in the query as well.
            let rest = cued.filter(|it| !it.readings.is_empty()).map_or(text, |it| it.rest);
            return self.around_given_centre(&rest);
        }
        if let Some(matches) = cued.and_then(|mention| self.around_cued_place(&mention)) {
            return matches;
        }
        if says_near_me {
            return self.around_home(&text);
        }
        if as_typed.names_a_record() {
            return PlacedMatches::new(as_typed, None);
        }
        self.around_uncued_place_or_by_words(&text, as_typed)
    }

    fn around_given_centre(&self, text: &SearchText) -> PlacedMatches<'a, R> {
        if let Some(point) = self.arguments.point {
            return self.around(Centre::Point(point), text);
        }
        let name = self.arguments.near.as_deref().unwrap_or_default();
        if WORDS_FOR_HOME.contains(&name) {
            return match self.arguments.home {
                Some(home) => self.around(Centre::Place(home), text),
                None => PlacedMatches::failed(PlaceProblem::HomeNeeded),
            };
        }
        let readings = gazetteer::readings(name);
        let is_same_place = |mention: &Mention| {
            let same = |a: &KnownPlace| readings.iter().any(|b| a.coordinates == b.coordinates);
            !mention.rest.has_specific_word() && mention.readings.iter().any(same)
        };
        let repeated = mention::without_cue(text).filter(is_same_place);
        let rest = repeated.map_or_else(|| text.clone(), |mention| mention.rest);
        let mention = Mention { name: name.to_owned(), readings, rest };
        self.around_mention(&mention).unwrap_or(PlacedMatches::failed(PlaceProblem::UnknownPlace))
    }

    fn around_cued_place(&self, mention: &Mention) -> Option<PlacedMatches<'a, R>> {
        let mut matches = self.around_mention(mention)?;
        if matches.is_inside_area {
            // In "skiing in Japan", the resorts nearest to the middle of Japan are no better.
            matches.is_by_distance = false;
        } else {
            matches.exact_within_km = MAX_NEAR_KM;
        }
        Some(matches)
    }

    /// Returns `None` if the name is that of no place and no spot, even with a typo.
    fn around_mention(&self, mention: &Mention) -> Option<PlacedMatches<'a, R>> {
        let Mention { name, readings, rest } = mention;
        if let Some(centre) = self.centre_named(name, readings, rest) {
            return Some(self.around(centre, rest));
        }
        let mut matches = self.around(Centre::Place(gazetteer::find_misspelled(name)?), rest);
        matches.found.approximate = true;
        Some(matches)
    }

    fn around_home(&self, text: &SearchText) -> PlacedMatches<'a, R> {
        let by_words = self.index.find_exactly(&text.marked_if_kind_only(), self.filter);
        if !self.arguments.area.is_empty() || by_words.names_a_record() {
            return PlacedMatches::new(
                self.index.find(&text.marked_if_kind_only(), self.filter),
                None,
            );
        }
        match self.arguments.home {
            Some(home) => self.around(Centre::Place(home), text),
            None => PlacedMatches::failed(PlaceProblem::HomeNeeded),
        }
    }

    fn around_uncued_place_or_by_words(
        &self,
        text: &SearchText,
        exact: Found<'a, R>,
    ) -> PlacedMatches<'a, R> {
        let by_words = |mut exact: Found<'a, R>| {
            exact.approximate |= self.index.is_accidental_match(text, &exact);
            let approximate =
                || self.index.find_approximately(&text.marked_if_kind_only(), self.filter);
            PlacedMatches::new(if exact.is_empty() { approximate() } else { exact }, None)
        };
        let mention = mention::without_cue(text).filter(|_| self.arguments.area.city.is_none());
        let Some(mention) = mention else { return by_words(exact) };
        if mention.is_qualified()
            && !mention.rest.has_specific_word()
            && let Some(matches) = self.around_cued_place(&mention)
        {
            return matches;
        }
        let Mention { name, readings, rest } = mention;
        let Some(place) = self.choose(&readings, &rest) else { return by_words(exact) };

        if rest.has_specific_word() {
            // The query may name a spot and its town, as "burnside portland" does.
            let by_words = by_words(exact);
            let is_convincing = !by_words.found.approximate || by_words.found.names_a_record();
            if is_convincing && !by_words.found.is_empty() {
                return by_words;
            }
            let around = self.around_uncued_place(place, &rest);
            return if around.found.is_empty() { by_words } else { around };
        }

        let is_small = place.is_town && place.population < WELL_KNOWN_POPULATION;
        let mut around = self.around_uncued_place(place, &rest);
        let is_in_town = within(place.radius_km().max(IN_TOWN_KM), place.coordinates);
        let hides_spot_of_that_name = |best: &IndexedRecord<R>| {
            let is_best = |(it, _): (&IndexedRecord<R>, u32)| it.record.id() == best.record.id();
            let is_left_out = || is_small && !around.found.matches.iter().any(is_best);
            // Aurora was once called Fletcher, but a rider means the Fletcher Park of today.
            let is_other_name = place_key(&name) != place_key(place.name);
            let has_the_name = name.chars().count() > MAX_INITIALS
                && place_words(best.record.fields().name).contains(&place_key(&name));
            has_the_name && (around.found.approximate || is_other_name || is_left_out())
        };
        let place_wins = match exact.matches.best() {
            _ if !place.is_town => !around.found.is_empty() || exact.is_empty(),
            Some(best) if hides_spot_of_that_name(best) => false,
            Some(best) if within(NEAR_TOWN_KM, place.coordinates)(best) => {
                // A record has the town's name, so the query is answered however far out that is.
                around.exact_within_km = f64::INFINITY;
                !around.found.is_empty()
            }
            Some(_) => !is_small && around.found.matches.iter().any(|(it, _)| is_in_town(it)),
            // A typo in a spot's name may happen to spell a village.
            None => !is_small || !self.index.find_with_typos(text, self.filter).names_a_record(),
        };
        if !place_wins {
            return by_words(exact);
        }
        if around.found.is_empty() {
            // "nazare big wave" is better answered by the spot that is called Nazaré than by nothing.
            let by_words = by_words(exact);
            let has_the_name = !by_words.found.ignored_words.iter().any(QueryWord::is_specific);
            let name_only = text.filtered(|_, word| word.is_specific());
            if has_the_name && self.index.find_exactly(&name_only, self.filter).names_a_record() {
                return by_words;
            }
        }
        around
    }

    /// With no cue, the rider may not have meant a place at all, so far matches are left out.
    fn around_uncued_place(&self, place: KnownPlace, text: &SearchText) -> PlacedMatches<'a, R> {
        let centre = Centre::Place(place);
        if self.arguments.radius_km.is_some() {
            return self.around(centre, text);
        }
        if let Some(area) = centre.area() {
            let found = self.find_in_area(area, text);
            return PlacedMatches { is_by_distance: false, ..PlacedMatches::inside(found, centre) };
        }
        let town_km = place.radius_km().max(IN_TOWN_KM);
        let says_what = text.words.iter().any(|word| word.role > WordRole::Noise);
        let km = if says_what { DAY_TRIP_KM } else { town_km.max(AROUND_TOWN_KM) };
        let mut found = self.find_within(km, &centre, text);
        // A bare "Ischgl" asks for that resort, which the one in the next valley is not.
        found.approximate |= !says_what && !self.has_record_in_city(place.name);
        PlacedMatches { exact_within_km: town_km, ..PlacedMatches::new(found, Some(centre)) }
    }

    fn has_record_in_city(&self, city: &str) -> bool {
        let mut filter = self.filter.clone();
        filter.facets.push(vec![city_facet(city)]);
        self.index.has_match(&SearchText::default(), &filter)
    }

    fn around(&self, centre: Centre, text: &SearchText) -> PlacedMatches<'a, R> {
        if let Some(km) = self.arguments.radius_km {
            return PlacedMatches::new(self.find_within(km, &centre, text), Some(centre));
        }
        let in_area = centre.area().map(|area| self.find_in_area(area, text));
        let is_outside_area = in_area.as_ref().is_some_and(Found::is_empty);
        if let Some(found) = in_area.filter(|found| !found.is_empty()) {
            return PlacedMatches::inside(found, centre);
        }

        let mut found = self.index.find(&text.marked_if_kind_only(), self.filter);
        found.approximate |= is_outside_area;
        if !matches!(centre, Centre::Point(_)) {
            found = self.find_nearer_with_fewer_words(&found, &centre, text).unwrap_or(found);
        }
        PlacedMatches::new(found, Some(centre))
    }

    /// For "skatepark with lights near Denver", Denver's parks beat a lit one on another continent.
    fn find_nearer_with_fewer_words(
        &self,
        found: &Found<R>,
        centre: &Centre,
        text: &SearchText,
    ) -> Option<Found<'a, R>> {
        let is_near = within(DAY_TRIP_KM, centre.coordinates());
        let can_drop_a_word = text.words.iter().any(|word| word.role > WordRole::Category);
        if !can_drop_a_word
            || found.names_a_record()
            || found.matches.iter().any(|(it, _)| is_near(it))
        {
            return None;
        }
        let nearer = self.find_within(DAY_TRIP_KM, centre, text);
        let changes_sport = nearer.ignored_words.iter().any(|it| it.role == WordRole::Category);
        (!nearer.is_empty() && !changes_sport).then_some(nearer)
    }

    fn find_within(&self, km: f64, centre: &Centre, text: &SearchText) -> Found<'a, R> {
        let is_near = within(km, centre.coordinates());
        let test = |indexed: &IndexedRecord<R>| {
            is_near(indexed) && self.filter.test.is_none_or(|test| test(indexed))
        };
        self.index
            .find(&text.marked_if_kind_only(), &Filter { test: Some(&test), ..self.filter.clone() })
    }

    fn find_in_area(&self, area: &gazetteer::Area, text: &SearchText) -> Found<'a, R> {
        let mut filter = self.filter.clone();
        filter.facets.push(vec![area_facet(area)]);
        self.index.find(&text.marked_if_kind_only(), &filter)
    }
}
