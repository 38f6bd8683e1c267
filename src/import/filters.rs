//! Leaving rows out by their values.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};

use super::{
    columns::ColumnMap,
    options::RowFilter,
    table::TableRow,
    values::{quoted, text_of},
};
use crate::domain::text::wording;

/// The values that `--where` allows in one column.
struct AllowedValues<'a> {
    header: &'a str,
    values: Vec<String>,
}

/// Keeps the rows that match in every filtered column, each with any of the values given for it.
pub fn apply_filters(
    rows: &mut Vec<TableRow>,
    columns: &ColumnMap,
    filters: &[RowFilter],
) -> Result<()> {
    let mut allowed_by_column = BTreeMap::new();
    for filter in filters {
        let header = filter.column.as_str();
        // A filter may name a field, such as `city`, in place of its column.
        let column = match columns.column_named_by_flag(header, "--where") {
            Ok(column) => column,
            Err(unknown) => *columns.columns_of(header).first().ok_or(unknown)?,
        };
        let allowed =
            allowed_by_column.entry(column).or_insert(AllowedValues { header, values: Vec::new() });
        allowed.values.push(wording(&filter.value));
    }

    for (column, AllowedValues { header, values }) in allowed_by_column {
        let value_of = |row: &TableRow| comparable_value(row, column);
        let is_allowed = |row: &TableRow| values.contains(&value_of(row));
        if !rows.iter().any(is_allowed) {
            let present: BTreeSet<_> = rows.iter().map(value_of).collect();
            let examples: Vec<_> = present.iter().take(10).map(|value| quoted(value)).collect();
            bail!("--where leaves no row; {header:?} has values such as {}", examples.join(", "));
        }
        // A row that cannot be read might have matched, so it stays to be reported.
        rows.retain(|row| row.cells.is_err() || is_allowed(row));
    }
    Ok(())
}

/// Takes out the rows that match any exclusion, and returns a note on each that matched.
pub fn apply_exclusions(
    rows: &mut Vec<TableRow>,
    columns: &ColumnMap,
    exclusions: &[RowFilter],
) -> Vec<String> {
    let mut notes = Vec::new();
    for RowFilter { column: header, value } in exclusions {
        let Some(column) = columns.column_named(header) else { continue };
        let count_before = rows.len();
        rows.retain(|row| row.cells.is_err() || comparable_value(row, column) != *value);
        let count = count_before - rows.len();
        if count > 0 {
            notes.push(format!("Left out, as their {header} is {value:?}: {count}"));
        }
    }
    notes
}

fn comparable_value(row: &TableRow, column: usize) -> String {
    wording(&row.value(column).and_then(text_of).unwrap_or_default())
}
