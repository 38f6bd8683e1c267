//! Making the file, its tables and its triggers, and keeping its format version.

use std::{fmt::Display, fs, io, path::Path};

use rusqlite::{Connection, Transaction, TransactionBehavior};
use tokio::task::block_in_place;

use super::Sqlite;
use crate::domain::{Failure, Result};

/// A trigger that records one kind of change to the watched collections.
struct Trigger {
    name: String,
    /// Exactly as SQLite keeps it, so that the two can be compared.
    sql: String,
}

impl Sqlite {
    /// Returns 0 for a file that is not there yet.
    pub fn format_version(&self) -> Result<i32> {
        if !self.file.exists() {
            return Ok(0);
        }
        self.with_connection(read_version).map_err(|error| self.cannot_open(error.failure))
    }

    pub fn raise_format_version(&self, version: i32) -> Result<()> {
        let raised = self.with_connection(|db| {
            let transaction = Transaction::new_unchecked(db, TransactionBehavior::Immediate)?;
            raise_version(db, version)?;
            transaction.commit()
        });
        Ok(raised?)
    }

    /// Takes no lock when nothing is missing, so a server can start beside a stuck writer.
    pub fn set_up(&self, first_format: i32) -> Result<()> {
        let triggers = self.triggers();
        let is_current = |db: &Connection| has_triggers(db, &triggers);
        if self.format_version()? > 0 && self.with_connection(is_current)? {
            return Ok(());
        }

        // SQLite does not wait its turn when two processes switch a file to WAL at once.
        let _lock = block_in_place(|| self.lock_and_create_file())
            .map_err(|error| self.cannot_open(error))?;
        let created = self.with_connection(|db| {
            db.execute_batch("PRAGMA journal_mode = WAL")?;
            let transaction = Transaction::new_unchecked(db, TransactionBehavior::Immediate)?;
            db.execute_batch(include_str!("schema.sql"))?;
            for Trigger { name, sql } in &triggers {
                db.execute_batch(&format!("DROP TRIGGER IF EXISTS {name}; {sql}"))?;
            }
            raise_version(db, first_format)?;
            transaction.commit()
        });
        created.map_err(|error| self.cannot_open(error.failure))
    }

    /// Creates the file for its owner alone, and returns a lock that other processes wait for.
    fn lock_and_create_file(&self) -> io::Result<fs::File> {
        let mut folder_options = fs::DirBuilder::new();
        let mut file_options = fs::OpenOptions::new();
        #[cfg(unix)]
        {
            std::os::unix::fs::DirBuilderExt::mode(&mut folder_options, 0o700);
            std::os::unix::fs::OpenOptionsExt::mode(&mut file_options, 0o600);
        }
        file_options.append(true).create(true);

        let folder = self.file.parent().unwrap_or(Path::new("."));
        folder_options.recursive(true).create(folder)?;
        let lock = file_options.open(self.file.with_extension("lock"))?;
        lock.lock()?;
        // Closing a second handle to the file would drop the locks that SQLite holds on it.
        if !self.file.exists() {
            file_options.open(&*self.file)?;
        }
        Ok(lock)
    }

    fn triggers(&self) -> Vec<Trigger> {
        let watched = self.schema.watched_names().join("', '");
        let mut triggers = Vec::new();
        for (event, row) in [("insert", "new"), ("update", "new"), ("delete", "old")] {
            let name = format!("catalog_{event}");
            let sql = format!(
                "CREATE TRIGGER {name} AFTER {event} ON documents \
                 WHEN {row}.collection IN ('{watched}') BEGIN \
                 DELETE FROM catalog_changes WHERE collection = {row}.collection AND id = {row}.id; \
                 INSERT INTO catalog_changes (collection, id) VALUES ({row}.collection, {row}.id); \
                 END"
            );
            triggers.push(Trigger { name, sql });
        }
        triggers
    }

    fn cannot_open(&self, cause: impl Display) -> Failure {
        Failure::internal(format!("cannot open the {} (MCP_DATA_DIR): {cause}", self.describe()))
    }
}

fn has_triggers(db: &Connection, triggers: &[Trigger]) -> rusqlite::Result<bool> {
    let mut select = db.prepare("SELECT 1 FROM sqlite_schema WHERE sql = ?")?;
    for trigger in triggers {
        if !select.exists([&trigger.sql])? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn read_version(db: &Connection) -> rusqlite::Result<i32> {
    db.pragma_query_value(None, "user_version", |row| row.get(0))
}

fn raise_version(db: &Connection, version: i32) -> rusqlite::Result<()> {
    db.pragma_update(None, "user_version", version.max(read_version(db)?))
}
