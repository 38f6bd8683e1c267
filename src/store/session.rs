//! What a caller reads through, inside a transaction or not.

use std::{collections::HashMap, sync::Arc, time::Instant};

use bson::Document;
use tokio::sync::Mutex;

use super::{
    Backend, Store,
    backend_transaction::{Transaction, record_duration},
    batch::member::BatchMember,
    document::DocumentBuf,
    fields::Fields,
    query::{OwnedQuery, Query},
    schema::CollectionSpec,
};
use crate::domain::Result;

#[derive(Clone)]
pub struct Session {
    pub(super) kind: SessionKind,
}

#[derive(Clone)]
pub(super) enum SessionKind {
    /// Each read stands alone, and sees every write that was acknowledged before it.
    Plain(Store),
    /// Like `Plain`, but no query is shared with other callers.
    Unshared(Store),
    /// Reads go through a transaction that is the caller's alone.
    Own(Arc<Mutex<Transaction>>),
    /// Reads go through a transaction that other callers are in too.
    Shared(Arc<BatchMember>),
}

impl Store {
    /// For reads outside a transaction.
    pub fn session(&self) -> Session {
        Session { kind: SessionKind::Plain(self.clone()) }
    }

    /// Like [`Self::session`], for a caller whose reads would hold up any who shared them.
    pub fn unshared_session(&self) -> Session {
        Session { kind: SessionKind::Unshared(self.clone()) }
    }

    async fn find(
        &self,
        collection: &CollectionSpec,
        query: OwnedQuery,
        may_share: bool,
    ) -> Result<Vec<DocumentBuf>> {
        let started = Instant::now();
        let found = match (&self.backend, query) {
            (Backend::Mongo(mongo), OwnedQuery::Keys(keys)) if may_share => {
                Box::pin(self.shared_reads.find(mongo, collection, keys)).await
            }
            (Backend::Mongo(mongo), query) => Box::pin(mongo.find(collection, &query, None)).await,
            // A read of SQLite makes no trip that could be shared.
            (Backend::Sqlite(sqlite), query) => sqlite.find(collection, &query),
        };
        record_duration("find", started);
        Ok(found?)
    }
}

impl Session {
    pub async fn find(
        &self,
        collection: &CollectionSpec,
        query: Query<'_>,
    ) -> Result<Vec<Document>> {
        let found = self.find_packed(collection, query).await?;
        Ok(found.into_iter().map(DocumentBuf::into_document).collect())
    }

    pub async fn find_packed(
        &self,
        collection: &CollectionSpec,
        query: Query<'_>,
    ) -> Result<Vec<DocumentBuf>> {
        if query.matches_nothing() {
            return Ok(Vec::new());
        }
        let query = OwnedQuery::from(query);
        match &self.kind {
            SessionKind::Plain(store) => store.find(collection, query, true).await,
            SessionKind::Unshared(store) => store.find(collection, query, false).await,
            SessionKind::Own(own) => own.lock().await.find(collection, &query).await,
            SessionKind::Shared(member) => member.find(*collection, query).await,
        }
    }

    /// Like [`Self::find_packed`], for a caller who expects hundreds of documents. It shares no query, as
    /// that would only hold the other callers up.
    pub async fn find_many(
        &self,
        collection: &CollectionSpec,
        query: Query<'_>,
    ) -> Result<Vec<DocumentBuf>> {
        match &self.kind {
            SessionKind::Plain(store) | SessionKind::Unshared(store) => {
                store.find(collection, query.into(), false).await
            }
            SessionKind::Own(_) => self.find_packed(collection, query).await,
            SessionKind::Shared(member) => Err(member.leave()),
        }
    }

    /// The documents that exist among `ids`, under their ids.
    pub async fn find_by_id(
        &self,
        collection: &CollectionSpec,
        ids: &[String],
    ) -> Result<HashMap<String, Document>> {
        let found = self.find(collection, Query::Ids(ids)).await?;
        let with_id = |document: Document| Some((document.id("_id")?, document));
        Ok(found.into_iter().filter_map(with_id).collect())
    }
}
