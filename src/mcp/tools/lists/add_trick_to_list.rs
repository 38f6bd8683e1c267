use super::WhichList;
use crate::{
    domain::{
        TrickStatus,
        limits::{NAME_CHARS, TRICKS_PER_CALL},
    },
    mcp::tools::prelude::*,
    rider::lists::{AddTricks, Batch, TricksAdded},
};

pub fn tool() -> Tool {
    About {
        name: AddTricks::TOOL,
        title: "Add tricks to a list",
        toolset: Toolset::Lists,
        effect: Effect::Adds,
        description: "Put one or more tricks on a list, or on \"My Tricks\" if none is named. \
                      Any name is welcome. To record landing a trick that is on no list, pass \
                      status Complete. Pass sport when you know it.",
    }
    .runs(run)
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    #[schemars(length(max = NAME_CHARS))]
    trick_name: Option<String>,
    #[serde(default)]
    #[schemars(length(max = TRICKS_PER_CALL), inner(length(max = NAME_CHARS)))]
    trick_names: Vec<String>,
    #[serde(flatten)]
    list: WhichList,
    sport: Option<Sport>,
    /// Default To Do.
    #[serde(default)]
    status: TrickStatus,
}

async fn run(call: Call, arguments: Arguments) -> Result<Outcome<TricksAdded>> {
    let Arguments { trick_name, trick_names, list, sport, status } = arguments;
    let also = trick_name.filter(|name| !trick_names.contains(name));
    let names: Vec<_> = also.into_iter().chain(trick_names).collect();
    if names.is_empty() {
        return Err(Failure::invalid("Pass trick_name or trick_names."));
    }
    if names.len() > TRICKS_PER_CALL {
        let message =
            format!("trick_name and trick_names take {TRICKS_PER_CALL} tricks in one call.");
        return Err(Failure::over_limit(message));
    }
    call.write(AddTricks { list: list.if_any(), tricks: Batch { names, sport, status } }).await
}
