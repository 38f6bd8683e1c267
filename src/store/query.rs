//! All that a back end can be asked about one collection. Each query is served by an index.

use jiff::Timestamp;

use super::keys::KeyQuery;

#[derive(Clone, Copy)]
pub enum Query<'a> {
    /// The documents of any of these owners, in no order.
    Owners(&'a [&'a str]),
    /// The documents with these ids, whoever owns them.
    Ids(&'a [String]),
    /// The documents with these ids that belong to one of these owners.
    OwnersAndIds { owners: &'a [&'a str], ids: &'a [String] },
    /// Some of one owner's documents, in the order of the collection's date field and then of ids.
    Page { owner: &'a str, page: &'a DatePage },
}

/// Which part of an owner's documents to read. Its cost does not grow with the rest of them.
#[derive(Clone, Default)]
pub struct DatePage {
    /// The earliest date that is included.
    pub from: Option<Timestamp>,
    /// The latest date that is included.
    pub until: Option<Timestamp>,
    /// The last document of the previous page.
    pub after: Option<PagePosition>,
    pub oldest_first: bool,
    pub limit: u32,
    /// Only documents that have this field.
    pub required_field: Option<&'static str>,
    /// Large fields that the caller does not need.
    pub unneeded_fields: &'static [&'static str],
}

#[derive(Clone)]
pub struct PagePosition {
    pub date: Timestamp,
    pub id: String,
}

impl Query<'_> {
    pub(super) fn matches_nothing(&self) -> bool {
        match self {
            Self::Owners(owners) => owners.is_empty(),
            Self::Ids(ids) => ids.is_empty(),
            Self::OwnersAndIds { owners, ids } => owners.is_empty() || ids.is_empty(),
            Self::Page { page, .. } => page.limit == 0,
        }
    }
}

/// A [`Query`] that can be handed to another task.
pub enum OwnedQuery {
    Keys(KeyQuery),
    Page { owner: String, page: DatePage },
}

impl From<Query<'_>> for OwnedQuery {
    fn from(query: Query) -> Self {
        let (owners, ids) = match query {
            Query::Owners(owners) => (Some(owners), None),
            Query::Ids(ids) => (None, Some(ids)),
            Query::OwnersAndIds { owners, ids } => (Some(owners), Some(ids)),
            Query::Page { owner, page } => {
                return Self::Page { owner: owner.to_owned(), page: page.clone() };
            }
        };
        Self::Keys(KeyQuery {
            owners: owners.map(|owners| owners.iter().map(|owner| owner.to_string()).collect()),
            ids: ids.map(<[String]>::to_vec),
        })
    }
}
