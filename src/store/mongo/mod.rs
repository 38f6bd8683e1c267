//! The store that scales: a MongoDB replica set or sharded cluster, which others may share.

mod activity;
mod connect;
mod error;
mod feed;
mod filter;
mod find;
mod setup;
mod shared_stream;
mod sweeper;
mod transaction;
mod update;

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use bson::{Document, RawDocumentBuf, Utf8Lossy, doc};
use futures_util::TryStreamExt;
use mongodb::Database;
use tokio::sync::Notify;

pub use feed::MongoFeed;
pub use transaction::MongoTransaction;

use super::{
    error::BackendError,
    schema::{CollectionSpec, Schema},
};
use crate::domain::Result;
use activity::Activity;

/// The driver has no time-out of its own. This one is for work that no call's deadline covers.
const TIMEOUT: Duration = Duration::from_secs(10);
const SCAN_BATCH: u32 = 2_000;

#[derive(Clone)]
pub struct Mongo {
    database: Database,
    schema: &'static Schema,
    description: Arc<str>,
    deployment: Arc<KnownDeployment>,
    activity: Arc<Activity>,
    /// Signalled when a collection, and so its indexes, may have been dropped.
    setup_needed: Arc<Notify>,
}

/// What has been learned about the server. The default is the cautious answer to each question.
#[derive(Default)]
struct KnownDeployment {
    is_replica_set: AtomicBool,
    can_sweep: AtomicBool,
}

impl Mongo {
    pub fn describe(&self) -> &str {
        &self.description
    }

    /// This is false until the sweeper has shown it.
    pub fn can_end_abandoned_transactions(&self) -> bool {
        self.deployment.can_sweep.load(Relaxed)
    }

    /// This is false for a sharded cluster, and until the store has been checked.
    fn is_replica_set(&self) -> bool {
        self.deployment.is_replica_set.load(Relaxed)
    }

    pub async fn run_maintenance(&self) {
        tokio::join!(self.sweep_periodically(), self.repeat_setup_when_needed());
    }

    pub async fn scan(
        &self,
        collection: &CollectionSpec,
        fields: Option<&[&str]>,
        visit: &mut (impl FnMut(Document) + Send),
    ) -> Result<()> {
        let mut projection = Document::new();
        for field in fields.unwrap_or_default() {
            projection.insert(*field, 1);
        }
        let collection = self.raw_collection(collection);
        let find = collection.find(doc! {}).projection(projection).batch_size(SCAN_BATCH);
        let mut cursor = with_timeout(find).await?;
        while let Some(raw) = with_timeout(cursor.try_next()).await? {
            if let Some(document) = decode(raw) {
                visit(document);
            }
        }
        Ok(())
    }

    fn collection(&self, collection: &CollectionSpec) -> mongodb::Collection<Document> {
        self.database.collection(collection.name)
    }

    fn raw_collection(&self, collection: &CollectionSpec) -> mongodb::Collection<RawDocumentBuf> {
        self.database.collection(collection.name)
    }
}

/// Decoding through serde costs more, and there one bad byte or one field named `$date` would fail
/// the whole query.
fn decode(raw: RawDocumentBuf) -> Option<Document> {
    let Utf8Lossy(document) = Utf8Lossy::<Document>::try_from(raw).ok()?;
    Some(document)
}

async fn with_timeout<T>(
    operation: impl IntoFuture<Output = mongodb::error::Result<T>>,
) -> Result<T, BackendError> {
    let timed_out = |_| Err(io::Error::from(io::ErrorKind::TimedOut).into());
    Ok(tokio::time::timeout(TIMEOUT, operation).await.unwrap_or_else(timed_out)?)
}
