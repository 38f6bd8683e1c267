//! Moving one store's content to another, ids and receipts included.

use bson::Document;
use jiff::Timestamp;

use super::{
    catalog::{BATCH_SIZE, StarterLog, batch_deadline},
    collections::{Collection, Declaration},
    credentials::copy_credentials,
};
use crate::{
    domain::Result,
    store::{Change, CollectionSpec, Fields, Retention, Session, Staged, Store, is_same_document},
};

const LOCK: &str = "mcp:copy";

pub struct CopiedCollection {
    pub collection: Collection,
    pub written: usize,
    /// How many documents were found the same in both stores afterwards.
    pub verified: usize,
    /// The ids of the rest.
    pub different: Vec<String>,
}

/// Both stores must have been prepared, so that they have the same format.
pub async fn copy(from: &Store, to: &Store, overwrite: bool) -> Result<Vec<CopiedCollection>> {
    let mut report = Vec::new();
    for collection in Collection::all() {
        if matches!(
            collection.declaration(),
            Declaration::Internal { .. } | Declaration::Credentials(_)
        ) {
            continue;
        }
        let written = copy_collection(from, to, &collection.spec(), overwrite).await?;
        report.push(CopiedCollection { collection, written, verified: 0, different: Vec::new() });
    }
    // Without it, the starter records that were copied would not follow later releases.
    if let Some(log) = StarterLog::read(from).await? {
        log.add_to(to).await?;
    }

    // Both sides are read afresh, so that a write to the source in the meantime shows too.
    for copied in &mut report {
        verify(from, to, copied).await?;
    }

    // These go last, so that nobody can sign in before their data is there.
    for collection in Collection::all().filter(|collection| collection.holds_credentials()) {
        let copied = copy_credentials(from, to, collection.spec()).await?;
        report.push(CopiedCollection {
            collection,
            written: copied.written,
            verified: copied.given,
            different: copied.displaced,
        });
    }
    Ok(report)
}

/// Returns how many documents were written.
async fn copy_collection(
    from: &Store,
    to: &Store,
    collection: &CollectionSpec,
    overwrite: bool,
) -> Result<usize> {
    let documents = unexpired_documents(from, collection).await?;
    if !documents.is_empty() {
        to.create_collection(collection).await;
    }
    let mut written = 0;
    for batch in documents.chunks(BATCH_SIZE) {
        let work = |session| stage_batch(session, *collection, batch, overwrite);
        written += to.transact(LOCK, batch_deadline(), work).await?;
    }
    Ok(written)
}

async fn stage_batch(
    session: Session,
    collection: CollectionSpec,
    batch: &[Document],
    overwrite: bool,
) -> Result<Staged<usize>> {
    let ids = ids_of(batch);
    let mut existing = session.find_by_id(&collection, &ids).await?;
    let mut changes = Vec::new();
    for (document, id) in batch.iter().zip(&ids) {
        match existing.remove(id) {
            None => changes.push(Change::insert(collection, document.clone())),
            Some(before) if overwrite && !is_same_document(&before, document) => {
                changes.push(Change::update(collection, before, document.clone()));
            }
            Some(_) => {}
        }
    }
    Ok(Staged { output: changes.len(), changes })
}

async fn verify(from: &Store, to: &Store, copied: &mut CopiedCollection) -> Result<()> {
    let collection = copied.collection.spec();
    let session = to.session();
    for batch in unexpired_documents(from, &collection).await?.chunks(BATCH_SIZE) {
        let ids = ids_of(batch);
        let copies = session.find_by_id(&collection, &ids).await?;
        for (document, id) in batch.iter().zip(ids) {
            match copies.get(&id) {
                Some(copy) if is_same_document(document, copy) => copied.verified += 1,
                _ => copied.different.push(id),
            }
        }
    }
    Ok(())
}

/// Expired documents are left out, because MongoDB would delete them as they arrive.
async fn unexpired_documents(store: &Store, collection: &CollectionSpec) -> Result<Vec<Document>> {
    let mut documents = store.all_documents(collection).await?;
    if let Retention::For(lifetime) = collection.retention {
        let oldest_kept = Timestamp::now() - lifetime;
        documents.retain(|document| {
            document.instant(collection.age_field()).is_none_or(|date| date > oldest_kept)
        });
    }
    Ok(documents)
}

fn ids_of(documents: &[Document]) -> Vec<String> {
    documents.iter().map(|document| document.id("_id").unwrap_or_default()).collect()
}
