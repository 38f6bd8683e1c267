//! The records that belong to a rider. They are read through a [`RiderSession`] and no other way.

pub mod account;
pub mod diary_index;
mod diary_session;
mod list;
mod list_entry;
mod own_spot;
mod profile;
mod receipt;
mod references;
mod session;
mod spot_list;
mod trick_history;
mod undo;
mod undo_parts;
mod vectors;

pub use diary_session::{DiarySession, LoggedSession, SessionChanges, SessionTrick};
pub use list::List;
pub use list_entry::{ListEntry, TrickEdit, TrickFields};
pub use own_spot::OwnSpot;
pub use profile::{FactDetails, Home, Profile};
pub use receipt::{NewReceipt, Receipt};
pub use references::{StoredSpot, StoredTrick, TrickWords};
pub use session::RiderSession;
pub use spot_list::SpotList;
pub use trick_history::{HistoryItem, KeptDetails, Landing, LandingSource};
pub use undo::UndoData;
pub use vectors::Vectors;

/// The only value that the app's validators allow in `createdBy`.
const CREATED_BY: &str = "kaori";
/// The owner of what is left of an erased rider's documents. No rider can have this id.
const ERASED_OWNER: &str = "null";
