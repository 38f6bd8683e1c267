//! What an import found and did, for a person to check.

use std::fmt::{self, Display, Formatter};

use crate::domain::{Coordinates, text::counted};

const LINES_SHOWN: usize = 50;

#[derive(Default)]
pub struct Summary {
    pub rows: usize,
    pub used: String,
    pub unused: String,
    pub filtered: usize,
    /// Rows that stay out, with their line and the cause.
    pub bad: Vec<(usize, String)>,
    /// Values that stay out of rows that go in.
    pub dropped: Vec<(usize, String)>,
    /// Lines that repeat an earlier line.
    pub repeats: Vec<(usize, usize)>,
    pub notes: Vec<String>,
    /// Latitudes, then longitudes, each as least and greatest.
    pub bounds: Option<[[f64; 2]; 2]>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Added,
    Updated,
    UpdatedAroundEdits,
    Unchanged,
    Theirs,
    Withdrawn,
}

impl Summary {
    pub fn include(&mut self, point: Coordinates) {
        let point = [point.latitude(), point.longitude()];
        let bounds = self.bounds.get_or_insert(point.map(|it| [it, it]));
        for ([least, greatest], degrees) in bounds.iter_mut().zip(point) {
            (*least, *greatest) = (least.min(degrees), greatest.max(degrees));
        }
    }
}

impl Display for Summary {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        writeln!(out, "Read {}.\nColumns used: {}", counted(self.rows, "row"), self.used)?;
        if !self.unused.is_empty() {
            writeln!(out, "Columns not used: {}", self.unused)?;
        }
        if let Some([latitudes, longitudes]) = self.bounds {
            let span = |span: [f64; 2], sides: [char; 2]| {
                let side = |it: f64| if it < 0.0 { sides[1] } else { sides[0] };
                span.map(|it| format!("{it:.5} ({})", side(it))).join(" to ")
            };
            let (latitudes, longitudes) =
                (span(latitudes, ['N', 'S']), span(longitudes, ['E', 'W']));
            writeln!(out, "Bounding box: latitude {latitudes}, longitude {longitudes}")?;
        }
        self.notes.iter().try_for_each(|note| writeln!(out, "{note}"))?;
        if self.filtered > 0 {
            writeln!(out, "Left out by --where: {}", counted(self.filtered, "row"))?;
        }
        let repeats =
            self.repeats.iter().map(|(line, first)| (*line, format!("the same as line {first}")));
        list(out, "repeated row", &repeats.collect::<Vec<_>>())?;
        list(out, "value", &self.dropped)?;
        list(out, "bad row", &self.bad)
    }
}

fn list(out: &mut Formatter, noun: &str, lines: &[(usize, String)]) -> fmt::Result {
    if !lines.is_empty() {
        writeln!(out, "Skipped {}:", counted(lines.len(), noun))?;
    }
    for (line, cause) in lines.iter().take(LINES_SHOWN) {
        writeln!(out, "  line {line}: {}", cause.replace(char::is_control, " "))?;
    }
    match lines.len().saturating_sub(LINES_SHOWN) {
        0 => Ok(()),
        more => writeln!(out, "  and {more} more"),
    }
}

/// Such as "3 spots added, 1 updated, 0 unchanged".
pub fn tally(outcomes: &[Outcome], noun: &str) -> String {
    let count = |wanted| outcomes.iter().filter(|it| **it == wanted).count();
    let mut tally = format!(
        "{} added, {} updated, {} unchanged",
        counted(count(Outcome::Added), noun),
        count(Outcome::Updated),
        count(Outcome::Unchanged)
    );
    for (outcome, what) in [
        (Outcome::UpdatedAroundEdits, "updated except for what was edited since"),
        (Outcome::Theirs, "already there from elsewhere and left alone"),
        (Outcome::Withdrawn, "left withdrawn"),
    ] {
        tally.extend((count(outcome) > 0).then(|| format!(", {} {what}", count(outcome))));
    }
    tally
}
