//! Choosing which of a workbook's sheets holds the records to import.

use anyhow::{Result, bail};

use super::{
    table::{Table, TableHints},
    values::quoted,
};
use crate::domain::text::title_key;

/// A sheet with this many known headers holds data, and is not a cover or a page of notes.
const HEADERS_OF_A_DATA_SHEET: usize = 2;

/// The sheet that `--sheet` names, or the one named for the kind of record, or the only one with
/// data. To choose among several would silently lose the others, so that is refused.
pub fn choose_sheet(
    mut tables: Vec<Table>,
    wanted: Option<&str>,
    hints: &TableHints,
) -> Result<Table> {
    let position = match (wanted, position_of(&tables, wanted.unwrap_or(hints.plural))) {
        (_, Some(position)) => position,
        (None, None) => only_data_sheet(&tables, hints)?,
        (Some(_), None) if tables.iter().all(|table| table.sheet.is_none()) => {
            bail!("it is not a spreadsheet, so it has no --sheet")
        }
        (Some(name), None) => {
            bail!("--sheet names no sheet {name:?}; those with rows are {}", names_of(&tables))
        }
    };
    let mut table = tables.remove(position);
    if !tables.is_empty() {
        let (read, others) = (names_of([&table]), names_of(&tables));
        table.notes.push(format!("Sheet read: {read}. Not read: {others}; --sheet chooses."));
    }
    Ok(table)
}

fn position_of(tables: &[Table], name: &str) -> Option<usize> {
    let key = title_key(name);
    tables.iter().position(|table| table.sheet.as_deref().map(title_key).as_ref() == Some(&key))
}

fn only_data_sheet(tables: &[Table], hints: &TableHints) -> Result<usize> {
    let known_headers = |table: &Table| {
        table.headers.iter().filter(|header| (hints.is_known_header)(header)).count()
    };
    let most_known = tables.iter().map(known_headers).max().unwrap_or_default();
    let has_data = |table: &Table| known_headers(table) >= most_known.min(HEADERS_OF_A_DATA_SHEET);
    let data_sheets: Vec<_> = tables.iter().filter(|table| has_data(table)).collect();
    if data_sheets.len() > 1 {
        bail!(
            "several of its sheets could hold {}: {}. Import each with --sheet NAME, and if you \
             give a --source, give each its own",
            hints.plural,
            names_of(data_sheets)
        );
    }
    Ok(tables.iter().position(has_data).unwrap_or_default())
}

fn names_of<'a>(tables: impl IntoIterator<Item = &'a Table>) -> String {
    let names = tables.into_iter().filter_map(|table| table.sheet.as_deref());
    names.map(quoted).collect::<Vec<_>>().join(", ")
}
