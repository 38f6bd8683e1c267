//! The catalogue's tricks.
//!
//! | File | Answers |
//! |---|---|
//! | `naming` | Which trick is exactly this name? Writes rely on it, so it never guesses |
//! | `grammar` | Which stance, side and base tricks is this name made of? |
//! | `lesson` | How is a variant taught? |
//! | `terrain` | Where can a trick be done? |
//! | `repertoire` | What has this rider landed? |
//! | `search` | Which tricks fit these words? It forgives what it can |
//! | `graph` | What does a trick need, and what does it lead to? |
//! | `recommend` | What should this rider learn next? |
//! | `similar` | Which tricks are like this one? |

mod grammar;
mod graph;
mod lesson;
mod naming;
mod recommend;
mod repertoire;
mod search;
mod similar;
mod terrain;

use std::{cmp::Reverse, sync::Arc};

use ahash::{HashMap, HashSet};

pub use grammar::{Meanings, Reading};
pub use recommend::Recommendation;
pub use repertoire::Repertoire;
pub use search::TrickSearch;
pub use similar::SimilarTrick;
pub use terrain::terrain_of;

use super::index::SearchIndex;
use crate::domain::{Sport, Vocabulary, records::Trick};
use naming::TrickNames;

/// There are few tricks and every write looks them up, so they have maps beside their index.
pub struct TrickCatalog {
    index: SearchIndex<Trick>,
    /// The easiest come first, in an order that all replicas share.
    all: Vec<Arc<Trick>>,
    by_id: HashMap<String, Arc<Trick>>,
    names: TrickNames,
    /// From a trick's id to the tricks that it leads to.
    next_steps: HashMap<String, Vec<Arc<Trick>>>,
    built_on_ollie: HashSet<String>,
}

impl TrickCatalog {
    pub(super) fn new(index: SearchIndex<Trick>) -> Self {
        let mut records: Vec<_> = index.records().collect();
        records.sort_by_key(|indexed| indexed.rank(0));
        let all: Vec<_> = records.into_iter().map(|indexed| indexed.record.clone()).collect();
        let by_id = all.iter().map(|trick| (trick.id.clone(), trick.clone())).collect();
        let names = TrickNames::new(&all);

        let (next_steps, built_on_ollie) = Default::default();
        let mut catalog = Self { index, all, by_id, names, next_steps, built_on_ollie };
        catalog.next_steps = catalog.find_next_steps();
        catalog.built_on_ollie = catalog.find_built_on_ollie();
        catalog
    }

    #[cfg(test)]
    pub fn from_records(tricks: Vec<Trick>) -> Self {
        Self::new(SearchIndex::default().updated(&[], tricks))
    }

    pub(super) fn index(&self) -> &SearchIndex<Trick> {
        &self.index
    }

    /// Every trick, the easiest first.
    pub fn all(&self) -> &[Arc<Trick>] {
        &self.all
    }

    pub fn get(&self, id: &str) -> Option<&Arc<Trick>> {
        self.by_id.get(id)
    }

    /// The sport that has the most tricks.
    pub fn largest_sport(&self) -> Option<Sport> {
        let count = |sport| self.all.iter().filter(|trick| trick.sport == Some(sport)).count();
        Sport::all().min_by_key(|sport| Reverse(count(*sport)))
    }
}

/// The app may have a sport that we do not know, and then only the category says which it is.
fn is_same_sport(a: &Trick, b: &Trick) -> bool {
    a.sport == b.sport && (a.sport.is_some() || a.category == b.category)
}

/// With no sport given, every trick fits.
fn fits_sport(trick: &Trick, sport: Option<Sport>) -> bool {
    sport.is_none() || trick.sport == sport
}
