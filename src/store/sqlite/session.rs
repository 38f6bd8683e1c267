//! The port's queries and changes, as SQL.

use std::time::Duration;

use bson::{Bson, Document};
use rusqlite::{Connection, Row, ToSql, params};
use tokio::task::block_in_place;

use super::{BUSY_TIMEOUT, Sqlite};
use crate::{
    domain::Failure,
    store::{Change, Collection, Fields, Query, session::Fault},
};

pub struct Session {
    sqlite: Sqlite,
    /// Taken only on drop.
    db: Option<Connection>,
}

impl Sqlite {
    pub(in crate::store) fn session(&self) -> Result<Session, Fault> {
        Ok(Session { sqlite: self.clone(), db: Some(block_in_place(|| self.checkout())?) })
    }
}

impl Session {
    pub(super) fn with<T>(
        &self,
        run: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, Fault> {
        let db = self.db.as_ref().ok_or(rusqlite::Error::InvalidQuery)?;
        Ok(block_in_place(|| run(db))?)
    }

    pub(in crate::store) fn find(&mut self, query: Query) -> Result<Vec<Document>, Fault> {
        self.with(|db| {
            let mut found = Vec::new();
            let mut select = |collection: Collection, condition: &str, values: &[&dyn ToSql]| {
                let sql =
                    format!("SELECT body FROM documents WHERE collection = ? AND {condition}");
                let name = collection.name();
                let mut statement = db.prepare_cached(&sql)?;
                let mut rows =
                    statement.query([&[&name as &dyn ToSql], values].concat().as_slice())?;
                while let Some(row) = rows.next()? {
                    found.extend(document(row));
                }
                Ok::<_, rusqlite::Error>(())
            };
            match query {
                Query::Owned(collection, owners) => {
                    owners.iter().try_for_each(|owner| select(collection, "owner = ?", &[owner]))
                }
                Query::WithIds(collection, ids) => {
                    ids.iter().try_for_each(|id| select(collection, "id = ?", &[id]))
                }
                Query::Receipt { rider, id } => {
                    select(Collection::Receipts, "id = ? AND owner = ?", &[&id, &rider])
                }
                Query::RecentChanges { rider, limit } => select(
                    Collection::Receipts,
                    "owner = ? AND json_type(body, '$.undo') IS NOT NULL
                     ORDER BY created DESC, rowid DESC LIMIT ?",
                    &[&rider, &limit],
                ),
            }?;
            Ok(found)
        })
    }

    /// Fails at once if another process is writing: the caller waits, without holding a thread.
    pub(in crate::store) fn begin(&mut self) -> Result<(), Fault> {
        self.with(|db| {
            db.busy_timeout(Duration::ZERO)?;
            let begun = db.execute_batch("BEGIN IMMEDIATE");
            db.busy_timeout(BUSY_TIMEOUT).and(begun)
        })
    }

    pub(in crate::store) fn apply(&mut self, changes: &[Change]) -> Result<(), Fault> {
        self.with(|db| changes.iter().try_for_each(|change| apply(db, change)))
    }

    pub(in crate::store) fn commit(&mut self) -> Result<(), Fault> {
        self.with(|db| db.execute_batch("COMMIT")).map_err(|fault| Fault {
            failure: Failure::outcome_unknown(fault.failure),
            transient: false,
        })
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // Closing a connection rolls back whatever it has open.
        if let Some(db) = self.db.take()
            && (db.is_autocommit() || db.execute_batch("ROLLBACK").is_ok())
        {
            self.sqlite.check_in(db);
        }
    }
}

fn apply(db: &Connection, change: &Change) -> rusqlite::Result<()> {
    let (sql, collection, document) = match change {
        Change::Insert(collection, new) => {
            ("INSERT INTO documents VALUES (?1, ?2, ?3, ?4, ?5)", collection, new)
        }
        Change::Update { collection, after, .. } => (
            "UPDATE documents SET owner = ?3, created = ?4, body = ?5
             WHERE collection = ?1 AND id = ?2",
            collection,
            after,
        ),
        Change::Delete(collection, old) => {
            let mut delete =
                db.prepare_cached("DELETE FROM documents WHERE collection = ? AND id = ?")?;
            return delete.execute(params![collection.name(), old.id("_id")]).map(drop);
        }
    };
    let values = params![
        collection.name(),
        document.id("_id"),
        document.id(collection.owner_field()),
        document.instant("createdAt").map(|created| created.as_millisecond()),
        Bson::from(document).into_relaxed_extjson().to_string(),
    ];
    db.prepare_cached(sql)?.execute(values).map(drop)
}

/// A body that was spoiled by hand is passed over, like any other odd record.
pub(super) fn document(row: &Row) -> Option<Document> {
    let body = row.get_ref(0).ok()?.as_str().ok()?;
    let fields: serde_json::Map<_, _> = serde_json::from_str(body).ok()?;
    fields.try_into().ok()
}
