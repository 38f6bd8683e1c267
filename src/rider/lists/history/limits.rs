//! Checks that a write has not taken a rider's history past a limit, alone or with their lists.

use ahash::{HashSet, HashSetExt};

use super::RiderTricks;
use crate::{
    domain::limits::{HISTORY_ITEMS_PER_RIDER, NAMES_BYTES_PER_HISTORY, NAMES_PER_RIDER},
    records::{
        Record,
        rider::{HistoryItem, TrickFields},
    },
    rider::{RiderError, RiderResult},
};

impl RiderTricks {
    pub fn history_len(&self) -> usize {
        self.history_items().count()
    }

    pub(super) fn history_names_bytes(&self) -> usize {
        self.history_items().map(HistoryItem::name_bytes).sum()
    }

    /// Fails if the history has grown from `len_before` and is now past a limit, or if a row or an
    /// item has been added with one name too many.
    pub fn check_history_growth(&self, len_before: usize) -> RiderResult<()> {
        let len = self.history_len();
        let is_over = || {
            len > HISTORY_ITEMS_PER_RIDER || self.history_names_bytes() > NAMES_BYTES_PER_HISTORY
        };
        if len > len_before && is_over() {
            return Err(RiderError::TooManyLandings);
        }
        let may_have_too_many = len + self.lists.element_count() > NAMES_PER_RIDER;
        if may_have_too_many && self.adds_too_many_names() {
            return Err(RiderError::TooManyNames);
        }
        Ok(())
    }

    fn adds_too_many_names(&self) -> bool {
        let adds_any = self.lists.has_new_entries() || self.history_items().any(Record::is_new);
        if !adds_any {
            return false;
        }
        let count = name_count(self.lists.all_fields(), self.history_items());
        let stored_items = self.history.iter().filter(|item| !item.is_new());
        count > NAMES_PER_RIDER && count > name_count(self.lists.stored_fields(), stored_items)
    }

    fn history_items(&self) -> impl Iterator<Item = &HistoryItem> {
        self.history.iter().filter(|item| item.exists())
    }
}

/// A name counts once for each sport that it is stored with, and once more if it is without any.
fn name_count<'a>(
    rows: impl Iterator<Item = TrickFields<'a>>,
    items: impl Iterator<Item = &'a HistoryItem>,
) -> usize {
    let all_words = rows.map(TrickFields::words).chain(items.map(HistoryItem::words));
    let mut names = HashSet::with_capacity(NAMES_PER_RIDER);
    names.extend(all_words.map(|words| (words.name, words.sport)));
    names.len()
}
