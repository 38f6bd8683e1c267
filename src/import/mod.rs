//! Getting records into the catalogue.

pub mod seed;
