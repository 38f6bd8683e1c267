//! Fields of a message or a call that are not in OpenAI's format.
//!
//! Gemini, DeepSeek and OpenRouter put signed reasoning in them, and refuse the next request unless
//! it comes back. They are streamed in pieces like any other field, so the pieces are joined here.

use rmcp::model::JsonObject;
use serde_json::Value;

/// Inside an object, these strings come in pieces. The others are repeated whole.
const STREAMED_NAMES: [&str; 4] = ["text", "summary", "data", "thinking"];

pub fn merge_extras(whole: &mut JsonObject, piece: JsonObject) {
    for (name, value) in piece {
        if value.is_null() || value.as_array().is_some_and(Vec::is_empty) {
            continue;
        }
        let is_streamed = name.contains("reasoning") || whole.get(&name) != Some(&value);
        merge_value(whole.entry(name).or_insert(Value::Null), value, is_streamed);
    }
}

fn merge_value(whole: &mut Value, piece: Value, is_streamed: bool) {
    match (whole, piece) {
        (_, Value::Null) => {}
        (Value::String(whole), Value::String(piece)) if is_streamed || piece.is_empty() => {
            whole.push_str(&piece);
        }
        (Value::Object(whole), Value::Object(piece)) => {
            for (name, value) in piece {
                let is_streamed = STREAMED_NAMES.contains(&name.as_str());
                merge_value(whole.entry(name).or_insert(Value::Null), value, is_streamed);
            }
        }
        (Value::Array(items), Value::Array(pieces)) => {
            for piece in pieces {
                match items.last_mut().filter(|item| is_continued_by(item, &piece)) {
                    Some(item) => merge_value(item, piece, false),
                    None => items.push(piece),
                }
            }
        }
        (whole, piece) => *whole = piece,
    }
}

/// OpenRouter numbers each block of reasoning, and signs the block's whole text.
fn is_continued_by(item: &Value, piece: &Value) -> bool {
    let is_same = |name: &str| item.get(name) == piece.get(name);
    let has_other_id = piece.get("id").is_some_and(Value::is_string) && !is_same("id");
    piece.get("index").is_some() && is_same("index") && is_same("type") && !has_other_id
}
