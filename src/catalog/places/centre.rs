//! Decides which place a name means, when several have it or the gazetteer has none.

use super::{PlaceSearch, area_filter::city_facet, mention::WELL_KNOWN_POPULATION};
use crate::{
    catalog::{
        index::{Filter, Indexed, IndexedRecord},
        query::{Found, SearchText, WordFields},
    },
    domain::{
        Coordinates, Direction,
        gazetteer::{self, KnownPlace},
        records::Spot,
    },
};

/// What lies within this distance is a day trip.
pub const DAY_TRIP_KM: f64 = 150.0;
/// What lies within this distance of a town is near it.
pub const NEAR_TOWN_KM: f64 = 50.0;
/// What lies within this distance of a town's centre is in the town, however small that is.
pub const IN_TOWN_KM: f64 = 15.0;
/// A namesake of the most likely town is considered if that has at most this many times its people.
const MAX_RIVAL_RATIO: u32 = 50;
/// Up to this ratio, a match near the namesake is enough. Beyond it, one must be in the town.
const CLOSE_RIVAL_RATIO: u32 = 4;
const MAX_RIVALS: usize = 6;

/// The point that a search measures its distances from.
#[derive(Clone)]
pub enum Centre {
    /// Coordinates that the caller gave.
    Point(Coordinates),
    Place(KnownPlace),
    /// A spot stands for what the gazetteer lacks, such as a lake, an island or the spot itself.
    Spot {
        spot: Box<Spot>,
        coordinates: Coordinates,
    },
}

impl Centre {
    pub fn coordinates(&self) -> Coordinates {
        match self {
            Self::Point(coordinates) | Self::Spot { coordinates, .. } => *coordinates,
            Self::Place(place) => place.coordinates,
        }
    }

    /// The region or country that this is the centre of, if it is not a town or a point.
    pub fn area(&self) -> Option<&'static gazetteer::Area> {
        match self {
            Self::Place(place) if !place.is_town => Some(place.area),
            _ => None,
        }
    }
}

/// A test for the records that are at most `km` from `centre`.
pub fn within<R>(km: f64, centre: Coordinates) -> impl Fn(&IndexedRecord<R>) -> bool {
    let (centre, max_chord) = (centre.direction(), Direction::chord_of_km(km));
    move |indexed| {
        indexed.direction.is_some_and(|it| it.squared_chord_to(centre) <= max_chord.powi(2))
    }
}

impl<R: Indexed> PlaceSearch<'_, '_, R> {
    /// The centre that `name` stands for, given its readings and the rest of the query.
    pub(super) fn centre_named(
        &self,
        name: &str,
        readings: &[KnownPlace],
        rest: &SearchText,
    ) -> Option<Centre> {
        let place = self.choose(readings, rest);
        if place.is_some_and(|place| !place.is_town) {
            return place.map(Centre::Place);
        }
        let text = SearchText { fields: WordFields::NotInDescriptions, ..SearchText::parse(name) };
        let found = self.spots.find_exactly(&text, &Filter::default());
        if let Some(town) = place.filter(|town| town.population >= WELL_KNOWN_POPULATION) {
            let tagged = self.tagged_spot_in_place_of(town, name, &found, rest);
            return tagged.or(Some(Centre::Place(town)));
        }
        // Mammoth is a village in Arizona, but a rider means the mountain.
        let is_meant = text.has_specific_word() && (place.is_none() || found.names_a_record());
        if let Some(best) = found.matches.best().filter(|_| is_meant)
            && let Some(coordinates) = best.record.place.coordinates
            && place.is_none_or(|place| place.coordinates.km_to(coordinates) > DAY_TRIP_KM)
        {
            return Some(Centre::Spot { spot: Box::new(Spot::clone(&best.record)), coordinates });
        }
        place.map(Centre::Place)
    }

    /// A spot that has the town's name as a tag, if only that spot has what is searched for nearby.
    /// The gazetteer's Cornwall is in Ontario, but "surf in Cornwall" is about the county.
    fn tagged_spot_in_place_of(
        &self,
        town: KnownPlace,
        name: &str,
        spots: &Found<Spot>,
        rest: &SearchText,
    ) -> Option<Centre> {
        let has_tag = |spot: &&Spot| spot.tags.iter().any(|tag| tag.eq_ignore_ascii_case(name));
        let spot = spots.matches.iter().map(|(indexed, _)| &*indexed.record).find(has_tag)?;
        let coordinates = spot.place.coordinates?;
        let has_match_near = |point| self.has_match_near(point, DAY_TRIP_KM, rest, self.filter);
        let is_better = !has_match_near(town.coordinates) && has_match_near(coordinates);
        is_better.then(|| Centre::Spot { spot: Box::new(spot.clone()), coordinates })
    }

    fn has_match_near(
        &self,
        point: Coordinates,
        km: f64,
        text: &SearchText,
        filter: &Filter<R>,
    ) -> bool {
        let is_near = within(km, point);
        let found = self.index.find_exactly(&text.marked_if_kind_only(), filter);
        found.matches.iter().any(|(indexed, _)| is_near(indexed))
    }

    /// The most likely reading, unless it has nothing of what is searched for and a namesake does.
    /// The larger Nazaré is in Brazil, but "surf near Nazaré" is about Portugal's.
    pub(super) fn choose(&self, readings: &[KnownPlace], rest: &SearchText) -> Option<KnownPlace> {
        let mut allowed = readings.to_vec();
        if readings.iter().any(|place| self.arguments.area.allows(place)) {
            allowed.retain(|place| self.arguments.area.allows(place));
        }
        let (&likeliest, others) = allowed.split_first()?;
        let is_rival = |other: &KnownPlace| {
            other.is_town && other.population >= likeliest.population / MAX_RIVAL_RATIO
        };
        let rivals: Vec<_> = others.iter().copied().filter(is_rival).take(MAX_RIVALS).collect();
        if !likeliest.is_town || rivals.is_empty() {
            return Some(likeliest);
        }

        let has_match_near = |place: &KnownPlace, km, filter: &Filter<R>| {
            self.has_match_near(place.coordinates, km, rest, filter)
        };
        if has_match_near(&likeliest, DAY_TRIP_KM, self.filter) {
            return Some(likeliest);
        }
        let has_match_in_town = |rival: &KnownPlace| {
            let mut in_town = self.filter.clone();
            in_town.facets.push(vec![city_facet(rival.name)]);
            has_match_near(rival, NEAR_TOWN_KM, &in_town)
        };
        let is_close_second_with_match = |rival: &KnownPlace| {
            rival.population >= likeliest.population / CLOSE_RIVAL_RATIO
                && has_match_near(rival, NEAR_TOWN_KM, self.filter)
        };
        let rival = rivals.iter().copied().find(has_match_in_town);
        rival.or_else(|| rivals.into_iter().find(is_close_second_with_match)).or(Some(likeliest))
    }
}
