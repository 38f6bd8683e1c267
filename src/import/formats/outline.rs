//! The centre of a map feature. Points are `[longitude, latitude]`.

#[derive(Default)]
pub struct Outline {
    points: Vec<[f64; 2]>,
    rings: Vec<Vec<[f64; 2]>>,
}

impl Outline {
    pub fn add_points(&mut self, points: impl IntoIterator<Item = [f64; 2]>) {
        self.points.extend(points);
    }

    pub fn add_ring(&mut self, ring: Vec<[f64; 2]>) {
        self.points.extend(&ring);
        self.rings.push(ring);
    }

    /// The centroid of the areas, or the mean of the points if there is no area.
    pub fn centre(&self) -> Option<[f64; 2]> {
        let [x0, y0] = *self.points.first()?;
        if self.points.len() == 1 || x0.abs() > 180.0 {
            return Some([x0, y0]);
        }
        // Measuring from the first point keeps precision, and crosses the antimeridian.
        let near = |[x, y]: &[f64; 2]| [wrapped(x - x0), y - y0];
        let areas: Vec<_> = self.rings.iter().filter_map(|it| area(it.iter().map(near))).collect();
        let points = || self.points.iter().map(|point| (1.0, near(point))).collect();
        let parts: Vec<_> = if areas.is_empty() { points() } else { areas };
        let total: f64 = parts.iter().map(|part| part.0).sum();
        let [x, y] = parts.iter().fold([0.0; 2], |[x, y], (weight, [dx, dy])| {
            [x + dx * weight / total, y + dy * weight / total]
        });
        Some([wrapped(x0 + x), y0 + y].map(|degrees| (degrees * 1e7).round() / 1e7))
    }
}

fn wrapped(longitude: f64) -> f64 {
    longitude - 360.0 * (longitude / 360.0).round()
}

/// A ring's size and centroid, by the shoelace formula.
fn area(ring: impl Iterator<Item = [f64; 2]> + Clone) -> Option<(f64, [f64; 2])> {
    let (mut size, mut x, mut y) = (0.0, 0.0, 0.0);
    for ([x1, y1], [x2, y2]) in ring.clone().zip(ring.cycle().skip(1)) {
        let cross = x1 * y2 - x2 * y1;
        (size, x, y) = (size + cross, x + (x1 + x2) * cross, y + (y1 + y2) * cross);
    }
    (f64::abs(size) > 1e-14).then(|| (size.abs(), [x / (3.0 * size), y / (3.0 * size)]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn extra_points_on_one_side_and_the_antimeridian_do_not_pull_the_centre() {
        let mut outline = Outline::default();
        let west_side = [[179.0, 2.0], [179.0, 1.5], [179.0, 1.0], [179.0, 0.0]];
        outline.add_ring([&west_side[..], &[[-177.0, 0.0], [-177.0, 2.0]]].concat());
        assert_eq!(outline.centre(), Some([-179.0, 1.0]));
    }
}
