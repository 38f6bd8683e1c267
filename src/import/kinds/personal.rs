//! Telling a rider's own checklist from a catalogue of tricks. `import tricks` shows what it reads
//! to every rider, so it must not take a file that says what one person has landed.

use anyhow::{Result, bail};

use super::reader::WholeFile;
use crate::{
    domain::text::title_key,
    import::{
        fields::short_header_key,
        progress::{LANDED_ON, STATUS, parse_progress, split_leading_mark},
        values::{quoted, text_of},
    },
};

/// How many of a column's values are looked at.
const SAMPLE_SIZE: usize = 200;

pub fn refuse_personal_checklist(file: &WholeFile) -> Result<()> {
    if file.options.is_public {
        return Ok(());
    }
    let Some(evidence) = find_ticked_line(file).or_else(|| find_progress_column(file)) else {
        return Ok(());
    };
    bail!(
        "it looks like a rider's own checklist, as {evidence}, and `import tricks` would show it \
         to every rider. To keep it as one rider's list, use `trickbook-mcp rider import ID FILE`"
    )
}

/// Looks for a line such as "- [x] Ollie". In a file with no header, the first is taken for one.
fn find_ticked_line(file: &WholeFile) -> Option<String> {
    let is_ticked = |text: &str| {
        let item =
            text.trim_start_matches(|mark: char| "-*+.) \t".contains(mark) || mark.is_numeric());
        split_leading_mark(item).is_some_and(|(_, name)| !name.is_empty())
    };
    let name_column = file.columns.columns_of("name").first().copied().unwrap_or_default();
    for row in file.rows {
        if row.value(name_column).and_then(text_of).is_some_and(|text| is_ticked(&text)) {
            return Some(format!("line {} has a tick or a box", row.line));
        }
    }
    None
}

fn find_progress_column(file: &WholeFile) -> Option<String> {
    let describes_tricks = ["description", "difficulty", "prerequisites", "steps", "aliases"]
        .iter()
        .any(|field| file.columns.has(field));
    for (column, header) in file.columns.unused() {
        let values = file.rows.iter().filter_map(|row| text_of(row.value(column)?));
        let values: Vec<String> = values.take(SAMPLE_SIZE).collect();
        let marks: Vec<_> = values.iter().filter_map(|value| parse_progress(value)).collect();
        let is_mostly_marks = !marks.is_empty() && marks.len() * 2 >= values.len();

        let key = short_header_key(header);
        let is_about_landing = (STATUS.has_header_key(&key) || LANDED_ON.has_header_key(&key))
            && ["land", "learn", "master"].iter().any(|word| title_key(header).contains(word));
        let holds_progress = is_mostly_marks
            && (STATUS.has_header_key(&key)
                || marks.iter().any(|mark| mark.is_unmistakable)
                || !describes_tricks);
        if is_about_landing || holds_progress {
            return Some(format!("its column {} holds progress", quoted(header)));
        }
    }
    None
}
