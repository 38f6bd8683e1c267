//! The newcomer's store: one file, which several processes can share.

pub mod backup;
mod error;
mod feed;
mod json;
mod maintenance;
mod select;
mod setup;
mod transaction;

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use bson::Document;
use rusqlite::{Connection, OpenFlags, Row, types::ValueRef};
use tokio::task::block_in_place;

pub use feed::SqliteFeed;
pub use transaction::SqliteTransaction;

use super::{
    document::DocumentBuf,
    error::BackendError,
    query::OwnedQuery,
    schema::{CollectionSpec, Schema},
};
use crate::domain::Result;

const BUSY_TIMEOUT: Duration = Duration::from_secs(3);
const MAX_IDLE_CONNECTIONS: usize = 8;

#[derive(Clone)]
pub struct Sqlite {
    pub file: Arc<PathBuf>,
    schema: &'static Schema,
    description: Arc<str>,
    idle_connections: Arc<Mutex<Vec<Connection>>>,
}

impl Sqlite {
    pub fn open(file: &Path, schema: &'static Schema) -> Self {
        Self {
            file: Arc::new(file.to_owned()),
            schema,
            description: format!("SQLite file {}", file.display()).into(),
            idle_connections: Arc::default(),
        }
    }

    pub fn describe(&self) -> &str {
        &self.description
    }

    pub fn find(
        &self,
        collection: &CollectionSpec,
        query: &OwnedQuery,
    ) -> Result<Vec<DocumentBuf>, BackendError> {
        self.with_connection(|db| select::find(db, collection.name, query))
    }

    pub fn scan(
        &self,
        collection: &CollectionSpec,
        visit: &mut impl FnMut(Document),
    ) -> Result<()> {
        let scanned = self.with_connection(|db| {
            // With the inner query, only the rowids are sorted, and not the bodies.
            let sql = "SELECT body FROM documents
                       WHERE rowid IN (SELECT rowid FROM documents WHERE collection = ?)
                       ORDER BY rowid";
            let mut select = db.prepare(sql)?;
            let mut rows = select.query([collection.name])?;
            while let Some(row) = rows.next()? {
                if let Some(document) = read_document(row) {
                    visit(document);
                }
            }
            Ok(())
        });
        Ok(scanned?)
    }

    /// Runs blocking statements on a pooled connection, without stalling other tasks.
    fn with_connection<T>(
        &self,
        run: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, BackendError> {
        block_in_place(|| {
            let db = self.take_connection()?;
            let outcome = run(&db);
            self.return_connection(db);
            Ok(outcome?)
        })
    }

    fn take_connection(&self) -> rusqlite::Result<Connection> {
        if let Some(idle) = self.idle_connections().pop() {
            return Ok(idle);
        }
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let db = Connection::open_with_flags(&*self.file, flags)?;
        db.busy_timeout(BUSY_TIMEOUT)?;
        db.execute_batch("PRAGMA synchronous = FULL; PRAGMA secure_delete = ON")?;
        // A statement copies the pages that it changes, and would put many in a temporary file.
        db.execute_batch("PRAGMA temp_store = MEMORY")?;
        Ok(db)
    }

    /// Rolls back whatever is open. A connection that is dropped instead does so by closing.
    fn return_connection(&self, db: Connection) {
        let is_clean = db.is_autocommit() || db.execute_batch("ROLLBACK").is_ok();
        let mut idle = self.idle_connections();
        if is_clean && idle.len() < MAX_IDLE_CONNECTIONS {
            idle.push(db);
        }
    }

    fn idle_connections(&self) -> MutexGuard<'_, Vec<Connection>> {
        self.idle_connections.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Runs `run` with a shorter wait for other processes' locks than usual.
fn with_busy_timeout<T>(
    db: &Connection,
    timeout: Duration,
    run: impl FnOnce() -> rusqlite::Result<T>,
) -> rusqlite::Result<T> {
    db.busy_timeout(timeout)?;
    let outcome = run();
    db.busy_timeout(BUSY_TIMEOUT)?;
    outcome
}

fn read_document(row: &Row) -> Option<Document> {
    json::read(body_of(row)?)
}

/// The body is the row's first column.
fn body_of<'a>(row: &'a Row) -> Option<&'a str> {
    let ValueRef::Text(body) = row.get_ref(0).ok()? else { return None };
    simdutf8::basic::from_utf8(body).ok()
}
