//! Whether the first row of a CSV file or a sheet is really a header.

use super::{
    dates::is_date,
    fields::{ImportField, is_known_header},
    table::Table,
    values::parse_number,
};

/// How far the row that was taken for the header can be trusted to be one. If it is a record,
/// advice to name one of its cells with `--map` would lose that record.
#[derive(Clone, Copy)]
pub enum HeaderRowState {
    /// It has headers that we know, or the format names each value itself.
    Trusted,
    /// `--no-header` said that there is none.
    Absent,
    /// It has no header that we know.
    Unknown { line: usize },
    /// It has a coordinate, a date or a link, as no header has.
    LooksLikeRecord { line: usize },
}

impl HeaderRowState {
    pub fn of(table: &Table, fields: &[ImportField]) -> Self {
        let Some(line) = table.header_line else {
            let is_numbered = table.headers.first().is_some_and(|header| header == "1");
            return if is_numbered { Self::Absent } else { Self::Trusted };
        };
        let known = table.headers.iter().filter(|header| is_known_header(header, fields)).count();
        // One known word proves little, as a record may well say "park" or "video".
        if known < 2 && table.headers.iter().any(|header| looks_like_a_value(header)) {
            Self::LooksLikeRecord { line }
        } else if known == 0 {
            Self::Unknown { line }
        } else {
            Self::Trusted
        }
    }
}

fn looks_like_a_value(text: &str) -> bool {
    let is_decimal = parse_number(text).is_some_and(|number| number.fract() != 0.0);
    is_decimal || is_date(text) || text.starts_with("http")
}
