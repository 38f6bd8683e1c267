//! All that a back end can be asked.

use bson::Document;

use super::Collection;

#[derive(Clone, Copy)]
pub enum Query<'a> {
    /// The documents of any of these owners.
    Owned(Collection, &'a [&'a str]),
    /// Has no owner in its filter, so for a rider's data the caller must come by the ids honestly.
    WithIds(Collection, &'a [String]),
    Receipt {
        rider: &'a str,
        id: &'a str,
    },
    /// Receipts of writes that could be undone, newest first. The undo data may be left out.
    RecentChanges {
        rider: &'a str,
        limit: u32,
    },
}

pub enum Change {
    Insert(Collection, Document),
    /// Only the fields that differ are written.
    Update {
        collection: Collection,
        before: Document,
        after: Document,
    },
    Delete(Collection, Document),
}
