//! The world's towns, regions and countries, built into the binary, so that a name becomes a point
//! without a call to anyone. data/places/README.md describes the tables and gives their credit.

mod areas;
mod nearest;
mod readings;
mod towns;

use std::io::Read;

pub use areas::{Area, country, regions};
pub use nearest::town_at;
pub use readings::{find, find_misspelled, likely_readings, readings};

use super::Coordinates;

/// The attribution that GeoNames' licence asks for.
pub const CREDIT: &str = "GeoNames (CC BY 4.0)";

/// A town, a region or a country.
#[derive(Clone, Copy, Debug)]
pub struct KnownPlace {
    pub name: &'static str,
    pub is_town: bool,
    /// The smallest area that holds a town. For a region or a country, it is the place itself.
    pub area: &'static Area,
    /// For a region or a country, this is its centre of population.
    pub coordinates: Coordinates,
    pub population: u32,
    /// An IANA name. It is `None` for an area whose people are spread over several zones.
    pub time_zone: Option<&'static str>,
}

impl KnownPlace {
    pub fn region(&self) -> Option<&'static str> {
        self.area.is_region().then_some(self.area.name)
    }

    pub fn country(&self) -> &'static str {
        self.area.country().name
    }

    /// The full name, such as "Portland, Maine, United States". [`find`] reads it back.
    pub fn label(&self) -> String {
        let town = self.is_town.then_some(self.name);
        let parts = [town, self.region(), Some(self.country())];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }

    /// How far a town reaches from its centre, judged by its population.
    pub fn radius_km(&self) -> f64 {
        0.012 * f64::from(self.population).sqrt()
    }
}

/// Unpacks the tables now, so that no call has to wait for it.
pub fn load() {
    find("Lisbon");
}

fn decompress(table: &[u8]) -> String {
    let mut text = String::new();
    // The tables are compiled in, and the tests read every row, so this cannot fail at run time.
    let _ = flate2::read::GzDecoder::new(table).read_to_string(&mut text);
    text.shrink_to_fit();
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn label_of(text: &str) -> String {
        find(text).map(|place| place.label()).unwrap_or_default()
    }

    #[test]
    fn a_name_means_its_best_known_place_unless_a_region_says_otherwise() {
        for (text, label) in [
            ("Portland", "Portland, Oregon, United States"),
            ("Portland, ME", "Portland, Maine, United States"),
            ("portland maine usa", "Portland, Maine, United States"),
            ("Paris", "Paris, Île-de-France, France"),
            ("Paris, Texas", "Paris, Texas, United States"),
            ("Perth, WA", "Perth, Western Australia, Australia"),
            ("Washington DC", "Washington, District of Columbia, United States"),
            ("Brighton, East Sussex, UK", "Brighton, England, United Kingdom"),
            ("Lisboa", "Lisbon, Lisbon, Portugal"),
            ("München, Bayern", "Munich, Bavaria, Germany"),
            ("Roma", "Rome, Lazio, Italy"),
            ("東京", "Tokyo, Tokyo, Japan"),
            ("New York", "New York City, New York, United States"),
            ("LA", "Los Angeles, California, United States"),
            ("Saint Louis, Missouri", "St. Louis, Missouri, United States"),
            ("Chamonix", "Chamonix-Mont-Blanc, Auvergne-Rhône-Alpes, France"),
            ("Colorado", "Colorado, United States"),
            ("CO", "Colorado, United States"),
            ("usa", "United States"),
            ("Åre", "Åre, Jämtland, Sweden"),
            ("España", "Spain"),
            ("Portland, Narnia", ""),
            ("Portland, Spain", ""),
            ("", ""),
        ] {
            assert_eq!(label_of(text), label, "{text}");
        }
    }

    #[test]
    fn a_name_has_one_likely_reading_only_if_its_namesakes_are_far_smaller() {
        for text in ["Denver", "London", "Lisbon", "New York", "LA", "Portland, OR", "Colorado"] {
            assert_eq!(likely_readings(text).len(), 1, "{text}");
        }
        for text in ["Portland", "Springfield", "Vancouver", "Georgia"] {
            assert!(likely_readings(text).len() > 1, "{text}");
        }
    }

    #[test]
    fn countries_and_regions_are_known_by_code_and_in_their_own_languages() {
        for (text, code) in [("IS", "IS"), ("Ísland", "IS"), ("ESP", "ES"), ("uk", "GB")] {
            assert_eq!(country(text).unwrap().code, code);
        }
        let names = |text| regions(text).map(|region| region.name).collect::<Vec<_>>();
        assert_eq!(names("Catalunya"), ["Catalonia"]);
        assert_eq!(names("WA")[..2], ["Washington", "Western Australia"]);
    }

    #[test]
    fn a_place_has_a_time_zone_unless_it_spans_several() {
        let zone = |text| find(text).unwrap().time_zone;
        assert_eq!(zone("Denver"), Some("America/Denver"));
        assert_eq!(zone("El Paso, Texas"), Some("America/Denver"));
        assert_eq!(zone("Texas"), Some("America/Chicago"));
        assert_eq!(zone("United States"), None);
    }

    #[test]
    fn a_large_town_is_found_despite_one_typo() {
        assert_eq!(find_misspelled("Barcelonna").unwrap().name, "Barcelona");
        assert!(find_misspelled("Qzxwvy").is_none());
    }

    #[test]
    fn a_point_belongs_to_its_city_and_not_to_the_nearest_neighbourhood() {
        let town = |latitude, longitude| {
            town_at(Coordinates::parse(latitude, longitude).unwrap()).map(|town| town.name)
        };
        assert_eq!(town(51.5069, -0.1162), Some("London"));
        assert_eq!(town(50.089, -122.941), Some("Whistler"));
        assert_eq!(town(0.0, -140.0), None);
    }
}
