//! Reading one cell's value as text, a number, a list or a web address.

use serde_json::Value;
use unicode_normalization::UnicodeNormalization;
use url::Url;

use crate::domain::{Sport, Vocabulary, text::title_key};

/// What spreadsheets and database exports write for "no value".
const BLANKS: [&str; 11] = ["", "-", "–", "—", "N/A", "n/a", "#N/A", "null", "NULL", "NaN", "\\N"];
/// The members that stand for a whole JSON object where text is wanted, best first.
const TEXT_MEMBERS: [&str; 5] = ["url", "name", "text", "title", "id"];
const MAX_QUOTED_CHARS: usize = 60;

/// The value as clean, trimmed text, or `None` if it says nothing.
pub fn text_of(value: &Value) -> Option<String> {
    let text = match value {
        Value::Null => return None,
        Value::String(text) => clean(text),
        Value::Number(number) => number.to_string(),
        Value::Bool(flag) => flag.to_string(),
        Value::Array(items) => items.iter().filter_map(text_of).collect::<Vec<_>>().join(", "),
        Value::Object(object) => {
            let mut members = TEXT_MEMBERS.iter().filter_map(|name| object.get(*name));
            members.find_map(text_of)?
        }
    };
    if BLANKS.contains(&text.as_str()) {
        return None;
    }
    Some(text)
}

/// Composes accents, and removes control characters and no-break spaces.
pub fn clean(text: &str) -> String {
    let is_printable_ascii = text.bytes().all(|byte| (b' '..=b'~').contains(&byte));
    if is_printable_ascii {
        return text.trim().to_owned();
    }
    let is_text = |letter: &char| !letter.is_control() || letter.is_whitespace();
    let composed: String = text.nfc().filter(is_text).collect();
    composed.replace('\u{a0}', " ").trim().to_owned()
}

/// The text on one line, with single spaces.
pub fn single_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Text that may be HTML, as maps and calendars write descriptions, without its markup.
pub fn without_markup(text: String) -> Option<String> {
    const SIGNS: [&str; 7] = ["</", "<br", "<p>", "<img ", "<hr", "<li>", "&nbsp;"];
    let has_markup = text.contains(['<', '&'])
        && SIGNS.iter().any(|sign| text.to_ascii_lowercase().contains(sign));
    if !has_markup {
        return Some(text);
    }
    let plain = single_line(&nanohtml2text::html2text(&text));
    text_of(&plain.into())
}

/// Text from the file, made safe and short enough to show in a terminal.
pub fn quoted(text: &str) -> String {
    let start: String = text.chars().take(MAX_QUOTED_CHARS).collect();
    let ellipsis = if start.len() < text.len() { "…" } else { "" };
    format!("{start:?}{ellipsis}")
}

/// A number with a decimal point or a decimal comma.
pub fn parse_number(text: &str) -> Option<f64> {
    // NFKC turns full-width digits, as Japanese keyboards type them, into plain ones.
    let plain: String = text.trim().nfkc().collect();
    let plain = plain.replace(',', ".").replace(['−', '–'], "-");
    let number: f64 = plain.parse().ok()?;
    number.is_finite().then_some(number)
}

/// A sport as riders say it, or as OpenStreetMap tags it.
pub fn parse_sport(text: &str) -> Option<Sport> {
    Sport::parse(text).or_else(|| match title_key(text).as_str() {
        "rollerskating" | "rollerskate" | "roller" | "inlineskates" => Some(Sport::Rollerblading),
        "kickscooter" | "stuntscooter" => Some(Sport::Scooter),
        "skatepark" => Some(Sport::Skateboarding),
        _ => None,
    })
}

/// `example.org` is taken as `https://example.org`. Only HTTP and HTTPS get through.
pub fn parse_web_address(text: &str) -> Option<String> {
    let address = if text.contains(':') { text.to_owned() } else { format!("https://{text}") };
    let url = Url::parse(&address).ok()?;
    let is_web = matches!(url.scheme(), "http" | "https");
    let has_domain = url.host_str()?.contains('.');
    // Without this check, an email address would pass for a web address with a user name.
    let has_user = !url.username().is_empty();
    (is_web && has_domain && !has_user).then_some(address)
}

/// The items of a list in one cell. Text is split at the first of `separators` that it has.
pub fn items_of(value: &Value, separators: &[&str]) -> Vec<String> {
    let items = match value {
        Value::Array(items) => items.clone(),
        other => split(&text_of(other).unwrap_or_default(), separators),
    };
    items.iter().filter_map(text_of).filter(|item| !item.eq_ignore_ascii_case("none")).collect()
}

fn split(text: &str, separators: &[&str]) -> Vec<Value> {
    if let Ok(json_items) = serde_json::from_str(text) {
        return json_items;
    }
    // A table that Python wrote has its lists as `['a', 'b']`.
    if let Some(python_items) = text.strip_prefix("['").and_then(|rest| rest.strip_suffix("']")) {
        return python_items.split("', '").map(Value::from).collect();
    }
    match separators.iter().find(|separator| text.contains(**separator)) {
        Some(separator) => text.split(separator).map(Value::from).collect(),
        None => vec![text.into()],
    }
}
