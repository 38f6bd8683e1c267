//! The chores that MongoDB does by itself: deleting expired documents, and clearing the log.

use std::time::Duration;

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

impl Sqlite {
    pub async fn expire_periodically(&self) {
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
    /// Returns whether it was done.
    pub fn empty_log(&self, wait_for_readers: Duration) -> bool {
        let is_blocked: Result<bool, _> = self.with_connection(|db| {
            let checkpoint =
                || db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0));
            with_busy_timeout(db, wait_for_readers, checkpoint)
        });
        matches!(is_blocked, Ok(false))
    }
}
