//! Reads and changes a rider's trick lists.

mod add;
mod batch;
mod create_several;
mod delete;
mod history;
mod identity;
mod identity_index;
mod linking;
mod list_ref;
mod load;
mod matcher;
mod moving;
mod read;
mod rider_lists;
#[cfg(test)]
mod tests;
mod update_list;
mod update_trick;

pub use add::{AddTricks, CreateList, DEFAULT_LIST_TITLE, ListCreated, TricksAdded};
pub use batch::{AddedTrick, NewTrick, TrickBatch};
pub use create_several::CreateLists;
pub use delete::{DeleteList, ListDeleted};
pub use list_ref::ListRef;
pub use read::{ListContents, ListPosition, ListedTrick};
pub use update_list::{ListOwner, ListUpdated, UpdateList};
pub use update_trick::{LandingAfterUpdate, RowDetails, TrickRef, TrickUpdated, UpdateTrick};

pub(super) use history::{RiderTricks, TrackedTrick, TrackedTricks};
pub(super) use identity::TrickIdentity;
pub(super) use identity_index::IdentityIndex;
pub(super) use linking::{LinkedName, link_name};
pub(super) use load::SettledTricks;
pub(super) use matcher::TrickMatcher;
pub(super) use rider_lists::{ItemLocation, ListItem, RiderLists};
#[cfg(test)]
pub(super) use {batch::TricksAndSports, update_trick::UpdateTrickRecords};

/// An error offers at most this many lists or tricks to choose from.
const MAX_CANDIDATES: usize = 10;
