//! Changes a trick's status, landing, notes, spot or clip, on its rows and in the rider's history.

mod find;

pub use find::TrickRef;

use super::{
    ListRef, RiderTricks, TrackedTrick, TrackedTricks, TrickIdentity,
    history::{LandingOutcome, LandingReport, TrackedRow},
};
use crate::{
    domain::{LandingDate, Result, Sport, TrickDetail, TrickStatus},
    records::rider::{Landing, RiderSession, StoredSpot, TrickFields, TrickWords},
    rider::{
        Rider, RiderError, RiderResult, RiderWrite,
        write::{DecisionContext, Edits},
    },
};
use find::{FoundRow, RowSearch};

/// Whatever is `None` stays as it is.
pub struct UpdateTrick {
    pub trick: TrickRef,
    /// Limits the update to one list.
    pub list: Option<ListRef>,
    pub sport: Option<Sport>,
    pub status: Option<TrickStatus>,
    /// With a status, these two report a landing. With none, they correct the first one.
    pub landed_on: Option<LandingDate>,
    /// A spot's id, or its name.
    pub spot_id: Option<String>,
    pub notes: Option<String>,
    pub clip_url: Option<String>,
    /// The details to remove.
    pub clear: Vec<TrickDetail>,
}

pub struct UpdateTrickRecords {
    pub tricks: RiderTricks,
    pub spot: Option<StoredSpot>,
}

impl From<UpdateTrickRecords> for Edits {
    fn from(records: UpdateTrickRecords) -> Self {
        records.tricks.into()
    }
}

pub struct TrickUpdated {
    /// The row that takes the notes. It is `None` for a landed trick that is on no list.
    pub id: Option<String>,
    pub name: String,
    pub list_titles: Vec<String>,
    /// Whose list it is, if not the rider's own.
    pub person: Option<String>,
    pub before: RowDetails,
    pub after: RowDetails,
    /// Whether any row or landing has changed, even one that `after` does not show.
    pub changed: bool,
    pub landing: Option<LandingAfterUpdate>,
}

/// A trick as one of its rows shows it. On an own list, the date is that of the first landing.
#[derive(Clone, Default, PartialEq)]
pub struct RowDetails {
    pub status: TrickStatus,
    pub landed_on: Option<LandingDate>,
    pub spot_id: Option<String>,
    pub notes: Option<String>,
    pub clip_url: Option<String>,
}

impl RowDetails {
    fn of(fields: TrickFields) -> Self {
        Self {
            status: fields.status(),
            landed_on: fields.landing_date(),
            spot_id: fields.spot_id(),
            notes: fields.notes(),
            clip_url: fields.clip_url(),
        }
    }
}

/// What the caller would not expect of the rider's history.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LandingAfterUpdate {
    /// The first landing stands, though the update has another date or status.
    Kept,
    /// The same, because a session shows it.
    ShownBySession,
    /// It would have been withdrawn, but the trick is still ticked on another list.
    TickedElsewhere,
    Withdrawn,
}

impl RiderWrite for UpdateTrick {
    const READS_HISTORY: bool = true;
    type Records = UpdateTrickRecords;
    type Output = TrickUpdated;

    async fn read(&self, session: &RiderSession, rider: &Rider) -> RiderResult<UpdateTrickRecords> {
        let mut spot = None;
        if let Some(id) = &self.spot_id {
            spot = Some(rider.known_spot(session, id).await?);
        }
        Ok(UpdateTrickRecords { tricks: rider.tricks_for_write(session).await?, spot })
    }

    fn decide(
        &self,
        records: &mut UpdateTrickRecords,
        context: &DecisionContext,
    ) -> RiderResult<TrickUpdated> {
        if self.landed_on.is_some_and(|date| date.is_future(context.now)) {
            return Err(RiderError::LandingInFuture);
        }
        let UpdateTrickRecords { tricks, spot } = records;
        let mut tracked = tricks.catch_up(context)?;
        let search = RowSearch {
            trick: &self.trick,
            list: self.list.as_ref(),
            sport: self.sport,
            lists: &tricks.lists,
            catalog_tricks: context.catalog_tricks,
        };
        let found = search.rows(&tracked)?;
        let trick = match found.first() {
            Some(first) => tracked.with_row_at(first.row.location),
            None => {
                let unlisted = self.landed_but_unlisted(tricks, &mut tracked, context);
                Some(unlisted.ok_or_else(|| search.not_found())?)
            }
        };

        let size_before =
            (self.notes.is_some() || self.clip_url.is_some()).then(|| tricks.lists.size());
        let history_len_before = tricks.history_len();
        let updated = self.apply(tricks, trick, found, spot.as_ref(), context)?;
        tricks.check_history_growth(history_len_before)?;
        if let Some(size_before) = size_before {
            tricks.lists.check_growth_since(size_before)?;
        }
        Ok(updated)
    }
}

impl UpdateTrick {
    /// A landing outlives its lists, and can still be corrected or withdrawn by its name.
    fn landed_but_unlisted<'t>(
        &self,
        tricks: &RiderTricks,
        tracked: &'t mut TrackedTricks,
        context: &DecisionContext,
    ) -> Option<&'t mut TrackedTrick> {
        let needs_row = self.list.is_some()
            || self.notes.is_some()
            || self.clip_url.is_some()
            || self.status == Some(TrickStatus::Learning);
        let TrickRef::Name(name) = &self.trick else { return None };
        let words = TrickWords { name: name.into(), sport: self.sport, trickipedia_id: None };
        let identity = TrickIdentity::of_words(context.catalog_tricks, &words);
        let [only] = tracked.matching(&identity)[..] else { return None };
        if needs_row || !tricks.is_landed(only) {
            return None;
        }
        Some(tracked.find_or_add(context.catalog_tricks, "", &words))
    }

    /// `trick` is `None` for rows on someone else's list, which have no history.
    fn apply(
        &self,
        tricks: &mut RiderTricks,
        mut trick: Option<&mut TrackedTrick>,
        found: Vec<FoundRow>,
        spot: Option<&StoredSpot>,
        context: &DecisionContext,
    ) -> RiderResult<TrickUpdated> {
        let rows: Vec<TrackedRow> = found.iter().map(|found| found.row.clone()).collect();
        let each_row = |tricks: &RiderTricks| -> Vec<RowDetails> {
            let fields = rows.iter().filter_map(|row| tricks.lists.fields_at(row.location));
            fields.map(RowDetails::of).collect()
        };
        let rows_before = each_row(tricks);
        let before = details_of(tricks, trick.as_deref(), rows.first());

        let report = LandingReport { date: self.landed_on, spot, rows: &rows };
        let mut landing = None;
        match &mut trick {
            Some(trick) => landing = self.update_history(tricks, trick, &report, context)?,
            None => self.update_others_rows(tricks, &report, context)?,
        }
        self.set_details(tricks, &rows, spot)?;

        let mut changed = false;
        for ((row, old), new) in rows.iter().zip(&rows_before).zip(each_row(tricks)) {
            if *old != new {
                tricks.lists.edit_item(row.location)?.touch(context.now);
                changed = true;
            }
        }
        let after = details_of(tricks, trick.as_deref(), rows.first());
        let is_landed = trick.is_some() && after.landed_on.is_some();
        if spot.is_some_and(|spot| spot.is_own) && !is_landed {
            return Err(RiderError::OwnSpotWithoutLanding);
        }

        let first = found.first();
        let name = first.map(|first| &*first.name).or(trick.as_ref().map(|trick| &*trick.name));
        Ok(TrickUpdated {
            id: first.map(|first| first.row.id.to_string()),
            name: name.unwrap_or_default().to_owned(),
            person: first.and_then(|first| first.person.clone()),
            list_titles: found.into_iter().map(|found| found.list_title).collect(),
            changed: changed || before != after,
            before,
            after,
            landing,
        })
    }

    fn update_history(
        &self,
        tricks: &mut RiderTricks,
        trick: &mut TrackedTrick,
        report: &LandingReport,
        context: &DecisionContext,
    ) -> Result<Option<LandingAfterUpdate>> {
        let was_landed = tricks.is_landed(trick);
        let is_first_report = self.landed_on.is_some() && !was_landed;
        let status = self.status.or(is_first_report.then_some(TrickStatus::Complete));

        let mut is_later_landing = false;
        match status {
            Some(TrickStatus::Complete) => {
                let outcome = tricks.report_landing(trick, report, context)?;
                is_later_landing = outcome == LandingOutcome::Later;
            }
            Some(status) => {
                for row in report.rows {
                    tricks.lists.edit_item(row.location)?.reset_to(status);
                }
                if status == TrickStatus::ToDo {
                    tricks.withdraw_unless_ticked(trick);
                }
            }
            // On a trick that is being relearnt, a spot is where it is practised.
            None if self.landed_on.is_none() && is_unticked(tricks, report.rows) => {}
            None => tricks.correct_landing(trick, report, context)?,
        }
        self.clear_history(tricks, trick, context);
        tricks.settle_trick(trick, context)?;

        let Some(first) = tricks.first_landing(trick) else {
            return Ok(was_landed.then_some(LandingAfterUpdate::Withdrawn));
        };
        let has_other_date = self.landed_on.is_some_and(|date| date != first.date);
        Ok(match status {
            Some(TrickStatus::ToDo) | None if !first.is_stated() => {
                (status.is_some() || has_other_date).then_some(LandingAfterUpdate::ShownBySession)
            }
            Some(TrickStatus::ToDo) => Some(LandingAfterUpdate::TickedElsewhere),
            Some(TrickStatus::Learning) => Some(LandingAfterUpdate::Kept),
            _ => is_later_landing.then_some(LandingAfterUpdate::Kept),
        })
    }

    fn clear_history(
        &self,
        tricks: &mut RiderTricks,
        trick: &mut TrackedTrick,
        context: &DecisionContext,
    ) {
        let mut kept = tricks.kept_details(trick);
        for detail in &self.clear {
            match detail {
                TrickDetail::Spot => tricks.clear_landing_spots(trick),
                TrickDetail::Notes => kept.notes = None,
                TrickDetail::Clip => kept.clip_url = None,
            }
        }
        if kept != tricks.kept_details(trick) {
            tricks.take_details(trick);
            tricks.keep_details(trick, &kept, context);
        }
    }

    /// A trick that was ticked before keeps its date, or its lack of one, unless it gets another.
    fn update_others_rows(
        &self,
        tricks: &mut RiderTricks,
        report: &LandingReport,
        context: &DecisionContext,
    ) -> Result<()> {
        for row in report.rows {
            let mut edit = tricks.lists.edit_item(row.location)?;
            match (self.status, self.landed_on) {
                (_, Some(date)) => edit.tick(date, None),
                (Some(status), None) if status == edit.current().status() => {}
                (Some(TrickStatus::Complete), None) => {
                    edit.tick(LandingDate::At(context.now), None)
                }
                (Some(status), None) => edit.reset_to(status),
                (None, None) => {}
            }
        }
        Ok(())
    }

    /// Only the first row takes the notes and the clip, so that a public list does not show them.
    fn set_details(
        &self,
        tricks: &mut RiderTricks,
        rows: &[TrackedRow],
        spot: Option<&StoredSpot>,
    ) -> Result<()> {
        for (position, row) in rows.iter().enumerate() {
            let is_first = position == 0;
            let mut edit = tricks.lists.edit_item(row.location)?;
            for (detail, value) in [
                (TrickDetail::Notes, self.notes.as_deref().filter(|_| is_first)),
                (TrickDetail::Clip, self.clip_url.as_deref().filter(|_| is_first)),
                (TrickDetail::Spot, spot.and_then(StoredSpot::public_id)),
            ] {
                match value {
                    Some(value) => edit.set(detail, value),
                    None if self.clear.contains(&detail) => edit.clear(detail),
                    None => {}
                }
            }
        }
        Ok(())
    }
}

/// Whether there are rows, and none of them is ticked.
fn is_unticked(tricks: &RiderTricks, rows: &[TrackedRow]) -> bool {
    let mut fields = rows.iter().filter_map(|row| tricks.lists.fields_at(row.location));
    !rows.is_empty() && fields.all(|fields| fields.status() != TrickStatus::Complete)
}

fn details_of(
    tricks: &RiderTricks,
    trick: Option<&TrackedTrick>,
    row: Option<&TrackedRow>,
) -> RowDetails {
    let fields = row.and_then(|row| tricks.lists.fields_at(row.location));
    let mut details = fields.map(RowDetails::of).unwrap_or_default();
    let Some(Landing { date, spot, .. }) = trick.and_then(|trick| tricks.first_landing(trick))
    else {
        return details;
    };
    details.landed_on = Some(date);
    if row.is_none() {
        details.status = TrickStatus::Complete;
    }
    // An own spot is in the history alone.
    if let Some(spot) = spot.filter(|spot| spot.is_own || row.is_none()) {
        details.spot_id = spot.id;
    }
    details
}
