//! Bringing back the folded turns that best fit a message.
//!
//! Reading thousands of turns for every message would be slow, so a process keeps an index of each
//! history that it has served lately. The history's revision shows when another has changed it.

use std::{cell::RefCell, collections::VecDeque};

use anyhow::Result;
use tokio::task::block_in_place;

use crate::companion::{
    Companion,
    model::tokens,
    ranking::{RankingIndex, best_first},
    span::Span,
    threads::{History, Lease, PastTurn, Turn},
};

pub const RECALLED_TURNS: usize = 5;
const PAGE_SIZE: u32 = 1_000;
const EMBEDDING_BATCH: u32 = 20;
/// A turn takes about a kilobyte in an index.
const MAX_CACHED_TURNS: usize = 100_000;
const MAX_CACHED_HISTORIES: usize = 1_000;

/// The most recently used is last.
#[derive(Default)]
pub struct RecallCache {
    indexes: RefCell<VecDeque<TurnIndex>>,
}

#[derive(Default)]
struct TurnIndex {
    label: String,
    revision: String,
    indexed_until: i64,
    keys: Vec<String>,
    ranking: RankingIndex,
}

impl RecallCache {
    pub fn remove(&self, history: &History) {
        self.take(history);
    }

    /// The history's index if that is still true, or else an empty one.
    fn take(&self, history: &History) -> TurnIndex {
        let mut indexes = self.indexes.borrow_mut();
        let place = indexes.iter().position(|index| index.label == history.label);
        match place.and_then(|place| indexes.remove(place)) {
            Some(index) if index.revision == history.revision => index,
            _ => TurnIndex {
                label: history.label.clone(),
                revision: history.revision.clone(),
                ..TurnIndex::default()
            },
        }
    }

    fn keep(&self, index: TurnIndex) {
        let mut indexes = self.indexes.borrow_mut();
        let mut turn_count: usize = indexes.iter().map(|index| index.keys.len()).sum();
        while turn_count > MAX_CACHED_TURNS || indexes.len() >= MAX_CACHED_HISTORIES {
            turn_count -= indexes.pop_front().map_or(turn_count, |index| index.keys.len());
        }
        indexes.push_back(index);
    }
}

impl TurnIndex {
    /// Adds the turns that have been folded since it was last used.
    async fn catch_up(&mut self, lease: &Lease<'_>, history: &History) -> Result<()> {
        while self.indexed_until < history.folded_until {
            let page = lease.past_turns_after(history, self.indexed_until, PAGE_SIZE).await?;
            let last_read = page.last().map_or(i64::MAX, |past| past.position);
            self.indexed_until = last_read.min(history.folded_until);
            block_in_place(|| {
                for past in page.iter().filter(|past| past.position <= history.folded_until) {
                    self.keys.push(past.turn.key.clone());
                    self.ranking.add(&searched_text(&past.turn), Vec::from_iter(past.vector()));
                }
            });
        }
        Ok(())
    }
}

impl Companion {
    /// The folded turns that best fit `message`, oldest first.
    pub async fn recall_turns(
        &self,
        lease: &Lease<'_>,
        history: &History,
        message: &str,
        parent: &Span,
    ) -> Result<Vec<Turn>> {
        let span = parent.step("recall turns");
        let mut index = self.recall_cache.take(history);
        index.catch_up(lease, history).await?;
        span.set_count("trickbook.turns.searched", index.keys.len());

        let mut keys = Vec::new();
        if !index.keys.is_empty() {
            let meaning = self.embeddings.embed(message).await;
            let ranked = best_first(&index.ranking.scores(message, meaning.as_ref()));
            let best = ranked.into_iter().take(RECALLED_TURNS);
            keys.extend(best.filter_map(|place| index.keys.get(place).cloned()));
            self.recall_cache.keep(index);
        }

        let recalled = lease.past_turns_by_key(&keys).await?;
        let recalled: Vec<Turn> = recalled.into_iter().map(|past| past.turn).collect();
        span.set_count("trickbook.turns.recalled", recalled.len());
        span.set_tokens(
            recalled.iter().map(|turn| tokens::count(&searched_text(turn))).sum(),
            None,
        );
        Ok(recalled)
    }

    /// Stores a vector for each finished turn that lacks one. Without the model, they wait.
    pub async fn embed_past_turns(&self, lease: &Lease<'_>, history: &mut History) -> Result<()> {
        while self.embeddings.is_available().await {
            let batch =
                lease.past_turns_after(history, history.embedded_until, EMBEDDING_BATCH).await?;
            let Some(last) = batch.last() else { break };
            let keys: Vec<String> = batch.iter().map(|past| past.turn.key.clone()).collect();
            let mut vectors = Vec::new();
            for past in &batch {
                vectors.push(self.embeddings.embed(&searched_text(&past.turn)).await);
            }

            let vector_of = |past: &PastTurn| {
                let place = keys.iter().position(|key| *key == past.turn.key)?;
                vectors.get(place)?.clone()
            };
            let stored = lease.update_past_turns(history, &keys, |history, turns| {
                for past in turns {
                    if let Some(vector) = vector_of(past) {
                        past.set_vector(&vector);
                    }
                    if past.position <= history.folded_until {
                        history.mark_folded_turns_changed();
                    }
                }
                history.embedded_until = last.position;
            });
            stored.await?;
        }
        Ok(())
    }
}

fn searched_text(turn: &Turn) -> String {
    format!("{}\n{}", turn.own_words(), turn.reply())
}
