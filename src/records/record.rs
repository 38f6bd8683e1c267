//! A document that remembers how it was stored.
//!
//! A rule edits a record, and the change to the store follows from the difference. Fields that we
//! do not know are therefore never touched.

use std::marker::PhantomData;

use bson::Document;

use super::collections::Collection;
use crate::store::{Change, Fields, is_same_document};

/// Marks a [`Record`] as belonging to one collection, so that each kind can have its own methods.
pub trait RecordKind {
    const COLLECTION: Collection;
}

pub struct Record<K> {
    id: String,
    document: Document,
    origin: Origin,
    is_deleted: bool,
    kind: PhantomData<fn() -> K>,
}

enum Origin {
    Stored,
    /// It was stored as this document, and may have been edited since.
    Edited(Document),
    New,
}

impl<K: RecordKind> Record<K> {
    pub(super) fn stored(document: Document) -> Self {
        Self::with_origin(Origin::Stored, document)
    }

    pub(super) fn inserted(document: Document) -> Self {
        Self::with_origin(Origin::New, document)
    }

    fn with_origin(origin: Origin, document: Document) -> Self {
        let id = document.id("_id").or_else(|| document.string("_id")).unwrap_or_default();
        Self { id, document, origin, is_deleted: false, kind: PhantomData }
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    /// Sorts oldest first. Ids alone would not, among those made in one second on two replicas.
    pub fn seniority(&self) -> (i64, String) {
        let created_ms = match self.document.instant("createdAt") {
            Some(created) => created.as_millisecond(),
            None => {
                let id = self.document.get_object_id("_id");
                id.map_or(0, |id| id.timestamp().timestamp_millis())
            }
        };
        (created_ms, self.id.clone())
    }

    pub fn exists(&self) -> bool {
        !self.is_deleted
    }

    pub fn delete(&mut self) {
        self.is_deleted = true;
    }

    /// What removes the record from the store, or `None` if it was never there.
    pub fn into_deletion(mut self) -> Option<Change> {
        self.delete();
        self.into_change()
    }

    pub(super) fn document(&self) -> &Document {
        &self.document
    }

    pub(super) fn edit(&mut self) -> &mut Document {
        if matches!(self.origin, Origin::Stored) {
            self.origin = Origin::Edited(self.document.clone());
        }
        &mut self.document
    }

    /// Like [`Self::into_change`], for a record that may be edited further. The next change then
    /// starts from the record as it is now.
    pub fn take_change(&mut self) -> Option<Change> {
        let is_unchanged = match self.origin {
            Origin::Stored => !self.is_deleted,
            Origin::New => self.is_deleted,
            Origin::Edited(_) => false,
        };
        if is_unchanged {
            return None;
        }
        let next_origin = if self.is_deleted { Origin::New } else { Origin::Stored };
        let origin = std::mem::replace(&mut self.origin, next_origin);
        let mut so_far = Self::with_origin(origin, self.document.clone());
        so_far.is_deleted = self.is_deleted;
        so_far.into_change()
    }

    /// What makes the store hold the record as it is now, or `None` if it does already.
    pub fn into_change(self) -> Option<Change> {
        let collection = K::COLLECTION.spec();
        let document = self.document;
        match (self.origin, self.is_deleted) {
            (Origin::Stored, false) | (Origin::New, true) => None,
            (Origin::New, false) => Some(Change::Insert { collection, document }),
            (Origin::Stored, true) => Some(Change::Delete { collection, document }),
            (Origin::Edited(before), true) => Some(Change::Delete { collection, document: before }),
            (Origin::Edited(before), false) if is_same_document(&before, &document) => None,
            (Origin::Edited(before), false) => {
                Some(Change::Update { collection, before, after: document })
            }
        }
    }
}
