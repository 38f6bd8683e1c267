//! Reports what became of each trick that `create_tricklist` or `add_trick_to_list` was given.

use crate::{
    domain::{Candidate, TrickStatus, Vocabulary},
    mcp::{
        reply_size::ByteBudget,
        tools::{prelude::*, unlinked::UnlinkedView, wording::join_names},
    },
    rider::lists::{AddedTrick, TrickBatch},
};

/// Suggestions for a whole batch of typos must not crowd the tricks' ids out of the reply.
const CANDIDATES_BYTES: usize = 3_000;

#[derive(Serialize, JsonSchema)]
pub struct AddedTricksView {
    tricks: Vec<AddedTrickView>,
    /// The new tricks that were saved as written, since the catalogue has no one trick so named.
    // The schema must not require it, because a reply that is replayed from 0.1.0 lacks it.
    #[schemars(skip_serializing_if = "Vec::is_empty")]
    unlinked: Vec<UnlinkedView>,
}

#[derive(Serialize, JsonSchema)]
struct AddedTrickView {
    id: String,
    name: String,
    /// False if it was on the list already.
    created: bool,
    status: TrickStatus,
    #[serde(skip_serializing_if = "Option::is_none")]
    sport: Option<Sport>,
    /// It was saved as written and not linked to the catalogue, where it may be one of these.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    candidates: Vec<Candidate>,
}

impl AddedTricksView {
    pub fn new(added: Vec<AddedTrick>) -> Self {
        let unlinked = added.iter().filter(|trick| trick.is_new && !trick.is_linked);
        let unlinked =
            UnlinkedView::all(unlinked.map(|it| (it.name.clone(), it.candidates.clone())));

        let mut budget = ByteBudget::new(CANDIDATES_BYTES);
        let mut tricks = Vec::with_capacity(added.len());
        for AddedTrick { id, name, is_new, status, sport, mut candidates, .. } in added {
            if !candidates.is_empty() && !budget.try_add(&candidates) {
                candidates.clear();
            }
            tricks.push(AddedTrickView { id, name, created: is_new, status, sport, candidates });
        }
        Self { tricks, unlinked }
    }
}

fn names_where(tricks: &[AddedTrick], is_wanted: impl Fn(&AddedTrick) -> bool) -> Option<String> {
    let names: Vec<_> = tricks.iter().filter(|it| is_wanted(it)).map(|it| &it.name).collect();
    (!names.is_empty()).then(|| join_names(&names))
}

/// Says which tricks were added with which status, and which the list had already.
pub fn describe_additions(asked: &TrickBatch, tricks: &[AddedTrick], list: &str) -> Vec<String> {
    let mut sentences = Vec::new();
    for status in TrickStatus::all() {
        if let Some(names) = names_where(tricks, |trick| trick.is_new && trick.status == status) {
            sentences.push(format!("Added {names} to {list} as {}.", status.name()));
        }
    }
    if let Some(names) = names_where(tricks, |trick| !trick.is_new) {
        sentences.push(format!("Already on {list}: {names}."));
    }

    let is_left_as_it_was = asked.tricks.iter().zip(tricks).any(|(asked, trick)| {
        let has_other_status = asked.status.is_some_and(|status| status != trick.status);
        let has_date = asked.landed_on.is_some_and(|date| date.first_day().is_some());
        !trick.is_new && (has_other_status || has_date || asked.notes.is_some())
    });
    if is_left_as_it_was {
        let advice = "What was there keeps its status, date and notes; \
                      update_trick_status changes them.";
        sentences.push(advice.into());
    }
    sentences
}

/// Says where the rider's history has made a difference.
pub fn describe_history(tricks: &[AddedTrick]) -> Vec<String> {
    let mut sentences = Vec::new();
    let is_ticked_again =
        |it: &AddedTrick| it.is_new && it.was_landed_before && it.status == TrickStatus::Complete;
    if let Some(names) = names_where(tricks, is_ticked_again) {
        sentences.push(format!("Landed before, so Complete with its first date: {names}."));
    }
    if let Some(names) = names_where(tricks, |trick| trick.is_new && trick.ticked_other_lists) {
        sentences.push(format!("Ticked on the rider's other lists too: {names}."));
    }
    sentences
}
