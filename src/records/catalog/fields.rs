//! Fields that several kinds of catalogue record have.

use bson::{Bson, Document};

use crate::{
    domain::{Coordinates, Sport, Vocabulary},
    records::edit::value_at,
    store::{Fields, NestedFields},
};

/// Where an imported record keeps the attribution that results must carry.
pub const CREDIT: &str = "mcpImport.credit";

/// Reads an array of labels, or one string with commas between them.
pub fn read_labels(document: &Document, path: &str) -> Vec<String> {
    let Some(Bson::String(joined)) = document.at(path) else { return document.strings(path) };
    let labels = joined.split(',').map(str::trim);
    labels.filter(|label| !label.is_empty()).map(Into::into).collect()
}

/// Reads the sports that we know, each once, from all these fields.
pub fn read_sports(document: &Document, paths: &[&str]) -> Vec<Sport> {
    let labels = paths.iter().flat_map(|path| read_labels(document, path));
    let mut sports = Vec::new();
    for sport in labels.filter_map(|label| Sport::parse(&label)) {
        if !sports.contains(&sport) {
            sports.push(sport);
        }
    }
    sports
}

pub fn sport_names(sports: &[Sport]) -> Vec<&'static str> {
    sports.iter().map(|sport| sport.name()).collect()
}

pub fn read_coordinates(
    document: &Document,
    latitude_path: &str,
    longitude_path: &str,
) -> Option<Coordinates> {
    Coordinates::parse(document.number(latitude_path)?, document.number(longitude_path)?)
}

/// A text field in which the app's validator allows only some values.
pub struct RestrictedField {
    pub path: &'static str,
    pub allowed: &'static [&'static str],
    /// The allowed value that stands in for any other.
    pub fallback: &'static str,
    /// The field of ours that then holds the true value.
    pub own_path: &'static str,
}

impl RestrictedField {
    /// If the app has replaced the fallback since, its value wins.
    pub fn read(&self, document: &Document) -> Option<String> {
        let value = document.string(self.path)?;
        let own_value = document.string(self.own_path).filter(|_| value == self.fallback);
        Some(own_value.unwrap_or(value))
    }

    pub fn move_if_forbidden(&self, document: &mut Document) {
        let Some(value) = document.string(self.path) else { return };
        if !self.allowed.contains(&value.as_str()) {
            *value_at(document, self.path) = self.fallback.into();
            *value_at(document, self.own_path) = value.into();
        }
    }
}
