//! How a newer version of an imported or starter record is merged into the stored one.
//!
//! `mcpImport.fields` holds a hash of each field as we last wrote it. A field that no longer
//! matches its hash has been edited since, and stays as it is.

use bson::{Bson, Document};

use crate::{
    domain::Digest,
    records::edit::set_or_remove,
    store::{NestedFields, is_same_value},
};

/// The field that marks a record as ours, and says where it came from.
pub const MARK: &str = "mcpImport";
pub const FIELD_HASHES: &str = "mcpImport.fields";

pub struct Merged {
    pub document: Document,
    /// Whether someone's edit was kept in place of a new value.
    pub kept_an_edit: bool,
}

pub fn hash_fields(document: &Document) -> Document {
    let fields = document.iter().filter(|(name, _)| *name != "_id");
    fields.map(|(name, value)| (name.clone(), hash_value(value))).collect()
}

pub fn hash_value(value: &Bson) -> Bson {
    let mut json = value.clone().into_relaxed_extjson();
    json.sort_all_objects();
    Digest::of(&[&json.to_string()]).hex(6).into()
}

/// Whether someone has changed a field since we last wrote it.
pub fn is_edited(stored: &Document, field: &str) -> bool {
    stored.get(field).map(hash_value).as_ref() != stored.at(&format!("{FIELD_HASHES}.{field}"))
}

/// A stored field that holds one of the `placeholders` counts as absent, and not as an edit.
pub fn merge(stored: &Document, new: &Document, placeholders: &Document) -> Merged {
    let mut hashes = field_hashes(stored);
    let new_hashes = field_hashes(new);
    // Only a newer edition of a named source can take a value away. Another file may just say less.
    let is_edition = new.at("mcpImport.source").is_some();

    let dropped_names = hashes.keys().filter(|name| !new_hashes.contains_key(name));
    let names: Vec<_> = dropped_names.chain(new_hashes.keys()).cloned().collect();
    let mut merged = Merged { document: stored.clone(), kept_an_edit: false };
    for name in names {
        let last_hash = hashes.get(&name);
        let new_hash = new_hashes.get(&name);
        let new_value = new.get(&name);
        let only_says_less = !is_edition && new_value.is_none_or(is_empty);
        if last_hash == new_hash || only_says_less {
            continue;
        }

        let is_placeholder = |value: &&Bson| {
            last_hash.is_none()
                && placeholders.get(&name).is_some_and(|it| is_same_value(it, value))
        };
        let stored_hash = stored.get(&name).filter(|value| !is_placeholder(value)).map(hash_value);
        if stored_hash.as_ref() == last_hash {
            set_or_remove(&mut merged.document, &name, new_value);
        } else if stored_hash.as_ref() != new_hash {
            merged.kept_an_edit = true;
        }
        set_or_remove(&mut hashes, &name, new_hash);
    }

    if let Ok(mark) = merged.document.get_document_mut(MARK)
        && let Ok(new_mark) = new.get_document(MARK)
    {
        mark.extend(new_mark.clone());
        mark.insert("fields", hashes);
    }
    merged
}

fn field_hashes(document: &Document) -> Document {
    document.at(FIELD_HASHES).and_then(Bson::as_document).cloned().unwrap_or_default()
}

fn is_empty(value: &Bson) -> bool {
    match value {
        Bson::Array(items) => items.is_empty(),
        Bson::Document(fields) => fields.values().all(is_empty),
        _ => false,
    }
}
