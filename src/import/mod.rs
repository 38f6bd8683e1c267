//! Getting records into a store: from a file, from the starter catalogue or from another store.
//!
//! A file becomes a table (`formats`), the table a [`Draft`] of records (`columns`, `kinds`), and
//! the draft a [`Plan`] against what is stored (`identity`, `merge`).

mod cells;
mod columns;
pub mod copy;
mod dates;
mod draft;
mod formats;
mod identity;
pub mod kinds;
mod merge;
mod plan;
mod points;
pub mod seed;
mod summary;

use std::{path::PathBuf, time::Duration};

use tokio::time::Instant;

pub use dates::DateOrder;
pub use draft::Draft;
pub use plan::Plan;
pub use summary::tally;

use crate::domain::Sport;

/// Documents in one transaction. On SQLite, riders' writes wait for it.
const BATCH: usize = 500;

pub struct Options {
    pub file: PathBuf,
    pub encoding: &'static encoding_rs::Encoding,
    pub sports: Vec<Sport>,
    /// Fields and their columns.
    pub map: Vec<(String, String)>,
    /// Columns and the values that they must have.
    pub filters: Vec<(String, String)>,
    pub source: Option<String>,
    pub credit: Option<String>,
    pub date_order: Option<DateOrder>,
    pub timezone: Option<jiff::tz::TimeZone>,
}

fn deadline() -> Instant {
    Instant::now() + Duration::from_secs(60)
}
