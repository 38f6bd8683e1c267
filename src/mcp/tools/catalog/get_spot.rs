use super::views::SpotView;
use crate::{domain::records::Spot, mcp::tools::prelude::*};

pub fn tool() -> Tool {
    About {
        name: "get_spot",
        title: "Get a spot",
        toolset: Toolset::Catalog,
        effect: Effect::Reads,
        description: "Get one spot in full, by an id from search_spots.",
    }
    .runs(run)
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    id: String,
}

#[derive(Serialize, JsonSchema)]
struct Answer {
    spot: WholeSpot,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct WholeSpot {
    #[serde(flatten)]
    summary: SpotView,
    tags: Vec<String>,
    park_type: Option<String>,
    website: Option<String>,
    image_url: Option<String>,
}

async fn run(call: Call, Arguments { id }: Arguments) -> Result<Answer> {
    let spot = call.catalog.spot(&id)?;
    let summary = SpotView::new(&spot, None, call.site());
    let Spot { tags, park_type, website, image_url, .. } = Spot::clone(&spot);
    Ok(Answer { spot: WholeSpot { summary, tags, park_type, website, image_url } })
}
