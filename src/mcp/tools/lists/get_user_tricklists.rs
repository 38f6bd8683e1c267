use super::WhichList;
use crate::{
    domain::TrickStatus,
    mcp::tools::prelude::*,
    rider::lists::{Lists, ListsWanted},
};

pub fn tool() -> Tool {
    About {
        name: "get_user_tricklists",
        title: "Show trick lists",
        toolset: Toolset::Lists,
        effect: Effect::Reads,
        description: "Show the rider's own trick lists, with each trick's status and notes. With \
                      no arguments it gives them all. Not needed before a change: the other \
                      tools take names.",
    }
    .runs(run)
    .with_view()
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    #[serde(flatten)]
    list: WhichList,
    /// Show only tricks with this status.
    status: Option<TrickStatus>,
    /// Lists a page. Default 25.
    #[schemars(range(min = 1, max = 50))]
    limit: Option<usize>,
    /// nextCursor of the previous page.
    cursor: Option<String>,
}

async fn run(call: Call, Arguments { list, status, limit, cursor }: Arguments) -> Result<Lists> {
    call.rider()?.lists(&ListsWanted { list: list.if_any(), status, limit, cursor }).await
}
