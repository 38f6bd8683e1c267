//! What records of several kinds are filtered and labelled by.

use serde::Serialize;

use crate::domain::{
    Sport, Vocabulary,
    places::{UNITED_STATES, city_key, country_key, country_name, state_key, us_state},
    records::Place,
};

pub fn sport(sport: Sport) -> String {
    format!("sport:{}", sport.name())
}

/// So that "snowboard" or "skate" in a search text is a word that matches.
pub fn sport_labels(sports: &[Sport]) -> impl Iterator<Item = &str> {
    sports
        .iter()
        .flat_map(|sport| sport.other_names().iter().take(2).copied().chain([sport.name()]))
}

#[derive(Default, Serialize)]
pub struct Area {
    pub city: Option<String>,
    pub state: Option<String>,
    pub country: Option<String>,
}

impl Area {
    pub(super) fn facets(&self) -> impl Iterator<Item = String> {
        area(self.city.as_deref(), self.state.as_deref(), self.country.as_deref())
    }
}

pub fn place(place: &Place) -> impl Iterator<Item = String> {
    area(place.city.as_deref(), place.state.as_deref(), country_of(place))
}

/// Each part of a place, under its code and its name.
pub fn place_labels(place: &Place) -> impl Iterator<Item = &str> {
    let state = place.state.as_deref().and_then(us_state).into_iter().flat_map(<[_; 2]>::from);
    let stored = [&place.city, &place.state, &place.country].into_iter().flatten();
    let country = country_of(place).map(country_name);
    let usa = country.filter(|name| *name == UNITED_STATES).map(|_| "USA");
    stored.map(String::as_str).chain(state.map(|name| -> &str { name })).chain(country).chain(usa)
}

/// The app mostly leaves the country out, and is American.
fn country_of(place: &Place) -> Option<&str> {
    place.country.as_deref().or_else(|| us_state(place.state.as_deref()?).map(|_| UNITED_STATES))
}

fn area(
    city: Option<&str>,
    state: Option<&str>,
    country: Option<&str>,
) -> impl Iterator<Item = String> + use<> {
    let facets = [
        city.map(|city| format!("city:{}", city_key(city))),
        state.map(|state| format!("state:{}", state_key(state))),
        country.map(|country| format!("country:{}", country_key(country))),
    ];
    facets.into_iter().flatten()
}
