//! `delete_session` removes one session from the diary.

use super::sentences::{describe_effects, name_session};
use crate::{
    mcp::tools::prelude::*,
    rider::diary::{DeleteSession, SessionDeleted},
};

pub fn tool() -> Tool {
    ToolSpec {
        name: "delete_session",
        title: "Delete a session",
        toolset: Toolset::Lists,
        description: "Delete a logged session, and the landings that only it shows.",
    }
    .writes(WriteKind::Destructive, run)
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct DeleteSessionArguments {
    session_id: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct DeleteSessionResult {
    session_id: String,
    /// The tricks that no longer count as landed.
    withdrawn_landings: Vec<String>,
}

async fn run(
    call: WriteCall,
    arguments: DeleteSessionArguments,
) -> Result<WriteResult<DeleteSessionResult>> {
    call.commit(&DeleteSession { session_id: arguments.session_id }, describe).await
}

fn describe(deleted: SessionDeleted) -> WriteReply<DeleteSessionResult> {
    let SessionDeleted { session, effects } = deleted;
    let mut sentences = vec![format!("Deleted the {}.", name_session(&session))];
    sentences.extend(describe_effects(&effects));
    let result =
        DeleteSessionResult { session_id: session.id, withdrawn_landings: effects.withdrawn };
    WriteReply { message: sentences.join(" "), result }
}
