//! A transaction, as SQL. It holds SQLite's one write lock, which stands for every named lock.

use std::time::Duration;

use jiff::Timestamp;
use rusqlite::{Connection, config::DbConfig, params};
use tokio::task::block_in_place;

use super::{Sqlite, error::commit_error, json, select, with_busy_timeout};
use crate::store::{
    change::Change,
    document::{DocumentBuf, DocumentRef},
    error::BackendError,
    fields::Fields,
    keys::KeyQuery,
    query::OwnedQuery,
    schema::CollectionSpec,
};

pub struct SqliteTransaction {
    sqlite: Sqlite,
    /// This is `None` once it has gone back to the pool.
    connection: Option<Connection>,
}

impl SqliteTransaction {
    pub fn open(sqlite: &Sqlite) -> Result<Self, BackendError> {
        let connection = block_in_place(|| sqlite.take_connection())?;
        Ok(Self { sqlite: sqlite.clone(), connection: Some(connection) })
    }

    pub fn find(
        &self,
        collection: &CollectionSpec,
        query: &OwnedQuery,
    ) -> Result<Vec<DocumentBuf>, BackendError> {
        Ok(self.run(|db| select::find(db, collection.name, query))?)
    }

    pub fn find_each(
        &self,
        collection: &CollectionSpec,
        queries: &[KeyQuery],
    ) -> Result<Vec<Vec<DocumentBuf>>, BackendError> {
        let find_all = |db: &Connection| {
            queries.iter().map(|query| select::find_by_keys(db, collection.name, query)).collect()
        };
        Ok(self.run(find_all)?)
    }

    /// Fails at once if another process is writing, so that the caller waits without a thread.
    pub fn begin(&self) -> Result<(), BackendError> {
        let begin = |db: &Connection| {
            with_busy_timeout(db, Duration::ZERO, || db.execute_batch("BEGIN IMMEDIATE"))
        };
        Ok(self.run(begin)?)
    }

    pub fn apply(&self, changes: &[Change]) -> Result<(), BackendError> {
        let apply_all = |db: &Connection| {
            // The triggers do nothing for other collections, and yet double the cost of a row.
            let is_watched = changes.iter().any(|change| change.collection().is_watched);
            db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, is_watched)?;
            changes.iter().try_for_each(|change| apply(db, change))
        };
        Ok(self.run(apply_all)?)
    }

    pub fn commit(&self) -> Result<(), BackendError> {
        self.run(|db| db.execute_batch("COMMIT")).map_err(commit_error)
    }

    /// Giving the connection back rolls the transaction back.
    pub fn abort(&mut self) {
        if let Some(connection) = self.connection.take() {
            self.sqlite.return_connection(connection);
        }
    }

    fn run<T>(&self, run: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> rusqlite::Result<T> {
        let db = self.connection.as_ref().ok_or(rusqlite::Error::InvalidQuery)?;
        block_in_place(|| run(db))
    }
}

impl Drop for SqliteTransaction {
    fn drop(&mut self) {
        self.abort();
    }
}

fn apply(db: &Connection, change: &Change) -> rusqlite::Result<()> {
    match change {
        Change::Insert { collection, document } => {
            let sql = "INSERT INTO documents VALUES (?1, ?2, ?3, ?4, ?5)";
            write(db, sql, collection, document.view())
        }
        Change::Update { collection, after, .. } => {
            let sql = "UPDATE documents SET owner = ?3, created = ?4, body = ?5
                       WHERE collection = ?1 AND id = ?2";
            write(db, sql, collection, after.view())
        }
        Change::SetFields { collection, document, fields } => {
            let sql =
                "UPDATE documents SET body = json_patch(body, ?) WHERE collection = ? AND id = ?";
            let values = params![json_of(fields.view())?, collection.name, document.id("_id")];
            db.prepare_cached(sql)?.execute(values)?;
            Ok(())
        }
        Change::Delete { collection, document } => {
            let sql = "DELETE FROM documents WHERE collection = ? AND id = ?";
            db.prepare_cached(sql)?.execute(params![collection.name, document.id("_id")])?;
            Ok(())
        }
    }
}

/// Runs a statement that takes the table's five columns in order.
fn write(
    db: &Connection,
    sql: &str,
    collection: &CollectionSpec,
    document: DocumentRef,
) -> rusqlite::Result<()> {
    let columns = params![
        collection.name,
        document.id("_id"),
        document.id(collection.owner_field),
        document.instant(collection.age_field()).map(Timestamp::as_millisecond),
        json_of(document)?,
    ];
    db.prepare_cached(sql)?.execute(columns)?;
    Ok(())
}

fn json_of(document: DocumentRef) -> rusqlite::Result<String> {
    json::write(document).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
}
