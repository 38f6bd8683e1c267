//! `create_tricklist` makes a list, with its first tricks.

use super::{
    added_tricks::{AddedTricksView, describe_additions, describe_history},
    entries::{self, BatchDefaults, EntryArguments},
    list_owner, name_list, privacy_name,
};
use crate::{
    domain::{
        limits::{ENTRIES_PER_CALL, NAME_CHARS, TRICKS_PER_CALL},
        text::counted,
    },
    mcp::tools::prelude::*,
    rider::lists::{CreateList, ListCreated, ListOwner, TrickBatch},
};

pub fn tool() -> Tool {
    ToolSpec {
        name: "create_tricklist",
        title: "Create a list",
        toolset: Toolset::Lists,
        description: "Make a trick list, empty or with tricks. A list that has this title is \
                      reused.",
    }
    .writes(WriteKind::Additive, run)
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct CreateListArguments {
    #[schemars(length(max = NAME_CHARS))]
    title: String,
    #[serde(default)]
    #[schemars(length(max = TRICKS_PER_CALL), inner(length(max = NAME_CHARS)))]
    tricks: Vec<String>,
    /// In place of tricks.
    #[serde(default)]
    #[schemars(length(max = ENTRIES_PER_CALL))]
    entries: Vec<EntryArguments>,
    sport: Option<Sport>,
    #[serde(default)]
    is_public: bool,
    /// Whose it is, if a student's or a child's. It stays out of the rider's progress.
    #[schemars(length(max = NAME_CHARS))]
    person: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct CreateListResult {
    list_id: String,
    name: String,
    /// False if the rider had a list with this title already.
    created: bool,
    is_public: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    person: Option<String>,
    #[serde(flatten)]
    tricks: AddedTricksView,
}

async fn run(
    call: WriteCall,
    arguments: CreateListArguments,
) -> Result<WriteResult<CreateListResult>> {
    let CreateListArguments { title, tricks, entries, sport, is_public, person } = arguments;
    let tricks = entries::batch(tricks, entries, &BatchDefaults { sport, ..Default::default() });
    let person = match person.map(list_owner) {
        Some(ListOwner::Person(person)) => Some(person),
        Some(ListOwner::Rider) | None => None,
    };
    let write = CreateList { title, is_public, person, tricks };
    call.commit(&write, |created| describe(created, &write.tricks)).await
}

fn describe(created: ListCreated, asked: &TrickBatch) -> WriteReply<CreateListResult> {
    let ListCreated { list_id, title, is_new, is_public, person, tricks } = created;
    let privacy = privacy_name(is_public);
    let list = name_list(&title, person.as_deref());
    let mut sentences = Vec::new();
    if is_new {
        let added = counted(tricks.iter().filter(|trick| trick.is_new).count(), "trick");
        sentences.push(format!("Created the {privacy} list {list} with {added}."));
    } else {
        sentences.push(format!("The {privacy} list {list} exists already."));
        sentences.extend(describe_additions(asked, &tricks, &list));
    }
    sentences.extend(describe_history(&tricks));

    let tricks = AddedTricksView::new(tricks);
    let result =
        CreateListResult { list_id, name: title, created: is_new, is_public, person, tricks };
    WriteReply { message: sentences.join(" "), result }
}
