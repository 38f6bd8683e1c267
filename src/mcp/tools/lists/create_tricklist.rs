use crate::{
    domain::{
        TrickStatus,
        limits::{NAME_CHARS, TRICKS_PER_CALL},
    },
    mcp::tools::prelude::*,
    rider::lists::{Batch, CreateList, CreatedList},
};

pub fn tool() -> Tool {
    About {
        name: CreateList::TOOL,
        title: "Create a list",
        toolset: Toolset::Lists,
        effect: Effect::Adds,
        description: "Make a new trick list, with its first tricks if there are any. If the \
                      rider has a list with this title, that one is used.",
    }
    .runs(run)
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    #[schemars(length(max = NAME_CHARS))]
    title: String,
    /// Trick names.
    #[serde(default)]
    #[schemars(length(max = TRICKS_PER_CALL), inner(length(max = NAME_CHARS)))]
    tricks: Vec<String>,
    /// Of the tricks.
    sport: Option<Sport>,
    /// Default false.
    #[serde(default)]
    is_public: bool,
}

async fn run(call: Call, arguments: Arguments) -> Result<Outcome<CreatedList>> {
    let Arguments { title, tricks, sport, is_public } = arguments;
    let tricks = Batch { names: tricks, sport, status: TrickStatus::ToDo };
    call.write(CreateList { title, is_public, tricks }).await
}
