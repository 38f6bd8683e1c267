//! Keeping a restore apart from the programs that use the files.

use std::{
    fs::{self, File, TryLockError},
    path::Path,
};

use anyhow::{Context, Result, bail};
use rusqlite::ErrorCode;

use super::{SqliteFiles, open};

impl SqliteFiles {
    /// A server holds this for as long as it runs, and first waits for a restore to end. SQLite's
    /// own locks would not show a server whose file has been damaged or deleted under it.
    pub fn lock_for_serving(&self) -> Result<File> {
        let lock = self.open_lock_file()?;
        lock.lock_shared()?;
        Ok(lock)
    }

    /// Fails if any program has either database open.
    pub fn lock_for_restoring(&self) -> Result<File> {
        let lock = self.open_lock_file()?;
        let is_served = match lock.try_lock() {
            Ok(()) => false,
            Err(TryLockError::WouldBlock) => true,
            Err(TryLockError::Error(error)) => return Err(error.into()),
        };
        if is_served || is_open_elsewhere(&self.store) || is_open_elsewhere(&self.attachment) {
            bail!(
                "a server or another program is running on {}; stop every serve, stdio, chat and \
                 bot that uses this folder, and try again",
                self.folder().display()
            );
        }
        Ok(lock)
    }

    fn open_lock_file(&self) -> Result<File> {
        let mut folder_options = fs::DirBuilder::new();
        let mut file_options = File::options();
        #[cfg(unix)]
        {
            std::os::unix::fs::DirBuilderExt::mode(&mut folder_options, 0o700);
            std::os::unix::fs::OpenOptionsExt::mode(&mut file_options, 0o600);
        }
        let cannot_use = || format!("cannot use {} (MCP_DATA_DIR)", self.folder().display());
        folder_options.recursive(true).create(self.folder()).with_context(cannot_use)?;
        let path = self.store.with_extension("serving");
        file_options.read(true).append(true).create(true).open(path).with_context(cannot_use)
    }
}

/// Every connection to a database in WAL mode holds a shared lock on it, even while it is idle.
fn is_open_elsewhere(database: &Path) -> bool {
    let locked = open(database)
        .and_then(|db| db.execute_batch("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE"));
    locked.is_err_and(|error| error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy))
}
