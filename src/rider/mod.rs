//! What a rider can do with their own data: lists, progress, a diary, spots and memory.
//!
//! A read is a method of [`Rider`]. A write is a [`RiderWrite`], which reads some records and then
//! edits them in a pure function. This module returns plain data and typed errors, and leaves
//! all wording to its caller.

pub mod background;
mod csv;
pub mod diary;
mod error;
mod export;
pub mod landings;
pub mod lists;
pub mod memory;
pub mod plan;
pub mod progress;
pub mod spots;
#[cfg(test)]
mod test_data;
pub mod undo;
mod workload;
mod write;

use std::{
    collections::HashSet,
    sync::{Arc, Mutex, OnceLock},
};

use tokio::sync::{OnceCell, OwnedSemaphorePermit};

pub use error::{LookupBy, RiderError, RiderResult};
pub use workload::Workload;
pub use write::{Committed, IdempotencyKey, RiderWrite, StoredReply, WriteRequest};

use crate::{
    catalog::Snapshot, domain::RiderId, embedding::Embedder, records::rider::RiderSession,
    store::Store,
};
use lists::SettledTricks;
use memory::Caution;
use workload::MemoryBudget;

/// What all riders on one replica share. It holds none of their data.
pub struct Riders {
    store: Store,
    embedder: Embedder,
    /// The app keeps a profile for each pair of rider and companion. This names our companion.
    companion_id: String,
    /// A read-only service does not even store the vectors that it computes.
    read_only: bool,
    memory_budget: MemoryBudget,
    /// The riders whose facts a background task is embedding just now.
    riders_being_embedded: Mutex<HashSet<RiderId>>,
}

impl Riders {
    pub fn new(store: Store, embedder: Embedder, companion_id: String, read_only: bool) -> Self {
        Self {
            store,
            embedder,
            companion_id,
            read_only,
            memory_budget: MemoryBudget::default(),
            riders_being_embedded: Mutex::default(),
        }
    }

    pub fn rider(
        self: &Arc<Self>,
        id: RiderId,
        catalog: Arc<Snapshot>,
        workload: Workload,
    ) -> Rider {
        Rider {
            id,
            catalog,
            shared: self.clone(),
            workload,
            reserved_memory: OnceLock::new(),
            known_cautions: OnceLock::new(),
            known_tricks: OnceCell::new(),
        }
    }
}

/// One rider, for the length of one call. Every query made through it is for that rider alone.
pub struct Rider {
    id: RiderId,
    catalog: Arc<Snapshot>,
    shared: Arc<Riders>,
    workload: Workload,
    /// This call's part of the [`MemoryBudget`], once it has needed one.
    reserved_memory: OnceLock<OwnedSemaphorePermit>,
    /// Finding them reads every word of every fact, and each tool of a prompt asks for them.
    known_cautions: OnceLock<Vec<Caution>>,
    known_tricks: OnceCell<Arc<SettledTricks>>,
}

impl Rider {
    /// Starts reading this rider's records, outside a transaction.
    fn session(&self) -> RiderSession {
        // A shared query is decoded on an async worker, which a heavy call must keep off.
        if self.workload.is_heavy() {
            return RiderSession::open_unshared(&self.shared.store, &self.id);
        }
        RiderSession::open(&self.shared.store, &self.id)
    }
}
