//! The open data sets that `seed --world` imports. They are under the ODbL, so each user downloads
//! them, and they are not shipped with the service.

use std::path::PathBuf;

use super::options::{ImportOptions, RowFilter};
use crate::domain::{Sport, gazetteer};

pub struct WorldDataSet {
    /// What its spots are, in the plural.
    pub title: &'static str,
    pub url: &'static str,
    /// Whether the publisher allows only one automatic download a day.
    pub is_rationed: bool,
    source: &'static str,
    credit: &'static str,
    sports: &'static [Sport],
    category: &'static str,
    /// A row is left out if it has one of these values, each given after its column.
    exclusions: &'static [(&'static str, &'static str)],
}

pub const SKATEPARKS: WorldDataSet = WorldDataSet {
    title: "skateparks",
    url: "https://raw.githubusercontent.com/markharwood/openskatemap-data/main/parks.csv",
    is_rationed: false,
    source: "openskatemap",
    credit: "sk8tags.com, © OpenStreetMap contributors (ODbL)",
    sports: &[Sport::Skateboarding],
    category: "park",
    exclusions: &[],
};

/// Nearly half of this file is cross-country trails, and nameless areas are mostly single lifts.
pub const SKI_AREAS: WorldDataSet = WorldDataSet {
    title: "ski areas",
    url: "https://tiles.openskimap.org/csv/ski_areas.csv",
    is_rationed: true,
    source: "openskimap",
    credit: "OpenSkiMap.org, © OpenStreetMap contributors (ODbL), Skimap.org, Who's On First",
    sports: &[Sport::Skiing, Sport::Snowboarding],
    category: "resort",
    exclusions: &[
        ("status", "abandoned"),
        ("status", "disused"),
        ("status", "proposed"),
        ("status", "planned"),
        ("status", "construction"),
        ("has_downhill", "no"),
        ("name", ""),
    ],
};

impl WorldDataSet {
    pub fn import_options(&self, file: PathBuf) -> ImportOptions {
        let mut exclusions = Vec::new();
        for &(column, value) in self.exclusions {
            exclusions.push(RowFilter { column: column.into(), value: value.into() });
        }
        ImportOptions {
            sports: self.sports.to_vec(),
            category: Some(self.category),
            exclusions,
            source: Some(self.source.into()),
            credit: Some(format!("{}; towns from {}", self.credit, gazetteer::CREDIT)),
            ..ImportOptions::for_file(file)
        }
    }
}
