//! Points on the Earth, and the distances between them. The Earth is taken for a sphere.

use schemars::JsonSchema;
use serde::Serialize;

const EARTH_RADIUS_KM: f64 = 6371.0088;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Coordinates {
    latitude: f64,
    longitude: f64,
}

impl Coordinates {
    /// Takes degrees, and returns `None` if they are out of range or not numbers.
    pub fn parse(latitude: f64, longitude: f64) -> Option<Self> {
        let is_in_range = latitude.abs() <= 90.0 && longitude.abs() <= 180.0;
        is_in_range.then_some(Self { latitude, longitude })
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
        Direction { x: cos_lat * cos_lon, y: cos_lat * sin_lon, z: sin_lat }
    }

    /// The distance along the surface.
    pub fn km_to(self, other: Self) -> f64 {
        Direction::km_of_chord(self.direction().chord_to(other.direction()))
    }
}

/// A point as a unit vector. Comparing distances then takes no trigonometry, and neither the
/// antimeridian nor a pole is a special case.
#[derive(Clone, Copy, Debug)]
pub struct Direction {
    x: f64,
    y: f64,
    z: f64,
}

impl Direction {
    /// The length of the straight line through the globe, in Earth radii. It grows with the
    /// distance on the surface, so it serves to compare distances.
    pub fn chord_to(self, other: Self) -> f64 {
        self.squared_chord_to(other).sqrt()
    }

    pub fn squared_chord_to(self, other: Self) -> f64 {
        let (x, y, z) = (self.x - other.x, self.y - other.y, self.z - other.z);
        x * x + y * y + z * z
    }

    /// The distance on the surface between two points that are `chord` apart.
    pub fn km_of_chord(chord: f64) -> f64 {
        // Rounding can make the chord between opposite points a little longer than the diameter.
        let half_angle = (chord / 2.0).min(1.0).asin();
        2.0 * EARTH_RADIUS_KM * half_angle
    }

    /// The chord between two points that are `km` apart on the surface.
    pub fn chord_of_km(km: f64) -> f64 {
        // No two points are more than half way round the globe from each other.
        let angle = (km / EARTH_RADIUS_KM).min(std::f64::consts::PI);
        2.0 * (angle / 2.0).sin()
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
