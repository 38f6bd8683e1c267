//! Renders the arguments of a write exactly as release 0.1.0 (stored format 1) hashed them.
//!
//! This keeps that release's receipts replaying here, and ours replaying there during a rolling
//! upgrade. **Never change this file.** A new tool or argument needs nothing in it, because
//! whatever it leaves is hashed by name. tests/fixtures/format-1 has a call of every shape below.

use rmcp::model::JsonObject;
use serde_json::{Value, json};

/// Removes the arguments that format 1 knew, and returns them as its JSON. The text is empty for a
/// tool that came later.
pub fn take_arguments(tool_name: &str, arguments: &mut JsonObject) -> String {
    let mut given = GivenArguments { arguments };
    let rendered = match tool_name {
        "create_tricklist" => json!({
            "title": given.take("title"),
            "is_public": given.take_or("is_public", false),
            "tricks": {
                "names": given.take_array("tricks"),
                "sport": given.take("sport"),
                "status": "To Do",
            },
        }),
        "add_trick_to_list" => json!({
            "list": given.take_reference("list_id", "list_name"),
            "tricks": {
                "names": given.take_trick_names(),
                "sport": given.take("sport"),
                "status": given.take_or("status", "To Do"),
            },
        }),
        "update_trick_status" => json!({
            "trick": given.take_reference("trick_id", "trick_name"),
            "list": given.take_reference("list_id", "list_name"),
            "sport": given.take("sport"),
            "status": given.take("status"),
            "notes": given.take("notes"),
            "spot_id": given.take("spot_id"),
            "landed_on": given.take("landed_on"),
        }),
        "update_tricklist" => json!({
            "list": given.take_reference("list_id", "list_name"),
            "title": given.take("title"),
            "is_public": given.take("is_public"),
            "remove": given.take_array("remove_tricks"),
            "sport": given.take("sport"),
        }),
        "delete_tricklist" => given.take_reference("list_id", "list_name"),
        "undo_change" => given.take("change_id"),
        "save_spot" => json!({
            "spot_id": given.take("spot_id"),
            "saved": given.take_or("saved", true),
        }),
        "remember_user_info" => json!({
            "user_name": given.take("user_name"),
            "sports": given.take_array("sports"),
            "stance": given.take("stance"),
            "fact": given.take("fact"),
            "count_interaction": given.take_or("count_interaction", false),
        }),
        "forget_user_info" => json!({
            "fact_id": given.take("fact_id"),
            "fields": given.take_array("fields"),
            "everything": given.take_or("everything", false),
        }),
        _ => return String::new(),
    };
    rendered.to_string()
}

struct GivenArguments<'a> {
    arguments: &'a mut JsonObject,
}

impl GivenArguments<'_> {
    fn take(&mut self, name: &str) -> Value {
        self.take_or(name, Value::Null)
    }

    fn take_or(&mut self, name: &str, default: impl Into<Value>) -> Value {
        // A plain `remove` would disturb the order of the arguments that are left.
        self.arguments.shift_remove(name).unwrap_or_else(|| default.into())
    }

    fn take_array(&mut self, name: &str) -> Vec<Value> {
        match self.take(name) {
            Value::Array(items) => items,
            _ => Vec::new(),
        }
    }

    /// An id won over a name that was given with it.
    fn take_reference(&mut self, id_argument: &str, name_argument: &str) -> Value {
        match (self.take(id_argument), self.take(name_argument)) {
            (Value::Null, Value::Null) => Value::Null,
            (Value::Null, name) => json!({ "Name": name }),
            (id, _) => json!({ "Id": id }),
        }
    }

    /// `trick_name` came first, unless `trick_names` had it too.
    fn take_trick_names(&mut self) -> Vec<Value> {
        let single = self.take("trick_name");
        let mut names = self.take_array("trick_names");
        if !single.is_null() && !names.contains(&single) {
            names.insert(0, single);
        }
        names
    }
}
