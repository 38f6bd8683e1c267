//! `undo_change` takes back an earlier write.

use crate::{
    mcp::tools::prelude::*,
    rider::undo::{ChangeUndone, UndoChange},
};

pub fn tool() -> Tool {
    ToolSpec {
        name: "undo_change",
        title: "Undo a change",
        toolset: Toolset::Lists,
        description: "Use for \"undo that\": takes back a change of the last 7 days to lists, \
                      sessions or spots.",
    }
    .writes(WriteKind::Destructive, run)
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct UndoArguments {
    /// The changeId in a write's result, or in get_progress.
    change_id: String,
}

#[derive(Serialize, JsonSchema)]
struct UndoResult {
    /// False if it had been undone before.
    undone: bool,
    /// The tool that made the change.
    tool: String,
}

async fn run(call: WriteCall, arguments: UndoArguments) -> Result<WriteResult<UndoResult>> {
    call.commit(&UndoChange { change_id: arguments.change_id }, describe).await
}

fn describe(change: ChangeUndone) -> WriteReply<UndoResult> {
    let message = if change.was_already_undone {
        "That change was undone already.".to_owned()
    } else {
        format!("Undid this: {}", change.message)
    };
    let result = UndoResult { undone: !change.was_already_undone, tool: change.action };
    WriteReply { message, result }
}
