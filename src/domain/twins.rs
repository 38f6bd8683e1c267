//! When a starter spot and an imported one are the same place, and what is shown of the pair.

use std::collections::HashMap;

use super::{
    records::{Spot, SpotOrigin},
    text::title_key,
};

/// A starter spot's point is rough, and a resort is large.
const TWIN_KM: f64 = 1.0;
const RESORT_TWIN_KM: f64 = 10.0;

pub struct TwinPair<'a> {
    pub starter: &'a Spot,
    pub imported: &'a Spot,
}

/// The starter spots, by the key of each of their names.
pub struct StarterSpots<'a> {
    by_name: HashMap<String, Vec<&'a Spot>>,
}

impl<'a> StarterSpots<'a> {
    pub fn among(spots: impl IntoIterator<Item = &'a Spot>) -> Self {
        let mut by_name: HashMap<String, Vec<&Spot>> = HashMap::new();
        for spot in spots.into_iter().filter(|spot| spot.origin.is_starter()) {
            for name in std::iter::once(&spot.name).chain(&spot.aliases) {
                let namesakes = by_name.entry(title_key(name)).or_default();
                if namesakes.iter().all(|other| other.id != spot.id) {
                    namesakes.push(spot);
                }
            }
        }
        Self { by_name }
    }

    /// The starter spots that an imported one has the name of, and is near enough to.
    pub fn nearby_namesakes(&self, imported: &Spot) -> Vec<&'a Spot> {
        let namesakes = self.by_name.get(&title_key(&imported.name)).into_iter().flatten();
        namesakes.copied().filter(|starter| could_be_one_place(starter, imported)).collect()
    }

    /// Pairs each starter spot that has just one imported namesake nearby. With two, nothing says
    /// which of them it is.
    pub fn pair_with(&self, imported: impl IntoIterator<Item = &'a Spot>) -> Vec<TwinPair<'a>> {
        let mut namesake_counts: HashMap<&str, usize> = HashMap::new();
        let mut pairs = Vec::new();
        for imported in imported {
            let starters = self.nearby_namesakes(imported);
            for starter in &starters {
                *namesake_counts.entry(&starter.id).or_default() += 1;
            }
            if let [starter] = starters.as_slice() {
                pairs.push(TwinPair { starter, imported });
            }
        }
        pairs.retain(|pair| namesake_counts.get(pair.starter.id.as_str()) == Some(&1));
        pairs
    }
}

/// A skatepark may well be named after the resort that it lies in, so the sports must meet.
fn could_be_one_place(starter: &Spot, imported: &Spot) -> bool {
    let (Some(here), Some(there)) = (starter.place.coordinates, imported.place.coordinates) else {
        return false;
    };
    let is_resort = starter.category.as_deref() == Some("resort");
    let reach_km = if is_resort { RESORT_TWIN_KM } else { TWIN_KM };
    let shares_a_sport = imported.sports.is_empty()
        || imported.sports.iter().any(|sport| starter.sports.contains(sport));
    shares_a_sport && here.km_to(there) <= reach_km
}

impl TwinPair<'_> {
    /// The starter spot, with what only its twin knows. The twin's point was surveyed, so it
    /// replaces the starter's, unless someone has corrected that.
    pub fn merged(&self) -> Spot {
        let imported = self.imported.clone();
        let mut spot = self.starter.clone();
        if spot.origin == (SpotOrigin::Starter { is_point_edited: false }) {
            spot.place.coordinates = imported.place.coordinates;
        }
        spot.description = spot.description.or(imported.description);
        spot.website = spot.website.or(imported.website);
        spot.image_url = spot.image_url.or(imported.image_url);
        spot.rating = spot.rating.or(imported.rating);
        spot.credit = imported.credit.or(spot.credit);
        for sport in imported.sports {
            if !spot.sports.contains(&sport) {
                spot.sports.push(sport);
            }
        }
        for tag in imported.tags {
            if !spot.tags.contains(&tag) {
                spot.tags.push(tag);
            }
        }
        spot
    }
}
