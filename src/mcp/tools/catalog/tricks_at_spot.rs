//! `tricks_at_spot` shows what others, and the rider, have landed at a spot.

use super::{own_spots, search_reply::SearchReply, views::SpotView};
use crate::{
    catalog::spots::NamedSpot,
    domain::{
        Zone,
        records::{Spot, SpotTrick},
        text::title_key,
    },
    mcp::{
        reply_size::ByteBudget,
        tools::{
            landings::{LandingView, LandingsPage},
            prelude::*,
        },
    },
};

/// About 80 tricks. The rest of the reply is for the spot and its history.
const MY_TRICKS_BYTES: usize = 10_000;
const DEFAULT_LIMIT: usize = 20;

pub fn tool() -> Tool {
    ToolSpec {
        name: "tricks_at_spot",
        title: "Tricks at a spot",
        toolset: Toolset::Catalog,
        description: "Use for \"what has been done at this spot\": any known trick history, \
                      newest first, and what the rider has landed there.",
    }
    .reads(run)
}

#[derive(Deserialize, JsonSchema)]
struct TricksAtSpotArguments {
    /// The spot's name or id.
    spot_name: String,
    #[schemars(range(max = 50))]
    limit: Option<usize>,
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct TricksAtSpotResult {
    spot: SpotView,
    #[serde(flatten)]
    history: SearchReply<SpotTrickView>,
    my_tricks: Vec<LandingView>,
    /// The rider has landed more there than these, which are the newest.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    my_tricks_truncated: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SpotTrickView {
    trick: String,
    skater: Option<String>,
    year: Option<i32>,
    source_url: Option<String>,
    video_url: Option<String>,
    verified: bool,
}

async fn run(call: Call, arguments: TricksAtSpotArguments) -> Result<TricksAtSpotResult> {
    let TricksAtSpotArguments { spot_name, limit, cursor } = arguments;
    let own = own_spot_named(&call, &spot_name).await?;
    let NamedSpot { spot, ids } = match &own {
        Some(spot) => NamedSpot { spot, ids: vec![spot.id.clone()] },
        None => call.catalog.spots.resolve(&spot_name)?,
    };
    let paging = Paging { limit: limit.or(Some(DEFAULT_LIMIT)), cursor };
    let page = call.catalog.spots.history_of(spot, &paging)?;

    let read_landings = async {
        let rider = call.rider().await?;
        let zone = rider.basics().await?.zone.unwrap_or_default();
        Ok((rider.landed_at(&ids, &spot.name).await?, zone))
    };
    let (landed, zone): (_, Zone) = call.optional_rider_data(read_landings).await?;
    let mine = LandingsPage::new(landed, &zone, ByteBudget::new(MY_TRICKS_BYTES));

    let spot = SpotView::new(spot, None, call.site());
    let mut budget = ByteBudget::new(call.page_bytes);
    budget.reserve(&spot);
    budget.reserve(&mine.landings);
    let history = SearchReply::new(page, budget, |entry| {
        let SpotTrick { trick, skater, year, source_url, video_url, verified, .. } =
            SpotTrick::clone(entry);
        SpotTrickView { trick, skater, year, source_url, video_url, verified }
    });
    Ok(TricksAtSpotResult {
        spot,
        history,
        my_tricks: mine.landings,
        my_tricks_truncated: mine.next.is_some(),
    })
}

/// As in a session, the rider's own spot wins over a public namesake.
async fn own_spot_named(call: &Call, name_or_id: &str) -> Result<Option<Spot>> {
    if call.catalog.spots.get(name_or_id).is_some() {
        return Ok(None);
    }
    let key = title_key(name_or_id);
    let is_meant = |spot: &Spot| spot.id == name_or_id || title_key(&spot.name) == key;
    Ok(own_spots(call).await?.into_iter().find(is_meant))
}
