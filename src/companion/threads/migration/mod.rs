//! Bringing threads that an earlier release stored to this one's format.

mod adoption;
mod format_1;

use crate::store::Migration;

/// The first brings format 1 to format 2, and so on.
pub const MIGRATIONS: &[Migration] = &[Migration {
    purpose: "turn the tables of threads into documents",
    run: |store| Box::pin(format_1::convert_tables(store)),
}];
