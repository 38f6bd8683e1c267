//! `update_tricklist` renames a list, changes its privacy, or takes tricks off it.

use super::{
    ListArguments, list_owner,
    list_pages::{ListPart, ListView, cursors_for},
    privacy_name, warn_of_notes_not_kept,
};
use crate::{
    domain::limits::{NAME_CHARS, TRICKS_PER_CALL},
    mcp::{
        reply_size::ByteBudget,
        tools::{prelude::*, wording::join_names},
    },
    rider::lists::{ListRef, ListUpdated, UpdateList},
};

/// The reply is stored in a receipt for a week, so it shows less of a list than a read does.
const LIST_BYTES: usize = 16_000;

pub fn tool() -> Tool {
    ToolSpec {
        name: "update_tricklist",
        title: "Change a list",
        toolset: Toolset::Lists,
        description: "Rename a list, change its privacy or person, or remove or move tricks.",
    }
    .writes(WriteKind::Destructive, run)
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct UpdateListArguments {
    #[serde(flatten)]
    list: ListArguments,
    /// The new title.
    #[schemars(length(max = NAME_CHARS))]
    title: Option<String>,
    is_public: Option<bool>,
    /// Whose it is, or "me".
    #[schemars(length(max = NAME_CHARS))]
    person: Option<String>,
    /// Names or ids.
    #[serde(default)]
    #[schemars(length(max = TRICKS_PER_CALL))]
    remove_tricks: Vec<String>,
    /// Name of a list to put the removed tricks on.
    move_to: Option<String>,
    sport: Option<Sport>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct UpdateListResult {
    list_id: String,
    #[serde(flatten)]
    list: ListView,
    /// The list has more tricks than are shown.
    truncated: bool,
    /// For the rest of the tricks, pass it to get_user_tricklists with list_id.
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
    removed: Vec<String>,
}

async fn run(
    call: WriteCall,
    arguments: UpdateListArguments,
) -> Result<WriteResult<UpdateListResult>> {
    let UpdateListArguments { list, title, is_public, person, remove_tricks, move_to, sport } =
        arguments;
    let list = list.required()?;
    if move_to.is_some() && remove_tricks.is_empty() {
        return Err(Failure::invalid("move_to needs the tricks to move, in remove_tricks."));
    }
    if title.is_none() && is_public.is_none() && person.is_none() && remove_tricks.is_empty() {
        return Err(Failure::invalid("Pass title, is_public, person or remove_tricks."));
    }
    let owner = person.map(list_owner);
    let move_to = move_to.map(ListRef::Name);
    let write = UpdateList {
        list,
        title,
        is_public,
        owner,
        remove: remove_tricks,
        move_to,
        sport,
        shown_bytes: LIST_BYTES,
    };
    call.commit(&write, describe).await
}

fn describe(updated: ListUpdated) -> WriteReply<UpdateListResult> {
    let message = warn_of_notes_not_kept(summarize(&updated), &updated.notes_not_kept);
    let list_id = updated.list.id.clone();
    let cursors = cursors_for(Some(&ListRef::Id(list_id.clone())), None);

    let mut budget = ByteBudget::new(LIST_BYTES);
    budget.reserve(&updated.removed_names);
    let ListPart { view, rest } = ListPart::new(updated.list, None, None, &mut budget);
    let result = UpdateListResult {
        list_id,
        list: view,
        truncated: rest.is_some(),
        next_cursor: rest.map(|rest| cursors.write(rest)),
        removed: updated.removed_names,
    };
    WriteReply { message, result }
}

fn summarize(updated: &ListUpdated) -> String {
    let ListUpdated {
        old_title,
        privacy_changed,
        owner_changed,
        removed_names,
        moved_to,
        list,
        ..
    } = updated;
    let mut changes = Vec::new();
    if list.title != *old_title {
        changes.push(format!("renamed it \"{}\"", list.title));
    }
    if *privacy_changed {
        changes.push(format!("made it {}", privacy_name(list.is_public)));
    }
    if *owner_changed {
        changes.push(match &list.person {
            Some(person) => format!("made it {person}'s, so its landings are not the rider's"),
            None => "made it the rider's own, with its landings".into(),
        });
    }
    if !removed_names.is_empty() {
        let names = join_names(removed_names);
        changes.push(match moved_to {
            Some(title) => format!("moved {names} to \"{title}\""),
            None => format!("removed {names}"),
        });
    }

    if changes.is_empty() {
        format!("\"{old_title}\" was already as asked.")
    } else {
        format!("Changed \"{old_title}\": {}.", changes.join("; "))
    }
}
