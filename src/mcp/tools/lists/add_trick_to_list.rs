//! `add_trick_to_list` puts one or more tricks on a list.

use super::{
    ListArguments,
    added_tricks::{AddedTricksView, describe_additions, describe_history},
    entries::{self, BatchDefaults, EntryArguments},
    name_list,
};
use crate::{
    domain::{
        LandingDate, TrickStatus,
        limits::{ENTRIES_PER_CALL, NAME_CHARS, TRICKS_PER_CALL},
    },
    mcp::tools::prelude::*,
    rider::lists::{AddTricks, TrickBatch, TricksAdded},
};

pub fn tool() -> Tool {
    ToolSpec {
        name: "add_trick_to_list",
        title: "Add tricks to a list",
        toolset: Toolset::Lists,
        description: "Put any tricks on a list, or on \"My Tricks\" if none is named. For tricks \
                      that the rider already has, pass landed_on. Pass sport if known.",
    }
    .writes(WriteKind::Additive, run)
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct AddTricksArguments {
    #[schemars(length(max = NAME_CHARS))]
    trick_name: Option<String>,
    #[serde(default)]
    #[schemars(length(max = TRICKS_PER_CALL), inner(length(max = NAME_CHARS)))]
    trick_names: Vec<String>,
    /// In place of names.
    #[serde(default)]
    #[schemars(length(max = ENTRIES_PER_CALL))]
    entries: Vec<EntryArguments>,
    #[serde(flatten)]
    list: ListArguments,
    sport: Option<Sport>,
    /// Default To Do, or Complete if landed before.
    status: Option<TrickStatus>,
    /// If not today: a day, month, year or "earlier".
    landed_on: Option<LandingDate>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct AddTricksResult {
    list_id: String,
    list_name: String,
    /// Of the first trick.
    trick_id: String,
    trick_name: String,
    /// Whether any trick was new to the list.
    created: bool,
    #[serde(flatten)]
    tricks: AddedTricksView,
}

async fn run(
    call: WriteCall,
    arguments: AddTricksArguments,
) -> Result<WriteResult<AddTricksResult>> {
    let AddTricksArguments { trick_name, trick_names, entries, list, sport, status, landed_on } =
        arguments;
    let names = all_names(trick_name, trick_names)?;
    if names.is_empty() && entries.is_empty() {
        return Err(Failure::invalid("Pass trick_name, trick_names or entries."));
    }
    let tricks = entries::batch(names, entries, &BatchDefaults { sport, status, landed_on });
    let write = AddTricks { list: list.optional(), tricks };
    call.commit(&write, |added| describe(added, &write.tricks)).await
}

/// A model may fill both arguments, and often repeats the single name in the array.
fn all_names(single: Option<String>, mut names: Vec<String>) -> Result<Vec<String>> {
    if let Some(single) = single
        && !names.contains(&single)
    {
        names.insert(0, single);
    }
    if names.len() > TRICKS_PER_CALL {
        let message =
            format!("trick_name and trick_names take {TRICKS_PER_CALL} tricks in one call.");
        return Err(Failure::over_limit(message));
    }
    Ok(names)
}

fn describe(added: TricksAdded, asked: &TrickBatch) -> WriteReply<AddTricksResult> {
    let TricksAdded { list_id, list_title, person, tricks } = added;
    let mut sentences =
        describe_additions(asked, &tricks, &name_list(&list_title, person.as_deref()));
    sentences.extend(describe_history(&tricks));
    let first = tricks.first();
    let result = AddTricksResult {
        list_id,
        list_name: list_title,
        trick_id: first.map(|trick| trick.id.clone()).unwrap_or_default(),
        trick_name: first.map(|trick| trick.name.clone()).unwrap_or_default(),
        created: tricks.iter().any(|trick| trick.is_new),
        tricks: AddedTricksView::new(tricks),
    };
    WriteReply { message: sentences.join(" "), result }
}
