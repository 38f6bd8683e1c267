use super::{one_trick, views::TrickLabel};
use crate::{catalog::graph::has_landed, domain::Difficulty, mcp::tools::prelude::*};

pub fn tool() -> Tool {
    About {
        name: "learning_path",
        title: "Learning path",
        toolset: Toolset::Catalog,
        effect: Effect::Reads,
        description: "Use for \"how do I get to this trick\": its prerequisites in the order to \
                      learn them, which of them the rider has landed, and the next one to work \
                      on.",
    }
    .runs(run)
    .with_view()
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    target_trick: String,
    sport: Option<Sport>,
    /// Levels of prerequisites. Default 12.
    #[schemars(range(min = 1, max = 50))]
    max_depth: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
struct Answer {
    target: TrickLabel,
    /// Each after its prerequisites, and the target last.
    path: Vec<Step>,
    /// The first step that is neither landed nor needed for something landed.
    next: Option<TrickLabel>,
    /// max_depth left earlier steps out.
    truncated: bool,
}

#[derive(Serialize, JsonSchema)]
struct Step {
    id: String,
    name: String,
    difficulty: Option<Difficulty>,
    completed: bool,
    requires: Vec<String>,
}

async fn run(
    call: Call,
    Arguments { target_trick, sport, max_depth }: Arguments,
) -> Result<Answer> {
    let (tricks, background) = (&call.catalog.tricks, call.background().await?);
    let target = one_trick(&call, &target_trick, sport, &background)?;
    let path = tricks.path_to(target, max_depth.unwrap_or(12), &background.repertoire);
    let steps = path.steps.iter().map(|trick| Step {
        id: trick.id.clone(),
        name: trick.name.clone(),
        difficulty: trick.difficulty,
        completed: has_landed(&background.repertoire, trick),
        requires: tricks.needs(trick).map(|needed| needed.name.clone()).collect(),
    });
    Ok(Answer {
        target: TrickLabel::new(target),
        path: steps.collect(),
        next: path.next.map(|next| TrickLabel::new(next)),
        truncated: path.truncated,
    })
}
