//! Tools over a rider's lists and saved spots.

mod add_trick_to_list;
mod create_tricklist;
mod delete_tricklist;
mod get_progress;
mod get_user_tricklists;
mod save_spot;
mod undo_change;
mod update_trick_status;
mod update_tricklist;

use super::prelude::*;
use crate::rider::lists::ListRef;

pub const TOOLS: &[fn() -> Tool] = &[
    get_user_tricklists::tool,
    create_tricklist::tool,
    add_trick_to_list::tool,
    update_trick_status::tool,
    update_tricklist::tool,
    delete_tricklist::tool,
    undo_change::tool,
    get_progress::tool,
    save_spot::tool,
];

#[derive(Deserialize, JsonSchema)]
struct WhichList {
    list_name: Option<String>,
    list_id: Option<String>,
}

impl WhichList {
    fn if_any(self) -> Option<ListRef> {
        self.list_id.map(ListRef::Id).or(self.list_name.map(ListRef::Name))
    }

    fn required(self) -> Result<ListRef> {
        self.if_any().ok_or_else(|| Failure::invalid("Pass list_name or list_id."))
    }
}
