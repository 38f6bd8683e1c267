//! The migration of our catalogue records from format 1 to format 2.
//!
//! Format 1 wrote documents that the app's validators refuse. It also kept no hashes of a starter
//! record's fields, so an edit could not be told from a change in a later release.

use std::collections::HashMap;

use bson::{Bson, Document};
use jiff::Timestamp;

use super::{
    imported::{BATCH_SIZE, LOCK, STARTER_SOURCE, batch_deadline},
    kind::{WritableRecord, add_placeholders},
    merge::{FIELD_HASHES, MARK, hash_value},
    starter_log::StarterLog,
};
use crate::{
    domain::{
        Result,
        records::{Event, Film, Spot, Trick},
    },
    records::edit::{set_or_remove, value_at},
    store::{
        Change, Fields, NestedFields, Session, Staged, Store, differing_fields, is_same_document,
    },
};

/// The hash of each field of each starter record, as format 1 seeded it.
const STARTER_HASHES: &str = include_str!("../../../data/starter-format-1.txt");

type HashesById = HashMap<&'static str, Document>;

pub async fn migrate(store: &Store) -> Result<()> {
    let starter_hashes = parse_starter_hashes();
    migrate_kind::<Spot>(store, &starter_hashes).await?;
    migrate_kind::<Trick>(store, &starter_hashes).await?;
    migrate_kind::<Event>(store, &starter_hashes).await?;
    migrate_kind::<Film>(store, &starter_hashes).await?;

    if StarterLog::read(store).await?.is_some() {
        let offered_ids = starter_hashes.keys().map(|id| id.to_string()).collect();
        StarterLog { offered_ids, ..StarterLog::default() }.add_to(store).await?;
    }
    Ok(())
}

async fn migrate_kind<R: WritableRecord>(store: &Store, hashes: &HashesById) -> Result<()> {
    let mut ids = Vec::new();
    let mut note_if_ours = |document: Document| {
        if document.get_document(MARK).is_ok() {
            ids.extend(document.id("_id"));
        }
    };
    store.scan(&R::COLLECTION.spec(), Some(&["mcpImport.source"]), &mut note_if_ours).await?;

    for batch in ids.chunks(BATCH_SIZE) {
        let work = |session| stage_batch::<R>(session, batch, hashes);
        store.transact(LOCK, batch_deadline(), work).await?;
    }
    Ok(())
}

async fn stage_batch<R: WritableRecord>(
    session: Session,
    ids: &[String],
    starter_hashes: &HashesById,
) -> Result<Staged<()>> {
    let collection = R::COLLECTION.spec();
    let mut changes = Vec::new();
    for (id, before) in session.find_by_id(&collection, ids).await? {
        let mut after = before.clone();
        let is_starter = after.text("mcpImport.source").as_deref() == Some(STARTER_SOURCE);
        if is_starter
            && after.at(FIELD_HASHES).is_none()
            && let Some(hashes) = starter_hashes.get(id.as_str())
        {
            *value_at(&mut after, FIELD_HASHES) = hashes.into();
        }
        move_forbidden_values::<R>(&mut after);
        add_placeholders::<R>(&mut after, Timestamp::now());
        if !is_same_document(&before, &after) {
            changes.push(Change::update(collection, before, after));
        }
    }
    Ok(Staged { changes, output: () })
}

/// A field that nobody had edited gets the hash of its new value, so that it still counts as ours.
fn move_forbidden_values<R: WritableRecord>(document: &mut Document) {
    let before = document.clone();
    R::move_forbidden_values(document);

    let Some(mut hashes) = before.at(FIELD_HASHES).and_then(Bson::as_document).cloned() else {
        return;
    };
    for field in differing_fields(&before, document) {
        let was_unedited = before.get(field).map(hash_value).as_ref() == hashes.get(field);
        if was_unedited {
            set_or_remove(&mut hashes, field, document.get(field).map(hash_value).as_ref());
        }
    }
    *value_at(document, FIELD_HASHES) = hashes.into();
}

/// A line that starts with `_id` names the columns of the lines after it. A dash is an absent field.
fn parse_starter_hashes() -> HashesById {
    let mut by_id = HashMap::new();
    let mut columns = Vec::new();
    for line in STARTER_HASHES.lines().filter(|line| !line.starts_with('#')) {
        let Some((id, rest)) = line.split_once(' ') else { continue };
        if id == "_id" {
            columns = rest.split(' ').collect();
            continue;
        }
        let mut hashes = Document::new();
        for (field, hash) in columns.iter().zip(rest.split(' ')) {
            if hash != "-" {
                hashes.insert(*field, hash);
            }
        }
        by_id.insert(id, hashes);
    }
    by_id
}
