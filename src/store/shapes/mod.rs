//! Catalogue records as the app stores them. Reading is an allow-list: what is not public, and
//! any field not named here, goes no further.

mod event;
mod film;
mod knowledge;
mod spot;
mod trick;

use bson::{Bson, Document};

use super::{Collection, Fields};
use crate::domain::{Sport, Vocabulary};

/// Where an imported record keeps the attribution that results must carry.
pub const CREDIT: &str = "mcpImport.credit";

pub trait Shape: Sized + Send {
    const COLLECTION: Collection;
    /// All that `read` looks at.
    const FIELDS: &'static [&'static str];

    /// `None` for a record that is not public, or has no id or no name.
    fn read(document: &Document) -> Option<Self>;
}

pub trait Writable: Shape {
    /// A new, public document. It has no credit, which belongs to the import.
    fn write(&self) -> Document;
}

fn sports(document: &Document, path: &str) -> Vec<Sport> {
    let mut sports = Vec::new();
    for sport in labels(document, path).iter().filter_map(|sport| Sport::parse(sport)) {
        if !sports.contains(&sport) {
            sports.push(sport);
        }
    }
    sports
}

fn sport_names(sports: &[Sport]) -> Vec<&'static str> {
    sports.iter().map(|sport| sport.name()).collect()
}

/// An array, or one string with commas.
fn labels(document: &Document, path: &str) -> Vec<String> {
    match document.at(path) {
        Some(Bson::String(joined)) => {
            let labels = joined.split(',').map(str::trim).filter(|label| !label.is_empty());
            labels.map(Into::into).collect()
        }
        _ => document.strings(path),
    }
}

/// What we do not know is left out, not stored as null.
fn without_nulls(document: Document) -> Document {
    let known = document.into_iter().filter(|(_, value)| *value != Bson::Null);
    known
        .map(|(name, value)| match value {
            Bson::Document(inner) => (name, without_nulls(inner).into()),
            other => (name, other),
        })
        .collect()
}
