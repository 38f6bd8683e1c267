//! Every collection, declared once.
//!
//! Set-up, indexes, expiry, the change feed, export, erasure, `copy` and undo are all derived from
//! [`Collection::declaration`]. A record cannot be stored without a variant of [`Collection`], a
//! variant does not compile without a declaration, and a declaration has no optional parts.

use std::sync::LazyLock;

use strum::VariantArray;

use crate::{
    domain::limits::{LINK_CODE_LIFE, LINK_GUESS_WINDOW, RECEIPT_LIFE},
    store::{CollectionSpec, Retention, Schema},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub enum Collection {
    Spots,
    SpotTricks,
    Trickipedia,
    Events,
    Films,
    Knowledge,
    Lists,
    ListEntries,
    TrickHistory,
    Sessions,
    DiaryIndex,
    OwnSpots,
    SpotLists,
    Profiles,
    Receipts,
    Vectors,
    Tokens,
    Links,
    LinkCodes,
    LinkGuesses,
    Locks,
    Meta,
}

impl Collection {
    pub(super) const fn declaration(self) -> Declaration {
        match self {
            Self::Spots => Declaration::Catalog { name: "spots" },
            Self::SpotTricks => Declaration::Catalog { name: "spot_trick_history" },
            Self::Trickipedia => Declaration::Catalog { name: "trickipedia" },
            Self::Events => Declaration::Catalog { name: "events" },
            Self::Films => Declaration::Catalog { name: "couch_videos" },
            Self::Knowledge => Declaration::Catalog { name: "mcp_knowledge" },
            Self::Lists => Declaration::RiderData(RiderData {
                name: "tricklists",
                owner: Owner::Rider("user.$id"),
                indexing: Indexing::ByOwner,
                obsolete_indexes: &[],
                retention: Retention::UntilDeleted,
                undo: UndoRule::WithLists,
                erasure: Erasure::Delete,
            }),
            Self::ListEntries => Declaration::RiderData(RiderData {
                name: "tricks",
                owner: Owner::List,
                indexing: Indexing::ByOwner,
                obsolete_indexes: &[],
                retention: Retention::UntilDeleted,
                undo: UndoRule::WithLists,
                erasure: Erasure::Delete,
            }),
            Self::TrickHistory => Declaration::RiderData(RiderData {
                name: "mcp_trick_history",
                owner: Owner::Rider("rider"),
                indexing: Indexing::ByOwner,
                obsolete_indexes: &[],
                retention: Retention::UntilDeleted,
                undo: UndoRule::WithLists,
                erasure: Erasure::Delete,
            }),
            Self::Sessions => Declaration::RiderData(RiderData {
                name: "mcp_sessions",
                owner: Owner::Rider("rider"),
                indexing: Indexing::ByOwner,
                obsolete_indexes: &[],
                retention: Retention::UntilDeleted,
                undo: UndoRule::Reverse,
                erasure: Erasure::Delete,
            }),
            Self::DiaryIndex => Declaration::RiderData(RiderData {
                name: "mcp_diary_index",
                owner: Owner::Rider("rider"),
                indexing: Indexing::ByOwner,
                obsolete_indexes: &[],
                retention: Retention::UntilDeleted,
                // An undo brings it up to date with the sessions that it has reversed.
                undo: UndoRule::Never,
                erasure: Erasure::Delete,
            }),
            Self::OwnSpots => Declaration::RiderData(RiderData {
                name: "mcp_spots",
                owner: Owner::Rider("rider"),
                indexing: Indexing::ByOwner,
                obsolete_indexes: &[],
                retention: Retention::UntilDeleted,
                undo: UndoRule::Reverse,
                erasure: Erasure::Delete,
            }),
            Self::SpotLists => Declaration::RiderData(RiderData {
                name: "spotlists",
                owner: Owner::Rider("userId"),
                indexing: Indexing::ByOwner,
                // The app needs this name for its own unique index.
                obsolete_indexes: &["userId_1"],
                retention: Retention::UntilDeleted,
                undo: UndoRule::Reverse,
                erasure: Erasure::DeleteOnlyIf { flag: "isDefaultSaved", kept: "named spot list" },
            }),
            Self::Profiles => Declaration::RiderData(RiderData {
                name: "companion_profiles",
                owner: Owner::Rider("userId"),
                indexing: Indexing::ByOwner,
                obsolete_indexes: &[],
                retention: Retention::UntilDeleted,
                undo: UndoRule::Never,
                erasure: Erasure::Delete,
            }),
            Self::Receipts => Declaration::RiderData(RiderData {
                name: "mcp_receipts",
                owner: Owner::Rider("rider"),
                indexing: Indexing::ByOwnerAndDate("createdAt"),
                obsolete_indexes: &["rider_1_createdAt_-1"],
                retention: Retention::For(RECEIPT_LIFE),
                undo: UndoRule::Never,
                erasure: Erasure::KeepIdAndDate,
            }),
            Self::Vectors => Declaration::RiderData(RiderData {
                name: "mcp_vectors",
                owner: Owner::Rider("_id"),
                indexing: Indexing::ByOwner,
                obsolete_indexes: &[],
                retention: Retention::UntilDeleted,
                undo: UndoRule::Never,
                erasure: Erasure::Delete,
            }),
            Self::Tokens => Declaration::Credentials(Credentials {
                name: "mcp_tokens",
                owner: Owner::Rider("rider"),
                retention: Retention::UntilDeleted,
                secret_fields: &["hash"],
            }),
            Self::Links => Declaration::Credentials(Credentials {
                name: "mcp_links",
                owner: Owner::TwoRiders("rider"),
                retention: Retention::UntilDeleted,
                secret_fields: &["codeId"],
            }),
            Self::LinkCodes => Declaration::Credentials(Credentials {
                name: "mcp_link_codes",
                owner: Owner::Rider("rider"),
                retention: Retention::For(LINK_CODE_LIFE),
                secret_fields: &["_id"],
            }),
            Self::LinkGuesses => Declaration::Credentials(Credentials {
                name: "mcp_link_guesses",
                owner: Owner::Rider("_id"),
                retention: Retention::For(LINK_GUESS_WINDOW),
                secret_fields: &[],
            }),
            Self::Locks => Declaration::Internal { name: "mcp_locks" },
            Self::Meta => Declaration::Internal { name: "mcp_meta" },
        }
    }
}

pub(super) enum Declaration {
    /// Public records. Every replica holds them in memory, and follows their changes.
    Catalog {
        name: &'static str,
    },
    RiderData(RiderData),
    /// Riders' data that decides who may act as them. Neither `copy` nor `restore` brings back one
    /// that has ended.
    Credentials(Credentials),
    /// A store's notes about itself. They are not exported, and `copy` leaves them behind.
    Internal {
        name: &'static str,
    },
}

pub(super) struct RiderData {
    pub name: &'static str,
    pub owner: Owner,
    pub indexing: Indexing,
    /// The names of indexes that an earlier release made, to be dropped.
    pub obsolete_indexes: &'static [&'static str],
    pub retention: Retention,
    pub undo: UndoRule,
    pub erasure: Erasure,
}

pub(super) struct Credentials {
    pub name: &'static str,
    pub owner: Owner,
    pub retention: Retention,
    /// The hashes of secrets, which an export leaves out.
    pub secret_fields: &'static [&'static str],
}

impl Credentials {
    const fn into_rider_data(self) -> RiderData {
        RiderData {
            name: self.name,
            owner: self.owner,
            indexing: Indexing::ByOwner,
            obsolete_indexes: &[],
            retention: self.retention,
            undo: UndoRule::Never,
            erasure: Erasure::Delete,
        }
    }
}

/// Whose a document is. The field that says so is also the collection's shard key.
pub(super) enum Owner {
    /// This field holds the rider's id.
    Rider(&'static str),
    /// This field holds one rider's id, and `_id` another's. The document belongs to both.
    TwoRiders(&'static str),
    /// The document belongs to a list, through `list_id`, and so to that list's rider.
    List,
}

pub(super) enum Indexing {
    /// A rider's documents are read together, or by their ids.
    ByOwner,
    /// They are read a page at a time, in the order of this date field.
    ByOwnerAndDate(&'static str),
}

/// What `undo_change` does with a write's changes to the collection.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum UndoRule {
    /// Each is reversed, provided that what it touched has not changed since.
    Reverse,
    /// As `Reverse`, and the rider's lists are then checked as a whole for twins and orphans.
    WithLists,
    /// They stay, and nothing of them is kept in the receipt.
    Never,
}

/// What `rider erase` does with the rider's documents.
pub(super) enum Erasure {
    Delete,
    /// Those without this flag are the app's to manage. `kept` is what one of them is called.
    DeleteOnlyIf {
        flag: &'static str,
        kept: &'static str,
    },
    /// The id and the date stay, with no owner, until their retention ends.
    KeepIdAndDate,
}

impl Collection {
    pub const fn name(self) -> &'static str {
        self.spec().name
    }

    pub(super) fn named(name: &str) -> Option<Self> {
        Self::all().find(|collection| collection.name() == name)
    }

    pub(super) fn all() -> impl Iterator<Item = Self> {
        Self::VARIANTS.iter().copied()
    }

    pub(super) fn rider_data(self) -> Option<RiderData> {
        match self.declaration() {
            Declaration::RiderData(data) => Some(data),
            Declaration::Credentials(credentials) => Some(credentials.into_rider_data()),
            Declaration::Catalog { .. } | Declaration::Internal { .. } => None,
        }
    }

    pub(super) fn holds_credentials(self) -> bool {
        matches!(self.declaration(), Declaration::Credentials(_))
    }

    /// A query needs this, and only this module's neighbours can get it. That is what keeps the
    /// modules above from reading a rider's data without going through its owner.
    pub(super) const fn spec(self) -> CollectionSpec {
        match self.declaration() {
            Declaration::Catalog { name } => CollectionSpec { is_watched: true, ..unowned(name) },
            Declaration::Internal { name } => unowned(name),
            Declaration::RiderData(data) => owned(data),
            Declaration::Credentials(credentials) => owned(credentials.into_rider_data()),
        }
    }
}

const fn owned(data: RiderData) -> CollectionSpec {
    CollectionSpec {
        name: data.name,
        owner_field: match data.owner {
            Owner::Rider(field) | Owner::TwoRiders(field) => field,
            Owner::List => "list_id",
        },
        date_field: match data.indexing {
            Indexing::ByOwner => None,
            Indexing::ByOwnerAndDate(field) => Some(field),
        },
        retention: data.retention,
        is_watched: false,
        obsolete_indexes: data.obsolete_indexes,
    }
}

const fn unowned(name: &'static str) -> CollectionSpec {
    CollectionSpec {
        name,
        owner_field: "_id",
        date_field: None,
        retention: Retention::UntilDeleted,
        is_watched: false,
        obsolete_indexes: &[],
    }
}

pub(super) static SCHEMA: LazyLock<Schema> = LazyLock::new(|| Schema {
    collections: Collection::all().map(Collection::spec).collect(),
    locks: Collection::Locks.spec(),
    meta: Collection::Meta.spec(),
});

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_storage_page_lists_every_collection_with_its_shard_key() {
        let page = include_str!("../../docs/storage.md");
        for collection in Collection::all() {
            let spec = collection.spec();
            let start = format!("| `{}` |", spec.name);
            let row = page.lines().find(|line| line.starts_with(&start));
            let row = row.unwrap_or_else(|| panic!("docs/storage.md lacks a row for {start}"));
            if collection.rider_data().is_some() {
                assert!(row.contains(&format!("| `{}` |", spec.owner_field)), "{row}");
            }
        }
    }
}
