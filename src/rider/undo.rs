//! Takes back an earlier write, provided that nothing done since would be lost or doubled.
//!
//! The write's undo data has a step for each record that it changed. A step refuses to apply if
//! its record has changed since. This module adds the checks that span several records, and then
//! lets the rider's history and lists follow from what is left.

use ahash::{HashMap, HashSet, HashSetExt};
use compact_str::CompactString;
use jiff::Timestamp;

use super::{
    Rider, RiderError, RiderResult, RiderWrite,
    diary::{DiaryIndex, DiaryRecords},
    lists::{RiderLists, RiderTricks, TrickMatcher},
    spots::check_restored_spots,
    workload::MAX_TRICKS_OF_LIGHT_CALL,
    write::{DecisionContext, Edits},
};
use crate::{
    catalog::tricks::TrickCatalog,
    domain::LandingDate,
    records::{
        Collection,
        rider::{Receipt, RiderSession, SessionChanges, UndoData, diary_index::Month},
    },
};

pub struct UndoChange {
    pub change_id: String,
}

pub struct UndoRecords {
    receipt: Receipt,
    undo: UndoData,
    /// Its changes are those that reverse the write in every collection but those of the lists.
    diary: DiaryRecords,
}

impl From<UndoRecords> for Edits {
    fn from(records: UndoRecords) -> Self {
        Edits::from(records.diary)
    }
}

pub struct ChangeUndone {
    pub was_already_undone: bool,
    /// The action and the message of the original write, as its receipt has them.
    pub action: String,
    pub message: String,
}

impl RiderWrite for UndoChange {
    const UNDOABLE: bool = false;
    const READS_HISTORY: bool = true;
    type Records = UndoRecords;
    type Output = ChangeUndone;

    async fn read(&self, session: &RiderSession, rider: &Rider) -> RiderResult<UndoRecords> {
        let receipt = session.receipt(&self.change_id).await?;
        let receipt = receipt.filter(|it| it.can_be_undone() && it.is_live(Timestamp::now()));
        let receipt = receipt.ok_or(RiderError::ChangeNotFound)?;
        let undo = receipt.undo_data()?;
        // The tricks that are to come back are on no list yet, so reading the lists misses them.
        let entry_count = undo.steps_in(Collection::ListEntries).count();
        if undo.has_parts() || entry_count > MAX_TRICKS_OF_LIGHT_CALL {
            rider.workload.mark_heavy().await;
        }
        let undo = session.whole_undo_data(undo).await?.ok_or(RiderError::ChangeNotFound)?;

        let mut reversed = Vec::new();
        if !receipt.is_undone() {
            reversed =
                session.reverse_other_records(&undo).await?.ok_or(RiderError::ChangedSince)?;
        }
        check_restored_spots(session, &reversed).await?;
        let sessions = SessionChanges::among(&reversed);
        let mut diary = if sessions.is_empty() {
            DiaryRecords::new(rider.tricks_for_write(session).await?, DiaryIndex::empty(rider))
        } else {
            let months: Vec<Month> = sessions.added.iter().map(|it| Month::of(it.day)).collect();
            DiaryRecords::read(session, rider, &months, !sessions.removed_ids.is_empty()).await?
        };
        diary.changes = reversed;
        Ok(UndoRecords { receipt, undo, diary })
    }

    fn decide(
        &self,
        records: &mut UndoRecords,
        context: &DecisionContext,
    ) -> RiderResult<ChangeUndone> {
        let UndoRecords { receipt, undo, diary } = records;
        let was_already_undone = receipt.is_undone();
        if !was_already_undone {
            if undo.touches_lists() {
                reverse_lists(&mut diary.tricks, undo, receipt.created_at(), context)?;
            }
            let tracked = diary.tricks.settle(context)?;
            diary.follow_sessions(tracked, context)?;
            diary.changes.push(receipt.change_to_mark_undone(context.now));
        }
        Ok(ChangeUndone { was_already_undone, action: receipt.tool(), message: receipt.message() })
    }
}

fn reverse_lists(
    tricks: &mut RiderTricks,
    undo: &UndoData,
    written_at: Timestamp,
    context: &DecisionContext,
) -> RiderResult<()> {
    let size_before = tricks.lists.size();
    let history_len_before = tricks.history_len();
    let ticks_before = tricks.has_history_since(written_at).then(|| ticks_by_row(&tricks.lists));
    tricks.reverse(undo).ok_or(RiderError::ChangedSince)?;
    check_lists(&tricks.lists, undo)?;
    check_restored_tricks(&tricks.lists, undo, context.catalog_tricks)?;
    tricks.lists.check_growth_since(size_before)?;
    tricks.check_history_growth(history_len_before)?;

    // The rest is about landings that have been recorded since the write.
    let Some(ticks_before) = ticks_before else { return Ok(()) };
    let ticks_after = ticks_by_row(&tricks.lists);
    let is_altered = |row_id: &str| ticks_before.get(row_id) != ticks_after.get(row_id);
    // A receipt of stored format 1 has no steps for the history, which has copied its tick since.
    if undo.steps_in(Collection::TrickHistory).next().is_none() {
        let was_ticked = |row_id: &str| ticks_before.get(row_id).is_some_and(Option::is_some);
        tricks.withdraw_copies_since(written_at, |row_id| was_ticked(row_id) && is_altered(row_id));
    }

    // Had the write never been made, a first landing since then would have ticked these rows.
    for trick in tricks.track(context.catalog_tricks).iter() {
        if tricks.known_as_landed_since(trick).is_some_and(|since| since > written_at) {
            for row in trick.rows.iter().filter(|row| is_altered(&row.id)) {
                tricks.tick_to_agree(trick, row, context)?;
            }
        }
    }
    Ok(())
}

/// The date of each row that is ticked, and `None` for the others.
fn ticks_by_row(lists: &RiderLists) -> HashMap<CompactString, Option<LandingDate>> {
    lists.all_items().map(|item| (item.id, item.fields.landing_date())).collect()
}

/// Refuses an undo that has removed a list with tricks on it, or has repeated a title.
fn check_lists(lists: &RiderLists, undo: &UndoData) -> RiderResult<()> {
    for step in undo.steps_in(Collection::Lists) {
        // The app may have added an entry that points at the list and is not in its array.
        if step.removes() && !lists.items(&step.id).is_empty() {
            return Err(RiderError::ChangedSince);
        }
        let brings_back_title = step.restores() || step.renames();
        let had_duplicate = undo.twins.contains(&step.id);
        if brings_back_title && !had_duplicate && lists.has_duplicate_title(&step.id) {
            return Err(RiderError::ChangedSince);
        }
        if step.restores() {
            lists.check_list_count()?;
        }
    }
    Ok(())
}

/// Refuses an undo that has restored a trick to no list, or to a list that has it again already.
fn check_restored_tricks(
    lists: &RiderLists,
    undo: &UndoData,
    catalog_tricks: &TrickCatalog,
) -> RiderResult<()> {
    let restored_ids = |collection: Collection| -> HashSet<&str> {
        let steps = undo.steps_in(collection);
        steps.filter(|step| step.restores()).map(|step| step.id.as_str()).collect()
    };
    let restored_lists = restored_ids(Collection::Lists);
    let mut unplaced_entries = restored_ids(Collection::ListEntries);
    let had_duplicate: HashSet<&str> = undo.twins.iter().map(String::as_str).collect();

    for list in lists.iter() {
        let items = lists.items(list.id());
        let mut entries_to_check = HashSet::new();
        for item in &items {
            if let Some(id) = unplaced_entries.take(&*item.id)
                && !had_duplicate.contains(id)
            {
                entries_to_check.insert(id);
            }
        }
        // A list that comes back whole is just as it was.
        if entries_to_check.is_empty() || restored_lists.contains(list.id()) {
            continue;
        }
        lists.check_list_length(list.id())?;
        let matcher = TrickMatcher::new(catalog_tricks, items);
        for trick in matcher.tricks() {
            if entries_to_check.contains(&*trick.item.id) && matcher.has_duplicate(trick) {
                return Err(RiderError::ChangedSince);
            }
        }
    }
    if unplaced_entries.is_empty() { Ok(()) } else { Err(RiderError::ChangedSince) }
}
