//! Filtering by city, state and country, which are stored and asked for by code or in any language.
//!
//! A record has a facet for each part of its place as it is written, and one for the region and the
//! country that the gazetteer takes it to mean. A filter accepts either.

use serde::Serialize;

use crate::domain::{
    Coordinates,
    gazetteer::{self, Area, KnownPlace},
    records::Place,
    text::place_key,
};

const UNKNOWN_REGION: &str = "area:unknown";

#[derive(Default, Serialize)]
pub struct AreaFilter {
    pub city: Option<String>,
    pub state: Option<String>,
    pub country: Option<String>,
}

impl AreaFilter {
    pub fn is_empty(&self) -> bool {
        self.city.is_none() && self.state.is_none() && self.country.is_none()
    }

    /// Lists of facets. A record passes if it has one facet of each list.
    pub fn facets(&self) -> Vec<Vec<String>> {
        let mut lists = Vec::new();
        if let Some(city) = &self.city {
            let town = gazetteer::find(city).filter(|place| place.is_town);
            let names = [city.as_str()].into_iter().chain(town.map(|town| town.name));
            lists.push(names.map(city_facet).collect());
            // "Portland, ME" rules out Oregon's, but not a Portland whose state nobody recorded.
            if let Some(qualifier) = city.split(',').nth(1).filter(|it| !it.trim().is_empty()) {
                let mut any_of = area_facets(qualifier);
                any_of.push(UNKNOWN_REGION.to_owned());
                lists.push(any_of);
            }
        }
        if let Some(state) = &self.state {
            let us_state = us_state(state).filter(|_| self.country.is_none());
            lists.push(match us_state {
                Some(us_state) => vec![area_facet(us_state), written_facet(state)],
                None => area_facets(state),
            });
        }
        if let Some(country) = &self.country {
            lists.push(match gazetteer::country(country) {
                Some(known) => vec![area_facet(known)],
                None => area_facets(country),
            });
        }
        lists
    }

    /// Whether `place` is in the state and the country, as far as those are given.
    pub(super) fn allows(&self, place: &KnownPlace) -> bool {
        let holds_place = |name: &String| areas_named(name).any(|area| area.contains(place.area));
        self.state.iter().chain(&self.country).all(holds_place)
    }
}

/// The facets of every region and country that `name` can mean.
pub fn area_facets(name: &str) -> Vec<String> {
    areas_named(name).map(area_facet).chain([written_facet(name)]).collect()
}

fn areas_named(name: &str) -> impl Iterator<Item = &'static Area> {
    gazetteer::regions(name).chain(gazetteer::country(name))
}

pub(super) fn area_facet(area: &Area) -> String {
    format!("area:{}", area.code)
}

fn written_facet(name: &str) -> String {
    format!("written:{}", place_key(name))
}

/// A city may be written with its state, as in "Portland, OR".
pub(super) fn city_facet(city: &str) -> String {
    format!("city:{}", place_key(city.split(',').next().unwrap_or(city)))
}

/// The facets of a record that is at `place`.
pub fn place_facets(place: &Place) -> Vec<String> {
    let region = region_of(place);
    let country = country_of(place).or(region.map(Area::country));
    let mut facets = Vec::from_iter(place.city.as_deref().map(city_facet));
    facets.extend(place.state.as_deref().map(written_facet));
    facets.extend(region.map(area_facet));
    facets.extend(country.map(area_facet));
    if country.is_none() {
        facets.extend(place.country.as_deref().map(written_facet));
        if place.state.is_none() {
            facets.push(UNKNOWN_REGION.to_owned());
        }
    }
    facets
}

/// The words by which a query finds a record at `place`: as stored, in English, and as a US code.
pub fn place_names(place: &Place) -> Vec<&str> {
    let stored = [&place.city, &place.state, &place.country].into_iter().flatten();
    let mut names: Vec<&str> = stored.map(String::as_str).collect();
    let country = country_of(place);
    names.extend(country.map(|country| country.name));
    if country.is_some_and(|country| country.code == "US") {
        names.push("USA");
        if let Some(state) = place.state.as_deref().and_then(us_state) {
            names.push(state.name);
            names.extend(state.short_codes().next());
        }
    }
    names
}

/// The record's own coordinates, or else those of its town.
pub fn point_of(place: &Place) -> Option<Coordinates> {
    place.coordinates.or_else(|| town_of(place).map(|town| town.coordinates))
}

fn town_of(place: &Place) -> Option<KnownPlace> {
    place.city.as_ref()?;
    gazetteer::readings(&place.label()?).into_iter().find(|reading| reading.is_town)
}

fn country_of(place: &Place) -> Option<&'static Area> {
    match &place.country {
        // People give England or Scotland as a country.
        Some(name) => {
            gazetteer::country(name).or_else(|| Some(gazetteer::regions(name).next()?.country()))
        }
        // The app mostly leaves the country out, and is American.
        None => us_state(place.state.as_deref()?).map(Area::country),
    }
}

fn region_of(place: &Place) -> Option<&'static Area> {
    let country = country_of(place);
    let Some(state) = &place.state else {
        // With no country either, a town's name could be that of a dozen places.
        let town = country.and_then(|_| town_of(place));
        return town.map(|town| town.area).filter(|area| area.is_region());
    };
    gazetteer::regions(state).find(|region| country.is_none_or(|country| country.contains(region)))
}

fn us_state(name: &str) -> Option<&'static Area> {
    gazetteer::regions(name).find(|region| region.code.starts_with("US."))
}
