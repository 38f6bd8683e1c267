//! Removing the bytes of deleted documents from SQLite's files. MongoDB's oplog rolls over by itself.
//!
//! Another process can be in the way. The wipe is then noted in this process, which finishes it
//! before it ends, and in a marker file, so that any other running process tries too.

use std::{fs, path::PathBuf, sync::atomic::Ordering::SeqCst, time::Duration};

use tokio::time::{sleep, timeout};

use super::{Backend, Store, sqlite::Sqlite};

/// No writer can begin while a wipe waits for readers, so it waits only for quick ones.
const WAIT_FOR_READERS: Duration = Duration::from_millis(100);
const RETRY_INTERVAL: Duration = Duration::from_millis(500);
const EXIT_RETRY_INTERVAL: Duration = Duration::from_millis(20);
const WAIT_AT_EXIT: Duration = Duration::from_secs(3);

impl Store {
    /// Call this after a deletion. If it is blocked or cancelled, [`Self::run_maintenance`] or
    /// [`Self::finish_wipe`] does the job.
    pub async fn wipe_deleted(&self) {
        let Backend::Sqlite(sqlite) = &self.backend else { return };
        self.owes_wipe.store(true, SeqCst);
        let _writer = self.local_locks.writer_turn(&self.backend).await;
        // A reader has outlasted one wipe already, and each new try would hold up the writers.
        if !marker_file(sqlite).exists() {
            self.wipe(sqlite);
        }
    }

    /// Call this before the process ends, or lets go of the store.
    pub async fn finish_wipe(&self) {
        let Backend::Sqlite(sqlite) = &self.backend else { return };
        let retry = async {
            if marker_file(sqlite).exists() {
                self.wipe_in_turn(sqlite).await;
            }
            // Only a process's own deletions are worth holding up its end.
            while self.owes_wipe.load(SeqCst) {
                sleep(EXIT_RETRY_INTERVAL).await;
                self.wipe_in_turn(sqlite).await;
            }
        };
        let _ = timeout(WAIT_AT_EXIT, retry).await;
        if self.owes_wipe.load(SeqCst) {
            tracing::warn!(
                store = sqlite.describe(),
                "the file is in use, so deleted text stays in it until it is free and a server \
                 or companion has it open"
            );
        }
    }

    /// Finishes the wipes of any process. It never returns.
    pub(super) async fn retry_wipes(&self, sqlite: &Sqlite) {
        // A process may have been killed between a deletion and its wipe.
        self.wipe_in_turn(sqlite).await;
        loop {
            sleep(RETRY_INTERVAL).await;
            if self.owes_wipe.load(SeqCst) || marker_file(sqlite).exists() {
                self.wipe_in_turn(sqlite).await;
            }
        }
    }

    async fn wipe_in_turn(&self, sqlite: &Sqlite) {
        let _writer = self.local_locks.writer_turn(&self.backend).await;
        self.wipe(sqlite);
    }

    /// The caller holds the writer's turn, or this process's own transactions and wipes would
    /// block it.
    fn wipe(&self, sqlite: &Sqlite) {
        if sqlite.empty_log(WAIT_FOR_READERS) {
            self.owes_wipe.store(false, SeqCst);
            let _ = fs::remove_file(marker_file(sqlite));
        } else {
            // Without the marker, as on a full disk, this process still tries again.
            let _ = fs::File::create(marker_file(sqlite));
        }
    }
}

/// This empty file exists while a wipe is unfinished.
fn marker_file(sqlite: &Sqlite) -> PathBuf {
    sqlite.file.with_extension("wipe")
}
