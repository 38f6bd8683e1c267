//! A document that remembers how it was stored. A rule edits it, and the change follows from that,
//! so fields that we do not know are never touched.

use std::marker::PhantomData;

use bson::Document;

use super::{Change, Collection, Fields, fields::differing};

pub trait Kind {
    const COLLECTION: Collection;
}

pub struct Record<K> {
    id: String,
    document: Document,
    origin: Origin,
    deleted: bool,
    kind: PhantomData<fn() -> K>,
}

enum Origin {
    Stored,
    Edited(Document),
    New,
}

impl<K: Kind> Record<K> {
    pub(super) fn stored(document: Document) -> Self {
        Self::with(Origin::Stored, document)
    }

    pub(super) fn inserted(document: Document) -> Self {
        Self::with(Origin::New, document)
    }

    fn with(origin: Origin, document: Document) -> Self {
        let id = document.id("_id").or_else(|| document.string("_id")).unwrap_or_default();
        Self { id, document, origin, deleted: false, kind: PhantomData }
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    /// Sorts oldest first. Ids alone would not, among those made in one second on two replicas.
    pub fn seniority(&self) -> (i64, String) {
        let created = self.document.instant("createdAt").map(|at| at.as_millisecond());
        let by_id =
            || Some(self.document.get_object_id("_id").ok()?.timestamp().timestamp_millis());
        (created.or_else(by_id).unwrap_or(0), self.id.clone())
    }

    pub fn exists(&self) -> bool {
        !self.deleted
    }

    pub fn delete(&mut self) {
        self.deleted = true;
    }

    pub fn document(&self) -> &Document {
        &self.document
    }

    pub(super) fn edit(&mut self) -> &mut Document {
        if matches!(self.origin, Origin::Stored) {
            self.origin = Origin::Edited(self.document.clone());
        }
        &mut self.document
    }

    pub fn into_change(self) -> Option<Change> {
        let (collection, after) = (K::COLLECTION, self.document);
        match (self.origin, self.deleted) {
            (Origin::Stored, false) | (Origin::New, true) => None,
            (Origin::New, false) => Some(Change::Insert(collection, after)),
            (Origin::Stored, true) => Some(Change::Delete(collection, after)),
            (Origin::Edited(before), true) => Some(Change::Delete(collection, before)),
            (Origin::Edited(before), false) => {
                let changed = differing(&before, &after).next().is_some();
                changed.then_some(Change::Update { collection, before, after })
            }
        }
    }
}
