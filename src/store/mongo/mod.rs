//! The production store: the app's own collections, and ours beside them.

mod connect;
mod fault;
mod feed;
mod relay;
mod session;
mod setup;
mod sweeper;
mod update;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use bson::{Bson, Document, RawDocumentBuf, Utf8Lossy, doc};
use futures_util::TryStreamExt;
use mongodb::Database;
use tokio::sync::watch;

pub use feed::Feed;
pub use session::Session;

use super::{Collection, session::Fault};
use crate::domain::Result;

/// The driver has no time-out of its own. This one is for work that no call's deadline covers.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Mongo {
    database: Database,
    description: Arc<str>,
    last_commit: watch::Sender<Option<Instant>>,
}

impl Mongo {
    pub fn describe(&self) -> &str {
        &self.description
    }

    fn collection(&self, collection: Collection) -> mongodb::Collection<Document> {
        self.database.collection(collection.name())
    }

    fn raw_collection(&self, collection: Collection) -> mongodb::Collection<RawDocumentBuf> {
        self.database.collection(collection.name())
    }

    pub async fn scan(
        &self,
        collection: Collection,
        fields: Option<&[&str]>,
        visit: &mut (impl FnMut(Document) + Send),
    ) -> Result<()> {
        let wanted = fields.unwrap_or_default().iter();
        let projection = wanted.map(|field| (field.to_string(), Bson::Int32(1))).collect();
        let collection = self.raw_collection(collection);
        let find = collection.find(doc! {}).projection(projection).batch_size(2_000);
        let mut cursor = patiently(find).await?;
        while let Some(raw) = patiently(cursor.try_next()).await? {
            decode(raw).into_iter().for_each(&mut *visit);
        }
        Ok(())
    }
}

/// Through serde it costs more, and one field named `$date` or one bad byte fails the whole query.
fn decode(raw: RawDocumentBuf) -> Option<Document> {
    Utf8Lossy::<Document>::try_from(raw).ok().map(|lossy| lossy.0)
}

async fn patiently<T>(
    operation: impl IntoFuture<Output = mongodb::error::Result<T>>,
) -> Result<T, Fault> {
    let silent = |_| std::io::Error::from(std::io::ErrorKind::TimedOut).into();
    Ok(tokio::time::timeout(PATIENCE, operation).await.map_err(silent).flatten()?)
}
