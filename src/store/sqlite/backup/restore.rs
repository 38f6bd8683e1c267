//! Restoring a backup. It is unpacked and checked beside the files, and only then renamed over them.

use std::{
    ffi::OsString,
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use bson::Document;
use jiff::Timestamp;
use tempfile::TempPath;

use super::{ATTACHMENT_TABLE, SqliteFiles, open, snapshot, sync_folder, temporary_file};
use crate::{
    domain::{self, Failure},
    store::{Store, schema::CollectionSpec, sqlite::read_document},
};

/// What SQLite adds to a database's name for the files that belong to it.
const FILE_SUFFIXES: [&str; 4] = ["", "-wal", "-shm", "-journal"];

/// A backup that has been checked, and copied into the data folder under temporary names.
pub struct UnpackedBackup {
    store: TempPath,
    attachment: Option<TempPath>,
}

/// How a restore has kept what it replaced.
pub enum ReplacedFiles {
    Nothing,
    Backup(PathBuf),
    /// No backup could be made of them, so they were only renamed.
    Renamed(Vec<PathBuf>),
}

impl SqliteFiles {
    /// Changes nothing that a server would read.
    pub fn unpack(&self, backup: &Path) -> Result<UnpackedBackup> {
        ensure!(backup.is_file(), "there is no file {}", backup.display());
        let store = snapshot(backup, self.folder())?;
        let attachment = unpack_attachment(&store, self.folder())?;
        Ok(UnpackedBackup { store, attachment })
    }

    /// The caller holds [`Self::lock_for_restoring`]. If the backup has no attachment, the one in
    /// the folder stays.
    pub fn replace_with(&self, backup: UnpackedBackup) -> Result<ReplacedFiles> {
        let mut replacements = vec![(backup.store, &self.store)];
        replacements.extend(backup.attachment.map(|unpacked| (unpacked, &self.attachment)));
        for (unpacked, _) in &replacements {
            open(unpacked)?.execute_batch("PRAGMA journal_mode = WAL")?;
            File::options().write(true).open(unpacked)?.sync_all()?;
        }

        let time = Timestamp::now().strftime("%Y%m%dT%H%M%S%.3fZ").to_string();
        let kept_backup = self.folder().join(format!("before-restore-{time}.sqlite"));
        let is_backed_up = self.store.exists() && self.back_up(&kept_backup).is_ok();
        let mut renamed = Vec::new();
        for (unpacked, database) in replacements {
            if is_backed_up {
                remove_logs(database)?;
            } else {
                renamed.extend(rename_aside(database, &format!(".replaced-{time}"))?);
            }
            unpacked.persist(database)?;
        }
        sync_folder(self.folder())?;

        Ok(if is_backed_up {
            ReplacedFiles::Backup(kept_backup)
        } else if renamed.is_empty() {
            ReplacedFiles::Nothing
        } else {
            ReplacedFiles::Renamed(renamed)
        })
    }
}

impl UnpackedBackup {
    pub fn store_file(&self) -> &Path {
        &self.store
    }

    pub fn has_attachment(&self) -> bool {
        self.attachment.is_some()
    }

    /// Whether the file was set up for the same schema as `store`. Every format has this trigger.
    pub fn is_backup_of(&self, store: &Store) -> Result<bool> {
        let sql = "SELECT 1 FROM sqlite_schema WHERE name = 'catalog_insert' AND instr(sql, ?)";
        let db = open(&self.store)?;
        let mut select = db.prepare(sql)?;
        for watched in store.schema.watched_names() {
            if select.exists([watched])? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Deletes the documents of a collection that `keep` does not ask for.
    pub fn retain(
        &self,
        collection: &CollectionSpec,
        keep: impl FnMut(&Document) -> bool,
    ) -> domain::Result<()> {
        retain(&self.store, collection, keep).map_err(Failure::internal)
    }
}

fn retain(
    database: &Path,
    collection: &CollectionSpec,
    mut keep: impl FnMut(&Document) -> bool,
) -> rusqlite::Result<()> {
    let db = open(database)?;
    let mut unwanted: Vec<i64> = Vec::new();
    let mut select = db.prepare("SELECT body, rowid FROM documents WHERE collection = ?")?;
    let mut rows = select.query([collection.name])?;
    while let Some(row) = rows.next()? {
        if !read_document(row).is_some_and(|document| keep(&document)) {
            unwanted.push(row.get("rowid")?);
        }
    }
    let transaction = db.unchecked_transaction()?;
    for rowid in unwanted {
        transaction.execute("DELETE FROM documents WHERE rowid = ?", [rowid])?;
    }
    transaction.commit()
}

/// Moves the attachment out of a copy of a backup.
fn unpack_attachment(backup: &Path, folder: &Path) -> Result<Option<TempPath>> {
    let db = open(backup)?;
    if !db.table_exists(None, ATTACHMENT_TABLE)? {
        return Ok(None);
    }
    let mut file = temporary_file(folder)?;
    let mut select = db.prepare(&format!("SELECT part FROM {ATTACHMENT_TABLE} ORDER BY rowid"))?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        file.write_all(row.get_ref("part")?.as_blob()?)?;
    }
    db.execute_batch(&format!("DROP TABLE {ATTACHMENT_TABLE}"))?;
    // Copying it again is what checks it.
    Ok(Some(snapshot(file.path(), folder)?))
}

fn remove_logs(database: &Path) -> Result<()> {
    for suffix in FILE_SUFFIXES.iter().filter(|suffix| !suffix.is_empty()) {
        let log = with_suffix(database, suffix);
        if log.exists() {
            fs::remove_file(log)?;
        }
    }
    Ok(())
}

/// Renames a database and its logs alike, so that SQLite still finds them together.
fn rename_aside(database: &Path, mark: &str) -> Result<Vec<PathBuf>> {
    let mut renamed = Vec::new();
    for suffix in FILE_SUFFIXES {
        let file = with_suffix(database, suffix);
        let new_name = with_suffix(database, &format!("{mark}{suffix}"));
        if file.exists() {
            fs::rename(file, &new_name)?;
            renamed.push(new_name);
        }
    }
    Ok(renamed)
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = OsString::from(path);
    name.push(suffix);
    name.into()
}
