//! Changes to documents: those that a transaction makes, and those that the feed reports.

use bson::Document;

use super::{fields::Fields, schema::CollectionSpec};

/// One write of a transaction. Changes are applied in order.
pub enum Change {
    Insert {
        collection: CollectionSpec,
        document: Document,
    },
    /// MongoDB is sent only the fields that differ, so another writer's fields survive.
    Update {
        collection: CollectionSpec,
        before: Document,
        after: Document,
    },
    /// The document needs only its id and its owner.
    Delete {
        collection: CollectionSpec,
        document: Document,
    },
}

impl Change {
    pub fn collection(&self) -> &CollectionSpec {
        match self {
            Self::Insert { collection, .. }
            | Self::Update { collection, .. }
            | Self::Delete { collection, .. } => collection,
        }
    }

    /// The document to insert, or the stored one to change.
    pub(super) fn target(&self) -> &Document {
        match self {
            Self::Insert { document, .. } | Self::Delete { document, .. } => document,
            Self::Update { before, .. } => before,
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
