//! CSV and TSV.

use std::cmp::Reverse;

use anyhow::{Context, Result};
use csv::{ReaderBuilder, StringRecord, StringRecordsIntoIter};

use super::{Lines, Row, Table, Wanted};

/// How far down a title and notes may push the header.
const HEADER_WITHIN: usize = 30;

pub fn read(text: &str, wanted: &Wanted) -> Result<Table> {
    let (delimiter, position, header) = header(text, wanted).context("it has no header row")?;
    let columns = header.iter().map(|name| name.trim().to_owned()).collect();
    let mut table = Table { columns, ..Table::default() };
    let mut lines = Lines::of(text);
    let mut records = records(text, delimiter);
    records.nth(position);
    loop {
        let start = records.reader().position().byte() as usize;
        let Some(record) = records.next().transpose()? else { return Ok(table) };
        let end = records.reader().position().byte() as usize;
        let written = text.get(start..end).unwrap_or_default().trim_start_matches('\n');
        if filled(&record) == 0 || record == header || written.trim() == "```" {
            continue;
        }
        let spans = written.trim_end().lines().count();
        let cells = if spans > 1 && written.matches('"').count() % 2 == 1 {
            Err(format!("a quotation mark is not closed, so {spans} lines were read as one row"))
        } else if record.iter().skip(header.len()).any(|cell| !cell.trim().is_empty()) {
            Err(format!(
                "it has {} cells and the header {}; put quotes around a cell that holds {:?}",
                record.len(),
                header.len(),
                char::from(delimiter)
            ))
        } else if is_total(&record) {
            Err("it is a row of totals".into())
        } else {
            let cells = record.iter().enumerate().filter(|(_, cell)| !cell.is_empty());
            Ok(cells.map(|(column, cell)| (column, cell.into())).collect())
        };
        table.push(Row { line: lines.at(end - written.len()), cells })?;
    }
}

/// The delimiter and row that give the most known column names, or else the most cells.
fn header(text: &str, wanted: &Wanted) -> Option<(u8, usize, StringRecord)> {
    let rows = b",;\t|".iter().flat_map(|&delimiter| {
        let rows = records(text, delimiter).map_while(Result::ok).take(HEADER_WITHIN);
        rows.enumerate().map(move |(position, row)| (delimiter, position, row))
    });
    rows.min_by_key(|(_, position, row)| {
        let known = row.iter().filter(|cell| (wanted.is_column)(cell)).count();
        (Reverse(known), Reverse(filled(row)), *position)
    })
}

fn records(text: &str, delimiter: u8) -> StringRecordsIntoIter<&[u8]> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true);
    builder.from_reader(text.as_bytes()).into_records()
}

/// A sum of latitudes can pass for a latitude.
fn is_total(record: &StringRecord) -> bool {
    let label = record.get(0).unwrap_or_default().trim().trim_end_matches(':').to_lowercase();
    matches!(label.as_str(), "total" | "totals" | "grand total" | "subtotal")
}

fn filled(record: &StringRecord) -> usize {
    record.iter().filter(|cell| !cell.trim().is_empty()).count()
}
