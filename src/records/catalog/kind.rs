//! What each kind of catalogue record says about its documents.

use bson::{Bson, Document};
use jiff::Timestamp;

use crate::{records::collections::Collection, store::Fields};

/// This is true on an imported record that an operator has withdrawn.
pub const WITHDRAWN: &str = "mcpImport.withdrawn";

pub trait CatalogRecord: Sized + Send + Sync {
    const COLLECTION: Collection;
    /// A record is public when its document has all these values and it is not withdrawn.
    const PUBLIC_WHEN: &[(&str, PublicValue)];
    /// Every field that [`Self::read`] looks at.
    const FIELDS: &[&str];

    /// Reads a document whether or not it is public. Returns `None` if it has no id or no name.
    fn read(document: &Document) -> Option<Self>;

    /// Whether someone has refused this record, so that an import must not add it again.
    fn is_turned_down(_document: &Document) -> bool {
        false
    }
}

/// A kind that `seed` and `import` write. Its documents must pass the app's validators.
pub trait WritableRecord: CatalogRecord {
    /// What is known of the record. An unknown field is null, and is then left out.
    fn write(&self) -> Document;

    /// Moves each value that the app's validator forbids to a field of our own. Doing so twice
    /// changes nothing more.
    fn move_forbidden_values(_document: &mut Document) {}

    /// The values that hide a withdrawn record in the app too. For some kinds the app has none.
    fn hidden_from_app() -> Document {
        Document::new()
    }

    /// Values for the fields that the app's validator requires, to use where `document` has none.
    fn placeholders(_document: &Document, _now: Timestamp) -> Document {
        Document::new()
    }
}

#[derive(Clone, Copy)]
pub enum PublicValue {
    True,
    Text(&'static str),
}

impl From<PublicValue> for Bson {
    fn from(value: PublicValue) -> Self {
        match value {
            PublicValue::True => true.into(),
            PublicValue::Text(text) => text.into(),
        }
    }
}

pub fn is_public<R: CatalogRecord>(document: &Document) -> bool {
    let has =
        |(field, value): &(&str, PublicValue)| document.get(field) == Some(&Bson::from(*value));
    R::PUBLIC_WHEN.iter().all(has) && !document.is_true(WITHDRAWN)
}

/// The whole of a new, public document, but for its placeholders and the mark of its import.
pub fn public_document<R: WritableRecord>(record: &R) -> Document {
    let mut document = without_nulls(record.write());
    for (field, value) in R::PUBLIC_WHEN {
        document.insert(*field, *value);
    }
    R::move_forbidden_values(&mut document);
    document
}

pub fn add_placeholders<R: WritableRecord>(document: &mut Document, now: Timestamp) {
    for (field, value) in R::placeholders(document, now) {
        document.entry(field).or_insert(value);
    }
}

pub fn without_nulls(document: Document) -> Document {
    let mut known = Document::new();
    for (name, value) in document {
        match value {
            Bson::Null => None,
            Bson::Document(inner) => known.insert(name, without_nulls(inner)),
            other => known.insert(name, other),
        };
    }
    known
}
