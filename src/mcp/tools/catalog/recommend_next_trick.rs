//! `recommend_next_trick` suggests what a rider could learn next.

use super::{one_trick, views::TrickLabel};
use crate::{
    catalog::tricks::Recommendation,
    mcp::{
        facts::CautionsView,
        reply_size::{ByteBudget, PAGE_BYTES},
        tools::prelude::*,
    },
};

pub fn tool() -> Tool {
    ToolSpec {
        name: "recommend_next_trick",
        title: "Recommend a trick",
        toolset: Toolset::Catalog,
        description: "Use for \"what should I learn next\". With no arguments it goes by all \
                      that the rider has landed; with trick_name, by that trick.",
    }
    .reads(run)
}

#[derive(Deserialize, JsonSchema)]
struct RecommendArguments {
    /// A trick that the rider can do.
    trick_name: Option<String>,
    sport: Option<Sport>,
    #[schemars(range(max = 50))]
    limit: Option<usize>,
    /// Go by this list alone, such as a student's.
    list_name: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct RecommendResult {
    basis: RecommendationBasis,
    recommendations: Vec<RecommendationView>,
    #[serde(flatten)]
    cautions: CautionsView,
}

#[derive(Serialize, JsonSchema)]
struct RecommendationBasis {
    /// As asked, or else the rider's main sport, or else the catalogue's largest.
    sport: Option<Sport>,
    trick: Option<String>,
    /// The catalogue's tricks and their variants in that sport that the rider has landed.
    landed: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct RecommendationView {
    #[serde(flatten)]
    trick: TrickLabel,
    reason: String,
}

async fn run(call: Call, arguments: RecommendArguments) -> Result<RecommendResult> {
    let RecommendArguments { trick_name, sport, limit, list_name } = arguments;
    let (tricks, background) = (&call.catalog.tricks, call.background_by(list_name).await?);
    let base = trick_name.map(|name| one_trick(&call, &name, sport, &background)).transpose()?;
    let cautions = CautionsView::new(&call.cautions_for(&background).await?);
    let sport = match &base {
        Some(base) => base.sport(),
        None => sport.or(background.main_sport()).or_else(|| tricks.largest_sport()),
    };
    let in_sport = tricks.all().iter().filter(|trick| trick.sport == sport);
    let landed = in_sport.filter(|trick| background.repertoire.has_landed(trick));
    let variants =
        sport.into_iter().flat_map(|it| background.repertoire.landed_variants(it, tricks));
    let landed = landed.map(|trick| trick.name.clone()).chain(variants);
    // Past one reply they are clipped anyway, so the rest need not be spelled out.
    let mut budget = ByteBudget::new(2 * PAGE_BYTES);
    let basis = RecommendationBasis {
        sport,
        trick: base.as_ref().map(|base| base.name().into_owned()),
        landed: landed.take_while(|name| budget.try_add(name)).collect(),
    };

    let ranked = tricks.recommend(base.as_ref(), sport, &background.repertoire);
    let show = |recommendation: &Recommendation| RecommendationView {
        trick: TrickLabel::new(recommendation.trick),
        reason: recommendation.reason(),
    };
    let recommendations = ranked.iter().take(limit.unwrap_or(5)).map(show).collect();
    Ok(RecommendResult { basis, recommendations, cautions })
}
