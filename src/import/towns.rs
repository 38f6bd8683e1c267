//! Giving a spot the town that its point lies in. Most open data has none, and without one a
//! rider cannot tell one "Skatepark" from the next.

use crate::domain::{gazetteer, records::Place};

/// Fills in the town of a place that has none, and its region and country if it lacks those too.
/// Returns whether there was a town to give.
pub fn add_town(place: &mut Place) -> bool {
    if place.city.is_some() {
        return false;
    }
    let Some(town) = place.coordinates.and_then(gazetteer::town_at) else { return false };
    // The nearest town may be across a border, and then the file knows better.
    let stated_country = place.country.as_deref().and_then(gazetteer::country);
    if stated_country.is_some_and(|stated| stated.name != town.country()) {
        return false;
    }
    place.city = Some(town.name.to_owned());
    place.state = place.state.take().or(town.region().map(Into::into));
    place.country = place.country.take().or(Some(town.country().into()));
    true
}
