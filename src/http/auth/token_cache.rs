//! What the store lately said of each token, so that a busy host costs it one read in a while.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

use tokio::sync::OnceCell;

use crate::{domain::Digest, records::credentials::Token};

/// A revoked token has to stop working within five seconds.
const MAX_AGE: Duration = Duration::from_secs(4);

/// Requests that come together share one read. It gives `None` for a token that is unknown.
pub type TokenCell = Arc<OnceCell<Option<Arc<Token>>>>;

pub struct TokenCache {
    state: Mutex<CacheState>,
}

struct CacheState {
    /// The keys are hashes, so no token stays in memory, and a long one takes no more room.
    entries: HashMap<String, CacheEntry>,
    swept_at: Instant,
}

struct CacheEntry {
    /// This is before the read began, so a slow read cannot make its answer last longer.
    made_at: Instant,
    cell: TokenCell,
}

impl TokenCache {
    pub fn new() -> Self {
        let state = CacheState { entries: HashMap::new(), swept_at: Instant::now() };
        Self { state: Mutex::new(state) }
    }

    /// The cell is empty if the token has not been read lately.
    pub fn cell_for(&self, token: &str) -> TokenCell {
        let key = Digest::of(&[token]).hex(32);
        let now = Instant::now();
        let is_fresh = |entry: &CacheEntry| now.duration_since(entry.made_at) < MAX_AGE;
        let new_entry = || CacheEntry { made_at: now, cell: TokenCell::default() };

        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        if now.duration_since(state.swept_at) > MAX_AGE {
            state.entries.retain(|_, entry| is_fresh(entry));
            state.entries.shrink_to_fit();
            state.swept_at = now;
        }
        let entry = state.entries.entry(key).or_insert_with(new_entry);
        if !is_fresh(entry) {
            *entry = new_entry();
        }
        entry.cell.clone()
    }
}
