//! What the readers of all kinds of record have in common.

use anyhow::{Result, bail, ensure};

use crate::{
    domain::{Coordinates, Sport},
    import::{
        columns::ColumnMap,
        fields::ImportField,
        identity::{DraftRecord, MatchKey},
        options::ImportOptions,
        row_fields::RowFields,
        summary::{ImportSummary, LineText},
        table::TableRow,
    },
    records::catalog::WritableRecord,
};

/// Reads the rows of one file as records of one kind.
pub trait RecordReader: Sized {
    type Record: WritableRecord;
    /// What a summary calls one record.
    const NOUN: &str;
    /// What the command line calls the kind. It is hashed into ids, so it can never change.
    const PLURAL: &str;
    /// The fields, in groups that kinds can share. An earlier field has first choice of a column.
    const FIELDS: &[&[ImportField]];

    /// Decides what only the whole file can show, such as the order of day and month. Refuses a
    /// file that lacks a column, or that could be read in two ways.
    fn for_file(file: WholeFile) -> Result<Self>;

    /// The row's record, which has no id yet, or why the row cannot be used.
    fn read_row(&mut self, row: &mut RowFields) -> Result<Self::Record, String>;

    fn match_key(record: &Self::Record) -> MatchKey;

    /// The keys of the other names by which a stored record is known.
    fn alias_keys(_record: &Self::Record) -> Vec<MatchKey> {
        Vec::new()
    }

    /// Where the record is, for the summary's bounding box.
    fn point(_record: &Self::Record) -> Option<Coordinates> {
        None
    }

    /// Fills in each record's id, and whatever else depends on the other records.
    fn finish(
        self,
        rows: &mut [DraftRecord<Self::Record>],
        stored: &[Self::Record],
        summary: &mut ImportSummary,
    );
}

/// A file before its rows are read. A reader may still change which column holds which field.
pub struct WholeFile<'a> {
    pub rows: &'a [TableRow],
    pub columns: &'a mut ColumnMap,
    pub options: &'a ImportOptions,
    /// Sentences for the summary, on how the file was understood.
    pub notes: &'a mut Vec<String>,
}

impl WholeFile<'_> {
    /// Every value that the file has for a field.
    pub fn values(&self, field: &str) -> Vec<LineText> {
        let mut values = Vec::new();
        for row in self.rows {
            if let Some(text) = RowFields::new(row, self.columns).text(field) {
                values.push(LineText { line: row.line, text });
            }
        }
        values
    }

    /// The sports of rows that name none, for a kind that can have any number.
    pub fn default_sports(&mut self) -> Vec<Sport> {
        if self.options.sports.is_empty() && !self.columns.has("sport") {
            let note = "With no sport column and no --sport, a search by sport misses these.";
            self.notes.push(note.into());
        }
        self.options.sports.clone()
    }

    /// The sport of rows that name none, for a kind that must have exactly one.
    pub fn one_default_sport(&self) -> Result<Option<Sport>> {
        let sports = &self.options.sports;
        ensure!(sports.len() < 2, "these belong to one sport each; give --sport once");
        if sports.is_empty() && !self.columns.has("sport") {
            bail!("{}, or give --sport", self.columns.explain_missing("sport"));
        }
        Ok(sports.first().copied())
    }
}
