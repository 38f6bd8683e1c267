//! One row's values, by field.

use serde_json::Value;
use unicode_normalization::UnicodeNormalization;
use url::Url;

use super::{columns::Columns, formats::Row};
use crate::domain::{Sport, Vocabulary};

const NAME_CHARS: usize = 500;
const CELL_CHARS: usize = 20_000;
/// What spreadsheets and database exports write for "no value".
const BLANKS: [&str; 11] = ["", "-", "–", "—", "N/A", "n/a", "#N/A", "null", "NULL", "NaN", "\\N"];

pub struct Cells<'a> {
    pub row: &'a Row,
    pub columns: &'a Columns,
    /// Optional values that could not be read. The row goes in without them.
    pub dropped: Vec<String>,
}

pub fn text_of(value: &Value) -> Option<String> {
    let text = match value {
        Value::String(text) if text.bytes().all(|it| (b' '..=b'~').contains(&it)) => {
            text.trim().to_owned()
        }
        Value::String(text) => {
            let is_text = |letter: &char| !letter.is_control() || letter.is_whitespace();
            text.nfc().filter(is_text).collect::<String>().replace('\u{a0}', " ").trim().to_owned()
        }
        Value::Number(number) => number.to_string(),
        Value::Bool(flag) => flag.to_string(),
        Value::Array(items) => items.iter().filter_map(text_of).collect::<Vec<_>>().join(", "),
        Value::Object(it) => {
            return ["url", "name", "text", "title", "id"]
                .iter()
                .find_map(|key| text_of(it.get(*key)?));
        }
        Value::Null => return None,
    };
    (!BLANKS.contains(&text.as_str())).then_some(text)
}

/// Text from the file, made safe and short enough for a terminal.
pub fn quoted(text: &str) -> String {
    let start: String = text.chars().take(60).collect();
    format!("{start:?}{}", if start.len() < text.len() { "…" } else { "" })
}

/// With a decimal point or a decimal comma.
pub fn number(text: &str) -> Option<f64> {
    let text = text.trim().replace(',', ".").replace(['−', '–'], "-");
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

impl<'a> Cells<'a> {
    pub fn new(row: &'a Row, columns: &'a Columns) -> Self {
        Self { row, columns, dropped: Vec::new() }
    }

    pub fn value(&self, field: &str) -> Option<&'a Value> {
        let mut values = self.columns.of(field).iter().filter_map(|column| self.row.cell(*column));
        values.find(|value| text_of(value).is_some())
    }

    pub fn text(&self, field: &str) -> Option<String> {
        text_of(self.value(field)?)
    }

    pub fn check_lengths(&self, fields: impl Iterator<Item = &'a str>) -> Result<(), String> {
        for field in fields {
            let limit = if matches!(field, "name" | "title") { NAME_CHARS } else { CELL_CHARS };
            if self.text(field).is_some_and(|text| text.chars().count() > limit) {
                return Err(format!("its {field} is longer than {limit} characters"));
            }
        }
        Ok(())
    }

    /// On one line, with single spaces.
    pub fn label(&self, field: &str) -> Option<String> {
        Some(self.text(field)?.split_whitespace().collect::<Vec<_>>().join(" "))
    }

    pub fn required(&self, field: &str) -> Result<String, String> {
        self.label(field).ok_or_else(|| format!("it has no {field}"))
    }

    /// Names in one cell, split at the first kind of separator that it has.
    pub fn list(&self, field: &str) -> Vec<String> {
        self.split(field, &["\n", "|", ";", ",", " / "])
    }

    pub fn sentences(&self, field: &str) -> Vec<String> {
        self.split(field, &["\n", "|"])
    }

    fn split(&self, field: &str, separators: &[&str]) -> Vec<String> {
        let items: Vec<Value> = match (self.value(field), self.text(field)) {
            (Some(Value::Array(items)), _) => items.clone(),
            (_, Some(text)) => serde_json::from_str(&text).unwrap_or_else(|_| {
                // A list as Python prints it.
                match text.strip_prefix("['").and_then(|it| it.strip_suffix("']")) {
                    Some(items) => items.split("', '").map(Value::from).collect(),
                    None => {
                        let separator = separators.iter().find(|it| text.contains(**it));
                        text.split(separator.unwrap_or(&"\n")).map(Value::from).collect()
                    }
                }
            }),
            _ => Vec::new(),
        };
        items.iter().filter_map(text_of).filter(|it| !it.eq_ignore_ascii_case("none")).collect()
    }

    /// An optional value. One that `parse` refuses is left out, and the summary says so.
    pub fn parsed<T>(
        &mut self,
        field: &str,
        expected: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Option<T> {
        let text = self.text(field)?;
        let parsed = parse(&text);
        if parsed.is_none() {
            self.dropped.push(format!("the {field} {} is not {expected}", quoted(&text)));
        }
        parsed
    }

    /// The first, if the cell has several.
    pub fn link(&mut self, field: &str) -> Option<String> {
        self.parsed(field, "a web address", |text| {
            web_address(text.split_whitespace().next()?.trim_end_matches([',', ';']))
        })
    }

    /// The row's own sports, or else those of `--sport`.
    pub fn sports(&mut self, usual: &[Sport]) -> Vec<Sport> {
        let mut sports = Vec::new();
        let named = self.list("sport");
        for name in
            named.iter().flat_map(|it| it.split(['/', '&', '+'])).flat_map(|it| it.split(" and "))
        {
            match Sport::parse(name) {
                Some(sport) if sports.contains(&sport) => {}
                Some(sport) => sports.push(sport),
                None => self.dropped.push(format!("the sport {} is not known", quoted(name))),
            }
        }
        if sports.is_empty() { usual.to_vec() } else { sports }
    }

    /// For a record that belongs to exactly one sport.
    pub fn sport(&self, usual: &[Sport]) -> Result<Sport, String> {
        match (self.text("sport"), usual) {
            (Some(name), _) => {
                Sport::choose(&name).map_err(|cause| format!("its sport {} {cause}", quoted(&name)))
            }
            (None, [only]) => Ok(*only),
            (None, _) => Err("it has no sport; give one with --sport".into()),
        }
    }
}

/// `example.org` is taken as `https://example.org`. No other scheme than HTTP's gets through.
pub fn web_address(text: &str) -> Option<String> {
    let address = if text.contains(':') { text.to_owned() } else { format!("https://{text}") };
    let url = Url::parse(&address).ok()?;
    let is_web = matches!(url.scheme(), "http" | "https") && url.username().is_empty();
    (is_web && url.host_str()?.contains('.')).then_some(address)
}
