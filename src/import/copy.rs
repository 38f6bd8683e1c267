//! Moving one store's content to another, ids and receipts included.

use bson::Document;
use jiff::Timestamp;

use super::{BATCH, deadline};
use crate::{
    domain::{Result, limits::RECEIPT_LIFE},
    store::{Change, Collection, Fields, Session, Store, Work, same_document},
};

pub struct Copied {
    pub collection: Collection,
    pub written: usize,
    /// How many were found the same in both stores afterwards.
    pub verified: usize,
    /// The ids of the rest.
    pub different: Vec<String>,
}

/// The format version and the locks belong to each store, and are not copied.
pub async fn copy(from: &Store, to: &Store, overwrite: bool) -> Result<Vec<Copied>> {
    let mut report = Vec::new();
    for collection in Collection::CATALOG.into_iter().chain(Collection::RIDERS) {
        let mut written = 0;
        for (nth, documents) in content(from, collection).await?.chunks(BATCH).enumerate() {
            if nth == 0 {
                to.create(collection).await;
            }
            let batch = Batch { collection, documents, overwrite };
            written += to.transact("mcp:copy", deadline(), &batch).await?;
        }
        report.push(Copied { collection, written, verified: 0, different: Vec::new() });
    }
    // Both sides are read afresh, so that a write to the source in the meantime shows too.
    let mut session = to.session().await?;
    for copied in &mut report {
        for documents in content(from, copied.collection).await?.chunks(BATCH) {
            let ids = ids(documents);
            let there = session.by_id(copied.collection, &ids).await?;
            for (document, id) in documents.iter().zip(ids) {
                match there.get(&id) {
                    Some(copy) if same_document(document, copy) => copied.verified += 1,
                    _ => copied.different.push(id),
                }
            }
        }
    }
    Ok(report)
}

/// Without expired receipts, which MongoDB would delete as they arrive.
async fn content(store: &Store, collection: Collection) -> Result<Vec<Document>> {
    let mut documents = store.documents(collection).await?;
    if collection == Collection::Receipts {
        let oldest = Timestamp::now() - RECEIPT_LIFE;
        documents.retain(|receipt| receipt.instant("createdAt").is_none_or(|at| at > oldest));
    }
    Ok(documents)
}

fn ids(documents: &[Document]) -> Vec<String> {
    documents.iter().map(|document| document.id("_id").unwrap_or_default()).collect()
}

struct Batch<'a> {
    collection: Collection,
    documents: &'a [Document],
    overwrite: bool,
}

impl Work for Batch<'_> {
    type Output = usize;

    async fn run(&self, session: &mut Session) -> Result<(Vec<Change>, usize)> {
        let (collection, ids) = (self.collection, ids(self.documents));
        let mut there = session.by_id(collection, &ids).await?;
        let change = |(document, id): (&Document, &String)| match there.remove(id) {
            None => Some(Change::Insert(collection, document.clone())),
            Some(before) => (self.overwrite && !same_document(&before, document))
                .then(|| Change::Update { collection, before, after: document.clone() }),
        };
        let changes: Vec<_> = self.documents.iter().zip(&ids).filter_map(change).collect();
        let written = changes.len();
        Ok((changes, written))
    }
}
