//! The tools for a rider's lists, progress and saved spots.

mod add_spot;
mod add_trick_to_list;
mod added_tricks;
mod create_tricklist;
mod delete_tricklist;
mod entries;
mod get_progress;
mod get_user_tricklists;
mod list_pages;
mod save_spot;
mod undo_change;
mod update_trick_status;
mod update_tricklist;

use super::{prelude::*, wording::join_names};
use crate::{
    domain::text::title_key,
    rider::lists::{ListOwner, ListRef},
};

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
    add_spot::tool,
];

// The two arguments by which a tool is pointed at a list.
#[derive(Serialize, Deserialize, JsonSchema)]
struct ListArguments {
    list_name: Option<String>,
    list_id: Option<String>,
}

impl ListArguments {
    /// The id wins if both are given.
    fn optional(self) -> Option<ListRef> {
        self.list_id.map(ListRef::Id).or(self.list_name.map(ListRef::Name))
    }

    fn required(self) -> Result<ListRef> {
        self.optional().ok_or_else(|| Failure::invalid("Pass list_name or list_id."))
    }
}

/// A blank argument means no change, so a word has to say that a list is the rider's own.
fn list_owner(person: String) -> ListOwner {
    match title_key(&person).as_str() {
        "me" | "myself" | "mine" | "self" | "none" | "nobody" => ListOwner::Rider,
        _ => ListOwner::Person(person),
    }
}

/// `"Park"`, or `"Park" (Mia's list)`.
fn name_list(title: &str, person: Option<&str>) -> String {
    match person {
        Some(person) => format!("\"{title}\" ({person}'s list)"),
        None => format!("\"{title}\""),
    }
}

fn privacy_name(is_public: bool) -> &'static str {
    if is_public { "public" } else { "private" }
}

/// A rider who is moving a trick in two calls expects its notes on the next list.
fn warn_of_notes_not_kept(summary: String, trick_names: &[String]) -> String {
    if trick_names.is_empty() {
        return summary;
    }
    format!(
        "{summary} The rider's history is full, so the notes and clips of {} were not kept for \
         another list. undo_change brings them back.",
        join_names(trick_names)
    )
}
