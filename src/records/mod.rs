//! Our collections, and their documents as typed records.
//!
//! Both stores hold the TrickBook app's own documents, odd shapes included. Those shapes, and BSON
//! itself, end here: the modules above see only typed records.

pub mod catalog;
mod collections;
pub mod copy;
pub mod credentials;
mod edit;
mod migrations;
mod record;
pub mod rider;

pub use collections::Collection;
pub use record::Record;

use crate::{
    domain::Result,
    store::{Location, Store},
};

/// Opens the service's store. It neither waits for the database nor writes to it.
pub async fn open_store(location: &Location) -> Result<Store> {
    Store::open(location, &collections::SCHEMA, migrations::MIGRATIONS).await
}
