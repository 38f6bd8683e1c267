//! The centre of a map feature, from its points, lines and areas.

use serde_json::{Value, json};

/// A point as a map file has it. Nothing has checked yet that it is on the globe.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MapPoint {
    pub longitude: f64,
    pub latitude: f64,
}

#[derive(Default)]
pub struct Outline {
    /// Every point, including those of the rings.
    points: Vec<MapPoint>,
    rings: Vec<Vec<MapPoint>>,
}

/// Degrees east and north of the outline's first point. Measuring from there keeps precision,
/// and makes the antimeridian no special case.
#[derive(Clone, Copy, Default)]
struct PointOffset {
    east: f64,
    north: f64,
}

struct WeightedOffset {
    weight: f64,
    offset: PointOffset,
}

impl Outline {
    pub fn add_points(&mut self, points: impl IntoIterator<Item = MapPoint>) {
        self.points.extend(points);
    }

    /// Adds the edge of an area.
    pub fn add_ring(&mut self, ring: impl IntoIterator<Item = MapPoint>) {
        let ring: Vec<_> = ring.into_iter().collect();
        self.points.extend(&ring);
        self.rings.push(ring);
    }

    /// The centre as `[longitude, latitude]`, or null if there are no points.
    pub fn centre_cell(&self) -> Value {
        self.centre().map_or(Value::Null, |centre| json!([centre.longitude, centre.latitude]))
    }

    /// The centroid of the areas, or the mean of the points if there is no area.
    fn centre(&self) -> Option<MapPoint> {
        let origin = *self.points.first()?;
        // Coordinates that are not degrees are passed on as they are, to be refused later.
        if self.points.len() == 1 || origin.longitude.abs() > 180.0 {
            return Some(origin);
        }
        let offset_of = |point: &MapPoint| PointOffset {
            east: wrap_longitude(point.longitude - origin.longitude),
            north: point.latitude - origin.latitude,
        };

        let mut parts = Vec::new();
        for ring in &self.rings {
            let corners: Vec<_> = ring.iter().map(offset_of).collect();
            parts.extend(ring_centroid(&corners));
        }
        if parts.is_empty() {
            for point in &self.points {
                parts.push(WeightedOffset { weight: 1.0, offset: offset_of(point) });
            }
        }
        let mean = weighted_mean(&parts);
        Some(MapPoint {
            longitude: round_to_centimetres(wrap_longitude(origin.longitude + mean.east)),
            latitude: round_to_centimetres(origin.latitude + mean.north),
        })
    }
}

fn weighted_mean(parts: &[WeightedOffset]) -> PointOffset {
    let total_weight: f64 = parts.iter().map(|part| part.weight).sum();
    let mut mean = PointOffset::default();
    for WeightedOffset { weight, offset } in parts {
        mean.east += offset.east * weight / total_weight;
        mean.north += offset.north * weight / total_weight;
    }
    mean
}

/// A ring's centroid by the shoelace formula, weighted by its area. `None` if it has no area.
fn ring_centroid(corners: &[PointOffset]) -> Option<WeightedOffset> {
    let mut double_area = 0.0;
    let mut sum = PointOffset::default();
    let next_corners = corners.iter().cycle().skip(1);
    for (from, to) in corners.iter().zip(next_corners) {
        let cross = from.east * to.north - to.east * from.north;
        double_area += cross;
        sum.east += (from.east + to.east) * cross;
        sum.north += (from.north + to.north) * cross;
    }
    let divisor = 3.0 * double_area;
    let offset = PointOffset { east: sum.east / divisor, north: sum.north / divisor };
    (double_area.abs() > 1e-14).then_some(WeightedOffset { weight: double_area.abs(), offset })
}

/// Brings a longitude into the range from -180 to 180.
fn wrap_longitude(longitude: f64) -> f64 {
    longitude - 360.0 * (longitude / 360.0).round()
}

/// The seventh decimal of a degree is about a centimetre.
fn round_to_centimetres(degrees: f64) -> f64 {
    (degrees * 1e7).round() / 1e7
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn extra_points_on_one_side_and_the_antimeridian_do_not_pull_the_centre() {
        let west_side =
            [2.0, 1.5, 1.0, 0.0].map(|latitude| MapPoint { longitude: 179.0, latitude });
        let east_side = [0.0, 2.0].map(|latitude| MapPoint { longitude: -177.0, latitude });
        let mut outline = Outline::default();
        outline.add_ring(west_side.into_iter().chain(east_side));
        assert_eq!(outline.centre(), Some(MapPoint { longitude: -179.0, latitude: 1.0 }));
    }
}
