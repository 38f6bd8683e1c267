//! Writes the landings that a rider reports into the history.

use jiff::Timestamp;

use super::{RiderTricks, TrackedRow, TrackedTrick};
use crate::{
    domain::{LandingDate, Result, TrickStatus},
    records::rider::{HistoryItem, Landing, LandingSource, StoredSpot},
    rider::write::DecisionContext,
};

/// What a rider says of a landing.
pub struct LandingReport<'a> {
    /// `None` means just now.
    pub date: Option<LandingDate>,
    pub spot: Option<&'a StoredSpot>,
    /// The rows that the report is about.
    pub rows: &'a [TrackedRow],
}

#[derive(Clone, Copy, PartialEq)]
pub enum LandingOutcome {
    /// The report has made the trick's first landing, or changed it.
    First,
    /// The trick had been landed before, and that landing stands.
    Later,
}

impl LandingReport<'_> {
    fn to_landing(&self, now: Timestamp) -> Landing {
        let row = self.rows.first();
        Landing {
            date: self.date.unwrap_or(LandingDate::At(now)),
            spot: self.spot.cloned(),
            source: LandingSource::Stated {
                list_id: row.map(|row| row.list_id.clone()),
                entry_id: row.map(|row| row.id.clone()),
            },
        }
    }
}

impl RiderTricks {
    /// Records that the trick was landed, and ticks the report's rows. An earlier or more exact
    /// date replaces the one that is known. A later one is kept beside it.
    pub fn report_landing(
        &mut self,
        trick: &mut TrackedTrick,
        report: &LandingReport,
        context: &DecisionContext,
    ) -> Result<LandingOutcome> {
        let landings_before = self.landings_of(trick);
        self.merge_report(trick, report, context);
        let landings = self.landings_of(trick);
        let Some((_, first)) = landings.first() else { return Ok(LandingOutcome::Later) };
        let is_first = landings.first() != landings_before.first();

        for row in report.rows {
            let Some(fields) = self.lists.fields_at(row.location) else { continue };
            let is_ticked = fields.status() == TrickStatus::Complete;
            if is_ticked && !is_first && fields.status_without_history().is_none() {
                continue;
            }
            // Unless the date is this report's own, the row must go on following the history.
            let status_without_history = (!is_first).then_some(TrickStatus::Complete);
            self.lists.edit_item(row.location)?.tick(first.date, status_without_history);
        }
        Ok(if is_first { LandingOutcome::First } else { LandingOutcome::Later })
    }

    fn merge_report(
        &mut self,
        trick: &mut TrackedTrick,
        report: &LandingReport,
        context: &DecisionContext,
    ) {
        let reported = report.to_landing(context.now);
        let mut landings = self.landings_of(trick);
        if reported.date == LandingDate::Unknown && !landings.is_empty() {
            return;
        }
        landings.retain(|(_, landing)| landing.is_stated());
        let Some((position, first)) = landings.first() else {
            return self.add_landing(trick, &reported, context);
        };

        let is_better_date = report.date.is_some_and(|date| date.improves_on(first.date));
        let is_same_day = reported.date.first_day() == first.date.first_day();
        if is_better_date || (is_same_day && first.spot.is_none()) {
            let date = if is_better_date { reported.date } else { first.date };
            let spot = reported.spot.or(first.spot.clone());
            return self.replace_landing(*position, &Landing { date, spot, ..first.clone() });
        }

        // A later landing is worth keeping for its place, or in case the first one's list turns
        // out to be someone else's.
        let stated = || landings.iter().map(|(_, landing)| landing);
        let spot_id = |landing: &Landing| landing.spot.as_ref().and_then(|spot| spot.id.clone());
        let is_new_place =
            reported.spot.is_some() && stated().all(|it| spot_id(it) != spot_id(&reported));
        let is_known_list = |row: &TrackedRow| stated().any(|it| it.came_from_list(&row.list_id));
        let is_ticked = |row: &TrackedRow| {
            self.lists.fields_at(row.location).is_some_and(|it| it.landing_date().is_some())
        };
        let is_new_list =
            !report.rows.iter().any(is_known_list) && !report.rows.iter().all(is_ticked);
        if is_new_place || is_new_list {
            self.add_landing(trick, &reported, context);
        }
    }

    /// Changes the date or the place of the first landing that the rider stated. `report.date` may
    /// be later than the known one, and `None` keeps it.
    pub fn correct_landing(
        &mut self,
        trick: &mut TrackedTrick,
        report: &LandingReport,
        context: &DecisionContext,
    ) -> Result<()> {
        let first_stated = self.landings_of(trick).into_iter().find(|(_, it)| it.is_stated());
        match first_stated {
            Some((position, mut landing)) => {
                landing.date = report.date.unwrap_or(landing.date);
                landing.spot = report.spot.cloned().or(landing.spot);
                self.replace_landing(position, &landing);
                let first_day = landing.date.first_day();
                self.withdraw_landings(trick, |it| {
                    it.is_stated() && it.date.first_day() < first_day
                });
            }
            None if report.date.is_some() => {
                self.add_landing(trick, &report.to_landing(context.now), context);
            }
            None => {}
        }

        let Some(date) = report.date else { return Ok(()) };
        for row in report.rows {
            let Some(fields) = self.lists.fields_at(row.location) else { continue };
            if fields.landing_date().is_some() && fields.status_without_history().is_none() {
                self.lists.edit_item(row.location)?.tick(date, None);
            }
        }
        Ok(())
    }

    /// Removes the place from every landing of the trick that the rider stated.
    pub fn clear_landing_spots(&mut self, trick: &TrackedTrick) {
        for (position, landing) in self.landings_of(trick) {
            if landing.is_stated() {
                self.replace_landing(position, &Landing { spot: None, ..landing });
            }
        }
    }

    /// When the history first had a landing of the trick, whatever date that landing has.
    pub fn known_as_landed_since(&self, trick: &TrackedTrick) -> Option<Timestamp> {
        self.history_of(trick).filter(|item| item.is_landing()).map(HistoryItem::recorded_at).min()
    }

    pub fn has_history_since(&self, instant: Timestamp) -> bool {
        self.history.iter().any(|item| item.recorded_at() > instant)
    }

    /// Withdraws the landings that were recorded after `instant` from an entry that `is_wrong`.
    pub fn withdraw_copies_since(&mut self, instant: Timestamp, is_wrong: impl Fn(&str) -> bool) {
        for item in self.history.iter_mut().filter(|item| item.recorded_at() > instant) {
            if let Some(Landing { source, .. }) = item.landing()
                && let LandingSource::Stated { entry_id: Some(entry_id), .. } = source
                && is_wrong(&entry_id)
            {
                item.delete();
            }
        }
    }
}
