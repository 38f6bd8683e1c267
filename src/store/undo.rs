//! The reverse of a write, derived from its changes, so that no tool has to describe its own.
//!
//! A step holds only the fields and array entries that the write touched, and applies only while
//! those are as the write left them. Other edits made since are kept.

use bson::{Bson, Document};
use serde::{Deserialize, Serialize};

use super::{
    Change, Collection, Fields, Kind, Record,
    fields::{differing, same},
};

/// Bookkeeping and not content, so it never stands in an undo's way.
const UPDATED_AT: &str = "updatedAt";

#[derive(Serialize, Deserialize)]
pub struct Undo {
    pub steps: Vec<Step>,
    /// Records that already had a namesake, and so may come back beside one.
    pub twins: Vec<String>,
}

/// An insert has only `after` and a delete only `before`, both whole. An update has both, in part.
#[derive(Serialize, Deserialize)]
pub struct Step {
    pub collection: Collection,
    pub id: String,
    before: Option<Document>,
    after: Option<Document>,
    arrays: Vec<ArrayEdit>,
}

#[derive(Serialize, Deserialize)]
struct ArrayEdit {
    field: String,
    added: Vec<Bson>,
    /// With the position that each had.
    removed: Vec<(u32, Bson)>,
}

impl Step {
    pub fn reversing(change: &Change) -> Self {
        let step = |collection: &Collection, document: &Document| Self {
            collection: *collection,
            id: document.id("_id").unwrap_or_default(),
            before: None,
            after: None,
            arrays: Vec::new(),
        };
        match change {
            Change::Insert(collection, new) => {
                Self { after: Some(new.clone()), ..step(collection, new) }
            }
            Change::Delete(collection, old) => {
                Self { before: Some(old.clone()), ..step(collection, old) }
            }
            Change::Update { collection, before, after } => {
                let (mut old, mut new, mut arrays) = (Document::new(), Document::new(), Vec::new());
                for field in differing(before, after) {
                    match (before.get(field), after.get(field)) {
                        (Some(Bson::Array(was)), Some(Bson::Array(is))) => {
                            arrays.push(ArrayEdit::between(field, was, is));
                        }
                        (was, is) => {
                            old.extend(was.map(|value| (field.clone(), value.clone())));
                            new.extend(is.map(|value| (field.clone(), value.clone())));
                        }
                    }
                }
                Self { before: Some(old), after: Some(new), arrays, ..step(collection, before) }
            }
        }
    }

    pub fn restores(&self) -> bool {
        self.after.is_none()
    }

    pub fn removes(&self) -> bool {
        self.before.is_none()
    }

    pub fn renames(&self) -> bool {
        !self.removes() && self.after.as_ref().is_some_and(|after| after.contains_key("name"))
    }

    /// Applies the step among all of a rider's records of its kind. `None` if they have changed.
    pub fn apply<K: Kind>(&self, records: &mut Vec<Record<K>>) -> Option<()> {
        let found = records.iter_mut().find(|record| record.id() == self.id);
        match (&self.before, &self.after, found) {
            (Some(deleted), None, None) => records.push(Record::inserted(deleted.clone())),
            (None, Some(inserted), Some(record)) => {
                differing(inserted, record.document())
                    .all(|name| name == UPDATED_AT)
                    .then_some(())?;
                record.delete();
            }
            (Some(before), Some(after), Some(record)) => {
                let document = record.edit();
                for field in differing(before, after) {
                    let untouched = match (document.get(field), after.get(field)) {
                        (Some(is), Some(left)) => same(is, left),
                        (is, left) => is == left,
                    };
                    match before.get(field) {
                        _ if !untouched && field == UPDATED_AT => None,
                        _ if !untouched => return None,
                        Some(value) => document.insert(field, value.clone()),
                        None => document.remove(field),
                    };
                }
                for edit in &self.arrays {
                    edit.reverse(document.get_array_mut(&edit.field).ok()?)?;
                }
            }
            _ => return None,
        }
        Some(())
    }
}

impl ArrayEdit {
    /// Exact for any two arrays, and small for our edits: appends, removals and edits in place.
    fn between(field: &str, before: &[Bson], after: &[Bson]) -> Self {
        let (mut added, mut removed) = (Vec::new(), Vec::new());
        let mut remaining = after.iter().peekable();
        for (position, old) in (0..).zip(before) {
            if remaining.next_if(|new| same(old, new)).is_none() {
                removed.push((position, old.clone()));
                added.extend(remaining.next_if(|_| before.len() == after.len()).cloned());
            }
        }
        added.extend(remaining.cloned());
        Self { field: field.to_owned(), added, removed }
    }

    fn reverse(&self, array: &mut Vec<Bson>) -> Option<()> {
        for added in &self.added {
            array.remove(array.iter().rposition(|entry| same(entry, added))?);
        }
        if self.removed.iter().any(|(_, removed)| array.contains(removed)) {
            return None;
        }
        for (position, removed) in &self.removed {
            array.insert(array.len().min(*position as usize), removed.clone());
        }
        Some(())
    }
}
