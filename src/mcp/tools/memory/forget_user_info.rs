use crate::{
    mcp::tools::prelude::*,
    rider::memory::{Forget, Forgotten, ProfileField},
};

pub fn tool() -> Tool {
    About {
        name: Forget::TOOL,
        title: "Forget something",
        toolset: Toolset::Memory,
        effect: Effect::Alters,
        description: "Use when the rider asks you to forget something, or a fact is no longer \
                      true. It cannot be undone. Lists are not touched.",
    }
    .runs(run)
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// From recall_user_info.
    fact_id: Option<String>,
    #[serde(default)]
    fields: Vec<ProfileField>,
    /// Every fact and field.
    #[serde(default)]
    everything: bool,
}

async fn run(
    call: Call,
    Arguments { fact_id, fields, everything }: Arguments,
) -> Result<Outcome<Forgotten>> {
    // It cannot be undone, so a call that says both "this" and "everything" is not guessed at.
    if everything == (fact_id.is_some() || !fields.is_empty()) {
        return Err(Failure::invalid("Pass fact_id or fields, or else everything: true alone."));
    }
    call.rider()?.forget(&Forget { fact_id, fields, everything }, call.attempt()).await
}
