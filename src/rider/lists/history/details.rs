//! Carries a trick's notes and clip from one of the rider's lists to another.
//!
//! A move is two calls, in either order. If the new row is there first, it takes them over when the
//! old one goes. Otherwise they wait in the history. They never pass to a public list.

use ahash::HashSet;

use super::{RiderTricks, TrackedTrick, TrackedTricks};
use crate::{
    domain::{
        Result,
        limits::{HISTORY_ITEMS_PER_RIDER, NAMES_BYTES_PER_HISTORY, NOTES_BYTES_PER_HISTORY},
    },
    records::rider::{HistoryItem, KeptDetails},
    rider::{lists::ItemLocation, write::DecisionContext},
};

impl RiderTricks {
    /// Saves the details of rows that are about to be removed. Those of a trick that has no other
    /// private row are kept if it has been landed, or if `keeps_unlanded` is set. Returns the names
    /// of the tricks whose details the history had no room for.
    pub fn pass_on_details(
        &mut self,
        tracked: &mut TrackedTricks,
        removed: &[ItemLocation],
        keeps_unlanded: bool,
        context: &DecisionContext,
    ) -> Result<Vec<String>> {
        let removed: HashSet<ItemLocation> = removed.iter().copied().collect();
        let kept = self.history.iter().filter_map(HistoryItem::details);
        let mut kept_bytes: usize = kept.map(|details| details.bytes()).sum();
        let mut history_len = self.history_len();
        let mut names_bytes = self.history_names_bytes();
        let mut not_kept = Vec::new();

        for trick in tracked.iter_mut() {
            let mut details = KeptDetails::default();
            for (_, fields) in
                self.rows_of(trick).filter(|(row, _)| removed.contains(&row.location))
            {
                details = details.or(fields.details());
            }
            if details.is_empty() {
                continue;
            }
            let mut others = trick.rows.iter().filter(|row| !removed.contains(&row.location));
            if let Some(heir) = others.find(|row| !row.is_public) {
                self.lists.edit_item(heir.location)?.fill_details(details);
                continue;
            }
            if !keeps_unlanded && !self.is_landed(trick) {
                continue;
            }

            let has_room = history_len < HISTORY_ITEMS_PER_RIDER
                && names_bytes + trick.name.len() <= NAMES_BYTES_PER_HISTORY
                && kept_bytes + details.bytes() <= NOTES_BYTES_PER_HISTORY;
            if has_room {
                kept_bytes += details.bytes();
                history_len += 1;
                names_bytes += trick.name.len();
                let details = details.or(self.take_details(trick));
                self.keep_details(trick, &details, context);
            } else {
                not_kept.push(trick.name.to_string());
            }
        }
        Ok(not_kept)
    }

    /// The details that are waiting for the trick's next row.
    pub fn kept_details(&self, trick: &TrackedTrick) -> KeptDetails {
        let kept = self.history_of(trick).filter_map(HistoryItem::details);
        kept.fold(KeptDetails::default(), KeptDetails::or)
    }

    /// Like [`Self::kept_details`], and removes them from the history.
    pub fn take_details(&mut self, trick: &TrackedTrick) -> KeptDetails {
        let details = self.kept_details(trick);
        for position in &trick.history {
            if let Some(item) = self.history.get_mut(*position).filter(|it| it.details().is_some())
            {
                item.delete();
            }
        }
        details
    }

    pub fn keep_details(
        &mut self,
        trick: &mut TrackedTrick,
        details: &KeptDetails,
        context: &DecisionContext,
    ) {
        if !details.is_empty() {
            let stored = trick.to_stored();
            let item = HistoryItem::of_details(context.rider_id, &stored, details, context.now);
            self.push(trick, item);
        }
    }
}
