//! What a tracked trick's rows and history say of it.

use super::{RiderTricks, TrackedRow, TrackedTrick};
use crate::{
    domain::{LandingDate, TrickStatus},
    records::rider::{HistoryItem, Landing, TrickFields},
};

impl RiderTricks {
    /// Each of the trick's rows, with its fields as they are now.
    pub fn rows_of<'s>(
        &'s self,
        trick: &'s TrackedTrick,
    ) -> impl Iterator<Item = (&'s TrackedRow, TrickFields<'s>)> {
        trick.rows.iter().filter_map(|row| Some((row, self.lists.fields_at(row.location)?)))
    }

    pub(super) fn history_of(&self, trick: &TrackedTrick) -> impl Iterator<Item = &HistoryItem> {
        trick.history.iter().filter_map(|position| self.history.get(*position))
    }

    /// The furthest status of the trick's rows, or `None` if it is on no list.
    pub fn listed_status(&self, trick: &TrackedTrick) -> Option<TrickStatus> {
        self.rows_of(trick).map(|(_, fields)| fields.status()).max()
    }

    /// Earliest first, each with its position in the history. On one day, what the rider stated
    /// comes before a session.
    pub fn landings_of(&self, trick: &TrackedTrick) -> Vec<(usize, Landing)> {
        let landing_at =
            |&position: &usize| Some((position, self.history.get(position)?.landing()?));
        let mut landings: Vec<(usize, Landing)> =
            trick.history.iter().filter_map(landing_at).collect();
        landings.sort_by_key(|(_, landing)| (landing.date.first_day(), !landing.is_stated()));
        landings
    }

    pub fn first_landing(&self, trick: &TrackedTrick) -> Option<Landing> {
        let mut landings = self.landings_of(trick).into_iter().map(|(_, landing)| landing);
        let mut first = landings.next()?;
        // A tick seldom says where, and that day's session usually does.
        if first.spot.is_none() && first.date.instant().is_some() {
            let mut same_day = landings.filter(|it| it.date.first_day() == first.date.first_day());
            first.spot = same_day.find_map(|landing| landing.spot);
        }
        Some(first)
    }

    /// The date of [`Self::first_landing`], for a caller that asks it of every trick.
    pub fn first_landing_date(&self, trick: &TrackedTrick) -> Option<LandingDate> {
        match trick.history.as_slice() {
            [only] => self.history.get(*only)?.landing_date(),
            _ => self.landings_of(trick).first().map(|(_, landing)| landing.date),
        }
    }

    pub fn is_landed(&self, trick: &TrackedTrick) -> bool {
        self.history_of(trick).any(HistoryItem::is_landing)
    }
}
