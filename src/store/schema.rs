//! What a store is told about its collections. Tables, indexes and expiry all follow from this.

use std::time::Duration;

/// Every collection of one database.
pub struct Schema {
    /// This includes `locks` and `meta`.
    pub collections: Vec<CollectionSpec>,
    /// Where MongoDB keeps one document for each named lock.
    pub locks: CollectionSpec,
    /// Where the store keeps its own notes, such as the format version.
    pub meta: CollectionSpec,
}

#[derive(Clone, Copy)]
pub struct CollectionSpec {
    pub name: &'static str,
    /// The dotted path of the field that says whose a document is. It is also the shard key, so it
    /// must never change in a document. It is `_id` if documents have no other owner.
    pub owner_field: &'static str,
    /// The date by which an owner's documents can be paged, and from which their retention counts.
    pub date_field: Option<&'static str>,
    pub retention: Retention,
    /// Whether the [feed](super::Feed) reports changes to it.
    pub is_watched: bool,
    /// Indexes that an earlier release made. Set-up drops them, unless they are unique or partial,
    /// which ours never were.
    pub obsolete_indexes: &'static [&'static str],
}

#[derive(Clone, Copy)]
pub enum Retention {
    UntilDeleted,
    /// A document is deleted some minutes after it reaches this age, so a reader that must be exact
    /// checks the age itself.
    For(Duration),
}

impl Schema {
    pub(super) fn watched_names(&self) -> Vec<&'static str> {
        let watched = self.collections.iter().filter(|collection| collection.is_watched);
        watched.map(|collection| collection.name).collect()
    }
}

impl CollectionSpec {
    /// The field that a document's age is read from.
    pub fn age_field(&self) -> &'static str {
        self.date_field.unwrap_or("createdAt")
    }
}
