//! Editing documents that the app writes too, in which a field may be absent or of the wrong type.

use bson::{Bson, Document};

/// The value at a dotted path. What is missing on the way is made, and a new value is null.
pub fn value_at<'a>(document: &'a mut Document, path: &str) -> &'a mut Bson {
    let (name, rest) = match path.split_once('.') {
        Some((name, rest)) => (name, Some(rest)),
        None => (path, None),
    };
    let value = document.entry(name.to_owned()).or_insert(Bson::Null);
    if rest.is_some() && value.as_document().is_none() {
        *value = Document::new().into();
    }
    match (value, rest) {
        (Bson::Document(inner), Some(rest)) => value_at(inner, rest),
        (value, _) => value,
    }
}

/// Edits the array at a dotted path. Null counts as empty, and a single value as an array of one.
pub fn edit_items(document: &mut Document, path: &str, edit: impl FnOnce(&mut Vec<Bson>)) {
    let value = value_at(document, path);
    let mut items = match std::mem::take(value) {
        Bson::Array(items) => items,
        Bson::Null => Vec::new(),
        single => vec![single],
    };
    edit(&mut items);
    *value = items.into();
}

/// Sets a top-level field, or with `None` removes it.
pub fn set_or_remove(document: &mut Document, name: &str, value: Option<&Bson>) {
    match value {
        Some(value) => document.insert(name, value.clone()),
        None => document.remove(name),
    };
}
