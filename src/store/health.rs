//! Whether the store takes writes. One with a full disk or a stuck lock still answers reads.
//!
//! One caller's failure proves little, as that caller may only have waited behind itself. So a
//! failure starts a probe, and the probe decides.

use std::{
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Duration,
};

use bson::{doc, oid::ObjectId};
use tokio::time::{Instant, sleep};

use super::{Store, change::Change, transaction::Staged};
use crate::domain::{Code, Failure, Result};

const PROBE_INTERVAL: Duration = Duration::from_millis(500);
const PROBE_TIMEOUT: Duration = Duration::from_secs(3);
const PROBE_LOCK: &str = "mcp:probe";
/// More than an ordinary write needs, so that a disk which is nearly full fails the probe too.
const PROBE_BYTES: usize = 128 * 1024;

#[derive(Default)]
pub struct WriteHealth {
    is_down: AtomicBool,
    /// Whether a transaction has failed for want of the store since the last probe.
    has_new_failure: AtomicBool,
}

impl WriteHealth {
    pub(super) fn record(&self, failure: Option<&Failure>) {
        let code = failure.map(|failure| failure.code);
        if matches!(code, Some(Code::Unavailable | Code::OutcomeUnknown)) {
            self.has_new_failure.store(true, Relaxed);
        }
    }
}

impl Store {
    /// Always true unless [`Self::monitor_writes`] is running.
    pub fn takes_writes(&self) -> bool {
        !self.write_health.is_down.load(Relaxed)
    }

    /// Keeps [`Self::takes_writes`] current. It never returns.
    pub async fn monitor_writes(self) {
        loop {
            sleep(PROBE_INTERVAL).await;
            let was_down = !self.takes_writes();
            let is_suspect = self.write_health.has_new_failure.swap(false, Relaxed) || was_down;
            // Taking SQLite's lock is free. Anything on MongoDB costs traffic, so it needs a cause.
            if !is_suspect && !self.is_sqlite() {
                continue;
            }
            let outcome = self.probe(is_suspect).await;
            match &outcome {
                Err(cause) if !was_down => tracing::warn!(%cause, "the store takes no writes"),
                Ok(()) if was_down => tracing::info!("the store takes writes again"),
                _ => {}
            }
            self.write_health.is_down.store(outcome.is_err(), Relaxed);
        }
    }

    /// Takes the write lock. With `writes_bytes`, it also inserts a document and deletes it again.
    async fn probe(&self, writes_bytes: bool) -> Result<()> {
        let collection = self.schema.meta;
        let work = |_| async move {
            let mut changes = Vec::new();
            if writes_bytes {
                let id = ObjectId::new();
                let document = doc! { "_id": id, "padding": " ".repeat(PROBE_BYTES) };
                changes.push(Change::insert(collection, document));
                changes.push(Change::delete(collection, doc! { "_id": id }));
            }
            Ok(Staged { changes, output: () })
        };
        self.transact_alone(PROBE_LOCK, Instant::now() + PROBE_TIMEOUT, &work).await
    }
}
