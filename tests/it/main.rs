//! Black-box tests: the real binary, over HTTP, on real databases.

#![allow(clippy::expect_used, clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]

#[macro_use]
mod support;

mod lists;
