//! `learning_path` lists a trick's prerequisites in the order to learn them.

use super::{one_trick, views::TrickLabel};
use crate::{
    domain::Difficulty,
    mcp::{facts::CautionsView, tools::prelude::*},
};

pub fn tool() -> Tool {
    ToolSpec {
        name: "learning_path",
        title: "Learning path",
        toolset: Toolset::Catalog,
        description: "Use for \"how do I get to this trick\": its prerequisites in the order to \
                      learn them, which of them the rider has landed, and the next one to work \
                      on.",
    }
    .reads(run)
    .with_view()
}

#[derive(Deserialize, JsonSchema)]
struct LearningPathArguments {
    target_trick: String,
    sport: Option<Sport>,
    /// Levels of prerequisites. Default 12.
    #[schemars(range(max = 50))]
    max_depth: Option<usize>,
    /// Go by this list alone, such as a student's.
    list_name: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct LearningPathResult {
    target: TrickLabel,
    /// Each after its prerequisites, and the target last.
    path: Vec<PathStep>,
    /// The first step that is neither landed nor needed for something landed.
    next: Option<TrickLabel>,
    /// max_depth left earlier steps out.
    truncated: bool,
    #[serde(flatten)]
    cautions: CautionsView,
}

#[derive(Serialize, JsonSchema)]
struct PathStep {
    id: String,
    name: String,
    difficulty: Option<Difficulty>,
    completed: bool,
    requires: Vec<String>,
}

async fn run(call: Call, arguments: LearningPathArguments) -> Result<LearningPathResult> {
    let LearningPathArguments { target_trick, sport, max_depth, list_name } = arguments;
    let (tricks, background) = (&call.catalog.tricks, call.background_by(list_name).await?);
    let reading = one_trick(&call, &target_trick, sport, &background)?;
    let is_landed = background.repertoire.has_landed_reading(&reading);
    let target = &tricks.lesson(&reading);
    let cautions = CautionsView::new(&call.cautions_for(&background).await?);
    let path = tricks.path_to(target, max_depth.unwrap_or(12), &background.repertoire);
    let steps = path.steps.iter().map(|trick| PathStep {
        id: trick.id.clone(),
        name: trick.name.clone(),
        difficulty: trick.difficulty,
        completed: if trick.id == target.id {
            is_landed
        } else {
            background.repertoire.has_landed(trick)
        },
        requires: tricks.prerequisites(trick).map(|needed| needed.name.clone()).collect(),
    });
    Ok(LearningPathResult {
        target: TrickLabel::new(target),
        path: steps.collect(),
        next: (!is_landed).then(|| TrickLabel::new(path.next)),
        truncated: path.truncated,
        cautions,
    })
}
