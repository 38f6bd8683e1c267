//! A rider's use cases: read, decide, commit.

pub mod account;
mod book;
pub mod lists;
pub mod memory;
mod naming;
pub mod progress;
pub mod spots;
pub mod undo;
mod write;

use std::{
    collections::HashSet,
    sync::{Arc, Mutex},
};

pub use write::{Attempt, Outcome, Write};

use crate::{catalog::Snapshot, domain::RiderId, embedding::Embedder, store::Store};

/// What all riders share. It holds none of their data.
pub struct Riders {
    store: Store,
    embedder: Embedder,
    /// Whose memory of a rider this service keeps.
    companion_id: String,
    /// If so, not even vectors are stored.
    read_only: bool,
    /// The riders whose facts are being embedded just now.
    embedding: Mutex<HashSet<RiderId>>,
}

impl Riders {
    pub fn new(store: Store, embedder: Embedder, companion_id: String, read_only: bool) -> Self {
        Self { store, embedder, companion_id, read_only, embedding: Mutex::default() }
    }

    pub fn rider(self: &Arc<Self>, id: RiderId, catalog: Arc<Snapshot>) -> Rider {
        Rider { id, catalog, shared: self.clone() }
    }
}

/// One rider, for the length of one call. Every query made through it is for that rider alone.
#[derive(Clone)]
pub struct Rider {
    id: RiderId,
    catalog: Arc<Snapshot>,
    shared: Arc<Riders>,
}
