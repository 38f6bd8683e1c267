//! CSV and TSV.

use std::cmp::Reverse;

use anyhow::{Context, Result};
use csv::{ReaderBuilder, StringRecord, StringRecordsIntoIter};

use super::{
    grid::{HeaderRank, MAX_HEADER_POSITION, check_not_totals},
    lines::LineCounter,
};
use crate::import::table::{Table, TableCell, TableHints, TableRow};

/// Where two would serve equally well, the earlier is chosen.
const DELIMITERS: [u8; 4] = *b",;\t|";

/// A row that may be the header, if the file has this delimiter.
struct HeaderRow {
    delimiter: u8,
    position: usize,
    cells: StringRecord,
}

pub fn read(text: &str, hints: &TableHints) -> Result<Table> {
    let best_row = find_header(text, hints).context("it has no header row")?;
    let mut records = records(text, best_row.delimiter);
    let header = hints.has_header_row.then_some(&best_row);
    let mut table = Table::default();
    let mut lines = LineCounter::new(text);
    for position in 0.. {
        let start = records.reader().position().byte() as usize;
        let Some(record) = records.next().transpose()? else { break };
        let end = records.reader().position().byte() as usize;
        let source = text.get(start..end).unwrap_or_default().trim_start_matches('\n');
        let line = lines.line_at(end - source.len());
        if is_layout(&record, source) {
            continue;
        }
        match header {
            Some(header) if position < header.position => table.rows_above_header += 1,
            Some(header) if position == header.position => table.set_header(line, record.iter()),
            // Files that were joined together repeat their header.
            Some(header) if record == header.cells => {}
            Some(_) => table.push(TableRow { line, cells: read_cells(&record, source, header) })?,
            None => {
                table.number_columns(record.len());
                table.push(TableRow { line, cells: read_cells(&record, source, header) })?;
            }
        }
    }
    Ok(table)
}

/// Chooses the delimiter and the row that give the most known headers, or else the most cells.
fn find_header(text: &str, hints: &TableHints) -> Option<HeaderRow> {
    let mut candidates = Vec::new();
    for delimiter in DELIMITERS {
        let rows = records(text, delimiter).map_while(Result::ok).take(MAX_HEADER_POSITION);
        for (position, cells) in rows.enumerate() {
            candidates.push(HeaderRow { delimiter, position, cells });
        }
    }
    candidates
        .into_iter()
        .min_by_key(|row| Reverse(HeaderRank::of(row.cells.iter(), row.position, hints)))
}

fn records(text: &str, delimiter: u8) -> StringRecordsIntoIter<&[u8]> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true);
    builder.from_reader(text.as_bytes()).into_records()
}

/// Whether a row is empty, or is the fence or the rule of a table that was copied from a chat.
fn is_layout(record: &StringRecord, source: &str) -> bool {
    let is_rule = source.contains("---") && source.trim().chars().all(|mark| "|-: ".contains(mark));
    is_rule || source.starts_with("```") || record.iter().all(|cell| cell.trim().is_empty())
}

/// `source` is the record as the file has it, with its quotation marks.
fn read_cells(
    record: &StringRecord,
    source: &str,
    header: Option<&HeaderRow>,
) -> Result<Vec<TableCell>, String> {
    let line_count = source.trim_end().lines().count();
    if line_count > 1 && source.matches('"').count() % 2 == 1 {
        return Err(format!(
            "a quotation mark is not closed, so {line_count} lines were read as one row"
        ));
    }
    if let Some(header) = header
        && record.iter().skip(header.cells.len()).any(|cell| !cell.trim().is_empty())
    {
        return Err(format!(
            "it has {} cells and the header {}; put quotes around a cell that holds {:?}",
            record.len(),
            header.cells.len(),
            char::from(header.delimiter)
        ));
    }
    check_not_totals(record.get(0).unwrap_or_default())?;
    let filled = record.iter().enumerate().filter(|(_, text)| !text.is_empty());
    Ok(filled.map(|(column, text)| TableCell::new(column, text.into())).collect())
}
