//! Reads outside transactions, of which MongoDB answers several with one query.

use std::sync::{Arc, Mutex, PoisonError};

use ahash::HashMap;
use tokio::sync::oneshot;

use super::{
    count_batch,
    gate::{Gate, GatePass},
};
use crate::store::{
    document::DocumentBuf,
    error::BackendError,
    keys::{KeyQuery, KeyShape},
    mongo::Mongo,
    schema::CollectionSpec,
};

/// A query with more keys than this is large enough to go by itself.
pub const MAX_SHARED_KEYS: usize = 100;

/// There is one gate for each collection and shape of query.
#[derive(Default)]
pub struct SharedReads {
    gates: Mutex<HashMap<GateKey, Arc<Gate<WaitingRead>>>>,
}

type GateKey = (&'static str, KeyShape);

struct WaitingRead {
    query: KeyQuery,
    /// Dropping this tells the caller to read by itself.
    reply: oneshot::Sender<Vec<DocumentBuf>>,
}

impl SharedReads {
    pub async fn find(
        &self,
        mongo: &Mongo,
        collection: &CollectionSpec,
        query: KeyQuery,
    ) -> Result<Vec<DocumentBuf>, BackendError> {
        if query.key_count() > MAX_SHARED_KEYS {
            return mongo.find_by_keys(collection, query, None).await;
        }
        let gate = self.gate((collection.name, query.shape()));
        if let Some(_turn) = gate.try_enter() {
            return mongo.find_by_keys(collection, query, None).await;
        }

        let (reply, answer) = oneshot::channel();
        if gate.join(WaitingRead { query: query.clone(), reply }) {
            // This is a task of its own, so that no caller's deadline can cancel it for the others.
            tokio::spawn(start_next_batches(gate, mongo.clone(), *collection));
        }
        match answer.await {
            Ok(documents) => Ok(documents),
            Err(_) => mongo.find_by_keys(collection, query, None).await,
        }
    }

    fn gate(&self, key: GateKey) -> Arc<Gate<WaitingRead>> {
        let mut gates = self.gates.lock().unwrap_or_else(PoisonError::into_inner);
        gates.entry(key).or_default().clone()
    }
}

async fn start_next_batches(gate: Arc<Gate<WaitingRead>>, mongo: Mongo, of: CollectionSpec) {
    for (reads, turn) in gate.next_batches().await {
        tokio::spawn(run_batch(mongo.clone(), of, reads, turn));
    }
}

async fn run_batch(
    mongo: Mongo,
    collection: CollectionSpec,
    reads: Vec<WaitingRead>,
    turn: GatePass<WaitingRead>,
) {
    let (queries, replies): (Vec<_>, Vec<_>) =
        reads.into_iter().map(|read| (read.query, read.reply)).unzip();
    let found = mongo.find_shared(&collection, &queries, None).await;
    drop(turn);
    let Some(parts) = found else { return };

    count_batch("read", replies.len());
    for (reply, documents) in replies.into_iter().zip(parts) {
        // The caller may have given up meanwhile.
        let _ = reply.send(documents);
    }
}
