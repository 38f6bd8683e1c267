//! The table of towns, which is searched as text.
//!
//! Its rows are sorted by the key of their name, so a look-up is a binary search that parses only
//! the rows it finds. Parsing all 300,000 into a map would cost every start time and memory.

use std::sync::LazyLock;

use super::{KnownPlace, areas, decompress};
use crate::domain::{Coordinates, text::place_key};

static TABLE: LazyLock<String> =
    LazyLock::new(|| decompress(include_bytes!("../../../data/places/towns.tsv.gz")));

/// A town's own row, or a row that gives another name for one.
#[derive(Clone, Copy)]
pub struct TownRow {
    line: &'static str,
}

impl TownRow {
    pub fn key(self) -> String {
        place_key(self.line.split('\t').next().unwrap_or_default())
    }

    /// The town, if this is its own row.
    pub fn own_town(self) -> Option<KnownPlace> {
        let mut cells = self.line.split('\t');
        let name = cells.next()?;
        let area = areas::with_code(cells.next()?)?;
        let latitude = cells.next()?.parse().ok()?;
        let longitude = cells.next()?.parse().ok()?;
        let population = cells.next()?.parse().ok()?;
        let own_zone = cells.next().filter(|zone| !zone.is_empty());
        Some(KnownPlace {
            name,
            is_town: true,
            area,
            coordinates: Coordinates::parse(latitude, longitude)?,
            population,
            time_zone: own_zone.or(area.time_zone),
        })
    }

    /// The town that this row gives another name for, if it is such a row.
    pub fn aliased_town(self) -> Option<KnownPlace> {
        let mut cells = self.line.split('\t').skip(1);
        let area_code = cells.next()?;
        let town_name = cells.next()?;
        let key = place_key(town_name);
        let mut namesakes = rows_with_key(&key).filter_map(Self::own_town);
        namesakes.find(|town| town.area.code == area_code)
    }
}

pub fn all_rows() -> impl Iterator<Item = TownRow> {
    rows_from("")
}

pub fn rows_with_key(key: &str) -> impl Iterator<Item = TownRow> {
    rows_from(key).take_while(move |row| row.key() == key)
}

/// The rows in order, starting at the first whose key is not less than `key`.
pub fn rows_from(key: &str) -> impl Iterator<Item = TownRow> + use<> {
    let table: &'static str = &TABLE;
    // Both bounds are always the start of a line.
    let (mut low, mut high) = (0, table.len());
    while low < high {
        let middle = table.floor_char_boundary(low.midpoint(high));
        let start = table[..middle].rfind('\n').map_or(0, |newline| newline + 1);
        let line = table[start..].lines().next().unwrap_or_default();
        if (TownRow { line }).key().as_str() < key {
            low = start + line.len() + 1;
        } else {
            high = start;
        }
    }
    table[low..].lines().map(|line| TownRow { line })
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use jiff::tz::TimeZone;

    use super::*;

    #[test]
    fn the_table_is_in_the_order_of_our_keys() {
        let mut previous = String::new();
        for row in all_rows() {
            let key = row.key();
            assert!(previous <= key, "{:?} is out of order after {previous:?}", row.line);
            previous = key;
        }
    }

    #[test]
    fn every_town_is_read_with_a_real_time_zone() {
        let own_rows: Vec<_> = all_rows().filter(|row| row.line.split('\t').count() > 3).collect();
        assert!(own_rows.len() > 170_000);
        let zones: HashSet<_> =
            own_rows.iter().map(|row| row.own_town().unwrap().time_zone.unwrap()).collect();
        for zone in zones {
            assert!(TimeZone::get(zone).is_ok(), "{zone}");
        }
    }
}
