//! Checking that a deployment can be used, and creating the collections and indexes that it lacks.

use std::{sync::atomic::Ordering::Relaxed, time::Duration};

use bson::doc;
use futures_util::{TryStreamExt, future::join_all};
use mongodb::{IndexModel, options::IndexOptions};
use tokio::time::{sleep, timeout};

use super::{
    Mongo, TIMEOUT,
    error::{error_code, is_not_permitted},
    with_timeout,
};
use crate::{
    domain::{Failure, Result},
    store::{
        error::BackendError,
        fields::Fields,
        schema::{CollectionSpec, Retention},
    },
};

/// The id of the document in the meta collection that holds the format version.
const FORMAT_ID: &str = "format";
/// These codes mean that there was nothing to do: NamespaceNotFound, IndexNotFound,
/// NamespaceExists, IndexOptionsConflict and IndexKeySpecsConflict.
const ALREADY_DONE: [i32; 5] = [26, 27, 48, 85, 86];
/// The feed reports a dropped collection but not a dropped index, so set-up is repeated anyway.
const SETUP_INTERVAL: Duration = Duration::from_secs(60 * 60);
/// A tool that restores a collection drops it and creates it again at once, and should go first.
const PAUSE_AFTER_DROP: Duration = Duration::from_secs(1);

impl Mongo {
    /// Returns 0 for a database that has never been prepared.
    pub async fn format_version(&self) -> Result<i32> {
        let hello = with_timeout(self.database.run_command(doc! { "hello": 1 })).await;
        let hello = hello.map_err(|error| self.with_location(error))?;
        let is_replica_set = hello.contains_key("setName");
        let is_mongos = hello.text("msg").as_deref() == Some("isdbgrid");
        if !is_replica_set && !is_mongos {
            return Err(Failure::internal(format!(
                "{} is a standalone mongod, and transactions need a replica set; start it with \
                 --replSet rs0 and run rs.initiate(), or unset MONGODB_URI to use SQLite",
                self.description
            )));
        }
        self.deployment.is_replica_set.store(is_replica_set, Relaxed);

        let meta = self.collection(&self.schema.meta);
        let format = with_timeout(meta.find_one(doc! { "_id": FORMAT_ID })).await;
        let format = format.map_err(|error| self.with_location(error))?;
        Ok(format.and_then(|format| format.integer("version")).unwrap_or(0))
    }

    /// Returns false if the user may not write. Such a user can still serve reads.
    pub async fn raise_format_version(&self, version: i32) -> Result<bool> {
        let meta = self.collection(&self.schema.meta);
        let raise = async {
            let update = doc! { "$max": { "version": version } };
            match meta.update_one(doc! { "_id": FORMAT_ID }, update).upsert(true).await {
                Ok(_) => Ok(true),
                Err(error) if is_not_permitted(&error) => Ok(false),
                Err(error) => Err(error),
            }
        };
        with_timeout(raise).await.map_err(|error| self.with_location(error))
    }

    /// No answer depends on an index, so whatever fails here is only logged.
    pub async fn set_up(&self) {
        // Watched collections are only ever read whole, and may belong to another program.
        let collections = self.schema.collections.iter().filter(|it| !it.is_watched);
        let all = join_all(collections.map(|collection| self.set_up_collection(collection)));
        if timeout(TIMEOUT, all).await.is_err() {
            tracing::warn!("MongoDB is still building indexes; calls are slower until it is done");
        }
    }

    pub(super) async fn repeat_setup_when_needed(&self) {
        loop {
            // The time-out is the hourly repeat.
            let _ = timeout(SETUP_INTERVAL, self.setup_needed.notified()).await;
            sleep(PAUSE_AFTER_DROP).await;
            self.set_up().await;
        }
    }

    pub async fn create_collection(&self, collection: &CollectionSpec) {
        warn_of_failure(collection, self.database.create_collection(collection.name).await);
    }

    async fn set_up_collection(&self, collection: &CollectionSpec) {
        if !collection.obsolete_indexes.is_empty() {
            warn_of_failure(collection, self.drop_obsolete_indexes(collection).await);
        }
        let indexes = indexes_of(collection);
        if indexes.is_empty() {
            self.create_collection(collection).await;
        }
        // One command each, so that an index which exists under another name holds up no other.
        for index in indexes {
            warn_of_failure(collection, self.collection(collection).create_index(index).await);
        }
    }

    async fn drop_obsolete_indexes(&self, spec: &CollectionSpec) -> mongodb::error::Result<()> {
        let collection = self.collection(spec);
        let indexes: Vec<_> = collection.list_indexes().await?.try_collect().await?;
        for options in indexes.into_iter().filter_map(|index| index.options) {
            let name = options.name.unwrap_or_default();
            let is_plain =
                options.unique != Some(true) && options.partial_filter_expression.is_none();
            if is_plain && spec.obsolete_indexes.contains(&name.as_str()) {
                collection.drop_index(name).await?;
            }
        }
        Ok(())
    }

    fn with_location(&self, error: BackendError) -> Failure {
        let cause = format!("{}: {}", self.description, error.failure);
        error.failure.because(cause)
    }
}

/// Each has a name of ours, because another program's index on the same field has the default one.
/// None is unique, because another program's documents may hold duplicates.
fn indexes_of(collection: &CollectionSpec) -> Vec<IndexModel> {
    let index = |name: &str, keys, lifetime: Option<Duration>| {
        let options = IndexOptions::builder().name(name.to_owned()).expire_after(lifetime).build();
        IndexModel::builder().keys(keys).options(options).build()
    };
    let owner = collection.owner_field;
    let mut indexes = Vec::new();
    match collection.date_field {
        _ if owner == "_id" => {}
        Some(date) => {
            indexes.push(index("mcp_owner_and_date", doc! { owner: 1, date: -1, "_id": -1 }, None));
        }
        None => indexes.push(index("mcp_owner", doc! { owner: 1 }, None)),
    }
    if let Retention::For(lifetime) = collection.retention {
        indexes.push(index("mcp_expiry", doc! { collection.age_field(): 1 }, Some(lifetime)));
    }
    indexes
}

fn warn_of_failure<T>(collection: &CollectionSpec, outcome: mongodb::error::Result<T>) {
    let Err(error) = outcome else { return };
    if !error_code(&error).is_some_and(|code| ALREADY_DONE.contains(&code)) {
        let cause = BackendError::from(error).failure;
        tracing::warn!(collection = collection.name, %cause, "could not set up a collection or index");
    }
}
