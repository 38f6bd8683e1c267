//! What an import found and did, for a person to check.

use std::fmt::{self, Display, Formatter};

use crate::domain::{Coordinates, text::counted};

const MAX_LINES_SHOWN: usize = 50;

#[derive(Default)]
pub struct ImportSummary {
    pub rows_read: usize,
    pub columns_used: String,
    pub columns_unused: String,
    pub bounding_box: Option<BoundingBox>,
    /// Whole sentences on how the file was understood.
    pub notes: Vec<String>,
    /// How many rows `--where` left out.
    pub rows_filtered: usize,
    /// Rows that say the same as an earlier one.
    pub repeated_rows: Vec<LineText>,
    /// Values that stay out of rows that go in.
    pub skipped_values: Vec<LineText>,
    /// Values of a checklist that were not understood.
    pub values_kept_as_notes: Vec<LineText>,
    /// Rows that stay out.
    pub bad_rows: Vec<LineText>,
}

/// Text from one line of the file, or a message about that line.
pub struct LineText {
    pub line: usize,
    pub text: String,
}

/// The area that the points lie in. It is how a person sees that a sign or a column is wrong.
pub struct BoundingBox {
    south: f64,
    north: f64,
    west: f64,
    east: f64,
}

/// What became of one record.
#[derive(Clone, Copy, PartialEq)]
pub enum ImportOutcome {
    Added,
    Updated,
    /// It was updated, except for fields that someone has edited since the last import.
    UpdatedAroundEdits,
    Unchanged,
    /// It had been withdrawn, and is shown again.
    Restored,
    /// The app, the starter catalogue or another source made it, so it was left alone.
    Theirs,
    /// It has been hidden, and stays so.
    Withdrawn,
}

impl ImportSummary {
    pub fn include_point(&mut self, point: Coordinates) {
        let latitude = point.latitude();
        let longitude = point.longitude();
        let bounds = self.bounding_box.get_or_insert(BoundingBox {
            south: latitude,
            north: latitude,
            west: longitude,
            east: longitude,
        });
        bounds.south = bounds.south.min(latitude);
        bounds.north = bounds.north.max(latitude);
        bounds.west = bounds.west.min(longitude);
        bounds.east = bounds.east.max(longitude);
    }
}

impl Display for ImportSummary {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        writeln!(out, "Read {}.", counted(self.rows_read, "row"))?;
        if !self.columns_used.is_empty() {
            writeln!(out, "Columns used: {}", self.columns_used)?;
        }
        if !self.columns_unused.is_empty() {
            writeln!(out, "Columns not used: {}", self.columns_unused)?;
        }
        if let Some(bounding_box) = &self.bounding_box {
            writeln!(out, "Bounding box: {bounding_box}")?;
        }
        for note in &self.notes {
            writeln!(out, "{note}")?;
        }
        if self.rows_filtered > 0 {
            writeln!(out, "Left out by --where: {}", counted(self.rows_filtered, "row"))?;
        }
        write_lines(out, "Made notes of", "value", &self.values_kept_as_notes)?;
        write_lines(out, "Skipped", "repeated row", &self.repeated_rows)?;
        write_lines(out, "Skipped", "value", &self.skipped_values)?;
        write_lines(out, "Skipped", "bad row", &self.bad_rows)
    }
}

impl Display for BoundingBox {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let south = with_hemisphere(self.south, 'N', 'S');
        let north = with_hemisphere(self.north, 'N', 'S');
        let west = with_hemisphere(self.west, 'E', 'W');
        let east = with_hemisphere(self.east, 'E', 'W');
        write!(out, "latitude {south} to {north}, longitude {west} to {east}")
    }
}

fn with_hemisphere(degrees: f64, positive: char, negative: char) -> String {
    let hemisphere = if degrees < 0.0 { negative } else { positive };
    format!("{degrees:.5} ({hemisphere})")
}

fn write_lines(out: &mut Formatter, verb: &str, noun: &str, messages: &[LineText]) -> fmt::Result {
    if messages.is_empty() {
        return Ok(());
    }
    writeln!(out, "{verb} {}:", counted(messages.len(), noun))?;
    for LineText { line, text } in messages.iter().take(MAX_LINES_SHOWN) {
        // A parser's message may quote the file, and must not be able to command the terminal.
        writeln!(out, "  line {line}: {}", text.replace(char::is_control, " "))?;
    }
    if messages.len() > MAX_LINES_SHOWN {
        writeln!(out, "  and {} more", messages.len() - MAX_LINES_SHOWN)?;
    }
    Ok(())
}

/// Such as "3 spots added, 1 updated, 0 unchanged". The rarer outcomes follow if there are any.
pub fn tally(outcomes: &[ImportOutcome], noun: &str) -> String {
    let count = |wanted| outcomes.iter().filter(|outcome| **outcome == wanted).count();
    let added = counted(count(ImportOutcome::Added), noun);
    let updated = count(ImportOutcome::Updated);
    let unchanged = count(ImportOutcome::Unchanged);
    let mut tally = format!("{added} added, {updated} updated, {unchanged} unchanged");

    let rarer = [
        (ImportOutcome::UpdatedAroundEdits, "updated except for what was edited since"),
        (ImportOutcome::Restored, "brought back"),
        (ImportOutcome::Theirs, "already there from elsewhere and left alone"),
        (ImportOutcome::Withdrawn, "left withdrawn"),
    ];
    for (outcome, description) in rarer {
        let count = count(outcome);
        if count > 0 {
            tally += &format!(", {count} {description}");
        }
    }
    tally
}
