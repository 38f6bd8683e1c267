//! Keeps every reply under about 32,000 characters, beyond which hosts cut it off in mid-JSON.
//!
//! A tool whose result can grow pages it with a [`ByteBudget`], and so loses nothing. Some replies
//! are too large even so, such as one trick to which the app has given a megabyte of notes. The
//! last guard, [`clip_to_fit`], shortens those and marks them.

use std::io;

use serde::Serialize;
use serde_json::Value;

/// What a page aims at. It leaves room for the fields around the page's items.
pub const PAGE_BYTES: usize = 30_000;
/// No JSON that we send is longer. It leaves room for the sentences that begin a prompt.
const MAX_REPLY_BYTES: usize = 31_500;

/// The field that marks a reply as shortened by the last guard.
pub const CLIPPED_FIELD: &str = "clipped";
/// A cursor is useless unless it is whole.
const CURSOR_FIELD: &str = "nextCursor";

/// The guard tries ever smaller limits: first for texts, and only then for arrays. The smallest
/// limit for a text still holds any id.
const TEXT_LIMITS: [usize; 5] = [16_000, 8_000, 2_000, 500, 120];
const ARRAY_LIMITS: [usize; 6] = [100, 50, 20, 10, 5, 1];

/// A reply that is known to be small enough, with its JSON text.
#[derive(Debug)]
pub struct BoundedReply {
    pub value: Value,
    pub text: String,
}

impl BoundedReply {
    pub fn new(mut value: Value) -> Self {
        let mut text = to_json(&value);
        if text.len() > MAX_REPLY_BYTES {
            clip_to_fit(&mut value, MAX_REPLY_BYTES);
            text = to_json(&value);
        }
        Self { value, text }
    }
}

/// This is faster than `Value::to_string`, and a `Value` cannot fail to serialize.
fn to_json(value: &Value) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

/// Counts the bytes of the items on a page.
pub struct ByteBudget {
    remaining: usize,
    has_items: bool,
}

impl ByteBudget {
    pub fn new(bytes: usize) -> Self {
        Self { remaining: bytes, has_items: false }
    }

    /// Takes room for something that is in the reply whether it fits or not.
    pub fn reserve(&mut self, part: &impl Serialize) {
        self.remaining = self.remaining.saturating_sub(json_len(part));
    }

    pub fn is_spent(&self) -> bool {
        self.remaining == 0
    }

    /// Takes room for one more item of an array, and returns whether there was enough.
    ///
    /// The first item always fits. Otherwise one large item would stop the paging for ever.
    pub fn try_add(&mut self, item: &impl Serialize) -> bool {
        let bytes = json_len(item) + ",".len();
        if self.has_items && bytes > self.remaining {
            return false;
        }
        self.remaining = self.remaining.saturating_sub(bytes);
        self.has_items = true;
        true
    }
}

/// The length of a value's JSON, found without allocating it.
pub fn json_len(value: &(impl Serialize + ?Sized)) -> usize {
    let mut counter = ByteCounter { bytes: 0 };
    // Counting cannot fail, and a value that cannot be serialized fails when it is sent.
    let _ = serde_json::to_writer(&mut counter, value);
    counter.bytes
}

struct ByteCounter {
    bytes: usize,
}

impl io::Write for ByteCounter {
    fn write(&mut self, buffer: &[u8]) -> io::Result<usize> {
        self.bytes += buffer.len();
        Ok(buffer.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Shortens the longest texts, and then the longest arrays, until the JSON fits. Every field stays
/// and keeps its type, so the reply still matches its schema.
pub fn clip_to_fit(reply: &mut Value, max_bytes: usize) {
    if json_len(reply) <= max_bytes {
        return;
    }
    if let Some(fields) = reply.as_object_mut() {
        fields.insert(CLIPPED_FIELD.into(), true.into());
    }
    for limit in TEXT_LIMITS {
        clip_texts(reply, limit);
        if json_len(reply) <= max_bytes {
            return;
        }
    }
    for limit in ARRAY_LIMITS {
        clip_arrays(reply, limit);
        if json_len(reply) <= max_bytes {
            return;
        }
    }
}

fn clip_texts(value: &mut Value, max_bytes: usize) {
    match value {
        Value::String(text) => clip_text(text, max_bytes),
        Value::Array(items) => items.iter_mut().for_each(|item| clip_texts(item, max_bytes)),
        Value::Object(fields) => {
            for (name, field) in fields {
                if name != CURSOR_FIELD {
                    clip_texts(field, max_bytes);
                }
            }
        }
        _ => {}
    }
}

/// Cuts a text that would take more than `max_bytes` in JSON, and ends it with an ellipsis.
pub fn clip_text(text: &mut String, max_bytes: usize) {
    let mut json_bytes = 0;
    for (offset, character) in text.char_indices() {
        json_bytes += match character {
            '"' | '\\' | '\n' | '\r' | '\t' => r"\n".len(),
            '\0'..' ' => r"\u0000".len(),
            other => other.len_utf8(),
        };
        if json_bytes > max_bytes {
            text.truncate(offset);
            text.push('…');
            return;
        }
    }
}

fn clip_arrays(value: &mut Value, max_items: usize) {
    match value {
        Value::Array(items) => {
            items.truncate(max_items);
            items.iter_mut().for_each(|item| clip_arrays(item, max_items));
        }
        Value::Object(fields) => fields.values_mut().for_each(|it| clip_arrays(it, max_items)),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_reply_that_fits_is_left_alone() {
        let value = json!({ "notes": "x".repeat(30_000) });
        assert_eq!(BoundedReply::new(value.clone()).value, value);
    }

    #[test]
    fn texts_are_shortened_before_any_item_is_dropped_and_the_cursor_never_is() {
        let cursor = "c".repeat(600);
        let items = vec![json!({ "id": "1".repeat(24), "name": "\u{1}🛹".repeat(500) }); 100];
        let reply = BoundedReply::new(json!({ "items": items, "nextCursor": cursor }));

        assert!(reply.text.len() <= MAX_REPLY_BYTES);
        assert_eq!(reply.value["items"][99]["id"], "1".repeat(24));
        assert!(reply.value["items"][99]["name"].as_str().unwrap().ends_with('…'));
        assert_eq!(reply.value["nextCursor"], cursor);
        assert_eq!(reply.value["clipped"], true);
    }

    #[test]
    fn nested_arrays_of_short_items_are_cut_to_fit() {
        let reply = BoundedReply::new(json!({ "lists": vec![vec![123_456; 300]; 300] }));
        assert!(reply.text.len() <= MAX_REPLY_BYTES);
        assert_eq!(reply.value["lists"][0][0], 123_456);
    }

    #[test]
    fn a_budget_takes_its_first_item_whatever_the_size() {
        let mut budget = ByteBudget::new(10);
        assert!(budget.try_add(&"longer than the whole budget"));
        assert!(!budget.try_add(&1));
    }
}
