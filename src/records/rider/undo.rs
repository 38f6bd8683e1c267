//! The reverse of a write, derived from its changes, so that no tool has to describe its own.
//!
//! A step holds only the fields and array items that the write touched, and applies only while
//! those are as the write left them. Other edits made since are kept.

use ahash::HashMap;
use bson::{Bson, Document};
use serde::{Deserialize, Serialize};

use super::{list::List, list_entry::ListEntry, session::RiderSession};
use crate::{
    domain::{Digest, Failure, Result},
    records::{
        collections::{Collection, UndoRule},
        edit::set_or_remove,
        record::{Record, RecordKind},
    },
    store::{
        Change, DocumentBuf, DocumentRef, Fields, Query, differing_fields, is_same_document,
        is_same_value,
    },
};

/// This field is bookkeeping and not content, so a change to it never prevents an undo.
const UPDATED_AT: &str = "updatedAt";
/// An insert's step keeps a longer text as a hash, which is shorter than this itself.
const MAX_KEPT_TEXT_BYTES: usize = 64;

/// What a receipt keeps so that its write can be undone.
#[derive(Serialize, Deserialize)]
pub struct UndoData {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) steps: Vec<UndoStep>,
    /// The documents that hold the steps, if there are too many for the receipt.
    #[serde(default, skip_serializing_if = "Vec::is_empty", rename = "partIds")]
    pub(super) part_ids: Vec<String>,
    /// The ids of records that already had a namesake, and so may come back beside one.
    #[serde(default)]
    pub twins: Vec<String>,
}

/// Reverses the change to one document.
///
/// After an insert it has only `after`, which is the document [`abridged`]. After a delete it has
/// only `before`, which is whole. After an update it has both, with only the fields that changed.
#[derive(Serialize, Deserialize)]
pub struct UndoStep {
    collection: String,
    pub id: String,
    before: Option<DocumentBuf>,
    after: Option<DocumentBuf>,
    arrays: Vec<ArrayEdit>,
}

#[derive(Serialize, Deserialize)]
struct ArrayEdit {
    field: String,
    added: Vec<Bson>,
    /// Each comes with the position that it had.
    removed: Vec<(u32, Bson)>,
}

/// What a document must become for a step to be reversed.
enum Reversal {
    Restore(DocumentBuf),
    Replace(Document),
    Remove,
}

impl UndoData {
    /// Returns `None` if none of the changes is of a kind that is undone.
    pub fn reversing(changes: &[Change], twins: Vec<String>) -> Option<Self> {
        let is_undone = |change: &&Change| {
            undo_rule(change.collection().name).is_some_and(|rule| rule != UndoRule::Never)
        };
        let steps: Vec<_> = changes.iter().filter(is_undone).map(UndoStep::reversing).collect();
        (!steps.is_empty()).then_some(Self { steps, part_ids: Vec::new(), twins })
    }

    pub fn has_parts(&self) -> bool {
        !self.part_ids.is_empty()
    }

    pub fn steps_in(&self, collection: Collection) -> impl Iterator<Item = &UndoStep> {
        self.steps.iter().filter(move |step| step.collection == collection.name())
    }

    pub fn touches_lists(&self) -> bool {
        self.steps.iter().any(|step| undo_rule(&step.collection) == Some(UndoRule::WithLists))
    }

    /// Reverses the steps for lists and their entries, among all that the rider has. Returns `None`
    /// if they are no longer as the write left them.
    pub fn reverse_lists(&self, lists: &mut Vec<List>, entries: &mut Vec<ListEntry>) -> Option<()> {
        self.reverse_among(lists)?;
        self.reverse_among(entries)
    }

    /// Like [`Self::reverse_lists`], for another collection that is undone with the lists.
    pub fn reverse_among<K: RecordKind>(&self, records: &mut Vec<Record<K>>) -> Option<()> {
        let mut positions: HashMap<&str, Option<usize>> =
            self.steps_in(K::COLLECTION).map(|step| (step.id.as_str(), None)).collect();
        for (position, record) in records.iter().enumerate() {
            if let Some(found) = positions.get_mut(record.id()) {
                *found = Some(position);
            }
        }
        for step in self.steps_in(K::COLLECTION) {
            let position = positions.get(step.id.as_str()).copied().flatten();
            let record = position.and_then(|position| records.get_mut(position));
            match step.reversal(record.as_deref().map(Record::view))? {
                Reversal::Restore(document) => records.push(Record::inserted(document)),
                Reversal::Replace(document) => *record?.edit() = document,
                Reversal::Remove => record?.delete(),
            }
        }
        Some(())
    }
}

impl RiderSession {
    /// The changes that reverse the steps of every collection that is not undone with the lists.
    /// Returns `None` if the documents are no longer as the write left them.
    pub async fn reverse_other_records(&self, undo: &UndoData) -> Result<Option<Vec<Change>>> {
        let can_reverse =
            |step: &UndoStep| undo_rule(&step.collection).is_some_and(|it| it != UndoRule::Never);
        if !undo.steps.iter().all(can_reverse) {
            return Err(Failure::conflict(
                "A newer release made that change, and this one cannot undo it. \
                 Nothing was changed.",
            ));
        }

        let mut changes = Vec::new();
        let stands_alone = |it: &Collection| undo_rule(it.name()) == Some(UndoRule::Reverse);
        for collection in Collection::all().filter(stands_alone) {
            let Some(reversed) = self.reverse_in(collection, undo).await? else { return Ok(None) };
            changes.extend(reversed);
        }
        Ok(Some(changes))
    }

    async fn reverse_in(&self, of: Collection, undo: &UndoData) -> Result<Option<Vec<Change>>> {
        let collection = of.spec();
        let ids: Vec<_> = undo.steps_in(of).map(|step| step.id.clone()).collect();
        let query = Query::OwnersAndIds { owners: &[self.rider.as_str()], ids: &ids };
        let found = self.session.find(&collection, query).await?;
        let mut stored: HashMap<_, _> = found.into_iter().map(|it| (it.id("_id"), it)).collect();

        let mut changes = Vec::new();
        for step in undo.steps_in(of) {
            let current = stored.remove(&Some(step.id.clone()));
            match (step.reversal(current.as_ref().map(Fields::view)), current) {
                (Some(Reversal::Restore(document)), _) => {
                    changes.push(Change::insert(collection, document));
                }
                (Some(Reversal::Replace(after)), Some(before)) => {
                    if !is_same_document(&before, &after) {
                        changes.push(Change::update(collection, before, after));
                    }
                }
                (Some(Reversal::Remove), Some(document)) => {
                    changes.push(Change::delete(collection, document));
                }
                _ => return Ok(None),
            }
        }
        Ok(Some(changes))
    }
}

/// Returns `None` for a collection that holds no rider's data, or that this release does not know.
fn undo_rule(collection_name: &str) -> Option<UndoRule> {
    Some(Collection::named(collection_name)?.rider_data()?.undo)
}

impl UndoStep {
    fn reversing(change: &Change) -> Self {
        let empty_step = |document: DocumentRef| Self {
            collection: change.collection().name.to_owned(),
            id: document.id("_id").unwrap_or_default(),
            before: None,
            after: None,
            arrays: Vec::new(),
        };
        match change {
            Change::Insert { document, .. } => {
                let after = DocumentBuf::packed(abridged(document.view()));
                Self { after: Some(after), ..empty_step(document.view()) }
            }
            Change::Delete { document, .. } => {
                Self { before: Some(document.clone()), ..empty_step(document.view()) }
            }
            Change::Update { before, after, .. } => {
                empty_step(before.view()).with_update(before, after)
            }
            Change::SetFields { document, fields, .. } => {
                let before = document.view().to_document();
                let mut after = before.clone().into_owned();
                after.extend(*fields.clone());
                empty_step(document.view()).with_update(&before, &after)
            }
        }
    }

    fn with_update(mut self, before: &Document, after: &Document) -> Self {
        let mut old_fields = Document::new();
        let mut new_fields = Document::new();
        for field in differing_fields(before, after) {
            match (before.get(field), after.get(field)) {
                (Some(Bson::Array(old)), Some(Bson::Array(new))) => {
                    self.arrays.push(ArrayEdit::between(field, old, new));
                }
                (old, new) => {
                    set_or_remove(&mut old_fields, field, old);
                    set_or_remove(&mut new_fields, field, new);
                }
            }
        }
        Self { before: Some(old_fields.into()), after: Some(new_fields.into()), ..self }
    }

    pub(super) fn size_hint(&self) -> usize {
        let documents = self.before.iter().chain(&self.after);
        documents.map(|document| document.view().size_hint()).sum()
    }

    /// Whether undoing brings a deleted record back.
    pub fn restores(&self) -> bool {
        self.after.is_none()
    }

    /// Whether undoing removes a record that the write made.
    pub fn removes(&self) -> bool {
        self.before.is_none()
    }

    pub fn renames(&self) -> bool {
        !self.removes()
            && self.after.as_ref().is_some_and(|after| after.view().contains_key("name"))
    }

    /// Returns `None` if the `current` document is not as the write left it.
    fn reversal(&self, current: Option<DocumentRef>) -> Option<Reversal> {
        match (&self.before, &self.after, current) {
            (Some(deleted), None, None) => Some(Reversal::Restore(deleted.clone())),
            (None, Some(inserted), Some(current)) => {
                let inserted = abridged(inserted.view());
                let current = abridged(current);
                let is_untouched = differing_fields(&inserted, &current).all(|it| it == UPDATED_AT);
                is_untouched.then_some(Reversal::Remove)
            }
            (Some(before), Some(after), Some(current)) => {
                let mut document = current.to_document().into_owned();
                restore_fields(
                    &mut document,
                    &before.view().to_document(),
                    &after.view().to_document(),
                )?;
                for edit in &self.arrays {
                    edit.reverse(document.get_array_mut(&edit.field).ok()?)?;
                }
                Some(Reversal::Replace(document))
            }
            _ => None,
        }
    }
}

/// Enough of a document to tell whether it has changed. Abridging it again changes nothing.
fn abridged(document: DocumentRef) -> Document {
    let mut document = document.to_document().into_owned();
    for (_, value) in document.iter_mut() {
        if let Bson::String(text) = value
            && text.len() > MAX_KEPT_TEXT_BYTES
        {
            *text = Digest::of(&[text]).hex(16);
        }
    }
    document
}

/// Returns `None` if a field no longer holds what the write left in it.
fn restore_fields(document: &mut Document, before: &Document, after: &Document) -> Option<()> {
    for field in differing_fields(before, after) {
        let is_untouched = match (document.get(field), after.get(field)) {
            (Some(current), Some(written)) => is_same_value(current, written),
            (current, written) => current == written,
        };
        if is_untouched {
            set_or_remove(document, field, before.get(field));
        } else if field != UPDATED_AT {
            return None;
        }
    }
    Some(())
}

impl ArrayEdit {
    /// This is exact for any two arrays, and small for appends, removals and edits in place.
    fn between(field: &str, before: &[Bson], after: &[Bson]) -> Self {
        let is_edit_in_place = before.len() == after.len();
        let mut added = Vec::new();
        let mut removed = Vec::new();
        let mut remaining = after.iter().peekable();
        for (position, old) in (0..).zip(before) {
            let is_kept = remaining.next_if(|new| is_same_value(old, new)).is_some();
            if !is_kept {
                removed.push((position, old.clone()));
                added.extend(remaining.next_if(|_| is_edit_in_place).cloned());
            }
        }
        added.extend(remaining.cloned());
        Self { field: field.to_owned(), added, removed }
    }

    /// Returns `None` if an added item has gone, or a removed one is back.
    fn reverse(&self, array: &mut Vec<Bson>) -> Option<()> {
        for added in &self.added {
            let position = array.iter().rposition(|item| is_same_value(item, added))?;
            array.remove(position);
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
