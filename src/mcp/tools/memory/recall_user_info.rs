use crate::{mcp::tools::prelude::*, rider::memory::Recalled};

pub fn tool() -> Tool {
    About {
        name: "recall_user_info",
        title: "Recall the rider",
        toolset: Toolset::Memory,
        effect: Effect::Reads,
        description: "Use before personal advice, or when asked what you know of the rider: \
                      their name, sports and stance, and the facts that best fit a query.",
    }
    .runs(run)
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// Matched by meaning. Without it, the newest facts come first.
    query: Option<String>,
    /// Default 10.
    #[schemars(range(min = 1, max = 50))]
    limit: Option<usize>,
    /// nextCursor of the previous page.
    cursor: Option<String>,
}

async fn run(call: Call, Arguments { query, limit, cursor }: Arguments) -> Result<Recalled> {
    call.rider()?.recall(query.as_deref(), Paging { limit, cursor }).await
}
