//! Making a tool's result fit, by leaving out whole items and saying so.

use serde_json::{Value, json};

use crate::companion::model::tokens;

/// About what the note costs.
const NOTE_TOKENS: usize = 35;

pub fn shorten(text: &str, max_tokens: usize) -> String {
    if tokens::count(text) <= max_tokens {
        return text.to_owned();
    }
    let room = max_tokens.saturating_sub(NOTE_TOKENS);
    match serde_json::from_str(text) {
        Ok(value @ Value::Object(_)) => shorten_json(value, room),
        Ok(items @ Value::Array(_)) => shorten_json(json!({ "items": items }), room),
        _ => shorten_lines(text, room),
    }
}

fn shorten_json(mut value: Value, room: usize) -> String {
    let mut dropped_items = 0;
    loop {
        let excess = tokens::count_json(&value).saturating_sub(room);
        if excess == 0 {
            break;
        }
        if !shrink(&mut value, excess, &mut dropped_items) {
            value = json!({});
            break;
        }
    }
    if let Value::Object(fields) = &mut value {
        // It would lead past the items that are left out here.
        fields.shift_remove("nextCursor");
        let what = if dropped_items > 0 { format!("{dropped_items} items") } else { "Some".into() };
        let note = format!("{what} did not fit. Tell the rider, or ask for less.");
        fields.insert("leftOut".into(), note.into());
    }
    value.to_string()
}

/// Takes up to `excess` tokens from the largest part of `value`. Returns whether any could be.
fn shrink(value: &mut Value, excess: usize, dropped_items: &mut usize) -> bool {
    match value {
        Value::Array(items) if items.len() > 1 => {
            let mut saved = 0;
            while saved < excess && items.len() > 1 {
                saved += items.pop().as_ref().map_or(0, tokens::count_json);
                *dropped_items += 1;
            }
            true
        }
        Value::Array(items) => items.iter_mut().any(|item| shrink(item, excess, dropped_items)),
        Value::Object(fields) => {
            let mut parts: Vec<&mut Value> = fields.values_mut().collect();
            parts.sort_by_cached_key(|part| std::cmp::Reverse(tokens::count_json(part)));
            parts.into_iter().any(|part| shrink(part, excess, dropped_items))
        }
        // A shorter string is a name or an id, which is of no use in part.
        Value::String(text) if tokens::count(text) > 2 * NOTE_TOKENS => {
            let kept = tokens::count(text).saturating_sub(excess).max(NOTE_TOKENS);
            *text = tokens::truncate(text, kept);
            true
        }
        _ => false,
    }
}

fn shorten_lines(text: &str, room: usize) -> String {
    let mut kept = Vec::new();
    let mut used = 0;
    for line in text.lines() {
        used += tokens::count(line) + 1;
        if used > room {
            break;
        }
        kept.push(line);
    }
    if kept.is_empty() {
        return tokens::truncate(text, room);
    }
    let dropped = text.lines().count() - kept.len();
    format!(
        "{}\n[{dropped} more lines did not fit. Tell the rider, or ask for less.]",
        kept.join("\n")
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_stays_json_and_its_items_stay_whole() {
        let trick = |number: usize| json!({ "name": format!("Trick {number}"), "status": "To Do" });
        let list = json!({ "name": "Big", "tricks": Value::from_iter((0..200).map(trick)) });
        let result = json!({ "lists": [list, list], "nextCursor": "abc" }).to_string();
        for max_tokens in [100, 500, 4_000] {
            let short = shorten(&result, max_tokens);
            assert!(tokens::count(&short) <= max_tokens, "{short}");
            let short: Value = serde_json::from_str(&short).unwrap();
            let kept = short["lists"][0]["tricks"].as_array().unwrap();
            assert_eq!(*kept, Vec::from_iter((0..kept.len()).map(trick)));
            assert!(short["leftOut"].is_string() && short.get("nextCursor").is_none());
        }
    }

    #[test]
    fn plain_text_loses_whole_lines() {
        let short = shorten(&"a line of the file\n".repeat(100), 55);
        let expected = "a line of the file\n".repeat(3) + "[97 more lines did not fit.";
        assert!(short.starts_with(&expected), "{short}");
    }
}
