//! `get_trick` shows all that is needed to teach one trick.

use super::{
    one_trick,
    views::{TrickLink, TrickView},
};
use crate::{mcp::tools::prelude::*, rider::background::RiderBackground};

pub fn tool() -> Tool {
    ToolSpec {
        name: "get_trick",
        title: "Get a trick",
        toolset: Toolset::Catalog,
        description: "Use to teach one trick, or a variant such as \"switch back tail\": steps, \
                      common mistakes, safety and prerequisites.",
    }
    .reads(run)
}

#[derive(Deserialize, JsonSchema)]
struct GetTrickArguments {
    /// A name or alias works too.
    id_or_slug: String,
    sport: Option<Sport>,
}

#[derive(Serialize, JsonSchema)]
struct GetTrickResult {
    trick: WholeTrick,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct WholeTrick {
    #[serde(flatten)]
    summary: TrickView,
    slug: Option<String>,
    tips: Vec<String>,
    common_mistakes: Vec<String>,
    safety: Vec<String>,
    related: Vec<TrickLink>,
}

async fn run(call: Call, arguments: GetTrickArguments) -> Result<GetTrickResult> {
    let GetTrickArguments { id_or_slug, sport } = arguments;
    // The store is asked about the rider only if that could settle something.
    let is_shared = call.catalog.tricks.referred_to(&id_or_slug, sport).len() > 1;
    let background = if is_shared { call.background().await? } else { RiderBackground::default() };
    let trick = &call.catalog.tricks.lesson(&one_trick(&call, &id_or_slug, sport, &background)?);
    let trick = WholeTrick {
        summary: TrickView::whole(trick, &call),
        slug: trick.slug.clone(),
        tips: trick.tips.clone(),
        common_mistakes: trick.common_mistakes.clone(),
        safety: trick.safety.clone(),
        related: TrickLink::along(trick, &trick.related, &call),
    };
    Ok(GetTrickResult { trick })
}
