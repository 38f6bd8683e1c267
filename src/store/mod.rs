//! Documents, transactions, a change feed and migrations, on MongoDB or SQLite.
//!
//! The store knows no collection by name. Its user describes them in a [`Schema`], and gives the
//! documents their meaning. A back end only finds documents and applies changes, so every rule is
//! written once for both.

mod backend_transaction;
mod batch;
mod change;
mod chunks;
mod document;
mod error;
mod feed;
mod fields;
mod health;
mod keys;
mod locks;
mod migration;
mod mongo;
mod packed_field;
mod query;
mod schema;
mod session;
mod sqlite;
mod transaction;
mod wipe;

use std::{
    path::PathBuf,
    sync::{Arc, atomic::AtomicBool},
};

use bson::Document;

pub use change::{Change, ChangedDocument, FeedEvent};
pub use chunks::chunks_by_size;
pub use document::{ArrayItem, DocumentBuf, DocumentRef};
pub use feed::Feed;
pub use fields::{
    Fields, NestedFields, date_value, differing_fields, id_of, id_value, is_same_document,
    is_same_value, scalar_id, scalar_text, text_of,
};
pub use migration::Migration;
pub use query::{DatePage, Query};
pub use schema::{CollectionSpec, Retention, Schema};
pub use session::Session;
pub use sqlite::backup;
pub use transaction::Staged;

use crate::domain::Result;
use batch::{group_commit::GroupCommit, shared_reads::SharedReads};
use health::WriteHealth;
use locks::LocalLocks;
use mongo::Mongo;
use sqlite::Sqlite;

/// Where a store keeps its data. It has no `Debug`, because a URI may hold a password.
#[derive(Clone)]
pub enum Location {
    Sqlite { file: PathBuf },
    Mongo { uri: String, database: String },
}

/// A handle to one database. Clones are cheap, and share their connections.
#[derive(Clone)]
pub struct Store {
    backend: Backend,
    schema: &'static Schema,
    /// The one at index 0 brings format 1 to format 2, and so on.
    migrations: &'static [Migration],
    local_locks: Arc<LocalLocks>,
    shared_reads: Arc<SharedReads>,
    group_commit: Arc<GroupCommit>,
    write_health: Arc<WriteHealth>,
    /// This process has deleted something whose bytes may still be in SQLite's files.
    owes_wipe: Arc<AtomicBool>,
}

#[derive(Clone)]
enum Backend {
    Mongo(Mongo),
    Sqlite(Sqlite),
}

impl Store {
    /// Neither waits for the database nor writes to it. Call [`Self::prepare`] before writing.
    pub async fn open(
        location: &Location,
        schema: &'static Schema,
        migrations: &'static [Migration],
    ) -> Result<Self> {
        let backend = match location {
            Location::Sqlite { file } => Backend::Sqlite(Sqlite::open(file, schema)),
            Location::Mongo { uri, database } => {
                Backend::Mongo(Mongo::open(uri, database, schema).await?)
            }
        };
        Ok(Self {
            backend,
            schema,
            migrations,
            local_locks: Arc::default(),
            shared_reads: Arc::default(),
            group_commit: Arc::default(),
            write_health: Arc::default(),
            owes_wipe: Arc::default(),
        })
    }

    pub fn is_sqlite(&self) -> bool {
        matches!(self.backend, Backend::Sqlite(_))
    }

    /// For keeping a file beside it, or for a migration that reads tables of an older format.
    pub fn sqlite_file(&self) -> Option<&std::path::Path> {
        match &self.backend {
            Backend::Sqlite(sqlite) => Some(&sqlite.file),
            Backend::Mongo(_) => None,
        }
    }

    /// Says where the data is, in words that are safe to log.
    pub fn describe(&self) -> &str {
        match &self.backend {
            Backend::Mongo(mongo) => mongo.describe(),
            Backend::Sqlite(sqlite) => sqlite.describe(),
        }
    }

    /// False for a SQLite file that has yet to be prepared.
    pub fn exists(&self) -> Result<bool> {
        match &self.backend {
            Backend::Mongo(_) => Ok(true),
            Backend::Sqlite(sqlite) => Ok(sqlite.format_version()? > 0),
        }
    }

    /// Call this before a first insert, because a transaction that spans shards cannot create a
    /// collection. [`Self::prepare`] does it for all but the watched collections.
    pub async fn create_collection(&self, collection: &CollectionSpec) {
        if let Backend::Mongo(mongo) = &self.backend {
            mongo.create_collection(collection).await;
        }
    }

    /// Does the chores of a running server. It never returns.
    pub async fn run_maintenance(self) {
        match &self.backend {
            Backend::Mongo(mongo) => mongo.run_maintenance().await,
            Backend::Sqlite(sqlite) => {
                tokio::join!(sqlite.expire_periodically(), self.retry_wipes(sqlite));
            }
        }
    }

    /// Visits every document of a collection. A back end may give more than `fields`.
    pub async fn scan(
        &self,
        collection: &CollectionSpec,
        fields: Option<&[&str]>,
        visit: &mut (impl FnMut(Document) + Send),
    ) -> Result<()> {
        match &self.backend {
            Backend::Mongo(mongo) => mongo.scan(collection, fields, visit).await,
            Backend::Sqlite(sqlite) => sqlite.scan(collection, visit),
        }
    }

    pub async fn all_documents(&self, collection: &CollectionSpec) -> Result<Vec<Document>> {
        let mut documents = Vec::new();
        self.scan(collection, None, &mut |document| documents.push(document)).await?;
        Ok(documents)
    }
}
