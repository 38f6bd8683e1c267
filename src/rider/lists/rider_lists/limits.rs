//! Checks that a write has not taken a rider's lists past a limit.
//!
//! The app knows none of our limits, and may have stored more. So a write checks only what it has
//! made larger, and a rider who is over a limit can still read, edit and remove.

use super::RiderLists;
use crate::{
    domain::limits::{
        LISTS_PER_RIDER, NAME_CHARS, NAMES_BYTES_PER_RIDER, NOTES_BYTES_PER_RIDER, TRICKS_PER_LIST,
        TRICKS_PER_RIDER,
    },
    rider::{RiderError, RiderResult},
};

/// The totals that are limited for each rider.
#[derive(Clone, Copy)]
pub struct ListsSize {
    tricks: usize,
    notes_bytes: usize,
}

impl RiderLists {
    pub fn check_list_count(&self) -> RiderResult<()> {
        if self.iter().count() > LISTS_PER_RIDER {
            return Err(RiderError::TooManyLists);
        }
        Ok(())
    }

    pub fn check_list_length(&self, list_id: &str) -> RiderResult<()> {
        if self.items(list_id).len() > TRICKS_PER_LIST {
            return Err(RiderError::TooManyTricksOnList);
        }
        Ok(())
    }

    /// All of the lists' tricks must have been loaded.
    pub fn check_trick_count(&self) -> RiderResult<()> {
        if self.element_count() > TRICKS_PER_RIDER {
            return Err(RiderError::TooManyTricks);
        }
        // The names of a few tricks cannot reach the limit, so an ordinary add does not read them.
        let most_bytes = self.element_count() * NAME_CHARS * char::MAX_LEN_UTF8;
        let names_bytes =
            || self.all_fields().filter_map(|it| Some(it.name()?.len())).sum::<usize>();
        if most_bytes > NAMES_BYTES_PER_RIDER && names_bytes() > NAMES_BYTES_PER_RIDER {
            return Err(RiderError::NamesTooLong);
        }
        Ok(())
    }

    /// All of the lists' tricks must have been loaded. A clip's link counts as a note.
    pub fn size(&self) -> ListsSize {
        let notes_bytes = self.all_fields().map(|fields| fields.details_bytes()).sum();
        ListsSize { tricks: self.element_count(), notes_bytes }
    }

    /// Fails if a total has grown and is now past its limit.
    pub fn check_growth_since(&self, before: ListsSize) -> RiderResult<()> {
        let after = self.size();
        if after.tricks > before.tricks {
            self.check_trick_count()?;
        }
        if after.notes_bytes > before.notes_bytes.max(NOTES_BYTES_PER_RIDER) {
            return Err(RiderError::TooManyNotes);
        }
        Ok(())
    }
}
