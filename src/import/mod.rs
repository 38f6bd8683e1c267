//! Getting records into a store: from a file, or from the starter catalogue. `checklist` reads
//! a rider's own file, which is for their lists and never for the catalogue.
//!
//! A file goes through four stages, and nothing is written before the last:
//!
//! 1. `formats` turns it into a table, whatever kind of file it is.
//! 2. `columns` decides which column holds which field, and a reader from `kinds` turns each row
//!    into a record. Together those records are a [`Draft`].
//! 3. `identity` finds the stored record, if any, that each one is. That makes a [`Plan`].
//! 4. The plan is written in batches, in a way that keeps what people have edited since last time.

pub mod checklist;
mod columns;
mod coordinates;
mod dates;
pub mod download;
mod draft;
mod fields;
mod filters;
mod formats;
mod header_row;
mod identity;
pub mod kinds;
mod map_links;
mod options;
mod plan;
mod points;
mod progress;
mod row_fields;
pub mod seed;
mod sheets;
mod slugs;
mod summary;
mod table;
mod towns;
mod values;
mod withdraw;
pub mod world;

pub use dates::DateOrder;
pub use draft::Draft;
pub use options::{ColumnMapping, ImportOptions, RowFilter};
pub use plan::Plan;
pub use summary::tally;
pub use withdraw::ImportSelection;
