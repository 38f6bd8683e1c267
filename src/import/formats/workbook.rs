//! Spreadsheets: .xlsx, .xls and .ods. Each visible sheet becomes a table, and each cell becomes
//! the text that a CSV file would have for it.

use std::{collections::BTreeMap, io::Cursor};

use anyhow::{Context, Result, ensure};
use calamine::{Data, ExcelDateTime, Ods, Reader, SheetType, SheetVisible, Xls, XlsOptions, Xlsx};
use jiff::{SignedDuration, civil::Time};

use super::grid::{HeaderRank, MAX_HEADER_POSITION, check_not_totals};
use crate::import::table::{
    MAX_BYTES, MAX_CELLS, MAX_MEBIBYTES, Table, TableCell, TableHints, TableRow,
};

const UNREADABLE: &str = "it cannot be read as a spreadsheet; if it is one, take off any password, \
    or save it as CSV";

#[derive(Clone, Copy)]
pub enum WorkbookFormat {
    Xlsx,
    Xls,
    Ods,
}

type WorkbookBytes<'a> = Cursor<&'a [u8]>;

/// The cells of one sheet that hold something, by the index of their row.
struct SheetCells {
    name: String,
    rows: BTreeMap<u32, Vec<TableCell>>,
}

/// What the sheets so far hold. Many cells can share one long string, so a small file is no proof.
#[derive(Default)]
struct WorkbookSize {
    cells: usize,
    text_bytes: usize,
}

pub fn read(bytes: &[u8], format: WorkbookFormat, hints: &TableHints) -> Result<Vec<Table>> {
    let bytes = Cursor::new(bytes);
    let sheets = match format {
        WorkbookFormat::Xlsx => stream_sheets(Xlsx::new(bytes).context(UNREADABLE)?)?,
        WorkbookFormat::Ods => copy_sheets(Ods::new(bytes).context(UNREADABLE)?)?,
        WorkbookFormat::Xls => {
            let mut options = XlsOptions::default();
            options.max_cells = MAX_CELLS;
            copy_sheets(Xls::new_with_options(bytes, options).context(UNREADABLE)?)?
        }
    };
    sheets.into_iter().map(|sheet| sheet.into_table(hints)).collect()
}

fn visible_sheets<'a>(workbook: &impl Reader<WorkbookBytes<'a>>) -> Vec<SheetCells> {
    let mut sheets = Vec::new();
    for sheet in workbook.sheets_metadata() {
        if sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible {
            sheets.push(SheetCells { name: sheet.name.clone(), rows: BTreeMap::new() });
        }
    }
    sheets
}

/// Reads cell by cell, so that one stray value in a far corner does not cost the space between.
fn stream_sheets(mut workbook: Xlsx<WorkbookBytes>) -> Result<Vec<SheetCells>> {
    let mut sheets = visible_sheets(&workbook);
    let mut size = WorkbookSize::default();
    for sheet in &mut sheets {
        let mut cells = workbook.worksheet_cells_reader(&sheet.name).context(UNREADABLE)?;
        while let Some(cell) = cells.next_cell().context(UNREADABLE)? {
            let (row, column) = cell.get_position();
            sheet.add(row, column as usize, &cell.get_value().clone().into(), &mut size)?;
        }
        drop(cells);
        for link in workbook.hyperlinks_by_sheet_name(&sheet.name).context(UNREADABLE)? {
            let (row, column) = link.range.start;
            sheet.set_link(row, column as usize, link.target);
        }
    }
    Ok(sheets)
}

/// For the formats that the library reads whole as it opens them.
fn copy_sheets<'a, W>(mut workbook: W) -> Result<Vec<SheetCells>>
where
    W: Reader<WorkbookBytes<'a>, Error: std::error::Error + Send + Sync + 'static>,
{
    let mut sheets = visible_sheets(&workbook);
    let mut size = WorkbookSize::default();
    for sheet in &mut sheets {
        let range = workbook.worksheet_range(&sheet.name).context(UNREADABLE)?;
        let (first_row, first_column) = range.start().unwrap_or_default();
        for (row, column, value) in range.used_cells() {
            sheet.add(first_row + row as u32, first_column as usize + column, value, &mut size)?;
        }
    }
    Ok(sheets)
}

impl SheetCells {
    fn add(
        &mut self,
        row: u32,
        column: usize,
        value: &Data,
        size: &mut WorkbookSize,
    ) -> Result<()> {
        let text = cell_text(value);
        if text.trim().is_empty() {
            return Ok(());
        }
        size.cells += 1;
        size.text_bytes += text.len();
        ensure!(size.cells <= MAX_CELLS, "it has more than {MAX_CELLS} cells; split it");
        ensure!(
            size.text_bytes <= MAX_BYTES,
            "it is larger than {MAX_MEBIBYTES} MiB when unpacked; split it"
        );
        self.rows.entry(row).or_default().push(TableCell::new(column, text.into()));
        Ok(())
    }

    fn set_link(&mut self, row: u32, column: usize, address: Option<String>) {
        let mut cells = self.rows.get_mut(&row).into_iter().flatten();
        if let Some(cell) = cells.find(|cell| cell.column == column) {
            cell.link = address.map(Into::into);
        }
    }

    fn into_table(mut self, hints: &TableHints) -> Result<Table> {
        let mut table = Table::default();
        let mut header_cells = Vec::new();
        if hints.has_header_row
            && let Some(header_row) = self.find_header(hints)
        {
            let mut rows_from_header = self.rows.split_off(&header_row);
            table.rows_above_header = self.rows.len();
            header_cells = rows_from_header.remove(&header_row).unwrap_or_default();
            table.set_header(header_row as usize + 1, texts_by_column(&header_cells));
            self.rows = rows_from_header;
        }

        for (row, cells) in self.rows {
            // A long sheet may repeat its header, for printing.
            if texts(&cells).eq(texts(&header_cells)) {
                continue;
            }
            if !hints.has_header_row {
                table.number_columns(width_of(&cells));
            }
            let is_record = check_not_totals(texts(&cells).next().unwrap_or_default());
            table.push(TableRow { line: row as usize + 1, cells: is_record.map(|()| cells) })?;
        }
        table.sheet = Some(self.name);
        Ok(table)
    }

    fn find_header(&self, hints: &TableHints) -> Option<u32> {
        let candidates = self.rows.iter().take(MAX_HEADER_POSITION);
        let (row, _) = candidates
            .max_by_key(|(row, cells)| HeaderRank::of(texts(cells), **row as usize, hints))?;
        Some(*row)
    }
}

fn texts(cells: &[TableCell]) -> impl Iterator<Item = &str> {
    cells.iter().filter_map(|cell| cell.value.as_str())
}

fn width_of(cells: &[TableCell]) -> usize {
    cells.iter().map(|cell| cell.column + 1).max().unwrap_or_default()
}

/// The text in each column up to the last that has any, with "" for an empty one.
fn texts_by_column(cells: &[TableCell]) -> Vec<&str> {
    let mut texts = vec![""; width_of(cells)];
    for cell in cells {
        if let Some(text) = texts.get_mut(cell.column) {
            *text = cell.value.as_str().unwrap_or_default();
        }
    }
    texts
}

fn cell_text(value: &Data) -> String {
    match value {
        Data::String(text) | Data::DateTimeIso(text) => text.clone(),
        Data::Int(number) => number.to_string(),
        Data::Float(number) => number.to_string(),
        Data::Bool(flag) => flag.to_string(),
        Data::DateTime(serial) => serial_date_text(serial),
        // OpenDocument stores a time of day as the time since midnight.
        Data::DurationIso(text) => match text.parse::<SignedDuration>() {
            Ok(duration) => Time::midnight().wrapping_add(duration).to_string(),
            Err(_) => text.clone(),
        },
        Data::Error(_) | Data::Empty => String::new(),
    }
}

/// Excel stores a date as a count of days, and a time as a fraction of one.
fn serial_date_text(serial: &ExcelDateTime) -> String {
    let (year, month, day, hour, minute, second, _) = serial.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    let time = format!("{hour:02}:{minute:02}:{second:02}");
    if serial.as_f64() < 1.0 {
        time
    } else if time == "00:00:00" {
        date
    } else {
        format!("{date} {time}")
    }
}
