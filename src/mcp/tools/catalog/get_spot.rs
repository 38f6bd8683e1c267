//! `get_spot` shows one spot in full.

use super::{own_spots, views::SpotView};
use crate::{domain::records::Spot, mcp::tools::prelude::*};

pub fn tool() -> Tool {
    ToolSpec {
        name: "get_spot",
        title: "Get a spot",
        toolset: Toolset::Catalog,
        description: "Get one spot in full, by an id from search_spots.",
    }
    .reads(run)
}

#[derive(Deserialize, JsonSchema)]
struct GetSpotArguments {
    id: String,
}

#[derive(Serialize, JsonSchema)]
struct GetSpotResult {
    spot: FullSpotView,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct FullSpotView {
    #[serde(flatten)]
    summary: SpotView,
    aliases: Vec<String>,
    tags: Vec<String>,
    park_type: Option<String>,
    website: Option<String>,
    image_url: Option<String>,
}

async fn run(call: Call, arguments: GetSpotArguments) -> Result<GetSpotResult> {
    let own;
    let spot: &Spot = match call.catalog.spots.with_id(&arguments.id) {
        Ok(public) => public,
        Err(not_found) => {
            own = own_spots(&call).await?;
            own.iter().find(|spot| spot.id == arguments.id).ok_or(not_found)?
        }
    };
    let details = FullSpotView {
        summary: SpotView::new(spot, None, call.site()),
        aliases: spot.aliases.clone(),
        tags: spot.tags.clone(),
        park_type: spot.park_type.clone(),
        website: spot.website.clone(),
        image_url: spot.image_url.clone(),
    };
    Ok(GetSpotResult { spot: details })
}
