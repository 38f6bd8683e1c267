//! A rider's lists together with the history of their tricks.
//!
//! Progress belongs to the rider and the trick, and is kept in the history. A row on a list is the
//! app's checkbox. The app ticks and unticks rows without telling us, so every read and write
//! begins by settling the two: see [`RiderTricks::settle`]. A list that has a person is someone
//! else's, and takes no part in this.

mod details;
mod landings;
mod limits;
mod sessions;
mod settle;
mod standing;
mod tracked;

pub use landings::{LandingOutcome, LandingReport};
pub use tracked::{TrackedRow, TrackedTrick, TrackedTricks};

use super::RiderLists;
use crate::{
    catalog::tricks::TrickCatalog,
    domain::Result,
    records::{
        Record,
        rider::{HistoryItem, UndoData},
    },
    rider::write::{DecisionContext, Edits},
    store::Change,
};

#[derive(Default)]
pub struct RiderTricks {
    pub lists: RiderLists,
    /// Items are only ever pushed or marked as deleted, so their positions stay valid.
    history: Vec<HistoryItem>,
    /// Changes that follow from others, and that an undo works out afresh.
    derived_changes: Vec<Change>,
}

impl RiderTricks {
    /// All of the lists' tricks must have been loaded.
    pub fn new(lists: RiderLists, history: Vec<HistoryItem>) -> Self {
        Self { lists, history, derived_changes: Vec::new() }
    }

    pub fn into_lists(self) -> RiderLists {
        self.lists
    }

    /// Takes in what the app has done. A decision calls this before it edits anything.
    pub fn catch_up(&mut self, context: &DecisionContext) -> Result<TrackedTricks> {
        let tracked = self.settle(context)?;
        self.mark_changes_as_derived();
        Ok(tracked)
    }

    /// Keeps the edits that have been made so far out of the write's undo data.
    pub fn mark_changes_as_derived(&mut self) {
        self.derived_changes.extend(self.lists.take_changes());
        self.derived_changes.extend(self.history.iter_mut().filter_map(Record::take_change));
    }

    /// Returns `None` if a record has changed since the write that is being undone.
    pub fn reverse(&mut self, undo: &UndoData) -> Option<()> {
        self.lists.reverse(undo)?;
        undo.reverse_among(&mut self.history)
    }

    pub fn track(&self, catalog_tricks: &TrickCatalog) -> TrackedTricks {
        let count = self.lists.loaded_count().max(self.history.len());
        let mut tracked = TrackedTricks::with_capacity(count);
        for item in self.lists.own_items() {
            tracked.add_row(catalog_tricks, &item);
        }
        for position in 0..self.history.len() {
            self.track_item(&mut tracked, position, catalog_tricks);
        }
        tracked
    }

    /// Gives the history's item at `position` to its trick, and returns that trick's position.
    fn track_item(
        &self,
        tracked: &mut TrackedTricks,
        position: usize,
        catalog_tricks: &TrickCatalog,
    ) -> Option<usize> {
        let item = self.history.get(position).filter(|item| item.exists())?;
        let trick = tracked.position_for(catalog_tricks, item.id(), &item.words());
        tracked.get_mut(trick)?.history.push(position);
        Some(trick)
    }

    fn push(&mut self, trick: &mut TrackedTrick, item: HistoryItem) {
        trick.history.push(self.history.len());
        self.history.push(item);
    }
}

impl From<RiderTricks> for Edits {
    fn from(tricks: RiderTricks) -> Self {
        let mut edits = Self::from(tricks.lists);
        edits.changes.extend(tricks.history.into_iter().filter_map(Record::into_change));
        edits.derived_changes = tricks.derived_changes;
        edits
    }
}
