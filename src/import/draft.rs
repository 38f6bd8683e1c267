//! A file, read whole and checked, before the store is touched.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Result, bail};

use super::{
    Options,
    cells::{Cells, quoted, text_of},
    columns::{Columns, is_known},
    formats::{Row, Table, Wanted},
    identity::{Match, drop_repeats},
    kinds::{Kind, Settling},
    summary::Summary,
};
use crate::domain::text::{name_key, wording};

pub struct Draft<K: Kind> {
    pub kind: K,
    pub rows: Vec<Match<K::Record>>,
    pub summary: Summary,
}

impl<K: Kind> Draft<K> {
    pub fn read(options: &Options) -> Result<Self> {
        let fields = K::FIELDS.concat();
        let is_column = |header: &str| {
            let is_mapped =
                |it: &(_, String)| !it.1.is_empty() && name_key(&it.1) == name_key(header);
            is_known(header, &fields) || options.map.iter().any(is_mapped)
        };
        let wanted = Wanted { plural: K::PLURAL, is_column: &is_column };
        let mut table = Table::read(&options.file, options.encoding, &wanted)?;
        let mut summary = Summary { rows: table.rows.len(), ..Summary::default() };
        if let Some(Row { line, cells: Err(cause) }) =
            table.rows.first().filter(|_| table.columns.is_empty())
        {
            bail!("no row can be read; line {line}: {cause}");
        }
        let mut columns = Columns::choose(&table, &fields, &options.map)?;
        filter(&mut table.rows, &columns, &options.filters)?;
        summary.filtered = summary.rows - table.rows.len();

        let notes = &mut summary.notes;
        let mut kind =
            K::settle(Settling { rows: &table.rows, columns: &mut columns, options, notes })?;
        (summary.used, summary.unused) = (columns.used(), columns.unused());
        let used: Vec<_> = fields.iter().map(|it| it.0).filter(|it| columns.has(it)).collect();
        let mut rows = Vec::new();
        for row in &table.rows {
            let mut cells = Cells::new(row, &columns);
            let checked = row
                .cells
                .as_ref()
                .map_err(Clone::clone)
                .and(cells.check_lengths(used.iter().copied()));
            match checked.and_then(|()| kind.read(&mut cells)) {
                Ok(record) => {
                    let likeness = K::likeness(&record);
                    K::point(&record).into_iter().for_each(|point| summary.include(point));
                    rows.push(Match::new(row.line, record, likeness, cells.text("id")));
                    summary.dropped.extend(cells.dropped.into_iter().map(|it| (row.line, it)));
                }
                Err(cause) => summary.bad.push((row.line, cause)),
            }
        }
        if rows.is_empty() {
            bail!("no row can be used.\n{}", summary.to_string().trim_end());
        }
        summary.repeats = drop_repeats(&mut rows);
        Ok(Self { kind, rows, summary })
    }
}

/// Every column must match, each with any of the values given for it.
fn filter(rows: &mut Vec<Row>, columns: &Columns, filters: &[(String, String)]) -> Result<()> {
    let mut allowed: HashMap<_, (_, Vec<_>)> = HashMap::new();
    for (name, value) in filters {
        let column = columns
            .named(name, "--where")
            .or_else(|it| columns.of(name).first().copied().ok_or(it))?;
        allowed.entry(column).or_insert((name, Vec::new())).1.push(wording(value));
    }
    for (column, (name, values)) in allowed {
        let value = |row: &Row| wording(&row.cell(column).and_then(text_of).unwrap_or_default());
        if !rows.iter().any(|row| values.contains(&value(row))) {
            let seen: BTreeSet<_> = rows.iter().map(value).collect();
            let seen: Vec<_> = seen.iter().take(10).map(|it| quoted(it)).collect();
            bail!("--where leaves no row; {name:?} has values such as {}", seen.join(", "));
        }
        rows.retain(|row| row.cells.is_err() || values.contains(&value(row)));
    }
    Ok(())
}
