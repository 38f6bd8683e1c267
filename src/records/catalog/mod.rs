//! The catalogue's records, as the app stores them.
//!
//! Reading is an allow-list. A record that is not public, and any field that is not named in its
//! [`CatalogRecord::FIELDS`], goes no further than this module.

mod event;
mod fields;
mod film;
pub(super) mod format_2;
mod imported;
mod kind;
mod knowledge;
mod load;
mod merge;
mod spot;
mod starter_log;
mod trick;
mod withdrawal;

pub use imported::{
    BATCH_SIZE, ExistingRecord, ImportMark, IncomingRecord, VisibilityChange, WriteEffect,
    batch_deadline, change_visibility, write_records,
};
pub use kind::{CatalogRecord, WritableRecord};
pub use load::{load_public, load_public_by_id, load_with_hidden};
pub use starter_log::StarterLog;
