//! Copying tokens and links to another store, so that no host has to be set up again.
//!
//! `copy` may be run many times, and must revive nothing that has ended on either side. So the
//! target keeps a mark for each credential that it was given, and is never given that one again.

use bson::{Document, doc};

use super::journal::{Journal, serial_of};
use crate::{
    domain::Result,
    records::{
        catalog::{BATCH_SIZE, batch_deadline},
        collections::Collection,
    },
    store::{Change, CollectionSpec, Fields, Session, Staged, Store},
};

const LOCK: &str = "mcp:copy";

#[derive(Default)]
pub struct CopiedCredentials {
    pub written: usize,
    /// How many the target has been given, by this copy or an earlier one.
    pub given: usize,
    /// The ids of those whose place the target has filled with one of its own.
    pub displaced: Vec<String>,
}

pub async fn copy_credentials(
    from: &Store,
    to: &Store,
    collection: CollectionSpec,
) -> Result<CopiedCredentials> {
    delete_those_ended_in_source(from, to, collection).await?;

    let mut credentials = from.all_documents(&collection).await?;
    credentials.retain(|credential| serial_of(credential).is_some());
    let mut report = CopiedCredentials::default();
    for batch in credentials.chunks(BATCH_SIZE) {
        let work = |session| stage_batch(session, collection, batch);
        let copied = to.transact(LOCK, batch_deadline(), work).await?;
        report.written += copied.written;
        report.given += copied.given;
        report.displaced.extend(copied.displaced);
    }
    Ok(report)
}

async fn delete_those_ended_in_source(
    from: &Store,
    to: &Store,
    collection: CollectionSpec,
) -> Result<()> {
    let ended = Journal::of(from).read()?.ended;
    let mut stale = to.all_documents(&collection).await?;
    stale.retain(|credential| serial_of(credential).is_some_and(|serial| ended.contains(serial)));
    for batch in stale.chunks(BATCH_SIZE) {
        let work = |_| async {
            let delete = |document| Change::delete(collection, document);
            Ok(Staged { changes: batch.iter().cloned().map(delete).collect(), output: () })
        };
        to.transact(LOCK, batch_deadline(), work).await?;
    }
    Ok(())
}

async fn stage_batch(
    session: Session,
    collection: CollectionSpec,
    batch: &[Document],
) -> Result<Staged<CopiedCredentials>> {
    let meta = Collection::Meta.spec();
    let ids: Vec<_> = batch.iter().map(id_of).collect();
    let mark_ids: Vec<_> = batch.iter().map(mark_id_of).collect();
    let existing = session.find_by_id(&collection, &ids).await?;
    let marks = session.find_by_id(&meta, &mark_ids).await?;

    let mut report = CopiedCredentials::default();
    let mut changes = Vec::new();
    for credential in batch {
        let id = id_of(credential);
        let mark_id = mark_id_of(credential);
        if marks.contains_key(&mark_id) {
            report.given += 1;
        } else if existing.contains_key(&id) {
            report.displaced.push(id);
        } else {
            changes.push(Change::insert(collection, credential.clone()));
            changes.push(Change::insert(meta, doc! { "_id": mark_id }));
            report.written += 1;
            report.given += 1;
        }
    }
    Ok(Staged { changes, output: report })
}

fn id_of(credential: &Document) -> String {
    credential.id("_id").unwrap_or_default()
}

fn mark_id_of(credential: &Document) -> String {
    format!("copied-{}", serial_of(credential).unwrap_or_default())
}
