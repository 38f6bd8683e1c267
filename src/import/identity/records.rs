//! The two sides that are matched: the records of a file, and those of the store.

use super::key::MatchKey;
use crate::records::catalog::ImportMark;

/// A record that was read from a row of the file.
pub struct DraftRecord<R> {
    pub line: usize,
    pub record: R,
    pub match_key: MatchKey,
    /// The digest of `match_key`.
    pub digest: String,
    /// The id that the file gives it.
    pub file_id: Option<String>,
    /// Its id in the store. This is empty until ids are assigned.
    pub id: String,
    pub ownership: Ownership,
}

/// Whether this import may write the record that a row turned out to be.
#[derive(Clone, Copy, PartialEq)]
pub enum Ownership {
    /// It is new, or an earlier import of the same data made it.
    Ours,
    /// The app, the starter catalogue or another source made it.
    Theirs,
    /// The app's moderators turned it down, and an import must not bring it back.
    TurnedDown,
}

/// What matching needs to know of a record in the store, public or not.
pub struct StoredRecord {
    pub id: String,
    /// The key of the record as it is now, with any edits.
    pub match_key: MatchKey,
    pub alias_keys: Vec<MatchKey>,
    /// `None` unless an import made the record.
    pub mark: Option<ImportMark>,
    pub is_turned_down: bool,
    pub is_withdrawn: bool,
}

impl<R> DraftRecord<R> {
    pub fn new(line: usize, record: R, match_key: MatchKey, file_id: Option<String>) -> Self {
        Self {
            line,
            record,
            digest: match_key.digest(),
            match_key,
            file_id,
            id: String::new(),
            ownership: Ownership::Ours,
        }
    }

    pub fn has_id(&self) -> bool {
        !self.id.is_empty()
    }
}
