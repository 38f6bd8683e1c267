use super::WhichList;
use crate::{
    domain::{Day, TrickStatus, limits::NOTES_CHARS},
    mcp::tools::prelude::*,
    rider::lists::{SetStatus, StatusSet, TrickRef},
};

pub fn tool() -> Tool {
    About {
        name: SetStatus::TOOL,
        title: "Update a trick",
        toolset: Toolset::Lists,
        effect: Effect::Alters,
        description: "Use when the rider lands, starts learning or resets a trick that is on a \
                      list, or has notes on it. By name, it updates the trick on all their lists \
                      unless one is named.",
    }
    .runs(run)
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    trick_name: Option<String>,
    trick_id: Option<String>,
    #[serde(flatten)]
    list: WhichList,
    sport: Option<Sport>,
    /// Complete means landed.
    status: TrickStatus,
    /// Replaces the trick's notes.
    #[schemars(length(max = NOTES_CHARS))]
    notes: Option<String>,
    /// Where, from search_spots.
    spot_id: Option<String>,
    /// YYYY-MM-DD, if not today.
    landed_on: Option<Day>,
}

async fn run(call: Call, arguments: Arguments) -> Result<Outcome<StatusSet>> {
    let Arguments { trick_name, trick_id, list, sport, status, notes, spot_id, landed_on } =
        arguments;
    let trick = trick_id.map(TrickRef::Id).or(trick_name.map(TrickRef::Name));
    let trick = trick.ok_or_else(|| Failure::invalid("Pass trick_name or trick_id."))?;
    if landed_on.is_some() && status != TrickStatus::Complete {
        return Err(Failure::invalid("landed_on goes with status Complete only."));
    }
    call.write(SetStatus { trick, list: list.if_any(), sport, status, notes, spot_id, landed_on })
        .await
}
