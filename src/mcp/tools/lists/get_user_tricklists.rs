//! `get_user_tricklists` shows a rider's lists with their tricks.

use super::{
    ListArguments,
    list_pages::{ListCursor, ListView, ListsPage, cursors_for},
};
use crate::{
    domain::TrickStatus,
    mcp::{reply_size::ByteBudget, tools::prelude::*},
};

const DEFAULT_LISTS_PER_PAGE: usize = 25;

pub fn tool() -> Tool {
    ToolSpec {
        name: "get_user_tricklists",
        title: "Show trick lists",
        toolset: Toolset::Lists,
        description: "Show the rider's own trick lists, with each trick's status and notes. With \
                      no arguments it gives them all. Not needed before a change: the other \
                      tools take names.",
    }
    .reads(run)
    .with_view()
}

#[derive(Deserialize, JsonSchema)]
struct GetListsArguments {
    #[serde(flatten)]
    list: ListArguments,
    /// Show only tricks with this status.
    status: Option<TrickStatus>,
    /// Lists a page. Default 25.
    #[schemars(range(max = 50))]
    limit: Option<usize>,
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct GetListsResult {
    total_list_count: usize,
    lists: Vec<ListView>,
    /// More lists or tricks follow at nextCursor.
    truncated: bool,
    next_cursor: Option<String>,
}

async fn run(call: Call, arguments: GetListsArguments) -> Result<GetListsResult> {
    let GetListsArguments { list, status, limit, cursor } = arguments;
    let only_list = list.optional();
    let cursors = cursors_for(only_list.as_ref(), status);
    let start: Option<ListCursor> = cursors.read(cursor.as_deref())?;

    let first_list = start.as_ref().map(|start| &start.list);
    let max_lists = limit.unwrap_or(DEFAULT_LISTS_PER_PAGE);
    let rider = call.rider().await?;
    // A cursor or a status passes over tricks, so the page may be filled from any part of a list.
    let skips_tricks = start.is_some() || status.is_some();
    let shown_bytes = if skips_tricks { usize::MAX } else { call.page_bytes };
    let read = rider.read_lists(only_list.as_ref(), first_list, max_lists, shown_bytes).await;
    let read = read.map_err(explain)?;

    let page = ListsPage::new(read.lists, start.as_ref(), status, ByteBudget::new(call.page_bytes));
    let next = page.next.or(read.next_list.map(ListCursor::at_start_of));
    Ok(GetListsResult {
        total_list_count: read.total_list_count,
        lists: page.lists,
        truncated: next.is_some(),
        next_cursor: next.map(|next| cursors.write(next)),
    })
}
