use super::WhichList;
use crate::{
    domain::limits::{NAME_CHARS, TRICKS_PER_CALL},
    mcp::tools::prelude::*,
    rider::lists::{ChangeList, ListChanged},
};

pub fn tool() -> Tool {
    About {
        name: ChangeList::TOOL,
        title: "Change a list",
        toolset: Toolset::Lists,
        effect: Effect::Alters,
        description: "Rename a list, make it public or private, or take tricks off it.",
    }
    .runs(run)
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    #[serde(flatten)]
    list: WhichList,
    /// The new title.
    #[schemars(length(max = NAME_CHARS))]
    title: Option<String>,
    is_public: Option<bool>,
    /// Names or ids.
    #[serde(default)]
    #[schemars(length(max = TRICKS_PER_CALL))]
    remove_tricks: Vec<String>,
    /// Of the tricks to remove.
    sport: Option<Sport>,
}

async fn run(call: Call, arguments: Arguments) -> Result<Outcome<ListChanged>> {
    let Arguments { list, title, is_public, remove_tricks: remove, sport } = arguments;
    let list = list.required()?;
    if title.is_none() && is_public.is_none() && remove.is_empty() {
        return Err(Failure::invalid("Pass title, is_public or remove_tricks."));
    }
    call.write(ChangeList { list, title, is_public, remove, sport }).await
}
