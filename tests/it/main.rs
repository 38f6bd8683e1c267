//! Black-box tests: the real binary, over HTTP, on real databases.

#![allow(clippy::expect_used, clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]

#[macro_use]
mod support;

mod app_data;
mod app_database;
mod arguments;
mod backup;
mod batching;
#[cfg(feature = "companion")]
mod companion;
mod contract;
mod crashes;
mod credentials;
mod diary;
mod embedding;
mod erasure;
mod facts;
mod format_1_receipts;
mod graph;
mod hosts;
mod identity;
mod import;
mod isolation;
mod layers;
mod limits;
mod lists;
mod memory;
mod model;
mod moving;
mod names;
mod outages;
mod proxies;
mod relay;
mod retries;
mod search;
mod sqlite_faults;
mod startup;
mod stored_format;
mod telemetry;
mod undo;
mod unused_arguments;
mod upgrades;
mod wiping;
