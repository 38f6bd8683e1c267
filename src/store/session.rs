//! A run of reads on one back end, inside a transaction or not.
//!
//! The driver's futures are boxed because they are large: every future that awaits one would be as
//! large, and be copied several times in each call, even in a call that never reaches the store.

use std::{collections::HashMap, time::Instant};

use bson::Document;

use super::{Backend, Change, Collection, Fields, Kind, Query, Record, Store, mongo, sqlite};
use crate::domain::{Failure, Result, RiderId};

/// A back end's failure, and whether a fresh transaction might get past it.
pub(super) struct Fault {
    pub failure: Failure,
    pub transient: bool,
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        fault.failure
    }
}

pub struct Session {
    link: Link,
    pub(super) met_transient_fault: bool,
}

enum Link {
    Mongo(Box<mongo::Session>),
    Sqlite(sqlite::Session),
}

impl Store {
    pub async fn session(&self) -> Result<Session> {
        let link = match &self.backend {
            Backend::Mongo(mongo) => Link::Mongo(Box::new(Box::pin(mongo.session()).await?)),
            Backend::Sqlite(sqlite) => Link::Sqlite(sqlite.session()?),
        };
        Ok(Session { link, met_transient_fault: false })
    }
}

impl Session {
    pub async fn find(&mut self, query: Query<'_>) -> Result<Vec<Document>> {
        if matches!(query, Query::Owned(_, []) | Query::WithIds(_, [])) {
            return Ok(Vec::new());
        }
        let started = Instant::now();
        let found = match &mut self.link {
            Link::Mongo(mongo) => Box::pin(mongo.find(query)).await,
            Link::Sqlite(sqlite) => sqlite.find(query),
        };
        self.account("find", started, found)
    }

    pub async fn by_id(
        &mut self,
        collection: Collection,
        ids: &[String],
    ) -> Result<HashMap<String, Document>> {
        let found = self.find(Query::WithIds(collection, ids)).await?;
        Ok(found.into_iter().filter_map(|it| Some((it.id("_id")?, it))).collect())
    }

    pub(super) async fn records<K: Kind>(&mut self, query: Query<'_>) -> Result<Vec<Record<K>>> {
        Ok(self.find(query).await?.into_iter().map(Record::stored).collect())
    }

    /// A rider's records of one kind, oldest first.
    pub async fn owned<K: Kind>(&mut self, rider: &RiderId) -> Result<Vec<Record<K>>> {
        let mut records = self.records(Query::Owned(K::COLLECTION, &[rider.as_str()])).await?;
        records.sort_by_cached_key(Record::seniority);
        Ok(records)
    }

    pub(super) async fn begin(&mut self, lock: &str) -> Result<()> {
        let started = Instant::now();
        let begun = match &mut self.link {
            Link::Mongo(mongo) => Box::pin(mongo.begin(lock)).await,
            Link::Sqlite(sqlite) => sqlite.begin(),
        };
        self.account("begin", started, begun)
    }

    pub(super) async fn apply(&mut self, changes: &[Change]) -> Result<()> {
        let started = Instant::now();
        let applied = match &mut self.link {
            Link::Mongo(mongo) => Box::pin(mongo.apply(changes)).await,
            Link::Sqlite(sqlite) => sqlite.apply(changes),
        };
        self.account("apply", started, applied)
    }

    pub(super) async fn commit(&mut self) -> Result<()> {
        let started = Instant::now();
        let committed = match &mut self.link {
            Link::Mongo(mongo) => Box::pin(mongo.commit()).await,
            Link::Sqlite(sqlite) => sqlite.commit(),
        };
        self.account("commit", started, committed)
    }

    /// Frees the lock now. Dropping the session would too, but only after the next writer began.
    pub(super) async fn abort(mut self) {
        if let Link::Mongo(mongo) = &mut self.link {
            Box::pin(mongo.abort()).await;
        }
    }

    fn account<T>(
        &mut self,
        operation: &'static str,
        started: Instant,
        outcome: Result<T, Fault>,
    ) -> Result<T> {
        metrics::histogram!("trickbook_store_duration_seconds", "operation" => operation)
            .record(started.elapsed());
        self.met_transient_fault |= outcome.as_ref().is_err_and(|fault| fault.transient);
        Ok(outcome?)
    }
}
