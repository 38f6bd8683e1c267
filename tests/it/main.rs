//! Black-box tests: the real binary, over HTTP, on real databases.

#![allow(clippy::expect_used, clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]

#[macro_use]
mod support;

mod app_data;
mod arguments;
#[cfg(feature = "companion")]
mod companion;
mod contract;
mod crashes;
mod graph;
mod hosts;
mod identity;
mod import;
mod isolation;
mod lists;
mod memory;
mod model;
mod moving;
mod outages;
mod relay;
mod retries;
mod search;
mod startup;
mod stored_format;
mod telemetry;
mod undo;
