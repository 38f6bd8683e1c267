//! A file as columns and rows. Every format is read into this, and nothing here knows what a
//! column means.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use serde_json::Value;

/// The size of a file, and also of what it holds once it is unpacked.
pub const MAX_MEBIBYTES: usize = 128;
pub const MAX_BYTES: usize = MAX_MEBIBYTES * 1024 * 1024;
/// The cells of a workbook.
pub const MAX_CELLS: usize = 10_000_000;
const MAX_ROWS: usize = 1_000_000;
const MAX_COLUMNS: usize = 10_000;
/// How deeply JSON objects or XML elements may nest.
pub const MAX_DEPTH: usize = 64;

/// The header that we give to a map feature's centre. Its values are `[longitude, latitude]`.
pub const CENTRE_HEADER: &str = "centre of geometry";

#[derive(Default)]
pub struct Table {
    pub headers: Vec<String>,
    pub rows: Vec<TableRow>,
    /// The name of the workbook's sheet that this is.
    pub sheet: Option<String>,
    /// The line that was taken for the header, in a CSV file or a sheet.
    pub header_line: Option<usize>,
    pub rows_above_header: usize,
    /// Sentences for the summary, on how the file was understood.
    pub notes: Vec<String>,
    text_bytes: usize,
    /// The position of each header, for formats in which each record names its own fields.
    column_by_header: HashMap<String, usize>,
}

pub struct TableRow {
    /// The line of the file on which the row starts.
    pub line: usize,
    /// The cells that hold something, or why the row cannot be read.
    pub cells: Result<Vec<TableCell>, String>,
}

pub struct TableCell {
    pub column: usize,
    pub value: Value,
    /// Where a spreadsheet's cell links to, whatever text it shows.
    pub link: Option<Box<str>>,
}

/// The values of one JSON, GPX or KML record, each with the header that it belongs under.
pub type NamedValues = Vec<(String, Value)>;

/// What the caller expects to find. It tells a header from a title, and records from a wrapper.
pub struct TableHints<'a> {
    /// What the records are called, such as "spots".
    pub plural: &'a str,
    pub is_known_header: &'a dyn Fn(&str) -> bool,
    /// If not, every row of a CSV file or a sheet is a record, and its columns are "1", "2" and so on.
    pub has_header_row: bool,
}

impl TableCell {
    pub fn new(column: usize, value: Value) -> Self {
        Self { column, value, link: None }
    }
}

impl TableRow {
    pub fn cell(&self, column: usize) -> Option<&TableCell> {
        self.cells.as_ref().ok()?.iter().find(|cell| cell.column == column)
    }

    pub fn value(&self, column: usize) -> Option<&Value> {
        Some(&self.cell(column)?.value)
    }
}

impl Table {
    pub fn set_header<'a>(&mut self, line: usize, headers: impl IntoIterator<Item = &'a str>) {
        self.header_line = Some(line);
        self.headers = headers.into_iter().map(|header| header.trim().to_owned()).collect();
    }

    /// Makes sure of at least this many columns, in a table that has no header.
    pub fn number_columns(&mut self, count: usize) {
        for number in self.headers.len() + 1..=count.min(MAX_COLUMNS + 1) {
            self.headers.push(number.to_string());
        }
    }

    pub fn push(&mut self, row: TableRow) -> Result<()> {
        ensure!(self.rows.len() < MAX_ROWS, "it has more than {MAX_ROWS} rows; split it");
        ensure!(self.headers.len() <= MAX_COLUMNS, "it has more than {MAX_COLUMNS} columns");
        // A calendar's event is copied for each of its dates, so a table can outgrow its file.
        for cell in row.cells.iter().flatten() {
            self.text_bytes += cell.value.as_str().map_or(0, str::len);
        }
        ensure!(
            self.text_bytes <= MAX_BYTES,
            "it is larger than {MAX_MEBIBYTES} MiB when unpacked; split it"
        );
        self.rows.push(row);
        Ok(())
    }

    /// Adds a record that names its own fields. A name that is new becomes a column.
    pub fn push_named(&mut self, line: usize, values: Result<NamedValues>) -> Result<()> {
        let values = match values {
            Ok(values) => values,
            Err(cause) => return self.push(TableRow { line, cells: Err(cause.to_string()) }),
        };
        let mut cells = Vec::with_capacity(values.len());
        for (header, value) in values {
            cells.push(TableCell::new(self.column_for(header), value));
        }
        self.push(TableRow { line, cells: Ok(cells) })
    }

    fn column_for(&mut self, header: String) -> usize {
        if let Some(column) = self.column_by_header.get(&header) {
            return *column;
        }
        let column = self.headers.len();
        self.headers.push(header.clone());
        self.column_by_header.insert(header, column);
        column
    }
}
