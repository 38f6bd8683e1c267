//! Start-up: is this a deployment that we can use, and what does it lack?

use bson::{Document, doc};
use futures_util::future::join_all;
use mongodb::{IndexModel, options::IndexOptions};

use super::{Mongo, PATIENCE, fault::code_of, patiently};
use crate::{
    domain::{Failure, Result, limits::RECEIPT_LIFE},
    store::{
        Collection::{self, Lists, Locks, Profiles, Receipts, Rows, SpotLists, Vectors},
        FORMAT_VERSION, Fields,
        session::Fault,
    },
};

/// NamespaceExists, IndexOptionsConflict and IndexKeySpecsConflict.
const ALREADY_THERE: [i32; 3] = [48, 85, 86];

impl Mongo {
    /// 0 for a database that we have not used before.
    pub async fn format(&self) -> Result<i32> {
        let located = |Fault { failure, .. }| {
            let cause = format!("{}: {failure}", self.description);
            failure.because(cause)
        };
        let hello = patiently(self.database.run_command(doc! { "hello": 1 })).await;
        let hello = hello.map_err(located)?;
        if !hello.contains_key("setName") && hello.text("msg").as_deref() != Some("isdbgrid") {
            return Err(Failure::internal(format!(
                "{} is a standalone mongod, and transactions need a replica set; start it with \
                 --replSet rs0 and run rs.initiate(), or unset MONGODB_URI to use SQLite",
                self.description
            )));
        }
        let meta = self.collection(Collection::Meta);
        let format = patiently(meta.find_one(doc! { "_id": "format" })).await.map_err(located)?;
        Ok(format.and_then(|format| format.integer("version")).unwrap_or(0))
    }

    pub async fn create(&self, collection: Collection) {
        report(collection, self.database.create_collection(collection.name()).await);
    }

    /// Nothing here is needed for a right answer, so a user without the privilege can still serve.
    pub async fn prepare(&self) {
        let version = doc! { "$max": { "version": FORMAT_VERSION } };
        let meta = self.collection(Collection::Meta);
        let format = meta.update_one(doc! { "_id": "format" }, version).upsert(true);
        let indexes = [Lists, Rows, SpotLists, Profiles, Receipts].map(async |collection| {
            let indexes = match collection {
                Receipts => vec![
                    index(doc! { "rider": 1, "createdAt": -1 }, None),
                    index(doc! { "createdAt": 1 }, Some(RECEIPT_LIFE)),
                ],
                _ => vec![index(doc! { collection.owner_field(): 1 }, None)],
            };
            report(collection, self.collection(collection).create_indexes(indexes).await);
        });
        // A transaction that spans shards cannot create a collection.
        let collections = [Locks, Vectors].map(|collection| self.create(collection));
        let all = async {
            report(Collection::Meta, format.await);
            tokio::join!(join_all(indexes), join_all(collections))
        };
        if tokio::time::timeout(PATIENCE, all).await.is_err() {
            tracing::warn!("MongoDB is still building indexes; calls are slower until it is done");
        }
    }
}

fn index(keys: Document, life: Option<std::time::Duration>) -> IndexModel {
    let options = IndexOptions::builder().expire_after(life).build();
    IndexModel::builder().keys(keys).options(options).build()
}

fn report<T>(collection: Collection, outcome: mongodb::error::Result<T>) {
    if let Err(error) = outcome
        && !code_of(&error).is_some_and(|code| ALREADY_THERE.contains(&code))
    {
        let cause = Fault::from(error).failure;
        tracing::warn!(collection = collection.name(), %cause, "could not set up a collection or index");
    }
}
