//! Points on the Earth.

use schemars::JsonSchema;
use serde::Serialize;

const EARTH_RADIUS_KM: f64 = 6371.0088;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Coordinates {
    latitude: f64,
    longitude: f64,
}

impl Coordinates {
    pub fn parse(latitude: f64, longitude: f64) -> Option<Self> {
        (latitude.abs() <= 90.0 && longitude.abs() <= 180.0).then_some(Self { latitude, longitude })
    }

    pub fn latitude(self) -> f64 {
        self.latitude
    }

    pub fn longitude(self) -> f64 {
        self.longitude
    }

    pub fn direction(self) -> Direction {
        let (sin_lat, cos_lat) = self.latitude.to_radians().sin_cos();
        let (sin_lon, cos_lon) = self.longitude.to_radians().sin_cos();
        Direction([cos_lat * cos_lon, cos_lat * sin_lon, sin_lat])
    }

    pub fn km_to(self, other: Self) -> f64 {
        2.0 * EARTH_RADIUS_KM * (self.direction().chord_to(other.direction()) / 2.0).min(1.0).asin()
    }
}

/// A point as a unit vector. Comparing distances then takes no trigonometry, and neither the
/// antimeridian nor a pole is a special case.
#[derive(Clone, Copy, Debug)]
pub struct Direction([f64; 3]);

impl Direction {
    /// The straight line through the globe, in Earth radii. It grows with the surface distance.
    pub fn chord_to(self, other: Self) -> f64 {
        self.0.iter().zip(other.0).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt()
    }

    pub fn chord_of_km(km: f64) -> f64 {
        2.0 * (km / EARTH_RADIUS_KM / 2.0).min(std::f64::consts::FRAC_PI_2).sin()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_degree_across_the_antimeridian_is_111_km() {
        let east = Coordinates::parse(0.0, 179.5).unwrap();
        let west = Coordinates::parse(0.0, -179.5).unwrap();
        assert!((east.km_to(west) - 111.195).abs() < 0.001);
        let chord = east.direction().chord_to(west.direction());
        assert!(Direction::chord_of_km(111.0) < chord && chord < Direction::chord_of_km(111.3));
    }

    #[test]
    fn what_is_not_a_number_is_not_a_place() {
        assert_eq!(Coordinates::parse(f64::NAN, 0.0), None);
        assert_eq!(Coordinates::parse(91.0, 0.0), None);
    }
}
