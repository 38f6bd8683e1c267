//! The steps from each stored format to the next, in order. Format 1 is the first release's.
//!
//! Add a step at the end, and never change one that has been released. [`Migration`] says what a
//! step must guarantee. A new collection or index needs no step, because set-up creates it.

use futures_util::FutureExt;

use super::catalog::format_2;
use crate::store::Migration;

pub const MIGRATIONS: &[Migration] = &[Migration {
    purpose: "fit our catalogue records to the app's validators, and track edits to starter records",
    run: |store| format_2::migrate(store).boxed(),
}];
