//! Checks that a write has not taken a rider's history past a limit, alone or with their lists.

use ahash::{HashSet, HashSetExt, RandomState};

use super::RiderTricks;
use crate::{
    domain::limits::{HISTORY_ITEMS_PER_RIDER, NAMES_BYTES_PER_HISTORY, NAMES_PER_RIDER},
    records::rider::{HistoryItem, TrickFields, TrickWords},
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

    /// A name counts once for each sport that it is stored with.
    fn adds_too_many_names(&self) -> bool {
        let hasher = RandomState::new();
        let hash_of = |words: TrickWords| hasher.hash_one(words);
        let of_items = |are_new: bool| {
            self.history_items().filter(move |it| it.is_new() == are_new).map(HistoryItem::words)
        };

        let of_new_rows = self.lists.new_fields().map(TrickFields::words);
        let added: Vec<u64> = of_new_rows.chain(of_items(true)).map(hash_of).collect();
        if added.is_empty() {
            return false;
        }
        let of_old_rows = self.lists.old_fields().map(TrickFields::words);
        let mut names = HashSet::with_capacity(NAMES_PER_RIDER);
        names.extend(of_old_rows.chain(of_items(false)).map(hash_of));
        let count_before = names.len();
        names.extend(added);
        names.len() > count_before.max(NAMES_PER_RIDER)
    }

    fn history_items(&self) -> impl Iterator<Item = &HistoryItem> {
        self.history.iter().filter(|item| item.exists())
    }
}
