//! Keeps a replica's snapshot in step with the store, and knows how old it is when that fails.

use std::{
    collections::HashSet,
    sync::Arc,
    time::{Duration, Instant},
};

use tokio::sync::watch;

use super::Snapshot;
use crate::{
    domain::{Failure, Result},
    embedding::Embedder,
    store::{ChangedDocument, Feed, FeedEvent, Store},
};

const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// A poll of a quiet store takes up to three seconds, so this is two of them.
const OUT_OF_TOUCH_AFTER: Duration = Duration::from_secs(6);
const STALE_AFTER: Duration = Duration::from_secs(30);
const EXPIRED_AFTER: Duration = Duration::from_secs(15 * 60);
/// How often new records are given their vectors.
const EMBEDDING_INTERVAL: Duration = Duration::from_secs(5);

/// A shared handle to the newest snapshot.
#[derive(Clone, Default)]
pub struct Catalog {
    /// It holds `None` until the first load.
    newest: watch::Sender<Option<ConfirmedSnapshot>>,
}

/// A snapshot, and when the store last confirmed that it was current.
#[derive(Clone)]
pub struct ConfirmedSnapshot {
    pub snapshot: Arc<Snapshot>,
    confirmed_at: Instant,
}

impl ConfirmedSnapshot {
    pub fn age(&self) -> Duration {
        self.confirmed_at.elapsed()
    }

    /// Whether the store has answered lately.
    pub fn is_in_touch(&self) -> bool {
        self.age() < OUT_OF_TOUCH_AFTER
    }

    /// Whether results must be marked stale. Fails once they are too old to serve at all.
    pub fn is_stale(&self) -> Result<bool> {
        let age = self.age();
        if age > EXPIRED_AFTER {
            return Err(Failure::unavailable("the catalogue has expired"));
        }
        Ok(age > STALE_AFTER)
    }
}

impl Catalog {
    pub fn current(&self) -> Option<ConfirmedSnapshot> {
        self.newest.borrow().clone()
    }

    /// Waits for the first load.
    pub async fn loaded(&self) -> ConfirmedSnapshot {
        loop {
            if let Some(current) = self.current() {
                return current;
            }
            let _ = self.newest.subscribe().wait_for(Option::is_some).await;
        }
    }

    /// Loads the catalogue and keeps it current. It never returns.
    pub async fn follow(self, store: Store) {
        let mut follower = FeedFollower::new(store);
        // An outage is logged when it begins and when it ends, not at every poll.
        let mut was_failing = false;
        loop {
            match follower.catch_up().await {
                Ok(snapshot) => {
                    if was_failing {
                        tracing::info!("the catalogue follows the store again");
                    }
                    was_failing = false;
                    let confirmed = ConfirmedSnapshot { snapshot, confirmed_at: Instant::now() };
                    self.newest.send_replace(Some(confirmed));
                }
                Err(cause) => {
                    if !was_failing {
                        tracing::warn!(%cause, "the catalogue has lost touch with the store");
                    }
                    was_failing = true;
                }
            }
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    }

    /// Gives records their vectors before a call has to wait for them. It never returns.
    pub async fn embed_records(self, embedder: Embedder) {
        embedder.loaded().await;
        loop {
            self.loaded().await.snapshot.embed_all(&embedder).await;
            tokio::time::sleep(EMBEDDING_INTERVAL).await;
        }
    }
}

struct FeedFollower {
    store: Store,
    feed: Feed,
    /// It is `None` when everything has to be loaded.
    snapshot: Option<Arc<Snapshot>>,
    /// The feed reports a change only once, so it is kept here until it has been read.
    unread_changes: HashSet<ChangedDocument>,
}

impl FeedFollower {
    fn new(store: Store) -> Self {
        Self { feed: store.feed(), store, snapshot: None, unread_changes: HashSet::new() }
    }

    async fn catch_up(&mut self) -> Result<Arc<Snapshot>> {
        match self.feed.poll().await? {
            FeedEvent::Reload => self.snapshot = None,
            FeedEvent::Changed(changes) => self.unread_changes.extend(changes),
        }
        let snapshot = match &self.snapshot {
            Some(old) if self.unread_changes.is_empty() => old.clone(),
            Some(old) => Arc::new(old.updated(&self.store, &self.unread_changes).await?),
            None => Arc::new(Snapshot::load(&self.store).await?),
        };
        self.unread_changes = HashSet::new();
        self.snapshot = Some(snapshot.clone());
        Ok(snapshot)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_snapshot_is_stale_after_30_seconds_and_refused_after_15_minutes() {
        let snapshot = Arc::new(Snapshot::empty());
        let stale_at = |seconds| {
            let confirmed_at = Instant::now() - Duration::from_secs(seconds);
            ConfirmedSnapshot { snapshot: snapshot.clone(), confirmed_at }.is_stale().ok()
        };
        assert_eq!([0, 31, 901].map(stale_at), [Some(false), Some(true), None]);
    }
}
