//! `forget_user_info` removes a fact, some profile fields, or everything that is remembered.

use crate::{
    domain::ProfileField,
    mcp::tools::prelude::*,
    rider::memory::{Forget, Forgotten},
};

pub fn tool() -> Tool {
    ToolSpec {
        name: "forget_user_info",
        title: "Forget something",
        toolset: Toolset::Memory,
        description: "Use when the rider asks you to forget something. It cannot be undone. \
                      Lists and the diary stay.",
    }
    .writes(WriteKind::Destructive, run)
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct ForgetArguments {
    /// From recall_user_info.
    fact_id: Option<String>,
    #[serde(default)]
    fields: Vec<ProfileField>,
    /// Every fact and field.
    #[serde(default)]
    everything: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ForgetResult {
    /// The fields that are now empty.
    fields: Vec<ProfileField>,
    facts_forgotten: usize,
}

async fn run(call: WriteCall, arguments: ForgetArguments) -> Result<WriteResult<ForgetResult>> {
    let ForgetArguments { fact_id, fields, everything } = arguments;
    let names_something = fact_id.is_some() || !fields.is_empty();
    // Forgetting cannot be undone, so a call that says both "this" and "everything" is refused,
    // like one that says neither.
    if everything == names_something {
        return Err(Failure::invalid("Pass fact_id or fields, or else everything: true alone."));
    }
    call.commit(&Forget { fact_id, fields, everything }, describe).await
}

fn describe(forgotten: Forgotten) -> WriteReply<ForgetResult> {
    WriteReply {
        message: "Forgotten. This cannot be undone. The rider's lists stay as they are, and so does their diary.".into(),
        result: ForgetResult { fields: forgotten.fields, facts_forgotten: forgotten.fact_count },
    }
}
