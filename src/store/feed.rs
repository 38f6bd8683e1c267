//! Reports of changes to the watched collections, whoever made them.

use super::{Backend, Store, change::FeedEvent, mongo::MongoFeed, sqlite::SqliteFeed};
use crate::domain::Result;

pub struct Feed {
    backend: BackendFeed,
}

enum BackendFeed {
    Mongo(Box<MongoFeed>),
    Sqlite(SqliteFeed),
}

impl Store {
    pub fn feed(&self) -> Feed {
        let backend = match &self.backend {
            Backend::Mongo(mongo) => BackendFeed::Mongo(Box::new(MongoFeed::new(mongo.clone()))),
            Backend::Sqlite(sqlite) => BackendFeed::Sqlite(SqliteFeed::new(sqlite.clone())),
        };
        Feed { backend }
    }
}

impl Feed {
    /// While nothing changes, this may wait up to three seconds for a change. Success shows that
    /// the database has just answered. After a failure, the next poll goes on from the same place.
    pub async fn poll(&mut self) -> Result<FeedEvent> {
        match &mut self.backend {
            BackendFeed::Mongo(mongo) => mongo.poll().await,
            BackendFeed::Sqlite(sqlite) => sqlite.poll(),
        }
    }
}
