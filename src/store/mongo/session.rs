//! The port's queries and changes, as MongoDB commands.

use std::time::{Duration, Instant};

use bson::{Bson, Document, doc};
use futures_util::TryStreamExt;
use mongodb::{
    ClientSession,
    error::UNKNOWN_TRANSACTION_COMMIT_RESULT,
    options::{FindOptions, Hint},
};

use super::{Mongo, decode, update};
use crate::{
    domain::Failure,
    store::{
        Change, Collection, Fields, Query,
        fields::{id_value, object_id},
        session::Fault,
    },
};

pub struct Session {
    mongo: Mongo,
    session: ClientSession,
}

impl Mongo {
    pub(in crate::store) async fn session(&self) -> Result<Session, Fault> {
        // Reads go to the primary, so they already follow every acknowledged write.
        let session = self.database.client().start_session().causal_consistency(false).await?;
        Ok(Session { mongo: self.clone(), session })
    }
}

impl Session {
    pub(in crate::store) async fn find(
        &mut self,
        query: Query<'_>,
    ) -> Result<Vec<Document>, Fault> {
        // Large enough to spare a second round trip.
        let mut options = FindOptions::builder().batch_size(100_000).build();
        let (collection, filter) = match query {
            Query::Owned(collection, owners) => {
                (collection, doc! { collection.owner_field(): any_spelling(owners) })
            }
            Query::WithIds(collection, ids) => (collection, doc! { "_id": any_spelling(ids) }),
            Query::Receipt { rider, id } => {
                options.hint = Some(by_id());
                (Collection::Receipts, doc! { "_id": id_value(id), "rider": rider })
            }
            Query::RecentChanges { rider, limit } => {
                options.sort = Some(doc! { "createdAt": -1 });
                options.limit = Some(limit.into());
                options.projection = Some(doc! { "undo": 0, "reply": 0 });
                (Collection::Receipts, doc! { "rider": rider, "undo": { "$exists": true } })
            }
        };
        let collection = self.mongo.raw_collection(collection);
        let find = collection.find(filter).with_options(options);
        let mut cursor = find.session(&mut self.session).await?;
        let found: Vec<_> = cursor.stream(&mut self.session).try_collect().await?;
        Ok(found.into_iter().filter_map(decode).collect())
    }

    /// Writing the lock document makes any two transactions with the same lock conflict.
    pub(in crate::store) async fn begin(&mut self, lock: &str) -> Result<(), Fault> {
        self.session.start_transaction().await?;
        let locks = self.mongo.collection(Collection::Locks);
        let touch = locks.update_one(doc! { "_id": lock }, doc! { "$inc": { "writes": 1_i64 } });
        touch.upsert(true).session(&mut self.session).await?;
        Ok(())
    }

    pub(in crate::store) async fn apply(&mut self, changes: &[Change]) -> Result<(), Fault> {
        let session = &mut self.session;
        for run in changes.chunk_by(share_a_command) {
            let documents = run.iter().filter_map(|change| match change {
                Change::Insert(_, document) | Change::Delete(_, document) => Some(document),
                Change::Update { .. } => None,
            });
            match run.first() {
                Some(Change::Insert(collection, _)) => {
                    let (collection, documents) = (*collection, documents.collect::<Vec<_>>());
                    self.mongo
                        .collection(collection)
                        .insert_many(documents)
                        .session(&mut *session)
                        .await?;
                }
                Some(Change::Delete(collection, _)) => {
                    let filter = exactly(*collection, &documents.collect::<Vec<_>>());
                    let collection = self.mongo.collection(*collection);
                    collection.delete_many(filter).hint(by_id()).session(&mut *session).await?;
                }
                Some(Change::Update { collection, before, after }) => {
                    let filter = exactly(*collection, &[before]);
                    let collection = self.mongo.collection(*collection);
                    let update = collection.update_one(filter, update::between(before, after));
                    update.hint(by_id()).session(&mut *session).await?;
                }
                None => {}
            }
        }
        Ok(())
    }

    /// Keeps asking until the outcome is known. The caller's deadline ends the wait.
    pub(in crate::store) async fn commit(&mut self) -> Result<(), Fault> {
        loop {
            let Err(error) = self.session.commit_transaction().await else {
                self.mongo.last_commit.send_replace(Some(Instant::now()));
                return Ok(());
            };
            if !error.contains_label(UNKNOWN_TRANSACTION_COMMIT_RESULT) {
                let mut fault = Fault::from(error);
                if !fault.transient {
                    fault.failure = Failure::outcome_unknown(fault.failure);
                }
                return Err(fault);
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }

    pub async fn abort(&mut self) {
        // If this fails, the transaction is over already or the sweeper will end it.
        let _ = self.session.abort_transaction().await;
    }
}

fn share_a_command(a: &Change, b: &Change) -> bool {
    match (a, b) {
        (Change::Insert(a, _), Change::Insert(b, _)) => a == b,
        (Change::Delete(a, _), Change::Delete(b, _)) => a == b,
        _ => false,
    }
}

/// Spares the planner from trying the owner's index too.
fn by_id() -> Hint {
    Hint::Name("_id_".into())
}

/// The app stores an id now as a string, now as an ObjectId.
fn any_spelling(ids: &[impl AsRef<str>]) -> Document {
    let spellings = |id: &str| [Some(Bson::from(id)), object_id(id).map(Bson::from)];
    one_of(ids.iter().flat_map(|id| spellings(id.as_ref())).flatten().collect())
}

/// These documents, by id and by owner. The owner also routes the command to its shard.
fn exactly(collection: Collection, documents: &[&Document]) -> Document {
    let filter = |field: &str| {
        let values = documents.iter().map(|it| it.at(field).cloned().unwrap_or_default());
        let mut values: Vec<_> = values.collect();
        values.dedup();
        (field.to_owned(), one_of(values).into())
    };
    ["_id", collection.owner_field()].into_iter().map(filter).collect()
}

fn one_of(values: Vec<Bson>) -> Document {
    match <[Bson; 1]>::try_from(values) {
        Ok([only]) => doc! { "$eq": only },
        Err(values) => doc! { "$in": values },
    }
}
