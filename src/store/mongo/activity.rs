//! How much this process has written lately.
//!
//! Background work is frequent only while there are writes. A free Atlas cluster has a weekly
//! allowance of traffic, which idle replicas would otherwise use up.

use std::{
    collections::VecDeque,
    sync::{Mutex, PoisonError},
    time::{Duration, Instant},
};

use tokio::sync::Notify;

/// A process is busy while it has made this many commits within [`BUSY_WINDOW`].
const BUSY_COMMITS: usize = 3;
const BUSY_WINDOW: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Activity {
    /// The times of the latest commits, oldest first.
    commits: Mutex<VecDeque<Instant>>,
    /// Signalled when a transaction finds that another holds what it needs.
    pub conflicts: Notify,
}

impl Activity {
    pub fn record_commit(&self) {
        let mut commits = self.commits.lock().unwrap_or_else(PoisonError::into_inner);
        if commits.len() == BUSY_COMMITS {
            commits.pop_front();
        }
        commits.push_back(Instant::now());
    }

    pub fn is_busy(&self) -> bool {
        let commits = self.commits.lock().unwrap_or_else(PoisonError::into_inner);
        let recent = commits.iter().filter(|commit| commit.elapsed() < BUSY_WINDOW);
        recent.count() == BUSY_COMMITS
    }
}
