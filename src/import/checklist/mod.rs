//! Reading a rider's own checklist, as people keep them: a sheet, or Markdown, or plain lines.
//!
//! `sheet` and `text` find each trick and what is written beside it. `entry` then turns that into
//! checked values. Whatever cannot be understood is kept in the trick's notes, and reported.

mod details;
mod entry;
mod headings;
mod landing_dates;
mod sheet;
mod text;

use anyhow::{Result, bail};

pub use entry::ChecklistEntry;

use super::{
    dates::detect_order,
    fields::is_known_header,
    formats,
    options::ImportOptions,
    summary::{ImportSummary, LineText},
    table::{Table, TableHints},
};
use crate::domain::text::title_key;
use entry::WrittenEntries;
use headings::Section;

pub struct Checklist {
    pub entries: Vec<ChecklistEntry>,
    pub summary: ImportSummary,
}

/// Fails if the file as a whole is wrong. A bad line is only listed in the summary.
pub fn read_checklist(options: &ImportOptions) -> Result<Checklist> {
    let WrittenEntries { entries: written, mut summary } = find_entries(options)?;
    summary.rows_read = written.len() + summary.bad_rows.len();

    let mut dates = Vec::new();
    for entry in &written {
        dates.extend(entry.date.clone().map(|text| LineText { line: entry.line, text }));
    }
    let date_order = match options.date_order {
        Some(order) => order,
        None => detect_order(&dates)?,
    };

    let mut entries = Vec::new();
    for entry in written {
        entries.extend(entry.check(date_order, options.sports.first().copied(), &mut summary));
    }
    if entries.is_empty() {
        bail!("it has no trick that can be used.\n{}", summary.to_string().trim_end());
    }
    Ok(Checklist { entries, summary })
}

fn find_entries(options: &ImportOptions) -> Result<WrittenEntries> {
    let mut found = WrittenEntries::default();
    let extension = formats::extension_of(&options.file);
    if matches!(extension.as_str(), "md" | "markdown" | "txt" | "text" | "")
        && let Some(text) = formats::read_plain_text(&options.file, options.encoding)?
        && !sheet::starts_with_header(&text)
    {
        text::read(&text, options, &mut found)?;
        return Ok(found);
    }

    let mut tables = read_tables(options, true)?;
    // In a workbook, a sheet with no header is more likely a page of notes than a list of tricks.
    if !options.has_header_row || !tables.iter().any(|table| sheet::has_header(table, options)) {
        tables = read_tables(options, false)?;
    }
    let has_several = tables.len() > 1;
    for table in tables {
        let mut section = Section::default();
        if let Some(name) = &table.sheet {
            section = section.under_sheet(name, has_several);
        }
        if table.header_line.is_some() && !sheet::has_header(&table, options) {
            let name = table.sheet.unwrap_or_default();
            found
                .summary
                .notes
                .push(format!("The sheet {name:?} has no header, and was not read."));
            continue;
        }
        found.add_from_sheet(table.sheet.clone().filter(|_| has_several), |found| {
            sheet::read(&table, &section, options, found)
        })?;
    }
    Ok(found)
}

fn read_tables(options: &ImportOptions, has_header_row: bool) -> Result<Vec<Table>> {
    let mapped_headers = options.mappings.iter().filter_map(|mapping| mapping.column.as_deref());
    let mapped_keys: Vec<_> = mapped_headers.map(title_key).collect();
    let is_known_header = |header: &str| {
        is_known_header(header, sheet::FIELDS) || mapped_keys.contains(&title_key(header))
    };
    let hints = TableHints { plural: "tricks", is_known_header: &is_known_header, has_header_row };
    let tables = formats::read(&options.file, options.encoding, &hints);
    match tables {
        // The only row of a file with no header is taken for one, which leaves no rows.
        Err(_) if has_header_row => read_tables(options, false),
        tables => tables,
    }
}
