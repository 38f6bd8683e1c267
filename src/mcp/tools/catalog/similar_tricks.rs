//! `similar_tricks` finds the tricks that are most like one trick.

use super::{one_trick, views::TrickLabel};
use crate::{catalog::tricks::SimilarTrick, mcp::tools::prelude::*};

pub fn tool() -> Tool {
    ToolSpec {
        name: "similar_tricks",
        title: "Similar tricks",
        toolset: Toolset::Catalog,
        description: "Use for \"what else is like this trick\": tricks of the same sport and \
                      family, with why, and whether the rider has landed each.",
    }
    .reads(run)
}

#[derive(Deserialize, JsonSchema)]
struct SimilarTricksArguments {
    trick_name: String,
    sport: Option<Sport>,
    #[schemars(range(max = 50))]
    limit: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
struct SimilarTricksResult {
    base: TrickLabel,
    results: Vec<SimilarTrickView>,
}

#[derive(Serialize, JsonSchema)]
struct SimilarTrickView {
    #[serde(flatten)]
    trick: TrickLabel,
    /// From 0 to 1.
    similarity: f64,
    reason: String,
    completed: bool,
}

async fn run(call: Call, arguments: SimilarTricksArguments) -> Result<SimilarTricksResult> {
    let SimilarTricksArguments { trick_name, sport, limit } = arguments;
    let background = call.background().await?;
    let base = &call.catalog.tricks.lesson(&one_trick(&call, &trick_name, sport, &background)?);
    let alike = call.catalog.tricks.similar_to(base).into_iter().take(limit.unwrap_or(5));
    let results = alike.map(|SimilarTrick { trick, similarity, reason }| {
        let completed = background.repertoire.has_landed(trick);
        SimilarTrickView { trick: TrickLabel::new(trick), similarity, reason, completed }
    });
    Ok(SimilarTricksResult { base: TrickLabel::new(base), results: results.collect() })
}
