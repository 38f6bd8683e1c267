//! Carries a change of sessions through to the index, the rider's history and their lists.
//!
//! Logging, deleting and undoing all come here, and only the sessions themselves are in the undo
//! data. So what a session caused goes with it, unless another session has caused it too.

use ahash::HashSet;

use super::{
    DiaryIndex,
    limits::{DiarySize, check_month},
};
use crate::{
    domain::{Result, TrickStatus},
    records::rider::{List, RiderSession, SessionChanges, diary_index::Month},
    rider::{
        Rider, RiderResult,
        lists::{RiderTricks, TrackedTricks},
        write::{DecisionContext, Edits},
    },
    store::Change,
};

pub struct DiaryRecords {
    pub tricks: RiderTricks,
    pub index: DiaryIndex,
    /// The write's own changes. All else follows from the sessions that they add and remove.
    pub changes: Vec<Change>,
    index_changes: Vec<Change>,
}

impl From<DiaryRecords> for Edits {
    fn from(mut records: DiaryRecords) -> Self {
        records.tricks.mark_changes_as_derived();
        let mut edits = Self::from(records.tricks);
        edits.derived_changes.extend(records.index_changes);
        edits.changes = records.changes;
        edits
    }
}

/// What a change of sessions has done to the rider's progress.
#[derive(Default)]
pub struct LandingEffects {
    /// The tricks whose first landing is in the session that was added.
    pub first_landings: Vec<String>,
    /// The titles of the lists on which those were ticked.
    pub ticked_lists: Vec<String>,
    /// The tricks that no longer count as landed.
    pub withdrawn: Vec<String>,
}

impl DiaryRecords {
    pub fn new(tricks: RiderTricks, index: DiaryIndex) -> Self {
        Self { tricks, index, changes: Vec::new(), index_changes: Vec::new() }
    }

    /// Reads what it takes to add sessions in these months, and if `removes` to remove any.
    pub async fn read(
        session: &RiderSession,
        rider: &Rider,
        months: &[Month],
        removes: bool,
    ) -> Result<Self> {
        let tricks = rider.tricks_for_write(session).await?;
        let mut index = DiaryIndex::read(session, rider, months).await?;
        if removes {
            index.load_all(session).await?;
        }
        Ok(Self::new(tricks, index))
    }

    /// Makes everything else follow the sessions. `tracked` is what settling last returned.
    pub fn follow_sessions(
        &mut self,
        tracked: TrackedTricks,
        context: &DecisionContext,
    ) -> RiderResult<LandingEffects> {
        let changes = SessionChanges::among(&self.changes);
        if changes.is_empty() {
            return Ok(LandingEffects::default());
        }
        self.update_index(&changes, &tracked, context)?;
        let effects = self.update_landings(&changes, tracked, context)?;
        self.index_changes = self.index.take_changes()?;
        Ok(effects)
    }

    fn update_landings(
        &mut self,
        changes: &SessionChanges,
        mut tracked: TrackedTricks,
        context: &DecisionContext,
    ) -> RiderResult<LandingEffects> {
        let history_len_before = self.tricks.history_len();
        let landings = self.index.summary.first_landings();
        let touched = self.tricks.set_session_landings(&mut tracked, landings, context)?;
        if !changes.added.is_empty() {
            self.tricks.check_history_growth(history_len_before)?;
        }

        let mut effects = LandingEffects::default();
        let mut still_landed_ids = HashSet::default();
        for old in &touched.landed_before {
            let mut landed_now = tracked.matching(&old.identity);
            landed_now.retain(|trick| self.tricks.is_landed(trick));
            let is_ticked = self.tricks.listed_status(old) == Some(TrickStatus::Complete);
            if landed_now.is_empty() && !is_ticked {
                effects.withdrawn.push(old.name.to_string());
            }
            still_landed_ids.extend(landed_now.iter().map(|trick| trick.id.as_str()));
        }

        let mut ticked_list_ids = HashSet::default();
        for trick in touched.positions.iter().filter_map(|position| tracked.get(*position)) {
            let Some(first) = self.tricks.first_landing(trick) else { continue };
            if !changes.added.iter().any(|session| first.came_from_session(&session.id)) {
                continue;
            }
            effects.first_landings.push(trick.name.to_string());
            // A session from further back only redates a landing, and leaves a relearnt trick be.
            if !still_landed_ids.contains(trick.id.as_str()) {
                ticked_list_ids.extend(self.tricks.tick_all_to_agree(trick, context)?);
            }
        }
        let is_ticked = |list: &&List| ticked_list_ids.contains(list.id());
        effects.ticked_lists = self.tricks.lists.iter().filter(is_ticked).map(List::name).collect();
        Ok(effects)
    }

    fn update_index(
        &mut self,
        changes: &SessionChanges,
        tracked: &TrackedTricks,
        context: &DecisionContext,
    ) -> RiderResult<()> {
        let size_before = DiarySize::of(&self.index.summary);
        if !changes.removed_ids.is_empty() {
            self.index.remove(&changes.removed_ids)?;
        }
        for session in &changes.added {
            let row = self.index.summary.row_for(session, tracked, context.catalog_tricks);
            self.index.add(row)?;
            check_month(&self.index.rows(Month::of(session.day))?)?;
        }
        DiarySize::of(&self.index.summary).check_growth_since(size_before)
    }
}
