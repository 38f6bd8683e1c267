//! A document that remembers how it was stored.
//!
//! A rule edits a record, and the change to the store follows from the difference. Fields that we
//! do not know are therefore never touched.

use std::{marker::PhantomData, sync::OnceLock};

use bson::Document;
use compact_str::CompactString;

use super::collections::Collection;
use crate::store::{Change, DocumentBuf, DocumentRef, Fields, is_same_document};

/// Marks a [`Record`] as belonging to one collection, so that each kind can have its own methods.
pub trait RecordKind {
    const COLLECTION: Collection;
}

pub struct Record<K> {
    id: CompactString,
    document: DocumentBuf,
    /// A copy of a packed document, made when [`Self::document`] first asks for it.
    unpacked: OnceLock<Box<Document>>,
    origin: Origin,
    is_deleted: bool,
    kind: PhantomData<fn() -> K>,
}

enum Origin {
    Stored,
    /// It was stored as this document, and may have been edited since.
    Edited(Box<DocumentBuf>),
    New,
}

impl<K: RecordKind> Record<K> {
    pub(super) fn stored(document: impl Into<DocumentBuf>) -> Self {
        Self::with_origin(Origin::Stored, document.into())
    }

    pub(super) fn inserted(document: impl Into<DocumentBuf>) -> Self {
        Self::with_origin(Origin::New, document.into())
    }

    fn with_origin(origin: Origin, document: DocumentBuf) -> Self {
        let id = document.compact_id("_id").or_else(|| Some(document.text("_id")?.into()));
        let id = id.unwrap_or_default();
        Self {
            id,
            document,
            unpacked: OnceLock::new(),
            origin,
            is_deleted: false,
            kind: PhantomData,
        }
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    /// Ids alone would not do, among those made in one second on two replicas.
    pub(super) fn sort_oldest_first(records: &mut [Self]) {
        records.sort_unstable_by(|a, b| a.id.cmp(&b.id));
        records.sort_by_cached_key(Self::created_ms);
    }

    pub fn created_ms(&self) -> i64 {
        match self.document.instant("createdAt") {
            Some(created) => created.as_millisecond(),
            None => {
                let id = self.view().scalar("_id").and_then(|id| id.as_object_id());
                id.map_or(0, |id| id.timestamp().timestamp_millis())
            }
        }
    }

    pub fn exists(&self) -> bool {
        !self.is_deleted
    }

    pub fn is_new(&self) -> bool {
        matches!(self.origin, Origin::New)
    }

    pub fn delete(&mut self) {
        self.is_deleted = true;
    }

    /// What removes the record from the store, or `None` if it was never there.
    pub fn into_deletion(mut self) -> Option<Change> {
        self.delete();
        self.into_change()
    }

    /// Reads the document without unpacking it, for a kind of which a call reads thousands.
    pub(super) fn view(&self) -> DocumentRef<'_> {
        self.document.view()
    }

    /// Like [`Self::view`], for what is to be borrowed for as long as the record is.
    pub(super) fn buffer(&self) -> &DocumentBuf {
        &self.document
    }

    pub(super) fn document(&self) -> &Document {
        match &self.document {
            DocumentBuf::Unpacked(document) => document,
            packed => self.unpacked.get_or_init(|| Box::new(packed.clone().into_document())),
        }
    }

    /// What sets `fields` in the stored document. The record must not have been edited.
    pub(super) fn change_to_set(&self, fields: Document) -> Change {
        let collection = K::COLLECTION.spec();
        Change::SetFields { collection, document: self.document.clone(), fields: fields.into() }
    }

    pub(super) fn edit(&mut self) -> &mut Document {
        if matches!(self.origin, Origin::Stored) {
            self.origin = Origin::Edited(self.document.clone().into());
        }
        if let Some(unpacked) = self.unpacked.take() {
            self.document = DocumentBuf::Unpacked(unpacked);
        }
        self.document.unpack()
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
            (Origin::New, false) => Some(Change::insert(collection, document)),
            (Origin::Stored, true) => Some(Change::delete(collection, document)),
            (Origin::Edited(before), true) => Some(Change::delete(collection, *before)),
            (Origin::Edited(before), false) => {
                let before = before.into_document();
                let after = document.into_document();
                let is_changed = !is_same_document(&before, &after);
                is_changed.then(|| Change::update(collection, before, after))
            }
        }
    }
}
