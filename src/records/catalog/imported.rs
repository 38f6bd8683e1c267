//! Writing the records that `import` and `seed` bring. The app's own records are never written.

use std::{marker::PhantomData, time::Duration};

use bson::{Document, doc};
use jiff::Timestamp;
use tokio::time::Instant;

use super::{
    kind::{
        WITHDRAWN, WritableRecord, add_placeholders, is_public, public_document, without_nulls,
    },
    merge::{MARK, Merged, hash_fields, merge},
    withdrawal::{restored, withdrawn},
};
use crate::{
    domain::Result,
    store::{Change, Fields, Session, Staged, Store, date_value},
};

/// How many documents one transaction writes. On SQLite, riders' writes wait for it.
pub const BATCH_SIZE: usize = 500;
/// Everything that writes catalogue records takes this lock.
pub const LOCK: &str = "mcp:import";
/// The source in the mark of a starter record.
pub const STARTER_SOURCE: &str = "starter (model-written)";

pub fn batch_deadline() -> Instant {
    Instant::now() + Duration::from_secs(60)
}

/// What an import left on a record that it made, by which a later import knows the record.
#[derive(Clone)]
pub struct ImportMark {
    /// The name that the operator gave to the data set.
    pub source: Option<String>,
    /// The record's id in that data set.
    pub file_id: Option<String>,
    /// A digest of what identified the record as it was imported, before anyone edited it.
    pub digest: String,
}

/// A record in the store, whoever made it and whether or not it is public.
pub struct ExistingRecord<R> {
    pub id: String,
    /// This is `None` if too little of it can be read.
    pub record: Option<R>,
    /// This is `None` for the app's records and the starter's.
    pub mark: Option<ImportMark>,
    pub is_turned_down: bool,
    document: Document,
}

impl<R: WritableRecord> ExistingRecord<R> {
    pub async fn load_all(store: &Store) -> Result<Vec<Self>> {
        let mut records = Vec::new();
        let mut keep = |document| records.extend(Self::read(document));
        store.scan(&R::COLLECTION.spec(), None, &mut keep).await?;
        Ok(records)
    }

    /// How starter records will be stored, for a dry run on a store that does not exist yet. Those
    /// of another kind are left out.
    pub fn once_seeded<S: WritableRecord>(records: &[S]) -> Vec<Self> {
        if S::COLLECTION != R::COLLECTION {
            return Vec::new();
        }
        let documents = records.iter().map(|record| IncomingRecord::starter(record).document);
        documents.filter_map(Self::read).collect()
    }

    pub fn name(&self) -> String {
        self.document.string("name").or_else(|| self.document.string("title")).unwrap_or_default()
    }

    pub fn created_at(&self) -> Option<Timestamp> {
        self.document.instant("createdAt")
    }

    pub fn is_withdrawn(&self) -> bool {
        self.document.is_true(WITHDRAWN)
    }

    pub fn is_altered_by(&self, change: VisibilityChange) -> bool {
        change.applied_to::<R>(&self.document).is_some()
    }

    fn read(document: Document) -> Option<Self> {
        let id = document.id("_id")?;
        let record = R::read(&document).or_else(|| R::read(&named_by_id(&document, &id)));
        let mark = document.string("mcpImport.key").map(|digest| ImportMark {
            source: document.string("mcpImport.source"),
            file_id: document.string("mcpImport.id"),
            digest,
        });
        Some(Self { id, record, mark, is_turned_down: R::is_turned_down(&document), document })
    }
}

/// A record with no name still has a place and a slug, which a new record must not take.
fn named_by_id(document: &Document, id: &str) -> Document {
    let mut named = document.clone();
    for field in ["name", "title"] {
        if document.text(field).is_none() {
            named.insert(field, id);
        }
    }
    named
}

/// A record to add, or to merge into the stored one with the same id.
pub struct IncomingRecord<R> {
    id: String,
    document: Document,
    /// Whether it brings back a stored record that was withdrawn.
    pub restores: bool,
    kind: PhantomData<fn() -> R>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum WriteEffect {
    Added,
    Updated,
    /// Some fields had been edited since we wrote them, and those were kept.
    UpdatedAroundEdits,
    Unchanged,
    /// The stored record had been withdrawn, and is shown again.
    Restored,
    /// The stored record is no longer public, so it was left alone.
    Hidden,
}

impl<R: WritableRecord> IncomingRecord<R> {
    pub fn imported(record: &R, mark: ImportMark, credit: Option<&str>) -> Self {
        let ImportMark { source, file_id, digest } = mark;
        Self::marked(
            record,
            doc! { "key": digest, "source": source, "id": file_id, "credit": credit },
        )
    }

    pub fn starter(record: &R) -> Self {
        Self::marked(record, doc! { "source": STARTER_SOURCE })
    }

    fn marked(record: &R, mark: Document) -> Self {
        let mut document = public_document(record);
        let mut mark = without_nulls(mark);
        mark.insert("fields", hash_fields(&document));
        document.insert(MARK, mark);
        Self {
            id: document.id("_id").unwrap_or_default(),
            document,
            restores: false,
            kind: PhantomData,
        }
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    /// What writing this record would do to `stored`, as things stand.
    pub fn effect_on(&self, stored: &ExistingRecord<R>) -> WriteEffect {
        let (effect, _) = self.merged_into(&stored.document, Timestamp::now());
        effect
    }

    /// The effect, and the document to store if that differs from `stored`.
    fn merged_into(&self, stored: &Document, now: Timestamp) -> (WriteEffect, Option<Document>) {
        if self.restores
            && let Some(shown) = restored::<R>(stored)
        {
            let (_, merged) = self.merged_into(&shown, now);
            return (WriteEffect::Restored, merged.or(Some(shown)));
        }
        if !is_public::<R>(stored) || R::read(stored).is_none() {
            return (WriteEffect::Hidden, None);
        }
        let placeholders = R::placeholders(stored, now);
        let Merged { mut document, kept_an_edit } = merge(stored, &self.document, &placeholders);
        // Any change to a field changes its hash, and so the mark.
        if document.get(MARK) == stored.get(MARK) {
            return (WriteEffect::Unchanged, None);
        }
        document.insert("updatedAt", date_value(now));
        add_placeholders::<R>(&mut document, now);
        let effect =
            if kept_an_edit { WriteEffect::UpdatedAroundEdits } else { WriteEffect::Updated };
        (effect, Some(document))
    }

    fn as_new(&self, now: Timestamp) -> Document {
        let mut document = self.document.clone();
        document.insert("createdAt", date_value(now));
        add_placeholders::<R>(&mut document, now);
        document
    }
}

/// Writes the records in batches, and tells `progress` the size of each batch that is done.
///
/// A batch is all or nothing, so after an interruption the same call finishes the rest.
pub async fn write_records<R: WritableRecord>(
    store: &Store,
    records: &[IncomingRecord<R>],
    progress: impl Fn(usize),
) -> Result<Vec<WriteEffect>> {
    if !records.is_empty() {
        store.create_collection(&R::COLLECTION.spec()).await;
    }
    let mut effects = Vec::new();
    for batch in records.chunks(BATCH_SIZE) {
        let work = |session| stage_batch(session, batch);
        effects.extend(store.transact(LOCK, batch_deadline(), work).await?);
        progress(batch.len());
    }
    Ok(effects)
}

/// Decides inside the transaction, because someone may have edited a record since it was loaded.
async fn stage_batch<R: WritableRecord>(
    session: Session,
    batch: &[IncomingRecord<R>],
) -> Result<Staged<Vec<WriteEffect>>> {
    let collection = R::COLLECTION.spec();
    let ids: Vec<_> = batch.iter().map(|record| record.id.clone()).collect();
    let mut stored = session.find_by_id(&collection, &ids).await?;

    let now = Timestamp::now();
    let mut effects = Vec::new();
    let mut changes = Vec::new();
    // Inserts are kept together, so that they go in one command.
    let mut inserts = Vec::new();
    for record in batch {
        let Some(before) = stored.remove(&record.id) else {
            inserts.push(Change::insert(collection, record.as_new(now)));
            effects.push(WriteEffect::Added);
            continue;
        };
        let (effect, after) = record.merged_into(&before, now);
        changes.extend(after.map(|after| Change::update(collection, before, after)));
        effects.push(effect);
    }
    changes.extend(inserts);
    Ok(Staged { changes, output: effects })
}

#[derive(Clone, Copy)]
pub enum VisibilityChange {
    Withdraw,
    Restore,
}

impl VisibilityChange {
    fn applied_to<R: WritableRecord>(self, document: &Document) -> Option<Document> {
        match self {
            Self::Withdraw => withdrawn::<R>(document),
            Self::Restore => restored::<R>(document),
        }
    }
}

/// Withdraws or restores imported records, in batches as [`write_records`] does. Returns how many
/// of them changed.
pub async fn change_visibility<R: WritableRecord>(
    store: &Store,
    ids: &[String],
    change: VisibilityChange,
    progress: impl Fn(usize),
) -> Result<usize> {
    let collection = R::COLLECTION.spec();
    let mut count = 0;
    for batch in ids.chunks(BATCH_SIZE) {
        let work = |session: Session| async move {
            let mut changes = Vec::new();
            for (_, before) in session.find_by_id(&collection, batch).await? {
                if let Some(after) = change.applied_to::<R>(&before) {
                    changes.push(Change::update(collection, before, after));
                }
            }
            Ok(Staged { output: changes.len(), changes })
        };
        count += store.transact(LOCK, batch_deadline(), work).await?;
        progress(batch.len());
    }
    Ok(count)
}
