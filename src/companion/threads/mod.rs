//! Where conversations are kept: a private SQLite file, or a MongoDB database of their own.
//!
//! A message is stored before anything is done about it, and a reply before it is sent. Only the
//! holder of a thread's [`Lease`] changes that thread, so any process can go on where a killed one
//! stopped.

mod accounts;
mod allowance;
mod archive;
mod arrivals;
mod documents;
mod files;
mod history;
mod inbox;
mod jobs;
mod location;
mod migration;
mod outbox;
mod relocation;
mod turn;

use std::{
    collections::HashMap,
    fs,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use anyhow::Result;
use tempfile::TempDir;
use tokio::{
    sync::Notify,
    time::{Instant, timeout},
};

pub use accounts::AccountStore;
pub use allowance::{Allowance, AllowanceSpent};
pub use archive::ThreadArchive;
pub use documents::now_ms;
pub use history::{ForgettingCheckpoint, History, PastTurn, PlannedFact, UnreadTurn};
pub use jobs::{Job, JobTask, Lease};
pub use location::ThreadStoreFlags;
pub use outbox::OutgoingMessage;
pub use turn::{CallStep, ModelRound, PendingQuestion, Turn, join_paragraphs};

use crate::{
    domain::Digest,
    store::{Location, Store},
};
use documents::SCHEMA;

const WRITE_TIMEOUT: Duration = Duration::from_secs(30);
const STOP_TIMEOUT: Duration = Duration::from_secs(5);
const LOCK_COUNT: u64 = 1_024;

pub struct Threads {
    store: Store,
    /// Signalled when this process adds work. Another replica's is found by polling.
    pub work_added: Notify,
    /// The jobs whose leases this process holds, by id.
    held_jobs: Mutex<HashMap<String, Job>>,
    /// With SQLite, this proves that no other process serves our threads. Any lease that we find is
    /// then a dead process's, and need not be waited out.
    process_lock: Option<fs::File>,
    _temporary_folder: Option<TempDir>,
}

impl Threads {
    /// `scope` names the threads that this process will serve, such as one channel's.
    pub async fn open(flags: &ThreadStoreFlags, scope: &str) -> Result<Self> {
        let mongodb = flags.mongodb()?;
        let process_lock = if mongodb.is_none() { Some(flags.lock_file(scope)?) } else { None };
        let store = match mongodb {
            Some(location) => {
                let store = location::connect(&location).await?;
                relocation::move_file_to(&store, flags, scope).await?;
                store
            }
            None => location::connect(&flags.sqlite()?).await?,
        };
        Ok(Self { process_lock, ..Self::in_store(store) })
    }

    /// Threads that end with the process.
    pub async fn temporary() -> Result<Self> {
        let folder = TempDir::new()?;
        let location = Location::Sqlite { file: folder.path().join("private/companion.sqlite") };
        let store = location::connect(&location).await?;
        Ok(Self { _temporary_folder: Some(folder), ..Self::in_store(store) })
    }

    fn in_store(store: Store) -> Self {
        Self {
            store,
            work_added: Notify::new(),
            held_jobs: Mutex::default(),
            process_lock: None,
            _temporary_folder: None,
        }
    }

    /// Expires old documents, and ends the transactions of dead replicas, until the process ends.
    pub fn start_maintenance(&self) {
        tokio::spawn(self.store.clone().run_maintenance());
    }

    /// Call this before the process ends, once its work has stopped.
    pub async fn close(&self) {
        let _ = timeout(STOP_TIMEOUT, self.give_up_leases()).await;
        self.store.finish_wipe().await;
    }

    fn held_jobs(&self) -> MutexGuard<'_, HashMap<String, Job>> {
        self.held_jobs.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Threads share a fixed set of locks, so that no lock's name says who has talked to us.
fn lock_of(thread_id: &str) -> String {
    format!("thread-{}", Digest::of(&[thread_id]).number() % LOCK_COUNT)
}

fn write_deadline() -> Instant {
    Instant::now() + WRITE_TIMEOUT
}
