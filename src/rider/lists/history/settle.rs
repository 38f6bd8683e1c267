//! Brings a rider's history and their own lists into agreement.
//!
//! - A row that the app has set to To Do is a correction, which withdraws the stated landings.
//! - A tick that the history lacks, from the app or from stored format 1, is copied into it.
//! - A row that was ticked only to agree with the history takes its date from there, and goes back
//!   to its former status when the landing is withdrawn.

use std::cell::LazyCell;

use super::{RiderTricks, TrackedRow, TrackedTrick, TrackedTricks};
use crate::{
    domain::{LandingDate, Result, TrickStatus},
    records::rider::{HistoryItem, Landing, LandingSource, StoredSpot},
    rider::write::DecisionContext,
};

impl RiderTricks {
    /// Returns the rider's tricks as they are afterwards.
    pub fn settle(&mut self, context: &DecisionContext) -> Result<TrackedTricks> {
        let mut tracked = self.track(context.catalog_tricks);
        for trick in tracked.iter_mut() {
            self.settle_trick(trick, context)?;
        }
        Ok(tracked)
    }

    pub fn settle_trick(
        &mut self,
        trick: &mut TrackedTrick,
        context: &DecisionContext,
    ) -> Result<()> {
        self.take_corrections(trick)?;
        self.copy_tick(trick, context);
        self.update_following_rows(trick, context)
    }

    /// Ticks the row because the trick has been landed elsewhere. Returns whether it was unticked.
    pub fn tick_to_agree(
        &mut self,
        trick: &TrackedTrick,
        row: &TrackedRow,
        context: &DecisionContext,
    ) -> Result<bool> {
        let status = self.lists.fields_at(row.location).map(|fields| fields.status());
        let unticked_status = status.filter(|status| *status != TrickStatus::Complete);
        let Some((status, first)) = unticked_status.zip(self.first_landing(trick)) else {
            return Ok(false);
        };
        let mut edit = self.lists.edit_item(row.location)?;
        edit.tick(first.date, Some(status));
        edit.touch(context.now);
        Ok(true)
    }

    /// Ticks all of the trick's rows, and returns the ids of the lists on which that changed one.
    pub fn tick_all_to_agree(
        &mut self,
        trick: &TrackedTrick,
        context: &DecisionContext,
    ) -> Result<Vec<String>> {
        let mut list_ids = Vec::new();
        for row in &trick.rows {
            if self.tick_to_agree(trick, row, context)? {
                list_ids.push(row.list_id.to_string());
            }
        }
        Ok(list_ids)
    }

    /// Withdraws the trick's stated landings, unless another row is still ticked.
    pub fn withdraw_unless_ticked(&mut self, trick: &TrackedTrick) {
        if self.listed_status(trick) != Some(TrickStatus::Complete) {
            self.withdraw_landings(trick, Landing::is_stated);
        }
    }

    pub fn withdraw_landings(&mut self, trick: &TrackedTrick, is_wrong: impl Fn(&Landing) -> bool) {
        for (position, landing) in self.landings_of(trick) {
            if is_wrong(&landing)
                && let Some(item) = self.history.get_mut(position)
            {
                item.delete();
            }
        }
    }

    /// Parts the history from a list that has turned out to be someone else's. The landings that
    /// came from it are not the rider's, and the ticks that came from the rider are not its own.
    pub fn disown_list(&mut self, list_id: &str, context: &DecisionContext) -> Result<()> {
        for item in &mut self.history {
            if item.landing().is_some_and(|landing| landing.came_from_list(list_id)) {
                item.delete();
            }
        }
        let locations: Vec<_> = self.lists.items(list_id).iter().map(|it| it.location).collect();
        for location in locations {
            let fields = self.lists.fields_at(location);
            if let Some(own_status) = fields.and_then(|fields| fields.status_without_history()) {
                let mut edit = self.lists.edit_item(location)?;
                edit.reset_to(own_status);
                edit.touch(context.now);
            }
        }
        Ok(())
    }

    /// The app changes only a row's status, so a row that it has unticked still shows that it had
    /// been ticked: it has a landing's fields, or a landing names it.
    fn take_corrections(&mut self, trick: &TrackedTrick) -> Result<()> {
        let mut unticked = Vec::new();
        let landings = LazyCell::new(|| self.landings_of(trick));
        for (row, fields) in self.rows_of(trick) {
            let is_named = || landings.iter().any(|(_, landing)| landing.came_from_entry(&row.id));
            if fields.status() == TrickStatus::ToDo && (fields.has_landing_fields() || is_named()) {
                unticked.push(row.clone());
            }
        }
        drop(landings);
        if unticked.is_empty() {
            return Ok(());
        }

        self.withdraw_unless_ticked(trick);
        // With these traces gone, the same correction is not taken a second time.
        for row in &unticked {
            self.lists.edit_item(row.location)?.remove_landing_fields();
        }
        for (position, mut landing) in self.landings_of(trick) {
            if unticked.iter().any(|row| landing.came_from_entry(&row.id))
                && let LandingSource::Stated { entry_id, .. } = &mut landing.source
            {
                *entry_id = None;
                self.replace_landing(position, &landing);
            }
        }
        Ok(())
    }

    fn copy_tick(&mut self, trick: &mut TrackedTrick, context: &DecisionContext) {
        if self.history_of(trick).any(HistoryItem::is_stated_landing) {
            return;
        }
        let mut ticks = Vec::new();
        for (row, fields) in self.rows_of(trick) {
            let date = match (fields.landing_date(), fields.status_without_history()) {
                (Some(date), None) => date,
                // The tick is the rider's own, but its date was another landing's.
                (Some(_), Some(TrickStatus::Complete)) => LandingDate::Unknown,
                _ => continue,
            };
            let source = LandingSource::Stated {
                list_id: Some(row.list_id.clone()),
                entry_id: Some(row.id.clone()),
            };
            ticks.push(Landing { date, spot: fields.spot_id().map(StoredSpot::public), source });
        }

        let earliest_known = ticks.into_iter().min_by_key(|tick| {
            (tick.date == LandingDate::Unknown, tick.date.first_day(), tick.spot.is_none())
        });
        let Some(tick) = earliest_known else { return };
        // A tick that we see only now was made after the session was logged, so it must not take
        // that session's date away.
        if tick.date != LandingDate::Unknown || !self.is_landed(trick) {
            self.add_landing(trick, &tick, context);
        }
    }

    fn update_following_rows(
        &mut self,
        trick: &TrackedTrick,
        context: &DecisionContext,
    ) -> Result<()> {
        if self.rows_of(trick).all(|(_, fields)| fields.status_without_history().is_none()) {
            return Ok(());
        }
        let first_date = self.first_landing_date(trick);
        for row in &trick.rows {
            let Some(fields) = self.lists.fields_at(row.location) else { continue };
            let Some(own_status) = fields.status_without_history() else { continue };
            if fields.landing_date() == first_date {
                continue;
            }
            let mut edit = self.lists.edit_item(row.location)?;
            match first_date {
                Some(date) => edit.tick(date, Some(own_status)),
                None => edit.reset_to(own_status),
            }
            edit.touch(context.now);
        }
        Ok(())
    }

    pub(super) fn add_landing(
        &mut self,
        trick: &mut TrackedTrick,
        landing: &Landing,
        context: &DecisionContext,
    ) {
        let stored = trick.to_stored();
        self.push(trick, HistoryItem::of_landing(context.rider_id, &stored, landing, context.now));
    }

    pub(super) fn replace_landing(&mut self, position: usize, landing: &Landing) {
        if let Some(item) = self.history.get_mut(position) {
            item.set_landing(landing);
        }
    }
}
