use super::views::SpotView;
use crate::{domain::records::SpotTrick, mcp::tools::prelude::*, rider::progress::Landed};

pub fn tool() -> Tool {
    About {
        name: "tricks_at_spot",
        title: "Tricks at a spot",
        toolset: Toolset::Catalog,
        effect: Effect::Reads,
        description: "Use for \"what has been done at this spot\": its known trick history, \
                      newest first, and what the rider has landed there.",
    }
    .runs(run)
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// The spot's name or id.
    spot_name: String,
    #[schemars(range(min = 1, max = 50))]
    limit: Option<usize>,
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Answer {
    spot: SpotView,
    #[serde(flatten)]
    history: Page<Done>,
    my_tricks: Vec<Landed>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Done {
    trick: String,
    skater: Option<String>,
    year: Option<i32>,
    source_url: Option<String>,
    video_url: Option<String>,
    verified: bool,
}

async fn run(call: Call, Arguments { spot_name, limit, cursor }: Arguments) -> Result<Answer> {
    let (spot, ids) = call.catalog.spot_named(&spot_name)?;
    let history = call.catalog.history_of(&spot, &Paging { limit: limit.or(Some(20)), cursor })?;
    let history = history.map(|done| {
        let SpotTrick { trick, skater, year, source_url, video_url, verified, .. } =
            SpotTrick::clone(&done);
        Done { trick, skater, year, source_url, video_url, verified }
    });
    let my_tricks = match call.rider_if_any()? {
        Some(rider) => rider.landed_at(&ids).await?,
        None => Vec::new(),
    };
    Ok(Answer { spot: SpotView::new(&spot, None, call.site()), history, my_tricks })
}
