//! Backing up SQLite files that are in use, and putting a backup in their place.
//!
//! A plain copy will not do in either direction. Recent commits are in a log beside the file, so a
//! copy of the file misses them, and a file that is copied back has a stale log applied to it.
//!
//! A backup is one SQLite file: a snapshot of the store, with a snapshot of a second database, the
//! attachment, in a table of its own.

mod locks;
mod restore;

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, OpenFlags};
use tempfile::{NamedTempFile, TempPath};

pub use restore::{ReplacedFiles, UnpackedBackup};

use super::BUSY_TIMEOUT;

const ATTACHMENT_TABLE: &str = "backup_attachment";
/// SQLite takes no value over a gigabyte, so an attachment is stored in parts.
const ATTACHMENT_PART_BYTES: u64 = 8 << 20;

/// The databases of one data folder.
pub struct SqliteFiles {
    pub store: PathBuf,
    /// It need not exist.
    pub attachment: PathBuf,
}

impl SqliteFiles {
    /// Writes a new file, for its owner alone. Returns whether there was an attachment.
    pub fn back_up(&self, destination: &Path) -> Result<bool> {
        ensure!(!destination.exists(), "{} exists; choose a new name", destination.display());
        let folder = folder_of(destination);
        // The attachment goes first. The store then has every write that the attachment knows of.
        let attachment = self.attachment.exists().then(|| snapshot(&self.attachment, folder));
        let attachment = attachment.transpose()?;
        let backup = snapshot(&self.store, folder)?;
        if let Some(attachment) = &attachment {
            pack_attachment(&backup, attachment)?;
        }
        File::options().write(true).open(&backup)?.sync_all()?;
        backup.persist_noclobber(destination)?;
        sync_folder(folder)?;
        Ok(attachment.is_some())
    }

    fn folder(&self) -> &Path {
        folder_of(&self.store)
    }
}

/// Never creates the file. SQLite opens one that is write-protected for reading.
fn open(database: &Path) -> rusqlite::Result<Connection> {
    let db = Connection::open_with_flags(database, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    db.busy_timeout(BUSY_TIMEOUT)?;
    db.execute_batch("PRAGMA secure_delete = ON")?;
    Ok(db)
}

/// A sound copy of one moment of a database, in a temporary file. Writers are not held up.
fn snapshot(database: &Path, folder: &Path) -> Result<TempPath> {
    let copy = temporary_file(folder)?.into_temp_path();
    let copy_name = copy.to_str().context("the folder's name is not UTF-8")?;
    let cannot_copy = || format!("cannot copy the database {}", database.display());
    let source = open(database).with_context(cannot_copy)?;
    source.execute("VACUUM INTO ?", [copy_name]).with_context(cannot_copy)?;
    let verdict: String = source.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
    ensure!(verdict == "ok", "{} is damaged: {verdict}", database.display());
    Ok(copy)
}

fn pack_attachment(backup: &Path, attachment: &Path) -> Result<()> {
    let db = open(backup)?;
    let transaction = db.unchecked_transaction()?;
    db.execute_batch(&format!("CREATE TABLE {ATTACHMENT_TABLE} (part BLOB NOT NULL)"))?;
    let file = File::open(attachment)?;
    loop {
        let mut part = Vec::new();
        if (&file).take(ATTACHMENT_PART_BYTES).read_to_end(&mut part)? == 0 {
            return Ok(transaction.commit()?);
        }
        db.execute(&format!("INSERT INTO {ATTACHMENT_TABLE} VALUES (?)"), [part])?;
    }
}

fn temporary_file(folder: &Path) -> Result<NamedTempFile> {
    NamedTempFile::new_in(folder).with_context(|| format!("cannot write in {}", folder.display()))
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A rename survives a power cut only once its folder is synced. Windows cannot open a folder.
fn sync_folder(folder: &Path) -> Result<()> {
    if cfg!(unix) {
        File::open(folder)?.sync_all()?;
    }
    Ok(())
}
