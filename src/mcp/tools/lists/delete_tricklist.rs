//! `delete_tricklist` deletes a list with its tricks.

use super::{ListArguments, warn_of_notes_not_kept};
use crate::{
    domain::text::counted,
    mcp::tools::prelude::*,
    rider::lists::{DeleteList, ListDeleted},
};

pub fn tool() -> Tool {
    ToolSpec {
        name: "delete_tricklist",
        title: "Delete a list",
        toolset: Toolset::Lists,
        description: "Delete a whole list with its tricks. To take only some tricks off, use \
                      update_tricklist.",
    }
    .writes(WriteKind::Destructive, run)
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct DeleteListResult {
    list_id: String,
    name: String,
    total_tricks: usize,
}

async fn run(call: WriteCall, list: ListArguments) -> Result<WriteResult<DeleteListResult>> {
    call.commit(&DeleteList { list: list.required()? }, describe).await
}

fn describe(deleted: ListDeleted) -> WriteReply<DeleteListResult> {
    let ListDeleted { list_id, title, trick_count, notes_not_kept } = deleted;
    let summary = format!("Deleted \"{title}\" and its {}.", counted(trick_count, "trick"));
    WriteReply {
        message: warn_of_notes_not_kept(summary, &notes_not_kept),
        result: DeleteListResult { list_id, name: title, total_tricks: trick_count },
    }
}
