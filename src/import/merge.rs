//! How an imported document is first stored, and how a later import changes it.
//!
//! `mcpImport.fields` has a hash of each field as it was last imported. A field that no longer
//! matches has been edited since, and stays as it is.

use bson::{Bson, Document, doc};

use super::identity::Mark;
use crate::{domain::Digest, store::Fields};

const MARK: &str = "mcpImport";

pub fn mark_of(stored: &Document) -> Option<Mark> {
    Some(Mark {
        key: stored.string("mcpImport.key")?,
        source: stored.string("mcpImport.source"),
        own_id: stored.string("mcpImport.id"),
    })
}

pub fn marked(mut document: Document, mark: Mark, credit: Option<&str>) -> Document {
    let fields = document.iter().filter(|(name, _)| *name != "_id");
    let fields: Document = fields.map(|(name, value)| (name.clone(), hash(value).into())).collect();
    let mut written = doc! { "key": mark.key, "fields": fields };
    let given = [("source", mark.source), ("id", mark.own_id), ("credit", credit.map(Into::into))];
    written.extend(
        given.into_iter().filter_map(|(name, text)| Some((name.to_owned(), Bson::String(text?)))),
    );
    document.insert(MARK, written);
    document
}

/// What `stored` becomes, and whether someone's edit was kept in place of a new value.
pub fn merged(stored: &Document, new: &Document) -> (Document, bool) {
    let hashes = |of: &Document| {
        of.at("mcpImport.fields").and_then(Bson::as_document).cloned().unwrap_or_default()
    };
    let (mut last, next) = (hashes(stored), hashes(new));
    // Only a newer edition can take a value away. Another file may just say less.
    let is_edition = new.at("mcpImport.source").is_some();
    let (mut after, mut kept_an_edit) = (stored.clone(), false);
    let names: Vec<_> =
        last.keys().filter(|it| !next.contains_key(it)).chain(next.keys()).cloned().collect();
    for name in names {
        let value = new.get(&name);
        if last.get(&name) == next.get(&name) || !is_edition && value.is_none_or(is_empty) {
            continue;
        }
        let now = stored.get(&name).map(|it| Bson::from(hash(it)));
        if now.as_ref() == last.get(&name) {
            set(&mut after, &name, value);
        } else {
            kept_an_edit |= now.as_ref() != next.get(&name);
        }
        set(&mut last, &name, next.get(&name));
    }
    if let (Ok(mark), Ok(new)) = (after.get_document_mut(MARK), new.get_document(MARK)) {
        mark.extend(new.clone());
        mark.insert("fields", last);
    }
    (after, kept_an_edit)
}

fn set(document: &mut Document, name: &str, value: Option<&Bson>) {
    match value {
        Some(value) => document.insert(name, value.clone()),
        None => document.remove(name),
    };
}

fn is_empty(value: &Bson) -> bool {
    match value {
        Bson::Array(items) => items.is_empty(),
        Bson::Document(fields) => fields.values().all(is_empty),
        _ => false,
    }
}

fn hash(value: &Bson) -> String {
    let mut value = value.clone().into_relaxed_extjson();
    value.sort_all_objects();
    Digest::of(&[&value.to_string()]).hex(6)
}
