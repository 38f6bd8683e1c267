//! `save_spot` adds a spot to the rider's saved spots, or takes it off them.

use crate::{
    mcp::tools::prelude::*,
    rider::spots::{SaveSpot, SpotSaved},
};

pub fn tool() -> Tool {
    ToolSpec {
        name: "save_spot",
        title: "Save a spot",
        toolset: Toolset::Lists,
        description: "Save a spot for the rider, or unsave it. To read them back, use \
                      search_spots with saved true.",
    }
    .writes(WriteKind::Destructive, run)
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct SaveSpotArguments {
    /// Or its name.
    spot_id: String,
    /// False unsaves it, or deletes a private spot.
    saved: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SaveSpotResult {
    spot_id: String,
    /// Null for a spot that has been withdrawn.
    name: Option<String>,
    saved: bool,
}

async fn run(call: WriteCall, arguments: SaveSpotArguments) -> Result<WriteResult<SaveSpotResult>> {
    let write = SaveSpot { spot_id: arguments.spot_id, saved: arguments.saved.unwrap_or(true) };
    call.commit(&write, |spot| describe(&write, spot)).await
}

fn describe(write: &SaveSpot, spot: SpotSaved) -> WriteReply<SaveSpotResult> {
    let state = match (spot.was_saved, write.saved) {
        (false, true) => "is now saved",
        (true, true) => "was already saved",
        (true, false) if spot.is_own => "is removed, and its sessions keep its name",
        (true, false) => "is no longer saved",
        (false, false) => "was not saved",
    };
    let message = format!("{} {state}.", spot.name.as_deref().unwrap_or("That spot"));
    let result = SaveSpotResult { spot_id: spot.id, name: spot.name, saved: write.saved };
    WriteReply { message, result }
}
