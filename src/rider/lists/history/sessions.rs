//! Keeps the history's landings from sessions in step with the diary.
//!
//! One session touches a few tricks, so only those are gathered and settled again.

use std::collections::BTreeSet;

use ahash::{HashMap, HashSet};

use super::{RiderTricks, TrackedTrick, TrackedTricks};
use crate::{
    catalog::tricks::TrickCatalog,
    domain::Result,
    records::rider::{HistoryItem, Landing, StoredTrick},
    rider::write::DecisionContext,
};

/// The tricks whose landings have changed.
pub struct TouchedTricks {
    /// Those that had a landing, as they were then.
    pub landed_before: Vec<TrackedTrick>,
    /// Where they are among the tracked tricks now.
    pub positions: BTreeSet<usize>,
}

struct LandingEdits<'a> {
    /// By position in the history. `None` removes the item.
    changed: HashMap<usize, Option<Landing>>,
    added: Vec<(&'a StoredTrick, Landing)>,
}

impl RiderTricks {
    /// Makes the history's landings from sessions be exactly these. `tracked` must be settled, and
    /// is settled again afterwards.
    pub fn set_session_landings(
        &mut self,
        tracked: &mut TrackedTricks,
        landings: Vec<(&StoredTrick, Landing)>,
        context: &DecisionContext,
    ) -> Result<TouchedTricks> {
        let catalog_tricks = context.catalog_tricks;
        let edits = self.edits_towards(landings);
        let mut positions = edits.touched_in(tracked, catalog_tricks);
        let removes_any = edits.changed.values().any(Option::is_none);
        if removes_any {
            positions = self.with_namesakes(tracked, positions, catalog_tricks);
        }
        let touched = positions.iter().filter_map(|position| tracked.get(*position));
        let landed_before = touched.filter(|trick| self.is_landed(trick)).cloned().collect();

        for (position, landing) in edits.changed {
            match (self.history.get_mut(position), landing) {
                (Some(item), Some(landing)) => item.set_landing(&landing),
                (Some(item), None) => item.delete(),
                (None, _) => {}
            }
        }
        // A trick may have had its sport from an item that is gone now.
        if removes_any {
            positions = self.regather(tracked, &positions, catalog_tricks);
        }
        for (trick, landing) in edits.added {
            let item = HistoryItem::of_landing(context.rider_id, trick, &landing, context.now);
            let position = tracked.position_for(catalog_tricks, item.id(), &trick.words());
            if let Some(trick) = tracked.get_mut(position) {
                self.push(trick, item);
            }
            positions.insert(position);
        }

        for position in &positions {
            if let Some(trick) = tracked.get_mut(*position) {
                self.settle_trick(trick, context)?;
            }
        }
        Ok(TouchedTricks { landed_before, positions })
    }

    fn edits_towards<'a>(&self, mut landings: Vec<(&'a StoredTrick, Landing)>) -> LandingEdits<'a> {
        let mut missing: HashMap<_, _> =
            landings.iter().enumerate().map(|(at, (trick, _))| (trick.words(), at)).collect();
        let mut changed = HashMap::default();
        for (position, item) in self.history.iter().enumerate() {
            if !item.is_landing() || item.is_stated_landing() {
                continue;
            }
            let wanted = missing.remove(&item.words()).and_then(|at| landings.get(at));
            let wanted = wanted.map(|(_, landing)| landing);
            if item.landing().as_ref() != wanted {
                changed.insert(position, wanted.cloned());
            }
        }
        landings.retain(|(trick, _)| missing.contains_key(&trick.words()));
        LandingEdits { changed, added: landings }
    }

    /// Adds every trick that a row or an item of these could have joined, and so on from there.
    fn with_namesakes(
        &self,
        tracked: &TrackedTricks,
        mut positions: BTreeSet<usize>,
        catalog_tricks: &TrickCatalog,
    ) -> BTreeSet<usize> {
        let mut unvisited = Vec::from_iter(positions.iter().copied());
        while let Some(trick) = unvisited.pop().and_then(|position| tracked.get(position)) {
            let of_rows = self.rows_of(trick).map(|(_, fields)| fields.words());
            for words in of_rows.chain(self.history_of(trick).map(HistoryItem::words)) {
                let identity = tracked.identify(catalog_tricks, &words);
                unvisited
                    .extend(tracked.sharing_a_key(&identity).filter(|it| positions.insert(*it)));
            }
        }
        positions
    }

    /// Takes these tricks apart, and gathers what is left of them in the order of [`Self::track`].
    /// Returns the positions of the tricks that come of it.
    fn regather(
        &self,
        tracked: &mut TrackedTricks,
        positions: &BTreeSet<usize>,
        catalog_tricks: &TrickCatalog,
    ) -> BTreeSet<usize> {
        let mut locations = HashSet::default();
        let mut items = BTreeSet::new();
        for position in positions {
            let old = tracked.get_mut(*position).map(std::mem::take).unwrap_or_default();
            locations.extend(old.rows.iter().map(|row| row.location));
            items.extend(old.history);
        }

        let mut gathered = BTreeSet::new();
        if !locations.is_empty() {
            let rows = self.lists.own_items().filter(|row| locations.contains(&row.location));
            gathered.extend(rows.map(|row| tracked.add_row(catalog_tricks, &row)));
        }
        gathered.extend(
            items.into_iter().filter_map(|it| self.track_item(tracked, it, catalog_tricks)),
        );
        gathered
    }
}

impl LandingEdits<'_> {
    fn touched_in(&self, tracked: &TrackedTricks, catalog: &TrickCatalog) -> BTreeSet<usize> {
        let mut positions = BTreeSet::new();
        for (position, trick) in tracked.iter().enumerate() {
            if trick.history.iter().any(|item| self.changed.contains_key(item)) {
                positions.insert(position);
            }
        }
        for (trick, _) in &self.added {
            positions.extend(tracked.positions_of(&tracked.identify(catalog, &trick.words())));
        }
        positions
    }
}
