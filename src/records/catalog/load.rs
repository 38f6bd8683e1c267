//! Reading catalogue records from the store.

use bson::Document;

use super::kind::{CatalogRecord, WITHDRAWN, is_public};
use crate::{
    domain::Result,
    store::{Query, Store},
};

const IDS_PER_QUERY: usize = 500;

/// Every public record of one kind.
pub async fn load_public<R: CatalogRecord>(store: &Store) -> Result<Vec<R>> {
    load(store, read_public).await
}

/// Every record of one kind, public or not. These are for comparing with, and never for showing.
pub async fn load_with_hidden<R: CatalogRecord>(store: &Store) -> Result<Vec<R>> {
    load(store, R::read).await
}

/// Those of `ids` that are still there and still public.
pub async fn load_public_by_id<R: CatalogRecord>(store: &Store, ids: &[String]) -> Result<Vec<R>> {
    let session = store.session();
    let mut records = Vec::new();
    for ids in ids.chunks(IDS_PER_QUERY) {
        let documents = session.find(&R::COLLECTION.spec(), Query::Ids(ids)).await?;
        records.extend(documents.iter().filter_map(read_public));
    }
    Ok(records)
}

async fn load<R: CatalogRecord>(store: &Store, read: fn(&Document) -> Option<R>) -> Result<Vec<R>> {
    // The app's documents are large, so only the fields that are needed are fetched.
    let mut fields = R::FIELDS.to_vec();
    fields.extend(R::PUBLIC_WHEN.iter().map(|(field, _)| field));
    fields.push(WITHDRAWN);

    let mut records = Vec::new();
    let mut keep = |document| records.extend(read(&document));
    store.scan(&R::COLLECTION.spec(), Some(&fields), &mut keep).await?;
    Ok(records)
}

fn read_public<R: CatalogRecord>(document: &Document) -> Option<R> {
    if is_public::<R>(document) { R::read(document) } else { None }
}
