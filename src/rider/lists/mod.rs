//! Reading and changing trick lists.

mod add;
mod batch;
mod change;
mod read;
mod status;

pub use add::{AddTricks, CreateList, CreatedList, TricksAdded};
pub use batch::Batch;
pub use change::{ChangeList, DeleteList, DeletedList, ListChanged};
pub use read::{Lists, ListsWanted};
pub use status::{SetStatus, StatusSet, TrickRef};

pub use super::naming::ListRef;

/// "Ollie, Kickflip, Manual and 3 more", so that a message stays a sentence however long the batch.
fn in_a_sentence<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let names: Vec<_> = names.into_iter().collect();
    match names.as_slice() {
        [a, b, c, more @ ..] if more.len() > 1 => format!("{a}, {b}, {c} and {} more", more.len()),
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        one_or_none => one_or_none.concat(),
    }
}
