//! What the person who runs an import says about their file.

use std::path::PathBuf;

use encoding_rs::Encoding;
use jiff::tz::TimeZone;

use super::dates::DateOrder;
use crate::domain::Sport;

pub struct ImportOptions {
    pub file: PathBuf,
    pub encoding: &'static Encoding,
    /// The sheet of a workbook.
    pub sheet: Option<String>,
    pub has_header_row: bool,
    /// The sports of rows that name none.
    pub sports: Vec<Sport>,
    /// The category of spots that name none.
    pub category: Option<&'static str>,
    pub mappings: Vec<ColumnMapping>,
    pub filters: Vec<RowFilter>,
    /// A row that matches any of these is left out. One for a column that the file lacks is ignored.
    pub exclusions: Vec<RowFilter>,
    /// A name for the data set, by which a newer edition updates this one.
    pub source: Option<String>,
    /// The attribution that search results will carry.
    pub credit: Option<String>,
    /// The tricks are meant for every rider, even if the file looks like one rider's checklist.
    pub is_public: bool,
    /// Whether to bring back the file's records that were withdrawn.
    pub restore: bool,
    pub date_order: Option<DateOrder>,
    /// The time zone of events that name none.
    pub timezone: Option<TimeZone>,
}

impl ImportOptions {
    /// The options of someone who says nothing about their file.
    pub fn for_file(file: PathBuf) -> Self {
        Self {
            file,
            encoding: encoding_rs::UTF_8,
            sheet: None,
            has_header_row: true,
            sports: Vec::new(),
            category: None,
            mappings: Vec::new(),
            filters: Vec::new(),
            exclusions: Vec::new(),
            source: None,
            credit: None,
            is_public: false,
            restore: false,
            date_order: None,
            timezone: None,
        }
    }
}

/// `--map FIELD=COLUMN`.
#[derive(Clone)]
pub struct ColumnMapping {
    pub field: String,
    /// `None` says that no column holds the field, whatever the headers suggest.
    pub column: Option<String>,
}

/// `--where COLUMN=VALUE`.
#[derive(Clone)]
pub struct RowFilter {
    pub column: String,
    pub value: String,
}
