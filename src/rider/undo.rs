//! Taking back an earlier write, provided that nothing done since would be lost or doubled.

use std::collections::HashSet;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Rider, Write, book::Book, naming::Roll, write::Decision};
use crate::{
    catalog::tricks::Tricks,
    domain::{Failure, Result},
    store::{
        Collection, Record, Session, Undo,
        owned::{Receipt, SpotList},
    },
};

#[derive(Serialize)]
pub struct UndoChange(pub String);

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Undone {
    /// False if it had been undone before.
    undone: bool,
    /// The tool that made the change.
    tool: String,
}

impl Write for UndoChange {
    const TOOL: &str = "undo_change";
    const UNDOABLE: bool = false;
    type Read = (Option<Receipt>, Book, Vec<SpotList>);
    type Reply = Undone;

    async fn read(&self, session: &mut Session, rider: &Rider) -> Result<Self::Read> {
        let receipt = session.receipt(&rider.id, &self.0).await?;
        Ok((receipt, Book::read_whole(session, &rider.id).await?, session.owned(&rider.id).await?))
    }

    fn decide(&self, read: Self::Read, rider: &Rider, now: Timestamp) -> Result<Decision<Undone>> {
        let (receipt, mut book, mut spot_lists) = read;
        let Some(mut receipt) = receipt.filter(|it| it.can_be_undone() && it.is_live(now)) else {
            let message = "No change of the last 7 days has that change_id. \
                           get_progress lists the recent ones.";
            return Err(Failure::not_found(message, Vec::new()));
        };
        let reply = Undone { undone: !receipt.is_undone(), tool: receipt.tool() };
        if receipt.is_undone() {
            let message = "That change was undone already.".into();
            return Ok(Decision { message, reply, edits: Default::default() });
        }

        let undo = receipt.undo()?;
        let mut saved = undo.steps.iter().filter(|step| step.collection == Collection::SpotLists);
        let reversed =
            saved.try_for_each(|step| step.apply(&mut spot_lists)).and(book.reverse(&undo.steps));
        if reversed.is_none() || !is_sound(&book, &undo, &rider.catalog.tricks)? {
            return Err(Failure::conflict(
                "What that change touched has changed since, so it was left as it is. \
                 Undo the later changes first, or edit it directly.",
            ));
        }
        let message = format!("Undid this: {}", receipt.message());
        receipt.mark_undone(now);
        let mut edits = book.into_edits();
        edits.changes.extend(spot_lists.into_iter().filter_map(Record::into_change));
        edits.changes.extend(receipt.into_change());
        Ok(Decision { message, reply, edits })
    }
}

/// Whether the book, with the steps reversed, is free of new orphans and new twins.
fn is_sound(book: &Book, undo: &Undo, tricks: &Tricks) -> Result<bool> {
    let may_have_twin = |id: &str| undo.twins.iter().any(|twin| twin == id);
    let mut restored_lists = Vec::new();
    for step in undo.steps.iter().filter(|step| step.collection == Collection::Lists) {
        // The app may have added a row that points at the list and is not in its array.
        if step.removes() && !book.items(&step.id).is_empty() {
            return Ok(false);
        }
        let namesakes =
            book.list(&step.id).map_or(0, |list| book.lists_named(&list.name()).count());
        if (step.restores() || step.renames()) && namesakes > 1 && !may_have_twin(&step.id) {
            return Ok(false);
        }
        if step.restores() {
            book.check_list_count()?;
            restored_lists.push(step.id.as_str());
        }
    }

    let rows = undo.steps.iter().filter(|step| step.collection == Collection::Rows);
    let mut homeless: HashSet<_> =
        rows.filter(|step| step.restores()).map(|step| step.id.as_str()).collect();
    for list in book.lists() {
        let items = book.items(list.id());
        let back = items.iter().filter_map(|item| homeless.take(&*item.id));
        let back: Vec<_> = back.filter(|id| !may_have_twin(id)).collect();
        if !back.is_empty() && !restored_lists.contains(&list.id()) {
            book.check_length(list.id())?;
            let roll = Roll::new(tricks, items);
            if back.iter().any(|id| roll.has_twin(id)) {
                return Ok(false);
            }
        }
    }
    Ok(homeless.is_empty())
}
