use super::{one_trick, views::TrickLabel};
use crate::{
    catalog::graph::{Likeness, has_landed},
    mcp::tools::prelude::*,
};

pub fn tool() -> Tool {
    About {
        name: "similar_tricks",
        title: "Similar tricks",
        toolset: Toolset::Catalog,
        effect: Effect::Reads,
        description: "Use for \"what else is like this trick\": tricks of the same sport and \
                      family, with why, and whether the rider has landed each.",
    }
    .runs(run)
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    trick_name: String,
    sport: Option<Sport>,
    #[schemars(range(min = 1, max = 50))]
    limit: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
struct Answer {
    base: TrickLabel,
    results: Vec<Similar>,
}

#[derive(Serialize, JsonSchema)]
struct Similar {
    #[serde(flatten)]
    trick: TrickLabel,
    /// From 0 to 1.
    similarity: f64,
    reason: String,
    completed: bool,
}

async fn run(call: Call, Arguments { trick_name, sport, limit }: Arguments) -> Result<Answer> {
    let background = call.background().await?;
    let base = one_trick(&call, &trick_name, sport, &background)?;
    let alike = call.catalog.tricks.similar_to(base).into_iter().take(limit.unwrap_or(5));
    let results = alike.map(|Likeness { trick, similarity, reason }| {
        let completed = has_landed(&background.repertoire, trick);
        Similar { trick: TrickLabel::new(trick), similarity, reason, completed }
    });
    Ok(Answer { base: TrickLabel::new(base), results: results.collect() })
}
