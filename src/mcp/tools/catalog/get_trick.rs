use super::{
    one_trick,
    views::{TrickLink, TrickView},
};
use crate::{mcp::tools::prelude::*, rider::progress::Background};

pub fn tool() -> Tool {
    About {
        name: "get_trick",
        title: "Get a trick",
        toolset: Toolset::Catalog,
        effect: Effect::Reads,
        description: "Use to teach one trick whose name is known: steps, tips, common mistakes, \
                      safety, tutorials and prerequisites.",
    }
    .runs(run)
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// A name or alias works too.
    id_or_slug: String,
    sport: Option<Sport>,
}

#[derive(Serialize, JsonSchema)]
struct Answer {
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

async fn run(call: Call, Arguments { id_or_slug, sport }: Arguments) -> Result<Answer> {
    // The store is asked about the rider only if that could settle something.
    let is_shared = call.catalog.tricks.referred_to(&id_or_slug, sport).len() > 1;
    let background = if is_shared { call.background().await? } else { Background::default() };
    let trick = one_trick(&call, &id_or_slug, sport, &background)?;
    let trick = WholeTrick {
        summary: TrickView::whole(trick, &call),
        slug: trick.slug.clone(),
        tips: trick.tips.clone(),
        common_mistakes: trick.common_mistakes.clone(),
        safety: trick.safety.clone(),
        related: TrickLink::along(trick, &trick.related, &call),
    };
    Ok(Answer { trick })
}
