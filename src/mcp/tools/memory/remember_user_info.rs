use crate::{
    domain::{
        Stance,
        limits::{FACT_CHARS, NAME_CHARS},
    },
    mcp::tools::prelude::*,
    rider::memory::{Remember, Remembered},
};

pub fn tool() -> Tool {
    About {
        name: Remember::TOOL,
        title: "Remember the rider",
        toolset: Toolset::Memory,
        effect: Effect::Adds,
        description: "Use when the rider tells you something worth knowing in later \
                      conversations: their name, sports, stance, or a fact such as a goal, an \
                      injury or their gear. Landed tricks belong on lists.",
    }
    .runs(run)
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    #[schemars(length(max = NAME_CHARS))]
    user_name: Option<String>,
    /// Added to those already known.
    #[serde(default)]
    sports: Vec<Sport>,
    stance: Option<Stance>,
    /// One sentence that stands on its own.
    #[schemars(length(max = FACT_CHARS))]
    fact: Option<String>,
    /// For a chat host, not the model: counts one message towards the relationship stage.
    #[serde(default)]
    count_interaction: bool,
}

async fn run(call: Call, arguments: Arguments) -> Result<Outcome<Remembered>> {
    let Arguments { user_name, sports, stance, fact, count_interaction } = arguments;
    if user_name.is_none()
        && sports.is_empty()
        && stance.is_none()
        && fact.is_none()
        && !count_interaction
    {
        return Err(Failure::invalid("Pass user_name, sports, stance or fact."));
    }
    if count_interaction && call.attempt().key.is_none() {
        return Err(Failure::invalid(
            "count_interaction needs an idempotency_key, or a retry would count twice.",
        ));
    }
    let what = Remember { user_name, sports, stance, fact, count_interaction };
    call.rider()?.remember(&what, call.attempt()).await
}
