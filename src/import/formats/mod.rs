//! Files become tables. Nothing here knows what a column means.

mod delimited;
mod json;
mod outline;
mod xml;

use std::{collections::HashMap, fs::File, io::Read, path::Path};

use anyhow::{Context, Result, bail, ensure};
use encoding_rs::Encoding;
use serde_json::Value;

const MAX_MEBIBYTES: u64 = 128;
const MAX_ROWS: usize = 1_000_000;
const MAX_COLUMNS: usize = 10_000;
const MAX_DEPTH: usize = 64;

/// The column for a map feature's centre, as `[longitude, latitude]`.
pub const CENTRE: &str = "centre of geometry";

#[derive(Default)]
pub struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
    numbers: HashMap<String, usize>,
}

pub struct Row {
    pub line: usize,
    /// By column number, or why the row cannot be read.
    pub cells: Result<Vec<(usize, Value)>, String>,
}

impl Row {
    pub fn cell(&self, column: usize) -> Option<&Value> {
        self.cells.as_ref().ok()?.iter().find(|cell| cell.0 == column).map(|cell| &cell.1)
    }
}

/// What the caller is looking for, which tells a header from a title and records from a wrapper.
pub struct Wanted<'a> {
    pub plural: &'a str,
    pub is_column: &'a dyn Fn(&str) -> bool,
}

impl Table {
    pub fn read(path: &Path, encoding: &'static Encoding, wanted: &Wanted) -> Result<Self> {
        let text = text(path, encoding)?;
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let table = match (extension.as_str(), text.trim_start().chars().next()) {
            (_, None) => bail!("it is empty"),
            ("csv" | "tsv", _) => delimited::read(&text, wanted),
            ("jsonl" | "ndjson", Some(first)) if first != '[' => json::read_lines(&text),
            ("json" | "geojson", _) | (_, Some('{' | '[')) => json::read(&text, wanted),
            ("gpx" | "kml", _) | (_, Some('<')) => xml::read(&text),
            _ => delimited::read(&text, wanted),
        }?;
        ensure!(!table.rows.is_empty(), "it holds no {}", wanted.plural);
        Ok(table)
    }

    fn push(&mut self, row: Row) -> Result<()> {
        ensure!(self.rows.len() < MAX_ROWS, "it has more than {MAX_ROWS} rows; split it");
        ensure!(self.columns.len() <= MAX_COLUMNS, "it has more than {MAX_COLUMNS} columns");
        self.rows.push(row);
        Ok(())
    }

    /// For formats in which each record names its own fields.
    fn push_named(&mut self, line: usize, cells: Result<Vec<(String, Value)>>) -> Result<()> {
        let number = |(name, value): (String, Value)| {
            let number = self.numbers.entry(name).or_insert_with_key(|name| {
                self.columns.push(name.clone());
                self.columns.len() - 1
            });
            (*number, value)
        };
        let cells = cells.map(|cells| cells.into_iter().map(number).collect());
        self.push(Row { line, cells: cells.map_err(|cause| cause.to_string()) })
    }
}

fn text(path: &Path, encoding: &'static Encoding) -> Result<String> {
    let (file, mut bytes, limit) = (File::open(path)?, Vec::new(), MAX_MEBIBYTES << 20);
    file.take(limit + 1).read_to_end(&mut bytes).context("it cannot be read")?;
    ensure!(bytes.len() as u64 <= limit, "it is larger than {MAX_MEBIBYTES} MiB; split it");
    ensure!(
        !bytes.starts_with(b"PK\x03\x04"),
        "it is a zip archive, as .xlsx, .ods and .kmz files are; save it as CSV or KML"
    );
    let (text, used, is_malformed) = encoding.decode(&bytes);
    ensure!(
        !is_malformed && !text.contains('\0'),
        "it is not {} text; name its encoding, such as --encoding windows-1252 \
         (Excel in Western Europe and the Americas) or --encoding utf-16le",
        used.name()
    );
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// Line numbers for offsets that never go back.
struct Lines<'a> {
    text: &'a str,
    offset: usize,
    breaks: usize,
}

impl<'a> Lines<'a> {
    fn of(text: &'a str) -> Self {
        Self { text, offset: 0, breaks: 0 }
    }

    fn at(&mut self, offset: usize) -> usize {
        self.breaks += self.text.get(self.offset..offset).unwrap_or_default().matches('\n').count();
        self.offset = offset;
        self.breaks + 1
    }
}
