//! Finds the town that a point belongs to.

use std::{collections::HashMap, sync::LazyLock};

use super::{
    KnownPlace,
    towns::{self, TownRow},
};
use crate::domain::{Coordinates, Direction};

/// A point that is outside every town, and further than this from all of them, has no town.
const MAX_DISTANCE_KM: f64 = 25.0;
const KM_PER_DEGREE: f64 = 111.0;

/// A square of one degree of latitude and longitude.
#[derive(PartialEq, Eq, Hash)]
struct GridCell {
    row: i32,
    column: i32,
}

impl GridCell {
    /// Columns wrap around at the antimeridian.
    fn new(row: i32, column: i32) -> Self {
        Self { row, column: column.rem_euclid(360) }
    }
}

#[derive(Clone, Copy)]
struct GridTown {
    row: TownRow,
    direction: Direction,
    /// The town's radius, as a chord. A larger town has a larger one.
    radius: f64,
}

/// Each town is listed in every cell that it could be the answer for. This is built on first use,
/// because only imports and new spots need it.
static GRID: LazyLock<HashMap<GridCell, Vec<GridTown>>> = LazyLock::new(|| {
    let mut grid: HashMap<GridCell, Vec<GridTown>> = HashMap::new();
    for row in towns::all_rows() {
        let Some(town) = row.own_town() else { continue };
        let direction = town.coordinates.direction();
        let radius = Direction::chord_of_km(town.radius_km());
        for cell in cells_within(town.radius_km().max(MAX_DISTANCE_KM), town.coordinates) {
            grid.entry(cell).or_default().push(GridTown { row, direction, radius });
        }
    }
    grid
});

fn cells_within(km: f64, centre: Coordinates) -> impl Iterator<Item = GridCell> {
    let around = |middle: f64, degrees: f64| {
        (middle - degrees).floor() as i32..=(middle + degrees).floor() as i32
    };
    let degrees = km / KM_PER_DEGREE;
    let rows = around(centre.latitude(), degrees);
    let columns = around(centre.longitude(), degrees / centre.latitude().to_radians().cos());
    rows.flat_map(move |row| columns.clone().map(move |column| GridCell::new(row, column)))
}

/// The largest town that reaches the point, or else the nearest one. The nearest alone would often
/// be a neighbourhood.
pub fn town_at(point: Coordinates) -> Option<KnownPlace> {
    let cell = GridCell::new(point.latitude().floor() as i32, point.longitude().floor() as i32);
    let direction = point.direction();
    let mut largest: Option<&GridTown> = None;
    let mut nearest: Option<&GridTown> = None;
    let mut nearest_distance = Direction::chord_of_km(MAX_DISTANCE_KM);
    for town in GRID.get(&cell)? {
        let distance = town.direction.chord_to(direction);
        if distance <= town.radius && largest.is_none_or(|largest| town.radius > largest.radius) {
            largest = Some(town);
        }
        if distance < nearest_distance {
            nearest = Some(town);
            nearest_distance = distance;
        }
    }
    largest.or(nearest)?.row.own_town()
}
