//! Running the store's queries, inside a transaction or not.

use std::sync::Arc;

use bson::Document;
use bytes::Bytes;
use futures_util::{FutureExt, Stream, TryStreamExt};
use mongodb::{
    ClientSession, error::Result as MongoResult, options::FindOptions, raw_batch_cursor::RawBatch,
};

use super::{Mongo, filter, with_timeout};
use crate::store::{
    document::DocumentBuf, error::BackendError, fields::Fields, keys::KeyQuery, query::OwnedQuery,
    schema::CollectionSpec,
};

/// A shared query that finds more than this is given up, and each caller reads by itself.
const MAX_SHARED_DOCUMENTS: usize = 4_000;
const MAX_SHARED_BYTES: usize = 4 << 20;

impl Mongo {
    pub async fn find(
        &self,
        collection: &CollectionSpec,
        query: &OwnedQuery,
        session: Option<&mut ClientSession>,
    ) -> Result<Vec<DocumentBuf>, BackendError> {
        match query {
            OwnedQuery::Keys(keys) => self.find_by_keys(collection, keys.clone(), session).await,
            OwnedQuery::Page { owner, page } => {
                let filter = filter::for_page(collection, owner, page);
                let options = filter::page_options(collection, page);
                let found = self.run_find(collection, filter, options, usize::MAX, session).await?;
                let mut documents = found.unwrap_or_default();
                documents.retain(|document| document.view().contains_key("_id"));
                Ok(documents)
            }
        }
    }

    pub async fn find_by_keys(
        &self,
        collection: &CollectionSpec,
        query: KeyQuery,
        session: Option<&mut ClientSession>,
    ) -> Result<Vec<DocumentBuf>, BackendError> {
        let filter = filter::for_keys(collection, &query);
        let options = filter::key_options(&query);
        let found = self.run_find(collection, filter, options, usize::MAX, session).await?;
        let mut parts = KeyQuery::part(collection, &[query], found.unwrap_or_default());
        Ok(parts.pop().unwrap_or_default())
    }

    /// Answers queries of one shape with one command. Returns `None` if that failed, or found too
    /// much. The cause does not matter, because each caller then asks again by itself.
    pub async fn find_shared(
        &self,
        collection: &CollectionSpec,
        queries: &[KeyQuery],
        session: Option<&mut ClientSession>,
    ) -> Option<Vec<Vec<DocumentBuf>>> {
        let merged = KeyQuery::merge(queries);
        let filter = filter::for_keys(collection, &merged);
        let mut options = filter::key_options(&merged);
        options.limit = Some(MAX_SHARED_DOCUMENTS as i64);

        let find = self.run_find(collection, filter, options, MAX_SHARED_BYTES, session);
        let found = with_timeout(find).await.ok()??;
        (found.len() < MAX_SHARED_DOCUMENTS).then(|| KeyQuery::part(collection, queries, found))
    }

    /// Returns `None` if the documents come to more than `max_bytes`.
    async fn run_find(
        &self,
        collection: &CollectionSpec,
        filter: Document,
        options: FindOptions,
        max_bytes: usize,
        session: Option<&mut ClientSession>,
    ) -> MongoResult<Option<Vec<DocumentBuf>>> {
        let collection = self.raw_collection(collection);
        let find = collection.find(filter).with_options(options);
        // Unboxed, the driver's futures are nested too deeply for the compiler.
        match session {
            Some(session) => {
                let mut cursor = find.session(&mut *session).batch().boxed().await?;
                read_all(cursor.stream(session), max_bytes).await
            }
            None => read_all(find.batch().boxed().await?, max_bytes).await,
        }
    }
}

async fn read_all(
    mut batches: impl Stream<Item = MongoResult<RawBatch>> + Unpin,
    max_bytes: usize,
) -> MongoResult<Option<Vec<DocumentBuf>>> {
    let mut documents = Vec::new();
    let mut total_bytes = 0;
    while let Some(batch) = batches.try_next().await? {
        let batch = Arc::new(batch);
        let reply = Bytes::from_owner(ReplyBytes(batch.clone()));
        total_bytes += reply.len();
        if total_bytes > max_bytes {
            return Ok(None);
        }
        for item in batch.doc_slices()? {
            let bytes = item?.as_document().map(|raw| reply.slice_ref(raw.as_bytes()));
            // One that cannot be read keeps its place, so that the count shows a query that was cut.
            let document = bytes.and_then(DocumentBuf::read);
            documents.push(document.unwrap_or_else(|| Document::new().into()));
        }
    }
    Ok(Some(documents))
}

/// Lets documents stay in the reply that brought them, so that none is copied.
struct ReplyBytes(Arc<RawBatch>);

impl AsRef<[u8]> for ReplyBytes {
    fn as_ref(&self) -> &[u8] {
        self.0.as_raw_document().as_bytes()
    }
}
