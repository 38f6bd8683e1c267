//! What CSV files and spreadsheets have in common: a header somewhere near the top, or none, and
//! rows that are not records.

use std::cmp::Reverse;

use crate::import::table::TableHints;

/// How many rows down a title and notes may push the header.
pub const MAX_HEADER_POSITION: usize = 30;

/// How much a row looks like the header. The greatest is the best, and fields compare in order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct HeaderRank {
    known_headers: usize,
    filled_cells: usize,
    earliness: Reverse<usize>,
}

impl HeaderRank {
    pub fn of<'a>(
        cells: impl Iterator<Item = &'a str>,
        position: usize,
        hints: &TableHints,
    ) -> Self {
        let mut rank = Self { known_headers: 0, filled_cells: 0, earliness: Reverse(position) };
        for cell in cells.filter(|cell| !cell.trim().is_empty()) {
            rank.filled_cells += 1;
            rank.known_headers += usize::from((hints.is_known_header)(cell));
        }
        rank
    }
}

/// Such a row must be caught by its label, because a sum of latitudes can pass for a latitude.
pub fn check_not_totals(first_cell: &str) -> Result<(), String> {
    let label = first_cell.trim().trim_end_matches(':').to_lowercase();
    if matches!(label.as_str(), "total" | "totals" | "grand total" | "subtotal") {
        return Err("it is a row of totals".into());
    }
    Ok(())
}
