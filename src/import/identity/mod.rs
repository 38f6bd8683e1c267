//! Which stored record, if any, each row of a file is.
//!
//! A file's name says nothing, and its ids may be mere row numbers. So an id counts by itself only
//! within a named source, and otherwise a record is known by what it says: its [`MatchKey`].
//!
//! `passes` pairs rows with the records that earlier imports of the same data made. `unpaired`
//! then looks for the remaining rows among everyone else's records, and gives the new ones an id.

mod key;
mod passes;
mod records;
mod repeats;
mod unique;
mod unpaired;

pub use key::MatchKey;
pub use records::{DraftRecord, Ownership, StoredRecord};
pub use repeats::remove_repeats;
pub use unpaired::lines_beside_namesakes;

/// Gives every row an id and says whose record that is. `plural` is part of each new id's hash.
pub fn assign_ids<R>(
    rows: &mut [DraftRecord<R>],
    stored: &[StoredRecord],
    plural: &str,
    source: Option<&str>,
) {
    let paired_ids = passes::pair_with_earlier_imports(rows, stored, source);
    unpaired::identify(rows, stored, &paired_ids, plural);
}
