//! The companion's collections, and the typed reads and writes that the rest of `threads` uses.
//!
//! Every document has an `_id`, an `owner` and a date, `at`, beside the fields of its Rust type.

use std::{sync::LazyLock, time::Duration};

use bson::{DateTime, Document, doc};
use jiff::Timestamp;
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    domain::{Failure, Result},
    store::{Change, CollectionSpec, DatePage, Query, Retention, Schema, Session, Staged},
};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// Threads that have work to do, owned by their channel.
pub const JOBS: CollectionSpec = collection("companion_jobs", Retention::UntilDeleted);
/// Turns that are not finished, owned by their thread.
pub const INBOX: CollectionSpec = collection("companion_inbox", Retention::UntilDeleted);
/// Messages that are not sent, owned by their thread.
pub const OUTBOX: CollectionSpec = collection("companion_outbox", Retention::UntilDeleted);
/// Files that a turn may send, or that the outbox has yet to, owned by their thread.
pub const FILES: CollectionSpec = collection("companion_files", Retention::UntilDeleted);
/// What one rider has said in one thread, owned by that rider.
pub const HISTORIES: CollectionSpec = collection("companion_histories", Retention::UntilDeleted);
/// Finished turns, owned by their history.
pub const PAST_TURNS: CollectionSpec = collection("companion_turns", Retention::UntilDeleted);
/// The ids of deliveries. WhatsApp repeats one for up to 7 days.
pub const ARRIVALS: CollectionSpec =
    collection("companion_arrivals", Retention::For(DAY.saturating_mul(8)));
/// Counts of a day's messages, owned by a rider or by a channel.
pub const USAGE: CollectionSpec =
    collection("companion_usage", Retention::For(DAY.saturating_mul(2)));
/// What a bot keeps of its own account, such as its login, owned by its channel.
pub const ACCOUNTS: CollectionSpec = collection("companion_accounts", Retention::UntilDeleted);
pub const META: CollectionSpec = unowned_collection("companion_meta");
const LOCKS: CollectionSpec = unowned_collection("companion_locks");

pub const DATA_COLLECTIONS: [CollectionSpec; 9] =
    [ACCOUNTS, ARRIVALS, USAGE, PAST_TURNS, HISTORIES, FILES, OUTBOX, INBOX, JOBS];

pub static SCHEMA: LazyLock<Schema> = LazyLock::new(|| Schema {
    collections: DATA_COLLECTIONS.into_iter().chain([LOCKS, META]).collect(),
    locks: LOCKS,
    meta: META,
});

const fn collection(name: &'static str, retention: Retention) -> CollectionSpec {
    CollectionSpec {
        owner_field: "owner",
        date_field: Some("at"),
        retention,
        ..unowned_collection(name)
    }
}

const fn unowned_collection(name: &'static str) -> CollectionSpec {
    CollectionSpec {
        name,
        owner_field: "_id",
        date_field: None,
        retention: Retention::UntilDeleted,
        is_watched: false,
        obsolete_indexes: &[],
    }
}

/// A type whose values are the documents of one collection.
pub trait ThreadDocument: Serialize + DeserializeOwned {
    const COLLECTION: CollectionSpec;

    fn id(&self) -> String;

    fn owner(&self) -> String;

    /// In milliseconds since 1970. It orders an owner's documents, and their age counts from it.
    fn date(&self) -> i64 {
        0
    }
}

/// The writes of one transaction.
#[derive(Default)]
pub struct Writes {
    deletions: Vec<Change>,
    insertions: Vec<Change>,
}

impl Writes {
    /// Stores the value, in place of any that has its id.
    pub fn put<T: ThreadDocument>(&mut self, value: &T) -> Result<()> {
        self.delete(value);
        self.insert(value)
    }

    pub fn insert<T: ThreadDocument>(&mut self, value: &T) -> Result<()> {
        let mut document = doc! { "_id": value.id(), "owner": value.owner() };
        document.insert("at", DateTime::from_millis(value.date()));
        document.extend(bson::serialize_to_document(value).map_err(Failure::internal)?);
        self.insertions.push(Change::insert(T::COLLECTION, document));
        Ok(())
    }

    pub fn delete<T: ThreadDocument>(&mut self, value: &T) {
        self.delete_by_id(T::COLLECTION, &value.id(), &value.owner());
    }

    pub fn delete_by_id(&mut self, collection: CollectionSpec, id: &str, owner: &str) {
        let document = doc! { "_id": id, "owner": owner };
        self.deletions.push(Change::delete(collection, document));
    }

    /// Deletions come first, so that a document can be replaced.
    pub fn stage<T>(mut self, output: T) -> Staged<T> {
        self.deletions.append(&mut self.insertions);
        Staged { changes: self.deletions, output }
    }
}

pub async fn find_one<T: ThreadDocument>(session: &Session, id: &str) -> Result<Option<T>> {
    Ok(find_by_ids(session, &[id.to_owned()]).await?.pop())
}

/// Those that exist, oldest first.
pub async fn find_by_ids<T: ThreadDocument>(session: &Session, ids: &[String]) -> Result<Vec<T>> {
    parse_all(session.find(&T::COLLECTION, Query::Ids(ids)).await?)
}

/// All of an owner's documents, oldest first.
pub async fn find_owned<T: ThreadDocument>(session: &Session, owner: &str) -> Result<Vec<T>> {
    parse_all(session.find(&T::COLLECTION, Query::Owners(&[owner])).await?)
}

/// The first `limit` of an owner's documents that are dated after `date`.
pub async fn find_after<T: ThreadDocument>(
    session: &Session,
    owner: &str,
    date: i64,
    limit: u32,
) -> Result<Vec<T>> {
    let from = Timestamp::from_millisecond(date + 1).map_err(Failure::internal)?;
    let page = DatePage { from: Some(from), oldest_first: true, limit, ..DatePage::default() };
    parse_all(session.find(&T::COLLECTION, Query::Page { owner, page: &page }).await?)
}

pub fn parse_all<T: ThreadDocument>(documents: Vec<Document>) -> Result<Vec<T>> {
    let mut values: Vec<T> = Vec::new();
    for document in documents {
        // The parser's own message could quote what a rider said.
        let damaged =
            |_| Failure::internal(format!("{} has a damaged document", T::COLLECTION.name));
        values.push(bson::deserialize_from_document(document).map_err(damaged)?);
    }
    values.sort_by_key(T::date);
    Ok(values)
}

pub fn now_ms() -> i64 {
    Timestamp::now().as_millisecond()
}

pub fn random_key() -> String {
    // An ObjectId differs between processes even if their random seeds do not.
    format!("{}{:08x}", bson::oid::ObjectId::new(), fastrand::u32(..))
}
