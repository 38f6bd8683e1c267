//! The collections, and who owns a document in each.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "&str", try_from = "String")]
pub enum Collection {
    Lists,
    Rows,
    SpotLists,
    Profiles,
    Receipts,
    Vectors,
    Locks,
    Meta,
    Spots,
    SpotTricks,
    Tricks,
    Events,
    Films,
    Knowledge,
}

use Collection::*;

impl Collection {
    pub const RIDERS: [Self; 6] = [Lists, Rows, SpotLists, Profiles, Receipts, Vectors];
    pub const CATALOG: [Self; 6] = [Spots, SpotTricks, Tricks, Events, Films, Knowledge];

    pub fn name(self) -> &'static str {
        match self {
            Lists => "tricklists",
            Rows => "tricks",
            SpotLists => "spotlists",
            Profiles => "companion_profiles",
            Receipts => "mcp_receipts",
            Vectors => "mcp_vectors",
            Locks => "mcp_locks",
            Meta => "mcp_meta",
            Spots => "spots",
            SpotTricks => "spot_trick_history",
            Tricks => "trickipedia",
            Events => "events",
            Films => "couch_videos",
            Knowledge => "mcp_knowledge",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        let mut all = Self::RIDERS.into_iter().chain(Self::CATALOG).chain([Locks, Meta]);
        all.find(|collection| collection.name() == name)
    }

    /// The field that says whose a document is, and the shard key. A row's owner is its list, and
    /// a public record is its own.
    pub(super) fn owner_field(self) -> &'static str {
        match self {
            Lists => "user.$id",
            Rows => "list_id",
            SpotLists | Profiles => "userId",
            Receipts => "rider",
            _ => "_id",
        }
    }
}

impl From<Collection> for &str {
    fn from(collection: Collection) -> Self {
        collection.name()
    }
}

impl TryFrom<String> for Collection {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        Self::named(&name).ok_or(name)
    }
}
