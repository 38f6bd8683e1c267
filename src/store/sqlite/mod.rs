//! The newcomer's store: one file, which several processes can share.

mod feed;
mod session;

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use bson::Document;
use jiff::Timestamp;
use rusqlite::{Connection, ErrorCode, OpenFlags};
use tokio::task::block_in_place;

pub use feed::Feed;
pub use session::Session;

use super::{Collection, FORMAT_VERSION, session::Fault};
use crate::domain::{Failure, Result, limits::RECEIPT_LIFE};

const BUSY_TIMEOUT: Duration = Duration::from_secs(3);
const IDLE_CONNECTIONS: usize = 8;

#[derive(Clone)]
pub struct Sqlite(Arc<Shared>);

struct Shared {
    file: PathBuf,
    description: String,
    idle: Mutex<Vec<Connection>>,
}

impl Sqlite {
    pub fn at(file: &Path) -> Self {
        let description = format!("SQLite file {}", file.display());
        Self(Arc::new(Shared { file: file.to_owned(), description, idle: Mutex::default() }))
    }

    pub fn describe(&self) -> &str {
        &self.0.description
    }

    /// 0 for a file that is not there yet.
    pub fn format(&self) -> Result<i32> {
        if !self.0.file.exists() {
            return Ok(0);
        }
        let version = |db: &Connection| db.query_row("PRAGMA user_version", [], |row| row.get(0));
        self.with(version).map_err(|fault| self.cannot_open(fault.failure))
    }

    pub fn prepare(&self) -> Result<()> {
        if self.format()? == FORMAT_VERSION {
            return Ok(());
        }
        let setup =
            block_in_place(|| self.create_privately()).map_err(|it| self.cannot_open(it))?;
        let created = self.with(|db| {
            db.execute_batch(&format!(
                "PRAGMA journal_mode = WAL; BEGIN IMMEDIATE; {} {}
                 PRAGMA user_version = {FORMAT_VERSION}; COMMIT;",
                include_str!("schema.sql"),
                feed::triggers(),
            ))
        });
        drop(setup);
        created.map_err(|fault| self.cannot_open(fault.failure))
    }

    /// Returns a lock: SQLite does not wait its turn when two processes switch a file to WAL.
    fn create_privately(&self) -> std::io::Result<fs::File> {
        let mut folder = fs::DirBuilder::new();
        let mut file = fs::OpenOptions::new();
        #[cfg(unix)]
        {
            std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
            std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
        }
        folder.recursive(true).create(self.0.file.parent().unwrap_or(Path::new(".")))?;
        let lock = file.append(true).create(true).open(self.0.file.with_extension("lock"))?;
        lock.lock()?;
        // Closing a second handle would drop the locks that SQLite holds on the file.
        if !self.0.file.exists() {
            file.open(&self.0.file)?;
        }
        Ok(lock)
    }

    fn cannot_open(&self, cause: impl std::fmt::Display) -> Failure {
        Failure::internal(format!("cannot open the {} (MCP_DATA_DIR): {cause}", self.describe()))
    }

    pub fn scan(&self, collection: Collection, visit: &mut impl FnMut(Document)) -> Result<()> {
        Ok(self.with(|db| {
            let mut all =
                db.prepare("SELECT body FROM documents WHERE collection = ? ORDER BY rowid")?;
            let mut rows = all.query([collection.name()])?;
            while let Some(row) = rows.next()? {
                session::document(row).into_iter().for_each(&mut *visit);
            }
            Ok(())
        })?)
    }

    pub async fn expire_receipts_forever(&self) {
        loop {
            let oldest = Timestamp::now().as_millisecond() - RECEIPT_LIFE.as_millis() as i64;
            let expire = "DELETE FROM documents INDEXED BY receipts_by_age
                          WHERE collection = 'mcp_receipts' AND created < ?";
            if let Err(fault) = self.with(|db| db.execute(expire, [oldest])) {
                tracing::warn!(cause = %fault.failure, "could not clear away old receipts");
            }
            tokio::time::sleep(Duration::from_secs(600)).await;
        }
    }

    pub fn truncate_log(&self) {
        let checkpoint = "PRAGMA wal_checkpoint(TRUNCATE)";
        if !matches!(self.with(|db| db.query_row(checkpoint, [], |row| row.get(0))), Ok(0)) {
            tracing::warn!("the SQLite log is in use; deleted text stays in it until it is reused");
        }
    }

    fn with<T>(&self, run: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, Fault> {
        self.session()?.with(run)
    }

    fn checkout(&self) -> rusqlite::Result<Connection> {
        if let Some(idle) = self.0.idle.lock().unwrap_or_else(PoisonError::into_inner).pop() {
            return Ok(idle);
        }
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let db = Connection::open_with_flags(&self.0.file, flags)?;
        db.busy_timeout(BUSY_TIMEOUT)?;
        db.execute_batch("PRAGMA synchronous = FULL; PRAGMA secure_delete = ON")?;
        Ok(db)
    }

    fn check_in(&self, db: Connection) {
        let mut idle = self.0.idle.lock().unwrap_or_else(PoisonError::into_inner);
        if idle.len() < IDLE_CONNECTIONS {
            idle.push(db);
        }
    }
}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Self {
        let code = error.sqlite_error_code();
        let failure = match code {
            Some(ErrorCode::ConstraintViolation) => {
                Failure::conflict("A record like that is already stored.").because(error)
            }
            _ => Failure::unavailable(error),
        };
        Self { failure, transient: code == Some(ErrorCode::DatabaseBusy) }
    }
}
