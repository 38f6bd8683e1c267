use crate::{
    mcp::tools::prelude::*,
    rider::undo::{UndoChange, Undone},
};

pub fn tool() -> Tool {
    About {
        name: UndoChange::TOOL,
        title: "Undo a change",
        toolset: Toolset::Lists,
        effect: Effect::Alters,
        description: "Use for \"undo that\": takes back a change to lists or saved spots from \
                      the last 7 days.",
    }
    .runs(run)
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// The changeId in a write's result, or in get_progress.
    change_id: String,
}

async fn run(call: Call, Arguments { change_id }: Arguments) -> Result<Outcome<Undone>> {
    call.write(UndoChange(change_id)).await
}
