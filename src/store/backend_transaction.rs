//! One database transaction, on either back end.
//!
//! The MongoDB driver's futures are boxed because they are large. Every future that awaits one
//! would be as large, and be copied several times even in a call that never reaches the store.

use std::time::Instant;

use super::{
    Backend, change::Change, document::DocumentBuf, error::BackendError, keys::KeyQuery,
    mongo::MongoTransaction, query::OwnedQuery, schema::CollectionSpec, sqlite::SqliteTransaction,
};
use crate::domain::{Failure, Result};

pub struct Transaction {
    backend: BackendTransaction,
    met_transient_error: bool,
}

enum BackendTransaction {
    Mongo(Box<MongoTransaction>),
    Sqlite(SqliteTransaction),
}

impl Transaction {
    pub async fn open(backend: &Backend) -> Result<Self> {
        let backend = match backend {
            Backend::Mongo(mongo) => {
                let transaction = Box::pin(MongoTransaction::open(mongo)).await?;
                BackendTransaction::Mongo(Box::new(transaction))
            }
            Backend::Sqlite(sqlite) => BackendTransaction::Sqlite(SqliteTransaction::open(sqlite)?),
        };
        Ok(Self { backend, met_transient_error: false })
    }

    /// `locks` are those that the transaction may go on to need.
    pub async fn begin(&mut self, locks: &[&str]) -> Result<()> {
        let started = Instant::now();
        let begun = match &mut self.backend {
            BackendTransaction::Mongo(mongo) => Box::pin(mongo.begin(locks)).await,
            BackendTransaction::Sqlite(sqlite) => sqlite.begin(),
        };
        self.record("begin", started, begun)
    }

    pub async fn find(
        &mut self,
        collection: &CollectionSpec,
        query: &OwnedQuery,
    ) -> Result<Vec<DocumentBuf>> {
        let started = Instant::now();
        let found = match &mut self.backend {
            BackendTransaction::Mongo(mongo) => Box::pin(mongo.find(collection, query)).await,
            BackendTransaction::Sqlite(sqlite) => sqlite.find(collection, query),
        };
        self.record("find", started, found)
    }

    /// Answers each of several queries of one shape. Fails if together they find too much.
    pub async fn find_shared(
        &mut self,
        collection: &CollectionSpec,
        queries: &[KeyQuery],
    ) -> Result<Vec<Vec<DocumentBuf>>> {
        if queries.is_empty() {
            return Ok(Vec::new());
        }
        let started = Instant::now();
        let found = match &mut self.backend {
            BackendTransaction::Mongo(mongo) => {
                let parts = Box::pin(mongo.find_shared(collection, queries)).await;
                let failure = || Failure::unavailable("a shared query failed");
                parts.ok_or_else(|| BackendError { failure: failure(), is_transient: true })
            }
            BackendTransaction::Sqlite(sqlite) => sqlite.find_each(collection, queries),
        };
        self.record("find", started, found)
    }

    /// `locks` are those under which the changes were decided.
    pub async fn apply(&mut self, locks: &[&str], changes: &[Change]) -> Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        let started = Instant::now();
        let applied = match &mut self.backend {
            BackendTransaction::Mongo(mongo) => Box::pin(mongo.apply(locks, changes)).await,
            BackendTransaction::Sqlite(sqlite) => sqlite.apply(changes),
        };
        self.record("apply", started, applied)
    }

    pub async fn commit(&mut self) -> Result<()> {
        let started = Instant::now();
        let committed = match &mut self.backend {
            BackendTransaction::Mongo(mongo) => Box::pin(mongo.commit()).await,
            BackendTransaction::Sqlite(sqlite) => sqlite.commit(),
        };
        self.record("commit", started, committed)
    }

    /// Frees the locks now. Dropping the transaction would free them too, but on MongoDB only after
    /// the next writer had begun.
    pub async fn abort(&mut self) {
        match &mut self.backend {
            BackendTransaction::Mongo(mongo) => Box::pin(mongo.abort()).await,
            BackendTransaction::Sqlite(sqlite) => sqlite.abort(),
        }
    }

    /// Whether a fresh transaction might succeed where this one has failed.
    pub fn met_transient_error(&self) -> bool {
        self.met_transient_error
    }

    fn record<T>(
        &mut self,
        operation: &'static str,
        started: Instant,
        outcome: Result<T, BackendError>,
    ) -> Result<T> {
        record_duration(operation, started);
        self.met_transient_error |= outcome.as_ref().is_err_and(|error| error.is_transient);
        Ok(outcome?)
    }
}

pub fn record_duration(operation: &'static str, started: Instant) {
    metrics::histogram!("trickbook_store_duration_seconds", "operation" => operation)
        .record(started.elapsed());
}
