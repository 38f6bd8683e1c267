//! Hiding an imported record, and showing it again. Nothing is deleted, so riders' links to the
//! record work again once it is restored.

use bson::Document;

use super::{
    kind::{WITHDRAWN, WritableRecord, is_public},
    merge::MARK,
};
use crate::{records::edit::value_at, store::Fields};

/// The document once it is withdrawn, or `None` if it is hidden already, by us or by the app.
pub fn withdrawn<R: WritableRecord>(document: &Document) -> Option<Document> {
    if !is_public::<R>(document) {
        return None;
    }
    let mut hidden = document.clone();
    *value_at(&mut hidden, WITHDRAWN) = true.into();
    hidden.extend(R::hidden_from_app());
    Some(hidden)
}

/// The document once it is restored, or `None` if it was not withdrawn. If the app has since
/// hidden it in a way of its own, that stays.
pub fn restored<R: WritableRecord>(document: &Document) -> Option<Document> {
    if !document.is_true(WITHDRAWN) {
        return None;
    }
    let mut shown = document.clone();
    shown.get_document_mut(MARK).ok()?.remove("withdrawn");
    let hidden_values = R::hidden_from_app();
    for (field, public_value) in R::PUBLIC_WHEN {
        if hidden_values.contains_key(field) && hidden_values.get(field) == document.get(field) {
            shown.insert(*field, *public_value);
        }
    }
    Some(shown)
}
