//! A transaction, as MongoDB commands.
//!
//! A named lock is a document. Writing it makes any two transactions with that lock conflict.

use std::time::Duration;

use bson::{Document, doc};
use mongodb::{
    ClientSession,
    error::{Error, UNKNOWN_TRANSACTION_COMMIT_RESULT},
};

use super::{
    Mongo,
    error::{WRITE_CONFLICT, error_code, server_failure},
    filter, update,
};
use crate::{
    domain::Failure,
    store::{
        change::Change,
        chunks::chunks_by_size,
        document::{DocumentBuf, DocumentRef},
        error::BackendError,
        fields::{Fields, NestedFields},
        keys::KeyQuery,
        query::OwnedQuery,
        schema::CollectionSpec,
    },
};

const COMMIT_RETRY_PAUSE: Duration = Duration::from_millis(50);
/// A command is one document, which holds 16 MiB at most.
const UPDATES_PER_COMMAND: usize = 64;
/// The driver copies a command's documents three times, so a large write goes in parts.
const INSERT_BYTES_PER_COMMAND: usize = 128 << 10;

pub struct MongoTransaction {
    mongo: Mongo,
    session: ClientSession,
    holds_locks: bool,
}

impl MongoTransaction {
    pub async fn open(mongo: &Mongo) -> Result<Self, BackendError> {
        // Reads go to the primary, so they already follow every acknowledged write.
        let session = mongo.database.client().start_session().causal_consistency(false).await?;
        Ok(Self { mongo: mongo.clone(), session, holds_locks: false })
    }

    /// On a replica set the transaction reads one snapshot, and a lock that is written last still
    /// conflicts with any commit since. So locks are held only briefly, and a replay writes none.
    /// Each shard has a snapshot of its own, so there the locks must come before the first read.
    pub async fn begin(&mut self, locks: &[&str]) -> Result<(), BackendError> {
        self.session.start_transaction().await?;
        if !self.mongo.is_replica_set() {
            self.take_locks(locks).await?;
        }
        Ok(())
    }

    pub async fn find(
        &mut self,
        collection: &CollectionSpec,
        query: &OwnedQuery,
    ) -> Result<Vec<DocumentBuf>, BackendError> {
        self.mongo.find(collection, query, Some(&mut self.session)).await
    }

    pub async fn find_shared(
        &mut self,
        collection: &CollectionSpec,
        queries: &[KeyQuery],
    ) -> Option<Vec<Vec<DocumentBuf>>> {
        self.mongo.find_shared(collection, queries, Some(&mut self.session)).await
    }

    pub async fn apply(&mut self, locks: &[&str], changes: &[Change]) -> Result<(), BackendError> {
        if !self.holds_locks {
            self.take_locks(locks).await?;
        }
        for alike in changes.chunk_by(can_share_a_command) {
            self.apply_alike(alike).await?;
        }
        Ok(())
    }

    async fn take_locks(&mut self, locks: &[&str]) -> Result<(), BackendError> {
        let touch = |lock: &&str| {
            doc! { "q": { "_id": *lock }, "u": { "$inc": { "writes": 1_i64 } }, "upsert": true }
        };
        let collection = self.mongo.schema.locks;
        self.update(&collection, locks.iter().map(touch).collect()).await?;
        self.holds_locks = true;
        Ok(())
    }

    /// Applies changes of one kind to one collection.
    async fn apply_alike(&mut self, changes: &[Change]) -> Result<(), BackendError> {
        let Some(first) = changes.first() else { return Ok(()) };
        let spec = first.collection();
        let collection = self.mongo.collection(spec).clone_with_type::<DocumentRef>();
        let documents: Vec<_> = changes.iter().map(Change::target).collect();
        match first {
            Change::Insert { .. } => {
                let size_of = |document: &DocumentRef| document.size_hint();
                for documents in chunks_by_size(&documents, INSERT_BYTES_PER_COMMAND, size_of) {
                    let inserted =
                        collection.insert_many(documents).session(&mut self.session).await;
                    inserted.map_err(|error| self.write_error(error))?;
                }
            }
            Change::Delete { .. } => {
                let delete = collection.delete_many(filter::for_documents(spec, &documents));
                let deleted = delete.hint(filter::id_index()).session(&mut self.session).await;
                deleted.map_err(|error| self.write_error(error))?;
            }
            Change::Update { .. } | Change::SetFields { .. } => {
                for changes in changes.chunks(UPDATES_PER_COMMAND) {
                    let statements = changes.iter().filter_map(|it| self.update_statement(it));
                    self.update(spec, statements.collect()).await?;
                }
            }
        }
        Ok(())
    }

    /// A bare `_id` takes MongoDB's fast path. Shards need the owner too, to route the command.
    fn update_statement(&self, change: &Change) -> Option<Document> {
        let update = match change {
            Change::Update { before, after, .. } => update::between(before, after),
            Change::SetFields { fields, .. } => doc! { "$set": &**fields },
            Change::Insert { .. } | Change::Delete { .. } => return None,
        };
        // MongoDB would take an empty update for a replacement, and empty the document.
        if update.is_empty() {
            return None;
        }
        if self.mongo.is_replica_set() {
            return Some(doc! { "q": { "_id": change.target().value("_id") }, "u": update });
        }
        let filter = filter::for_documents(change.collection(), &[change.target()]);
        Some(doc! { "q": filter, "u": update, "hint": "_id_" })
    }

    /// The driver's own methods send one statement at a time before MongoDB 8.
    async fn update(
        &mut self,
        collection: &CollectionSpec,
        statements: Vec<Document>,
    ) -> Result<(), BackendError> {
        if statements.is_empty() {
            return Ok(());
        }
        let command = doc! { "update": collection.name, "updates": statements };
        let reply = self.mongo.database.run_command(command).session(&mut self.session).await;
        let reply = reply.map_err(|error| self.write_error(error))?;
        // A statement that is refused does not fail its command.
        let Some(refusal) = reply.items("writeErrors").first() else { return Ok(()) };
        let code = refusal.as_document().and_then(|refusal| refusal.integer("code"));
        Err(BackendError { failure: server_failure(code.unwrap_or_default()), is_transient: false })
    }

    /// Keeps asking until the outcome is known. The caller's deadline ends the wait.
    pub async fn commit(&mut self) -> Result<(), BackendError> {
        loop {
            let Err(error) = self.session.commit_transaction().await else {
                self.mongo.activity.record_commit();
                return Ok(());
            };
            if !error.contains_label(UNKNOWN_TRANSACTION_COMMIT_RESULT) {
                let mut error = BackendError::from(error);
                if !error.is_transient {
                    error.failure = Failure::outcome_unknown(error.failure);
                }
                return Err(error);
            }
            tokio::time::sleep(COMMIT_RETRY_PAUSE).await;
        }
    }

    pub async fn abort(&mut self) {
        // If this fails, the transaction is over already or the sweeper will end it.
        let _ = self.session.abort_transaction().await;
    }

    /// Wakes the sweeper after a conflict, because the other transaction may be a dead replica's.
    fn write_error(&self, error: Error) -> BackendError {
        if error_code(&error) == Some(WRITE_CONFLICT) {
            self.mongo.activity.conflicts.notify_one();
        }
        error.into()
    }
}

fn can_share_a_command(a: &Change, b: &Change) -> bool {
    let is_same_operation = std::mem::discriminant(a) == std::mem::discriminant(b);
    is_same_operation && a.collection().name == b.collection().name
}
