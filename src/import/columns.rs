//! Which column of a table holds which field.

use anyhow::{Context, Result, bail, ensure};

use super::{
    fields::{ImportField, short_header_key},
    header_row::HeaderRowState,
    options::ColumnMapping,
    table::{CENTRE_HEADER, Table},
    values::{quoted, text_of},
};
use crate::domain::text::title_key;

const MAX_HEADERS_SHOWN: usize = 40;

pub struct ColumnMap {
    headers: Vec<String>,
    choices: Vec<ColumnChoice>,
    header_row: HeaderRowState,
}

struct ColumnChoice {
    field: &'static str,
    /// Several columns are spellings of one header, such as `Name` and `name`, and never disagree.
    /// There are none if `--map` said that no column holds the field.
    columns: Vec<usize>,
    /// Whether `--map` made this choice.
    is_mapped: bool,
}

impl ColumnMap {
    /// `--map` chooses first, then whole headers, then headers without their units or parents.
    pub fn choose(
        table: &Table,
        fields: &[ImportField],
        mappings: &[ColumnMapping],
    ) -> Result<Self> {
        let mut map = Self {
            headers: table.headers.clone(),
            choices: Vec::new(),
            header_row: HeaderRowState::of(table, fields),
        };
        for mapping in mappings {
            map.apply(mapping, fields)?;
        }
        map.choose_by_header(table, fields, title_key)?;
        map.choose_by_header(table, fields, short_header_key)?;
        map.choose_lone_column(fields);
        map.choices
            .sort_by_key(|choice| fields.iter().position(|field| field.name == choice.field));
        Ok(map)
    }

    fn apply(&mut self, mapping: &ColumnMapping, fields: &[ImportField]) -> Result<()> {
        let key = title_key(&mapping.field);
        let by_name = fields.iter().find(|field| title_key(field.name) == key);
        let by_synonym = fields.iter().find(|field| field.has_header_key(&key));
        let Some(field) = by_name.or(by_synonym) else {
            let names: Vec<_> = fields.iter().map(|field| field.name).collect();
            let names = names.join(", ");
            bail!("--map FIELD=COLUMN has no field {:?}; there are {names}", mapping.field);
        };
        let columns = match &mapping.column {
            Some(header) => vec![self.column_named_by_flag(header, "--map")?],
            None => Vec::new(),
        };
        self.choices.push(ColumnChoice { field: field.name, columns, is_mapped: true });
        Ok(())
    }

    /// Gives each field that has no column yet the unused columns with its best header.
    fn choose_by_header(
        &mut self,
        table: &Table,
        fields: &[ImportField],
        key_of: fn(&str) -> String,
    ) -> Result<()> {
        let keys: Vec<String> = self.headers.iter().map(|header| key_of(header)).collect();
        for field in fields {
            if self.choice(field.name).is_some() {
                continue;
            }
            for wanted_key in field.header_keys() {
                let columns = self.unused_columns_with_key(&keys, &wanted_key);
                if !columns.is_empty() {
                    self.check_agreement(table, field.name, &columns)?;
                    self.choices.push(ColumnChoice {
                        field: field.name,
                        columns,
                        is_mapped: false,
                    });
                    break;
                }
            }
        }
        Ok(())
    }

    /// A bare list with no header is a list of names.
    fn choose_lone_column(&mut self, fields: &[ImportField]) {
        let is_bare_list = matches!(self.header_row, HeaderRowState::Absent)
            && self.headers.len() == 1
            && self.choices.is_empty();
        let name_field = fields.iter().find(|field| matches!(field.name, "name" | "title"));
        if is_bare_list && let Some(field) = name_field {
            self.choices.push(ColumnChoice {
                field: field.name,
                columns: vec![0],
                is_mapped: false,
            });
        }
    }

    fn unused_columns_with_key(&self, keys: &[String], wanted_key: &str) -> Vec<usize> {
        let mut columns = Vec::new();
        for (column, key) in keys.iter().enumerate() {
            if key == wanted_key && !self.is_used(column) {
                columns.push(column);
            }
        }
        columns
    }

    fn check_agreement(&self, table: &Table, field: &str, columns: &[usize]) -> Result<()> {
        if columns.len() < 2 {
            return Ok(());
        }
        for row in &table.rows {
            let values = columns.iter().filter_map(|column| row.value(*column));
            let mut texts: Vec<_> = values.filter_map(text_of).collect();
            texts.dedup();
            ensure!(
                texts.len() < 2,
                "the columns {} could each be the {field}, and differ on line {}; \
                 rename one, or choose with --map {field}=COLUMN",
                self.describe(columns.iter().copied()),
                row.line
            );
        }
        Ok(())
    }

    /// The column with exactly this header, or else with another spelling of it.
    pub fn column_named(&self, header: &str) -> Option<usize> {
        let key = title_key(header);
        let exact = self.headers.iter().position(|own| own == header);
        exact.or_else(|| self.headers.iter().position(|own| title_key(own) == key))
    }

    pub fn column_named_by_flag(&self, header: &str, flag: &str) -> Result<usize> {
        self.column_named(header).with_context(|| {
            format!("{flag} names no column {header:?}; its columns are {}", self.describe_all())
        })
    }

    fn choice(&self, field: &str) -> Option<&ColumnChoice> {
        self.choices.iter().find(|choice| choice.field == field)
    }

    pub fn columns_of(&self, field: &str) -> &[usize] {
        self.choice(field).map_or(&[], |choice| &choice.columns)
    }

    pub fn header_of(&self, field: &str) -> Option<&str> {
        let column = self.columns_of(field).first()?;
        self.headers.get(*column).map(String::as_str)
    }

    pub fn has(&self, field: &str) -> bool {
        !self.columns_of(field).is_empty()
    }

    /// Whether `--map` named a column for the field, or said that there is none.
    pub fn is_mapped(&self, field: &str) -> bool {
        self.choice(field).is_some_and(|choice| choice.is_mapped)
    }

    /// Whether the field is read from the centre of a map feature.
    pub fn is_feature_centre(&self, field: &str) -> bool {
        self.header_of(field) == Some(CENTRE_HEADER)
    }

    pub fn require(&self, field: &str) -> Result<()> {
        ensure!(self.has(field), self.explain_missing(field));
        Ok(())
    }

    /// Says that a field has no column, and what to do that will lose no row.
    pub fn explain_missing(&self, field: &str) -> String {
        let cells = self.describe_all();
        let by_header = format!("--map {field}=COLUMN");
        let by_number = format!("add --no-header, and name columns by number with --map {field}=N");
        let is_header_in_use = self.choices.iter().any(|choice| choice.is_mapped);
        match self.header_row {
            HeaderRowState::LooksLikeRecord { line } => {
                format!("it seems to have no header row, as line {line} is {cells}; {by_number}")
            }
            HeaderRowState::Unknown { line } if !is_header_in_use && self.headers.len() == 1 => {
                format!(
                    "it seems to have no header row, as line {line} is {cells}; add --no-header. \
                     If that is a header, change it to {field:?}"
                )
            }
            HeaderRowState::Unknown { line } if !is_header_in_use => format!(
                "it may have no header row, as line {line} is {cells}. If that is a record, \
                 {by_number}. If it is a header, name the {field}'s column with {by_header}"
            ),
            _ => format!(
                "no column was found for the {field}; its columns are {cells}. \
                 Name it with {by_header}"
            ),
        }
    }

    /// Stops reading a field, which leaves its columns unused.
    pub fn remove(&mut self, field: &str) {
        self.choices.retain(|choice| choice.field != field);
    }

    /// Gives a field an unused column that no header chose for it.
    pub fn assign(&mut self, field: &'static str, column: usize) {
        self.choices.retain(|choice| choice.field != field || !choice.columns.is_empty());
        self.choices.push(ColumnChoice { field, columns: vec![column], is_mapped: false });
    }

    /// Gives the columns of one field to another.
    pub fn reassign(&mut self, from: &str, to: &'static str) {
        self.remove(to);
        for choice in &mut self.choices {
            if choice.field == from {
                choice.field = to;
            }
        }
    }

    /// Such as `name="Spot", latitude="lat"`.
    pub fn describe_used(&self) -> String {
        let mut parts = Vec::new();
        for choice in &self.choices {
            if let Some(column) = choice.columns.first() {
                parts.push(format!("{}={}", choice.field, self.describe([*column])));
            }
        }
        parts.join(", ")
    }

    pub fn describe_unused(&self) -> String {
        self.describe(self.unused().map(|(column, _)| column))
    }

    /// The position and the header of each column that no field is read from.
    pub fn unused(&self) -> impl Iterator<Item = (usize, &str)> {
        let columns = self.headers.iter().map(String::as_str).enumerate();
        columns.filter(|(column, _)| !self.is_used(*column))
    }

    fn describe_all(&self) -> String {
        self.describe(0..self.headers.len())
    }

    fn describe(&self, columns: impl IntoIterator<Item = usize>) -> String {
        let headers = columns.into_iter().filter_map(|column| self.headers.get(column));
        let headers = headers.filter(|header| !header.is_empty());
        let mut shown: Vec<_> = headers.map(|header| quoted(header)).collect();
        if shown.len() > MAX_HEADERS_SHOWN {
            let more = shown.len() - MAX_HEADERS_SHOWN;
            shown.truncate(MAX_HEADERS_SHOWN);
            shown.push(format!("and {more} more"));
        }
        shown.join(", ")
    }

    fn is_used(&self, column: usize) -> bool {
        self.choices.iter().any(|choice| choice.columns.contains(&column))
    }
}
