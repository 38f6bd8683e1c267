//! Countries and their regions, by code and by name in several languages.

use std::{cmp::Reverse, collections::HashMap, sync::LazyLock};

use super::{KnownPlace, decompress};
use crate::domain::{Coordinates, text::place_key};

static TABLE: LazyLock<String> =
    LazyLock::new(|| decompress(include_bytes!("../../../data/places/areas.tsv.gz")));

static BY_CODE: LazyLock<HashMap<&str, Area>> = LazyLock::new(|| {
    let areas = TABLE.lines().filter_map(Area::parse);
    areas.map(|area| (area.code, area)).collect()
});

/// From the key of each name and short code to the areas that have it, most populous first.
static BY_NAME: LazyLock<HashMap<String, Vec<&Area>>> = LazyLock::new(|| {
    let mut areas: Vec<&Area> = BY_CODE.values().collect();
    areas.sort_by_key(|area| (Reverse(area.population), area.code));
    let mut by_name: HashMap<String, Vec<&Area>> = HashMap::new();
    for area in areas {
        let names = area.other_names.split_terminator('|').chain([area.name]);
        for name in names.chain(area.short_codes()) {
            let namesakes = by_name.entry(place_key(name)).or_default();
            if !namesakes.contains(&area) {
                namesakes.push(area);
            }
        }
    }
    by_name
});

/// A country, or a region such as a state or a province.
#[derive(Debug)]
pub struct Area {
    /// A country's ISO code, such as "US", or that and GeoNames' code for a region: "US.OR".
    pub code: &'static str,
    /// The English name.
    pub name: &'static str,
    centre: Coordinates,
    /// The sum over its towns, which is only good for comparing areas.
    pub(super) population: u32,
    pub(super) time_zone: Option<&'static str>,
    short_codes: &'static str,
    other_names: &'static str,
}

impl PartialEq for Area {
    fn eq(&self, other: &Self) -> bool {
        self.code == other.code
    }
}

impl Area {
    fn parse(row: &'static str) -> Option<Self> {
        let mut cells = row.split('\t');
        Some(Self {
            code: cells.next()?,
            name: cells.next()?,
            centre: Coordinates::parse(cells.next()?.parse().ok()?, cells.next()?.parse().ok()?)?,
            population: cells.next()?.parse().ok()?,
            time_zone: cells.next().filter(|zone| !zone.is_empty()),
            short_codes: cells.next()?,
            other_names: cells.next()?,
        })
    }

    pub fn is_region(&self) -> bool {
        self.code.contains('.')
    }

    /// The country that a region is in. A country gives itself.
    pub fn country(&'static self) -> &'static Self {
        let country = self.code.split_once('.').and_then(|(code, _)| with_code(code));
        country.unwrap_or(self)
    }

    /// Whether `other` is this area, or one of its regions.
    pub fn contains(&self, other: &'static Self) -> bool {
        self == other || self == other.country()
    }

    /// The abbreviations that people write, such as "OR", "NSW" or "NZ".
    pub fn short_codes(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.short_codes.split_terminator('|')
    }

    pub(super) fn as_place(&'static self) -> KnownPlace {
        KnownPlace {
            name: self.name,
            is_town: false,
            area: self,
            coordinates: self.centre,
            population: self.population,
            time_zone: self.time_zone,
        }
    }
}

pub(super) fn with_code(code: &str) -> Option<&'static Area> {
    BY_CODE.get(code)
}

pub(super) fn with_key(key: &str) -> &'static [&'static Area] {
    BY_NAME.get(key).map_or(&[], Vec::as_slice)
}

/// The country that has this name or code.
pub fn country(text: &str) -> Option<&'static Area> {
    with_key(&place_key(text)).iter().copied().find(|area| !area.is_region())
}

/// The regions that have this name or code, most populous first. "WA" is more than one.
pub fn regions(text: &str) -> impl Iterator<Item = &'static Area> + use<> {
    with_key(&place_key(text)).iter().copied().filter(|area| area.is_region())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_is_read_and_every_region_has_its_country() {
        assert!(BY_CODE.len() > 4_000);
        assert_eq!(BY_CODE.len(), TABLE.lines().count());
        assert!(BY_CODE.values().all(|area| !area.country().is_region()));
    }
}
