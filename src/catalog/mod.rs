//! Spots, tricks, events, films and knowledge, searched in memory.
//!
//! The app writes them too, so there are no search fields of ours to query, and a regex over them
//! costs MongoDB tens of milliseconds. Each replica keeps a snapshot instead, and follows the store.

pub mod events;
mod facets;
pub mod films;
pub mod graph;
pub mod knowledge;
mod matching;
mod shelf;
mod snapshot;
pub mod spots;
mod terms;
pub mod tricks;

use std::{
    collections::HashSet,
    sync::Arc,
    time::{Duration, Instant},
};

use tokio::sync::watch;

pub use facets::Area;
pub use snapshot::Snapshot;

use crate::{
    domain::{Failure, Result},
    embedding::Embedder,
    store::{Collection, Feed, News, Store},
};

const POLL_INTERVAL: Duration = Duration::from_millis(500);
const OUT_OF_TOUCH_AFTER: Duration = Duration::from_secs(5);
const STALE_AFTER: Duration = Duration::from_secs(30);
const EXPIRED_AFTER: Duration = Duration::from_secs(15 * 60);

#[derive(Clone, Default)]
pub struct Catalog(watch::Sender<Option<Edition>>);

/// A snapshot, and when the store last confirmed it.
#[derive(Clone)]
pub struct Edition {
    pub snapshot: Arc<Snapshot>,
    confirmed: Instant,
}

impl Edition {
    pub fn age(&self) -> Duration {
        self.confirmed.elapsed()
    }

    pub fn is_in_touch(&self) -> bool {
        self.age() < OUT_OF_TOUCH_AFTER
    }

    /// Whether results must be marked stale. Fails once they are too old to serve at all.
    pub fn is_stale(&self) -> Result<bool> {
        match self.age() {
            age if age > EXPIRED_AFTER => Err(Failure::unavailable("the catalogue has expired")),
            age => Ok(age > STALE_AFTER),
        }
    }
}

impl Catalog {
    pub fn current(&self) -> Option<Edition> {
        self.0.borrow().clone()
    }

    pub async fn loaded(&self) -> Edition {
        loop {
            if let Some(edition) = self.current() {
                return edition;
            }
            let _ = self.0.subscribe().wait_for(Option::is_some).await;
        }
    }

    /// Loads the catalogue and keeps it current. Never returns.
    pub async fn follow(self, store: Store) {
        let mut follower = Follower { feed: store.feed(), store, base: None, due: HashSet::new() };
        let mut failing = false;
        loop {
            match follower.catch_up().await {
                Ok(snapshot) => {
                    if std::mem::take(&mut failing) {
                        tracing::info!("the catalogue follows the store again");
                    }
                    self.0.send_replace(Some(Edition { snapshot, confirmed: Instant::now() }));
                }
                Err(cause) if !std::mem::replace(&mut failing, true) => {
                    tracing::warn!(%cause, "the catalogue has lost touch with the store");
                }
                Err(_) => {}
            }
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    }

    /// Gives knowledge its vectors before anyone has to wait for them. Never returns.
    pub async fn embed_knowledge(self, embedder: Embedder) {
        embedder.loaded().await;
        loop {
            self.loaded().await.snapshot.knowledge.embed_all(&embedder).await;
            tokio::time::sleep(OUT_OF_TOUCH_AFTER).await;
        }
    }
}

struct Follower {
    store: Store,
    feed: Feed,
    /// What `due` applies to. `None` when everything has to be loaded.
    base: Option<Arc<Snapshot>>,
    /// Changes that were heard of, kept until they have been fetched.
    due: HashSet<(Collection, String)>,
}

impl Follower {
    async fn catch_up(&mut self) -> Result<Arc<Snapshot>> {
        match self.feed.poll().await? {
            News::Reload => self.base = None,
            News::Changed(changed) => self.due.extend(changed),
        }
        let snapshot = match &self.base {
            Some(base) if self.due.is_empty() => base.clone(),
            Some(base) => Arc::new(base.updated(&self.store, &self.due).await?),
            None => Arc::new(Snapshot::load(&self.store).await?),
        };
        self.due = HashSet::new();
        Ok(self.base.insert(snapshot).clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_snapshot_is_stale_after_30_seconds_and_refused_after_15_minutes() {
        let snapshot = Arc::new(Snapshot::empty().unwrap());
        let stale_at = |seconds| {
            let confirmed = Instant::now() - Duration::from_secs(seconds);
            Edition { snapshot: snapshot.clone(), confirmed }.is_stale().ok()
        };
        assert_eq!([0, 31, 901].map(stale_at), [Some(false), Some(true), None]);
    }
}
