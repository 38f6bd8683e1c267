//! Changes to documents: those that a transaction makes, and those that the feed reports.

use bson::Document;

use super::{
    document::{DocumentBuf, DocumentRef},
    fields::Fields,
    schema::CollectionSpec,
};

/// One write of a transaction. Changes are applied in order.
pub enum Change {
    Insert {
        collection: CollectionSpec,
        document: DocumentBuf,
    },
    /// MongoDB is sent only the fields that differ, so another writer's fields survive.
    Update {
        collection: CollectionSpec,
        before: Box<Document>,
        after: Box<Document>,
    },
    /// Sets top-level scalars of a document that is too large to be unpacked for an update.
    SetFields {
        collection: CollectionSpec,
        document: DocumentBuf,
        fields: Box<Document>,
    },
    /// The document needs only its id and its owner.
    Delete {
        collection: CollectionSpec,
        document: DocumentBuf,
    },
}

impl Change {
    pub fn insert(collection: CollectionSpec, document: impl Into<DocumentBuf>) -> Self {
        Self::Insert { collection, document: document.into() }
    }

    pub fn update(collection: CollectionSpec, before: Document, after: Document) -> Self {
        Self::Update { collection, before: Box::new(before), after: Box::new(after) }
    }

    pub fn delete(collection: CollectionSpec, document: impl Into<DocumentBuf>) -> Self {
        Self::Delete { collection, document: document.into() }
    }

    pub fn collection(&self) -> &CollectionSpec {
        match self {
            Self::Insert { collection, .. }
            | Self::Update { collection, .. }
            | Self::SetFields { collection, .. }
            | Self::Delete { collection, .. } => collection,
        }
    }

    /// The document to insert, or the stored one to change.
    pub(super) fn target(&self) -> DocumentRef<'_> {
        match self {
            Self::Insert { document, .. }
            | Self::SetFields { document, .. }
            | Self::Delete { document, .. } => document.view(),
            Self::Update { before, .. } => before.view(),
        }
    }

    /// This is the same for any two changes to one document.
    pub(super) fn document_key(&self) -> (&'static str, Option<String>) {
        (self.collection().name, self.target().id("_id"))
    }
}

pub enum FeedEvent {
    /// Read everything again. This comes first, and whenever changes may have been missed.
    Reload,
    /// What was added, changed or deleted since the last poll.
    Changed(Vec<ChangedDocument>),
}

#[derive(Clone, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct ChangedDocument {
    pub collection: String,
    pub id: String,
}
