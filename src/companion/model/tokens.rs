//! Estimating tokens without the model's tokenizer, which a provider does not hand out.
//!
//! The weights err on the high side for English and JSON. The context window corrects for a model
//! that counts more, from the usage that its provider reports.

use serde_json::Value;

/// Weights are in hundredths of a token.
const SCALE: usize = 100;
const CUT_MARK: &str = "… [cut]";

pub fn count(text: &str) -> usize {
    text.chars().map(weight).sum::<usize>().div_ceil(SCALE)
}

pub fn count_json(value: &Value) -> usize {
    count(&value.to_string())
}

pub fn count_all(values: &[Value]) -> usize {
    values.iter().map(count_json).sum()
}

/// The start of `text` that fits in `max_tokens`, with a mark if there was more.
pub fn truncate(text: &str, max_tokens: usize) -> String {
    if count(text) <= max_tokens {
        return text.to_owned();
    }
    let mut room = max_tokens.saturating_sub(count(CUT_MARK)) * SCALE;
    let mut kept = String::new();
    for character in text.chars() {
        let Some(left) = room.checked_sub(weight(character)) else { break };
        room = left;
        kept.push(character);
    }
    kept + CUT_MARK
}

fn weight(character: char) -> usize {
    match character {
        'a'..='z' | 'A'..='Z' | ' ' => 25,
        // Many tokenizers give each digit a token of its own.
        '0'..='9' => 80,
        // Text is sent as JSON, in which these are escaped.
        '"' | '\\' | '\n' => 45,
        _ if character.is_ascii() => 40,
        _ => 45 * character.len_utf8(),
    }
}
