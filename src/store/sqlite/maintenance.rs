//! The chores that MongoDB does by itself: deleting expired documents, and clearing the log.

use std::{fs, path::PathBuf, time::Duration};

use jiff::Timestamp;
use rusqlite::params;
use tokio::time::sleep;

use super::{Sqlite, with_busy_timeout};
use crate::store::{
    error::BackendError,
    schema::{CollectionSpec, Retention},
};

const EXPIRY_INTERVAL: Duration = Duration::from_secs(600);
/// Other writers wait for each batch.
const EXPIRY_BATCH: u16 = 500;
const WIPE_RETRY_INTERVAL: Duration = Duration::from_millis(500);
/// No writer can begin while a wipe waits for readers, so it waits only for quick ones.
const WIPE_TIMEOUT: Duration = Duration::from_millis(100);

impl Sqlite {
    pub async fn run_maintenance(&self) {
        tokio::join!(self.expire_periodically(), self.finish_wipes());
    }

    async fn expire_periodically(&self) {
        loop {
            for collection in &self.schema.collections {
                if let Err(BackendError { failure, .. }) = self.expire(collection).await {
                    let collection = collection.name;
                    tracing::warn!(collection, cause = %failure, "could not delete old documents");
                }
            }
            sleep(EXPIRY_INTERVAL).await;
        }
    }

    async fn expire(&self, collection: &CollectionSpec) -> Result<(), BackendError> {
        let Retention::For(lifetime) = collection.retention else { return Ok(()) };
        let oldest_kept = (Timestamp::now() - lifetime).as_millisecond();
        let sql = "DELETE FROM documents WHERE rowid IN
                   (SELECT rowid FROM documents WHERE collection = ? AND created < ? LIMIT ?)";
        loop {
            let deleted = self.with_connection(|db| {
                db.execute(sql, params![collection.name, oldest_kept, EXPIRY_BATCH])
            })?;
            if deleted < EXPIRY_BATCH.into() {
                return Ok(());
            }
            sleep(Duration::from_millis(50)).await;
        }
    }

    /// Deleted text is overwritten in the database itself only when the log is moved into it, and
    /// stays in the log until that is truncated. A reader of an older state prevents both.
    pub fn wipe_deleted(&self) {
        let is_blocked = self.with_connection(|db| {
            let checkpoint =
                || db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0));
            with_busy_timeout(db, WIPE_TIMEOUT, checkpoint)
        });
        if is_blocked.unwrap_or(true)
            && let Err(cause) = fs::File::create(self.pending_wipe_file())
        {
            tracing::warn!(%cause, "deleted text stays in the SQLite log until the next start");
        }
    }

    /// Tries again for whichever process left a wipe unfinished.
    async fn finish_wipes(&self) {
        // A process may have been killed between a deletion and its wipe.
        self.wipe_deleted();
        loop {
            sleep(WIPE_RETRY_INTERVAL).await;
            let was_pending = fs::remove_file(self.pending_wipe_file()).is_ok();
            if was_pending {
                self.wipe_deleted();
            }
        }
    }

    /// This empty file exists while a wipe is unfinished.
    fn pending_wipe_file(&self) -> PathBuf {
        self.file.with_extension("wipe")
    }
}
