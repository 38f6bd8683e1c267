//! Puts a batch of tricks on a list, each linked to its trick in the catalogue.
//!
//! A trick that is on the list already is left as it is. If one fails, none is added.

use super::{
    LinkedName, ListItem, RiderTricks, TrackedTrick, TrackedTricks, TrickIdentity, TrickMatcher,
    history::{LandingOutcome, LandingReport, TrackedRow},
    link_name,
};
use crate::{
    domain::{Candidate, Failure, LandingDate, Result, Sport, TrickDetail, TrickStatus},
    records::rider::{KeptDetails, Landing, List, RiderSession, StoredSpot},
    rider::{
        Rider, RiderError, RiderResult,
        memory::Memory,
        write::{DecisionContext, Edits},
    },
};

pub struct TrickBatch {
    pub tricks: Vec<NewTrick>,
}

#[derive(Clone, Default)]
pub struct NewTrick {
    pub name: String,
    pub sport: Option<Sport>,
    /// `None` is Complete for a trick that has been landed, and otherwise To Do.
    pub status: Option<TrickStatus>,
    /// With Complete, `None` means just now. With Learning, a date means that it is being relearnt.
    pub landed_on: Option<LandingDate>,
    pub notes: Option<String>,
    pub clip_url: Option<String>,
    /// The id of a public spot.
    pub spot_id: Option<String>,
}

/// What became of one trick of a batch.
#[derive(Clone, Default)]
pub struct AddedTrick {
    pub id: String,
    pub name: String,
    /// False if the trick was on the list already, or came earlier in the batch.
    pub is_new: bool,
    pub status: TrickStatus,
    pub sport: Option<Sport>,
    pub is_linked: bool,
    /// The catalogue's tricks that it may have been meant as, if it was linked to none.
    pub candidates: Vec<Candidate>,
    /// The rider's history had a landing of it already, and that one stands.
    pub was_landed_before: bool,
    /// Its first landing has ticked it on another list too.
    pub ticked_other_lists: bool,
}

impl AddedTrick {
    fn already_listed(item: &ListItem) -> Self {
        Self {
            id: item.id.to_string(),
            name: item.name.to_string(),
            status: item.fields.status(),
            sport: item.sport,
            is_linked: item.trickipedia_id.is_some(),
            ..Self::default()
        }
    }
}

/// What adding a batch has to read.
pub struct TricksAndSports {
    pub tricks: RiderTricks,
    /// The sports that the rider has told us of. They are read only if a name needs them.
    pub remembered_sports: Vec<Sport>,
}

impl From<TricksAndSports> for Edits {
    fn from(records: TricksAndSports) -> Self {
        records.tricks.into()
    }
}

pub(super) struct TargetList<'a> {
    pub id: &'a str,
    /// A request that names its list changes no other.
    pub is_named: bool,
}

impl TrickBatch {
    pub(super) async fn read(
        &self,
        session: &RiderSession,
        rider: &Rider,
    ) -> Result<TricksAndSports> {
        let fits_several = |trick: &NewTrick| {
            let identity = TrickIdentity::of_name(&rider.catalog.tricks, &trick.name, trick.sport);
            identity.meanings.are_several()
        };
        let mut remembered_sports = Vec::new();
        if self.tricks.iter().any(fits_several) {
            remembered_sports = Memory::read(session, rider).await?.known_sports();
        }
        Ok(TricksAndSports { tricks: rider.tricks_for_write(session).await?, remembered_sports })
    }

    /// Returns one result for each trick, in their order.
    pub(super) fn add_to(
        &self,
        records: &mut TricksAndSports,
        tracked: &mut TrackedTricks,
        target: &TargetList,
        context: &DecisionContext,
    ) -> RiderResult<Vec<AddedTrick>> {
        let TricksAndSports { tricks, remembered_sports } = records;
        let has_details = self.tricks.iter().any(|it| it.notes.is_some() || it.clip_url.is_some());
        let size_before = has_details.then(|| tricks.lists.size());
        let history_len_before = tricks.history_len();

        let results = self.add_rows(tricks, tracked, target, remembered_sports, context)?;
        if results.iter().any(|trick| trick.is_new) {
            tricks.lists.check_list_length(target.id)?;
            tricks.lists.check_trick_count()?;
            tricks.check_history_growth(history_len_before)?;
        }
        if let Some(size_before) = size_before {
            tricks.lists.check_growth_since(size_before)?;
        }
        Ok(results)
    }

    /// Like [`Self::add_to`], but it checks no limit.
    pub(super) fn add_rows(
        &self,
        tricks: &mut RiderTricks,
        tracked: &mut TrackedTricks,
        target: &TargetList,
        remembered_sports: &[Sport],
        context: &DecisionContext,
    ) -> RiderResult<Vec<AddedTrick>> {
        let catalog_tricks = context.catalog_tricks;
        let on_list =
            TrickMatcher::with_known(catalog_tricks, tracked, tricks.lists.items(target.id));
        let mut identities = Vec::new();
        let mut already_listed = Vec::new();
        for new in &self.tricks {
            new.check_date(context)?;
            identities.push(TrickIdentity::of_name(catalog_tricks, &new.name, new.sport));
            let found = on_list.find_by_name(&new.name, new.sport)?;
            already_listed.push(found.first().map(|trick| AddedTrick::already_listed(&trick.item)));
        }
        let batch_sports: Vec<_> = identities.iter().filter_map(|it| it.evident_sport()).collect();
        let sport_hints = [batch_sports.as_slice(), &on_list.sports(), remembered_sports];

        let mut results: Vec<AddedTrick> = Vec::new();
        for ((new, identity), listed) in self.tricks.iter().zip(&identities).zip(already_listed) {
            let first_mention = identities.iter().position(|other| other.is_same_as(identity));
            let earlier_in_batch = first_mention.and_then(|position| results.get(position));
            if let Some(existing) = listed.or_else(|| earlier_in_batch.cloned()) {
                results.push(AddedTrick { is_new: false, ..existing });
                continue;
            }
            let linked = link_name(&new.name, identity, &sport_hints, catalog_tricks)?;
            results.push(new.add(linked, tricks, tracked, target, context)?);
        }
        Ok(results)
    }
}

impl NewTrick {
    fn check_date(&self, context: &DecisionContext) -> RiderResult<()> {
        match self.landed_on {
            Some(date) if date.is_future(context.now) => Err(RiderError::LandingInFuture),
            Some(_) if self.status == Some(TrickStatus::ToDo) => {
                Err(RiderError::LandingOfToDoTrick { name: self.name.clone() })
            }
            _ => Ok(()),
        }
    }

    fn given_status(&self) -> Option<TrickStatus> {
        self.status.or(self.landed_on.map(|_| TrickStatus::Complete))
    }

    fn add(
        &self,
        linked: LinkedName,
        tricks: &mut RiderTricks,
        tracked: &mut TrackedTricks,
        target: &TargetList,
        context: &DecisionContext,
    ) -> Result<AddedTrick> {
        let LinkedName { trick: stored, is_linked, candidates } = linked;
        let list = tricks.lists.get(target.id);
        let is_public = list.is_some_and(List::is_public);
        let is_own = list.and_then(List::person).is_none();
        let entry = tricks.lists.add_trick(target.id, &stored, context.now)?;
        let list_id = target.id.into();
        let row = TrackedRow { id: entry.id, list_id, is_public, location: entry.location };

        let mut edit = tricks.lists.edit_item(row.location)?;
        edit.fill_details(KeptDetails {
            notes: self.notes.clone(),
            clip_url: self.clip_url.clone(),
        });
        if let Some(spot_id) = &self.spot_id {
            edit.set(TrickDetail::Spot, spot_id);
        }
        match self.given_status() {
            Some(TrickStatus::Complete) if !is_own => {
                edit.tick(self.landed_on.unwrap_or(LandingDate::At(context.now)), None);
            }
            Some(TrickStatus::Learning) => edit.reset_to(TrickStatus::Learning),
            _ => {}
        }

        let mut added = AddedTrick {
            id: row.id.to_string(),
            name: stored.name.clone(),
            is_new: true,
            sport: stored.sport,
            is_linked,
            candidates,
            ..AddedTrick::default()
        };
        if is_own {
            let trick = tracked.find_or_add(context.catalog_tricks, &row.id, &stored.words());
            trick.rows.push(row.clone());
            let was_landed = tricks.is_landed(trick);
            let outcome = self.set_landing(tricks, trick, &row, context)?;
            added.was_landed_before = was_landed && outcome == LandingOutcome::Later;
            if !was_landed && !target.is_named && self.given_status() == Some(TrickStatus::Complete)
            {
                added.ticked_other_lists = !tricks.tick_all_to_agree(trick, context)?.is_empty();
            }
            inherit_details(tricks, trick, &row)?;
        }
        let fields = tricks.lists.fields_at(row.location);
        added.status = fields.ok_or_else(|| Failure::internal("a new trick is gone"))?.status();
        Ok(added)
    }

    /// Ticks a new row on one of the rider's own lists, if it is to be ticked.
    fn set_landing(
        &self,
        tricks: &mut RiderTricks,
        trick: &mut TrackedTrick,
        row: &TrackedRow,
        context: &DecisionContext,
    ) -> Result<LandingOutcome> {
        let spot = self.spot_id.clone().map(StoredSpot::public);
        let rows = std::slice::from_ref(row);
        let report = LandingReport { date: self.landed_on, spot: spot.as_ref(), rows };
        match self.given_status() {
            Some(TrickStatus::Complete) => tricks.report_landing(trick, &report, context),
            Some(TrickStatus::Learning) if self.landed_on.is_some() => {
                let outcome = tricks.report_landing(trick, &report, context)?;
                tricks.lists.edit_item(row.location)?.reset_to(TrickStatus::Learning);
                Ok(outcome)
            }
            Some(_) => Ok(LandingOutcome::Later),
            None => {
                tricks.tick_to_agree(trick, row, context)?;
                Ok(LandingOutcome::Later)
            }
        }
    }
}

/// Gives a new row the place of the trick's landing, and what it had on the list that it has left.
fn inherit_details(tricks: &mut RiderTricks, trick: &TrackedTrick, row: &TrackedRow) -> Result<()> {
    let landing_spot =
        tricks.first_landing(trick).filter(Landing::is_stated).and_then(|it| it.spot);
    let details = if row.is_public { KeptDetails::default() } else { tricks.take_details(trick) };

    let mut edit = tricks.lists.edit_item(row.location)?;
    edit.fill_details(details);
    if let Some(spot_id) = landing_spot.as_ref().and_then(StoredSpot::public_id)
        && edit.current().status() == TrickStatus::Complete
        && edit.current().spot_id().is_none()
    {
        edit.set(TrickDetail::Spot, spot_id);
    }
    Ok(())
}
