//! One row's values, looked up by field. An error says why the whole row cannot be used, in words
//! that follow "line 7: ".

use serde_json::Value;

use super::{
    columns::ColumnMap,
    table::TableRow,
    values::{
        items_of, parse_sport, parse_web_address, quoted, single_line, text_of, without_markup,
    },
};
use crate::domain::{Sport, Vocabulary};

const MAX_NAME_CHARS: usize = 500;
const MAX_VALUE_CHARS: usize = 20_000;

pub struct RowFields<'a> {
    row: &'a TableRow,
    columns: &'a ColumnMap,
    /// A message for each optional value that could not be read. The row goes in without them.
    pub skipped_values: Vec<String>,
}

impl<'a> RowFields<'a> {
    pub fn new(row: &'a TableRow, columns: &'a ColumnMap) -> Self {
        Self { row, columns, skipped_values: Vec::new() }
    }

    /// Refuses a row that could not be parsed, or that has too long a value in one of `fields`.
    pub fn check(&self, fields: &[&str]) -> Result<(), String> {
        if let Err(cause) = &self.row.cells {
            return Err(cause.clone());
        }
        for &field in fields {
            let is_name = matches!(field, "name" | "title");
            let limit = if is_name { MAX_NAME_CHARS } else { MAX_VALUE_CHARS };
            if self.text(field).is_some_and(|text| text.chars().count() > limit) {
                return Err(format!("its {field} is longer than {limit} characters"));
            }
        }
        Ok(())
    }

    /// The field's value as the file has it, unless that is blank.
    pub fn value(&self, field: &str) -> Option<&'a Value> {
        let columns = self.columns.columns_of(field);
        let mut values = columns.iter().filter_map(|column| self.row.value(*column));
        values.find(|value| text_of(value).is_some())
    }

    pub fn text(&self, field: &str) -> Option<String> {
        text_of(self.value(field)?)
    }

    /// The text of the field's cell, even if it is a word for "no value".
    pub fn raw_text(&self, field: &str) -> Option<&'a str> {
        self.row.value(*self.columns.columns_of(field).first()?)?.as_str()
    }

    /// A description or the like, with any HTML turned into plain text.
    pub fn prose(&self, field: &str) -> Option<String> {
        without_markup(self.text(field)?)
    }

    /// Plain text on one line, with single spaces.
    pub fn label(&self, field: &str) -> Option<String> {
        Some(single_line(&self.prose(field)?))
    }

    pub fn required_label(&self, field: &str) -> Result<String, String> {
        self.label(field).ok_or_else(|| format!("it has no {field}"))
    }

    /// Several names in one cell.
    pub fn list(&self, field: &str) -> Vec<String> {
        self.items(field, &["\n", "|", ";", ",", " / "])
    }

    /// Several sentences in one cell. They have commas of their own, so those do not separate.
    pub fn sentences(&self, field: &str) -> Vec<String> {
        self.items(field, &["\n", "|"])
    }

    fn items(&self, field: &str, separators: &[&str]) -> Vec<String> {
        self.value(field).map(|value| items_of(value, separators)).unwrap_or_default()
    }

    /// An optional value. One that `parse` refuses is left out, and the summary says so.
    pub fn parse_or_skip<T>(
        &mut self,
        field: &str,
        expected: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Option<T> {
        let text = self.text(field)?;
        let parsed = parse(&text);
        if parsed.is_none() {
            self.skipped_values.push(format!("the {field} {} is not {expected}", quoted(&text)));
        }
        parsed
    }

    /// Where the field's cell in a spreadsheet links to.
    pub fn hyperlink(&self, field: &str) -> Option<&'a str> {
        let column = self.columns.columns_of(field).first()?;
        self.row.cell(*column)?.link.as_deref()
    }

    /// A web address. If the cell has several, this is the first.
    pub fn link(&mut self, field: &str) -> Option<String> {
        if let Some(address) = self.hyperlink(field).and_then(parse_web_address) {
            return Some(address);
        }
        self.parse_or_skip(field, "a web address", |text| {
            let first = text.split_whitespace().next()?;
            parse_web_address(first.trim_end_matches([',', ';']))
        })
    }

    /// The row's own sports, or else the default ones.
    pub fn sports(&mut self, default_sports: &[Sport]) -> Vec<Sport> {
        let mut sports = Vec::new();
        for item in self.list("sport") {
            let names = item.split(['/', '&', '+']).flat_map(|part| part.split(" and "));
            for name in names {
                match parse_sport(name) {
                    Some(sport) if sports.contains(&sport) => {}
                    Some(sport) => sports.push(sport),
                    None => {
                        self.skipped_values.push(format!("the sport {} is not known", quoted(name)))
                    }
                }
            }
        }
        if sports.is_empty() { default_sports.to_vec() } else { sports }
    }

    /// The sport of a record that belongs to exactly one.
    pub fn one_sport(&self, default_sport: Option<Sport>) -> Result<Sport, String> {
        let Some(name) = self.text("sport") else {
            return default_sport.ok_or_else(|| "it has no sport; give one with --sport".into());
        };
        let sport = parse_sport(&name).map_or_else(|| Sport::choose(&name), Ok);
        sport.map_err(|rule| format!("its sport {} {rule}", quoted(&name)))
    }
}
