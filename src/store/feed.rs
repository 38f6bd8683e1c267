//! Word of changes to the catalogue, whoever made them.

use super::{Backend, Collection, Store, mongo, sqlite};
use crate::domain::Result;

pub enum News {
    /// Comes first, and again whenever changes may have been missed.
    Reload,
    /// The ids of what was added, changed or deleted since the last poll.
    Changed(Vec<(Collection, String)>),
}

pub struct Feed(Source);

enum Source {
    Mongo(Box<mongo::Feed>),
    Sqlite(sqlite::Feed),
}

impl Store {
    pub fn feed(&self) -> Feed {
        Feed(match &self.backend {
            Backend::Mongo(mongo) => Source::Mongo(Box::new(mongo.feed())),
            Backend::Sqlite(sqlite) => Source::Sqlite(sqlite.feed()),
        })
    }
}

impl Feed {
    /// Does not wait for news. After a failure, the next poll carries on from the same place.
    pub async fn poll(&mut self) -> Result<News> {
        match &mut self.0 {
            Source::Mongo(mongo) => mongo.poll().await,
            Source::Sqlite(sqlite) => sqlite.poll(),
        }
    }
}
