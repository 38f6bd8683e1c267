//! A file's records, read whole and checked before the store is touched.

use anyhow::{Result, bail};

use super::{
    columns::ColumnMap,
    fields::{ImportField, is_known_header},
    filters::{apply_exclusions, apply_filters},
    formats,
    identity::{DraftRecord, remove_repeats},
    kinds::{RecordReader, WholeFile},
    options::ImportOptions,
    row_fields::RowFields,
    sheets::choose_sheet,
    summary::{ImportSummary, LineText},
    table::{Table, TableHints, TableRow},
};
use crate::domain::text::{counted, title_key};

pub struct Draft<R: RecordReader> {
    pub reader: R,
    pub records: Vec<DraftRecord<R::Record>>,
    pub summary: ImportSummary,
}

impl<R: RecordReader> Draft<R> {
    /// Fails if the file as a whole is wrong. A bad row is only listed in the summary.
    pub fn read(options: &ImportOptions) -> Result<Self> {
        let fields = R::FIELDS.concat();
        let mut table = read_table(options, R::PLURAL, &fields)?;
        let mut columns = ColumnMap::choose(&table, &fields, &options.mappings)?;

        let mut summary = ImportSummary { rows_read: table.rows.len(), ..Default::default() };
        summary.notes.append(&mut table.notes);
        apply_filters(&mut table.rows, &columns, &options.filters)?;
        summary.rows_filtered = summary.rows_read - table.rows.len();
        summary.notes.extend(apply_exclusions(&mut table.rows, &columns, &options.exclusions));

        let reader = R::for_file(WholeFile {
            rows: &table.rows,
            columns: &mut columns,
            options,
            notes: &mut summary.notes,
        })?;
        summary.columns_used = columns.describe_used();
        summary.columns_unused = columns.describe_unused();

        let mut draft = Self { reader, records: Vec::new(), summary };
        let field_names = fields.iter().map(|field| field.name);
        let used_fields: Vec<_> = field_names.filter(|name| columns.has(name)).collect();
        for row in &table.rows {
            if let Err(cause) = draft.add_row(row, &columns, &used_fields) {
                draft.summary.bad_rows.push(LineText { line: row.line, text: cause });
            }
        }
        if draft.records.is_empty() {
            bail!("no row can be used.\n{}", draft.summary.to_string().trim_end());
        }
        draft.summary.repeated_rows = remove_repeats(&mut draft.records);
        Ok(draft)
    }

    fn add_row(
        &mut self,
        row: &TableRow,
        columns: &ColumnMap,
        used_fields: &[&str],
    ) -> Result<(), String> {
        let mut fields = RowFields::new(row, columns);
        fields.check(used_fields)?;
        let record = self.reader.read_row(&mut fields)?;

        if let Some(point) = R::point(&record) {
            self.summary.include_point(point);
        }
        let match_key = R::match_key(&record);
        self.records.push(DraftRecord::new(row.line, record, match_key, fields.text("id")));
        for text in fields.skipped_values {
            self.summary.skipped_values.push(LineText { line: row.line, text });
        }
        Ok(())
    }
}

fn read_table(options: &ImportOptions, plural: &str, fields: &[ImportField]) -> Result<Table> {
    let mapped_headers = options.mappings.iter().filter_map(|mapping| mapping.column.as_deref());
    let mapped_keys: Vec<_> = mapped_headers.map(title_key).collect();
    let is_known_header =
        |header: &str| is_known_header(header, fields) || mapped_keys.contains(&title_key(header));
    let has_header_row = options.has_header_row;
    let hints = TableHints { plural, is_known_header: &is_known_header, has_header_row };

    let tables = formats::read(&options.file, options.encoding, &hints)?;
    let mut table = choose_sheet(tables, options.sheet.as_deref(), &hints)?;
    if let Some(line) = table.header_line.filter(|_| table.rows_above_header > 0) {
        let rows = counted(table.rows_above_header, "row");
        table.notes.push(format!("The header is on line {line}, with {rows} above it not read."));
    }
    if table.headers.is_empty()
        && let Some(TableRow { line, cells: Err(cause) }) = table.rows.first()
    {
        bail!("no row can be read; line {line}: {cause}");
    }
    Ok(table)
}
