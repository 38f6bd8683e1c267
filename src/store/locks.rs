//! Named locks within one process.
//!
//! They only save retries, by making this process's writers take turns. The lock that decides is
//! the one in the database.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use super::Backend;

type SharedLock = Arc<tokio::sync::Mutex<()>>;

/// Holds an entry only for the locks that someone has or waits for.
#[derive(Default)]
pub struct LocalLocks {
    by_name: Mutex<HashMap<String, SharedLock>>,
    sqlite_writer: tokio::sync::Mutex<()>,
}

/// Keeps one lock's entry alive.
pub struct LocalLock<'a> {
    locks: &'a LocalLocks,
    name: &'a str,
    lock: SharedLock,
}

impl LocalLocks {
    pub fn named<'a>(&'a self, name: &'a str) -> LocalLock<'a> {
        let lock = self.entries().entry(name.to_owned()).or_default().clone();
        LocalLock { locks: self, name, lock }
    }

    /// SQLite has one writer at a time, whatever their locks. MongoDB needs no such turn.
    pub(super) async fn writer_turn(
        &self,
        backend: &Backend,
    ) -> Option<tokio::sync::MutexGuard<'_, ()>> {
        match backend {
            Backend::Sqlite(_) => Some(self.sqlite_writer.lock().await),
            Backend::Mongo(_) => None,
        }
    }

    fn entries(&self) -> MutexGuard<'_, HashMap<String, SharedLock>> {
        self.by_name.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl LocalLock<'_> {
    /// Waiters are served in the order in which they came.
    pub async fn acquire(&self) -> tokio::sync::MutexGuard<'_, ()> {
        self.lock.lock().await
    }
}

impl Drop for LocalLock<'_> {
    fn drop(&mut self) {
        let mut entries = self.locks.entries();
        // Letting go while the map is held means that, of two that leave at once, one sees that
        // nobody is left.
        drop(std::mem::take(&mut self.lock));
        let is_unused = entries.get(self.name).is_some_and(|lock| Arc::strong_count(lock) == 1);
        if is_unused {
            entries.remove(self.name);
        }
    }
}
