//! Rows of one file that say the same thing twice.

use std::collections::{HashMap, hash_map::Entry};

use super::{records::DraftRecord, unique::with_unique_keys};
use crate::import::summary::LineText;

/// Takes out each row that repeats an earlier one, and says which line it repeated.
pub fn remove_repeats<R>(rows: &mut Vec<DraftRecord<R>>) -> Vec<LineText> {
    let mut first_lines = HashMap::new();
    let mut repeats = Vec::new();
    for row in std::mem::take(rows) {
        // Two ids at one point are two spots. A trick has no detail, and is one by its name alone.
        let file_id = if row.match_key.detail.is_empty() { None } else { row.file_id.clone() };
        match first_lines.entry((row.digest.clone(), row.match_key.exact_name.clone(), file_id)) {
            Entry::Occupied(first_line) => {
                let text = format!("the same as line {}", first_line.get());
                repeats.push(LineText { line: row.line, text });
            }
            Entry::Vacant(first_line) => {
                first_line.insert(row.line);
                rows.push(row);
            }
        }
    }
    remove_shared_file_ids(rows);
    repeats
}

/// An id that several different records have identifies none of them.
fn remove_shared_file_ids<R>(rows: &mut [DraftRecord<R>]) {
    let file_ids = rows.iter().filter_map(|row| row.file_id.clone());
    let unique_ids = with_unique_keys(file_ids.map(|id| (id, ())));
    for row in rows {
        if row.file_id.as_ref().is_some_and(|id| !unique_ids.contains_key(id)) {
            row.file_id = None;
        }
    }
}
