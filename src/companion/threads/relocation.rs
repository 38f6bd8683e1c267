//! Moving threads from the SQLite file to MongoDB, when the operator has begun to use that.

use std::collections::HashSet;

use anyhow::Result;
use bson::Document;

use super::{
    History, Job, ThreadStoreFlags,
    documents::{ACCOUNTS, DATA_COLLECTIONS, HISTORIES, JOBS, ThreadDocument, find_one, parse_all},
    location, write_deadline,
};
use crate::{
    companion::message::ThreadKey,
    store::{Change, CollectionSpec, Fields, Query, Staged, Store},
};

const COPY_BATCH: usize = 500;

/// Moves the threads in `scope` from the SQLite file, if there is one, to MongoDB.
///
/// Everything is copied before anything is deleted, so a move that is interrupted is finished by
/// the next start. A thread that MongoDB has a different history of is left in the file.
pub async fn move_file_to(mongodb: &Store, flags: &ThreadStoreFlags, scope: &str) -> Result<()> {
    if !flags.has_sqlite_file() {
        return Ok(());
    }
    // Another replica on this machine is moving them, or a process is still serving the file.
    let Ok(_lock) = flags.lock_file(scope) else { return Ok(()) };
    let file = location::connect(&flags.sqlite()?).await?;
    let owners = movable_owners(&file, mongodb, scope).await?;

    let mut moving = Vec::new();
    for collection in DATA_COLLECTIONS {
        let mut documents = file.all_documents(&collection).await?;
        documents.retain(|document| {
            let is_listed = |field| document.string(field).is_some_and(|id| owners.contains(&id));
            let is_arrival = document.string("delivery").is_some_and(|id| id.starts_with(scope));
            let is_account = collection.name == ACCOUNTS.name
                && document.string("owner").is_some_and(|channel| channel == scope);
            is_listed("_id") || is_listed("owner") || is_arrival || is_account
        });
        for batch in documents.chunks(COPY_BATCH) {
            insert_missing(mongodb, collection, batch).await?;
        }
        moving.extend(documents.into_iter().map(|document| (collection, document)));
    }
    if moving.is_empty() {
        return Ok(());
    }

    let moving = &moving;
    let delete = file.transact("move", write_deadline(), |_| async move {
        let deletions = moving.iter().cloned();
        let changes = deletions.map(|(collection, document)| Change::delete(collection, document));
        Ok(Staged { changes: changes.collect(), output: () })
    });
    delete.await?;
    file.wipe_deleted().await;
    file.finish_wipe().await;
    tracing::warn!(scope, "moved threads from companion.sqlite to COMPANION_MONGODB_URI");
    Ok(())
}

/// The ids of the threads, histories and jobs that are to move.
async fn movable_owners(file: &Store, mongodb: &Store, scope: &str) -> Result<HashSet<String>> {
    let is_in_scope = |thread: &ThreadKey| thread.channel == scope || thread.id() == scope;
    let session = mongodb.session();
    let mut owners = HashSet::new();
    let mut clashing = HashSet::new();
    for history in parse_all::<History>(file.all_documents(&HISTORIES).await?)? {
        if !is_in_scope(&history.thread) {
            continue;
        }
        let there: Option<History> = find_one(&session, &history.id()).await?;
        if there.is_none_or(|there| there.label == history.label) {
            owners.extend([history.id(), history.thread.id()]);
        } else {
            tracing::warn!("a thread stays in companion.sqlite, as MongoDB has another like it");
            clashing.insert(history.thread.id());
        }
    }
    for job in parse_all::<Job>(file.all_documents(&JOBS).await?)? {
        if is_in_scope(&job.thread) && !clashing.contains(&job.thread.id()) {
            owners.extend([job.id(), job.thread.id()]);
        }
    }
    Ok(owners)
}

async fn insert_missing(
    store: &Store,
    collection: CollectionSpec,
    batch: &[Document],
) -> Result<()> {
    let ids: &Vec<String> = &batch.iter().filter_map(|document| document.id("_id")).collect();
    let inserted = store.transact("move", write_deadline(), |session| async move {
        let present = session.find(&collection, Query::Ids(ids)).await?;
        let present: HashSet<_> = present.iter().map(|document| document.id("_id")).collect();
        let missing = batch.iter().filter(|document| !present.contains(&document.id("_id")));
        let changes = missing.cloned().map(|document| Change::insert(collection, document));
        Ok(Staged { changes: changes.collect(), output: () })
    });
    Ok(inserted.await?)
}
