//! Spots, tricks, events, films and knowledge, searched in memory.
//!
//! The app writes these records too, so their documents cannot carry search fields of ours, and a
//! regex over them costs MongoDB tens of milliseconds. Each replica therefore keeps a [`Snapshot`]
//! of them all, and [`Catalog`] keeps that snapshot in step with the store.
//!
//! Each kind of record has a module that says how it is indexed and searched. They share `index`,
//! which matches terms, `query`, which makes terms of what a rider typed, and `places`.

mod clip;
pub mod events;
mod facets;
pub mod films;
mod follow;
mod index;
pub mod knowledge;
pub mod places;
mod query;
mod snapshot;
pub mod spots;
pub mod tricks;
mod twins;
mod words;

pub use follow::Catalog;
pub use snapshot::Snapshot;
