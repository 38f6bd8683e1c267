use crate::{
    mcp::tools::prelude::*,
    rider::spots::{SaveSpot, SpotSaved},
};

pub fn tool() -> Tool {
    About {
        name: SaveSpot::TOOL,
        title: "Save a spot",
        toolset: Toolset::Lists,
        effect: Effect::Alters,
        description: "Save a spot for the rider, or unsave it. To read them back, use \
                      search_spots with saved true.",
    }
    .runs(run)
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// From search_spots.
    spot_id: String,
    /// False unsaves it. Default true.
    saved: Option<bool>,
}

async fn run(call: Call, Arguments { spot_id, saved }: Arguments) -> Result<Outcome<SpotSaved>> {
    call.write(SaveSpot { spot_id, saved: saved.unwrap_or(true) }).await
}
