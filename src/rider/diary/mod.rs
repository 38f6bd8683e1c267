//! A rider's diary of sessions.
//!
//! Sessions are only added and removed, never edited. Each such change also updates the diary's
//! index, from which every search and total is answered, and the first landings in the rider's
//! history. So no call but a removal costs more as the diary grows.

mod delete;
mod index;
mod limits;
mod log;
mod query;
mod recent;
mod selection;
mod subjects;
mod summary;
mod trick_figures;
mod update;

pub use delete::{DeleteSession, SessionDeleted};
pub use log::{LogSession, SessionLogged, TrickTried};
pub use query::SessionQuery;
pub use recent::RecentForm;
pub use trick_figures::{Trend, TrickFigures, WeekFigures, rate_of};
pub use update::LandingEffects;

pub(super) use index::DiaryIndex;
pub(super) use update::DiaryRecords;

pub use crate::records::rider::{
    LoggedSession, SessionTrick,
    diary_index::{SessionPosition, Totals},
};
