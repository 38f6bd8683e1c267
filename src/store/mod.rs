//! One narrow port, with MongoDB and SQLite behind it.
//!
//! Both hold the same documents, in the TrickBook app's shapes. A back end only finds documents
//! and applies changes; what the documents mean is written once, in `owned` and `shapes`.

mod collection;
mod feed;
mod fields;
mod mongo;
pub mod owned;
mod port;
mod record;
mod session;
pub mod shapes;
mod sqlite;
mod transaction;
mod undo;

use std::{path::PathBuf, sync::Arc};

pub use collection::Collection;
pub use feed::{Feed, News};
pub use fields::{Fields, same_document};
pub use port::{Change, Query};
pub use record::{Kind, Record};
pub use session::Session;
pub use transaction::Work;
pub use undo::{Step, Undo};

use crate::domain::{Failure, Result};
use mongo::Mongo;
use shapes::Shape;
use sqlite::Sqlite;

/// Raised, with a migration, by any change that an older build would misread.
const FORMAT_VERSION: i32 = 1;

/// No `Debug`: a URI may hold a password.
#[derive(Clone)]
pub enum Location {
    Sqlite { file: PathBuf },
    Mongo { uri: String, database: String },
}

#[derive(Clone)]
pub struct Store {
    backend: Backend,
    queues: Arc<transaction::Queues>,
}

#[derive(Clone)]
enum Backend {
    Mongo(Mongo),
    Sqlite(Sqlite),
}

impl Store {
    /// Neither waits for the database nor writes to it. [`Self::check`] comes next.
    pub async fn at(location: &Location) -> Result<Self> {
        let backend = match location {
            Location::Sqlite { file } => Backend::Sqlite(Sqlite::at(file)),
            Location::Mongo { uri, database } => Backend::Mongo(Mongo::at(uri, database).await?),
        };
        Ok(Self { backend, queues: Arc::default() })
    }

    pub fn is_sqlite(&self) -> bool {
        matches!(self.backend, Backend::Sqlite(_))
    }

    /// Where the data is, fit for a log.
    pub fn describe(&self) -> &str {
        match &self.backend {
            Backend::Mongo(mongo) => mongo.describe(),
            Backend::Sqlite(sqlite) => sqlite.describe(),
        }
    }

    /// Fails unless the store answers and this build can use it. Only `unavailable` may pass.
    pub async fn check(&self) -> Result<()> {
        let format = match &self.backend {
            Backend::Mongo(mongo) => mongo.format().await?,
            Backend::Sqlite(sqlite) => sqlite.format()?,
        };
        if format > FORMAT_VERSION {
            return Err(Failure::internal(format!(
                "{} has format version {format}, which is newer than this build's \
                 {FORMAT_VERSION}; upgrade trickbook-mcp",
                self.describe()
            )));
        }
        Ok(())
    }

    /// Checks, then creates whatever is missing: the file, indexes and the format version.
    pub async fn prepare(&self) -> Result<()> {
        self.check().await?;
        match &self.backend {
            Backend::Mongo(mongo) => mongo.prepare().await,
            Backend::Sqlite(sqlite) => sqlite.prepare()?,
        }
        Ok(())
    }

    /// False for a SQLite file that has yet to be prepared.
    pub fn exists(&self) -> Result<bool> {
        match &self.backend {
            Backend::Mongo(_) => Ok(true),
            Backend::Sqlite(sqlite) => Ok(sqlite.format()? > 0),
        }
    }

    /// Comes before a first insert, as a transaction that spans shards cannot create a collection.
    pub async fn create(&self, collection: Collection) {
        if let Backend::Mongo(mongo) = &self.backend {
            mongo.create(collection).await;
        }
    }

    /// The chores of a running server. Never returns.
    pub async fn keep_house(self) {
        match &self.backend {
            Backend::Mongo(mongo) => mongo.sweep_forever().await,
            Backend::Sqlite(sqlite) => sqlite.expire_receipts_forever().await,
        }
    }

    /// Wipes what was just deleted from the SQLite log. MongoDB's oplog rolls over by itself.
    pub fn scrub(&self) {
        if let Backend::Sqlite(sqlite) = &self.backend {
            sqlite.truncate_log();
        }
    }

    /// Visits a whole collection. `fields` names all that is needed; a back end may give more.
    pub async fn scan(
        &self,
        collection: Collection,
        fields: Option<&[&str]>,
        visit: &mut (impl FnMut(bson::Document) + Send),
    ) -> Result<()> {
        match &self.backend {
            Backend::Mongo(mongo) => mongo.scan(collection, fields, visit).await,
            Backend::Sqlite(sqlite) => sqlite.scan(collection, visit),
        }
    }

    pub async fn documents(&self, collection: Collection) -> Result<Vec<bson::Document>> {
        let mut documents = Vec::new();
        self.scan(collection, None, &mut |document| documents.push(document)).await?;
        Ok(documents)
    }

    /// Every public record of one kind.
    pub async fn catalog<S: Shape>(&self) -> Result<Vec<S>> {
        let mut records = Vec::new();
        let mut keep = |document| records.extend(S::read(&document));
        self.scan(S::COLLECTION, Some(S::FIELDS), &mut keep).await?;
        Ok(records)
    }

    /// Those of `ids` that are still there and still public.
    pub async fn catalog_by_id<S: Shape>(&self, ids: &[String]) -> Result<Vec<S>> {
        let mut session = self.session().await?;
        let mut records = Vec::new();
        for ids in ids.chunks(500) {
            let found = session.find(Query::WithIds(S::COLLECTION, ids)).await?;
            records.extend(found.iter().filter_map(S::read));
        }
        Ok(records)
    }
}
