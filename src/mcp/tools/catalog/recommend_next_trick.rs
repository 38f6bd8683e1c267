use super::{one_trick, views::TrickLabel};
use crate::{
    catalog::graph::{Recommendation, has_landed},
    mcp::tools::prelude::*,
};

pub fn tool() -> Tool {
    About {
        name: "recommend_next_trick",
        title: "Recommend a trick",
        toolset: Toolset::Catalog,
        effect: Effect::Reads,
        description: "Use for \"what should I learn next\". With no arguments it goes by all \
                      that the rider has landed; with trick_name, by that trick.",
    }
    .runs(run)
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// A trick that the rider can do.
    trick_name: Option<String>,
    sport: Option<Sport>,
    #[schemars(range(min = 1, max = 50))]
    limit: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
struct Answer {
    basis: Basis,
    recommendations: Vec<Recommended>,
}

#[derive(Serialize, JsonSchema)]
struct Basis {
    /// As asked, or else the rider's main sport, or else the catalogue's largest.
    sport: Option<Sport>,
    trick: Option<String>,
    /// The catalogue's tricks in that sport that the rider has landed.
    landed: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Recommended {
    #[serde(flatten)]
    trick: TrickLabel,
    reason: String,
}

async fn run(call: Call, Arguments { trick_name, sport, limit }: Arguments) -> Result<Answer> {
    let (tricks, background) = (&call.catalog.tricks, call.background().await?);
    let base = trick_name.map(|name| one_trick(&call, &name, sport, &background)).transpose()?;
    let sport = match base {
        Some(base) => base.sport,
        None => sport.or(background.main_sport()).or_else(|| tricks.largest_sport()),
    };
    let landed = tricks
        .all()
        .iter()
        .filter(|it| it.sport == sport && has_landed(&background.repertoire, it));
    let landed = landed.map(|trick| trick.name.clone()).collect();
    let recommendations = (tricks.recommend(base, sport, &background.repertoire).into_iter())
        .take(limit.unwrap_or(5))
        .map(|Recommendation { trick, reason }| Recommended {
            trick: TrickLabel::new(trick),
            reason,
        })
        .collect();
    let basis = Basis { sport, trick: base.map(|base| base.name.clone()), landed };
    Ok(Answer { basis, recommendations })
}
