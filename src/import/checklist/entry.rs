//! One trick of a checklist: first as it was written, and then as checked values.

use anyhow::Result;

use super::{headings::Section, landing_dates::read_landing_date};
use crate::{
    domain::{
        LandingDate, Sport, TrickStatus,
        limits::{NAME_CHARS, NOTES_CHARS, TEXT_CHARS},
    },
    import::{
        dates::DateOrder,
        summary::{ImportSummary, LineText},
        values::{parse_web_address, quoted},
    },
};

pub struct ChecklistEntry {
    pub line: usize,
    pub name: String,
    /// `None` if the file does not say.
    pub status: Option<TrickStatus>,
    /// A landed trick always has this, if only as unknown.
    pub landed_on: Option<LandingDate>,
    pub notes: Option<String>,
    pub list: Option<String>,
    /// Whose list it is, if not the rider's own.
    pub person: Option<String>,
    pub is_public: bool,
    pub sport: Option<Sport>,
    /// The rider's words for the spot.
    pub spot: Option<String>,
    pub spot_id: Option<String>,
    pub clip_url: Option<String>,
}

#[derive(Clone, Default)]
pub struct WrittenEntry {
    pub line: usize,
    /// The sheet that the line is in, if the workbook has several.
    pub sheet: Option<String>,
    pub name: String,
    pub status: Option<TrickStatus>,
    pub date: Option<String>,
    /// Whether the file says that `date` is that of a landing. A bare date may be a goal's.
    pub is_landing_date: bool,
    pub notes: Vec<String>,
    pub section: Section,
    pub person: Option<String>,
    pub is_public: bool,
    pub spot: Option<String>,
    pub spot_id: Option<String>,
    pub clip: Option<String>,
    /// What could not be understood, for the summary.
    pub messages: Vec<String>,
}

/// All that has been found in a file so far.
#[derive(Default)]
pub struct WrittenEntries {
    pub entries: Vec<WrittenEntry>,
    pub summary: ImportSummary,
}

impl WrittenEntries {
    /// Runs `read`, and marks the entries that it adds as being from `sheet`.
    pub fn add_from_sheet(
        &mut self,
        sheet: Option<String>,
        read: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let first_new = self.entries.len();
        read(self)?;
        for entry in self.entries.iter_mut().skip(first_new) {
            entry.sheet.clone_from(&sheet);
        }
        Ok(())
    }
}

impl WrittenEntry {
    pub fn new(line: usize, section: &Section) -> Self {
        Self { line, section: section.clone(), ..Self::default() }
    }

    /// Keeps text that was not understood in the notes, and says so.
    pub fn keep_as_note(&mut self, text: &str, what: &str, problem: &str) {
        self.messages.push(format!("the {what} {} {problem}", quoted(text)));
        self.notes.push(text.to_owned());
    }

    /// The checked entry, or `None` if it cannot be used. Messages go to the summary.
    pub fn check(
        mut self,
        date_order: DateOrder,
        default_sport: Option<Sport>,
        summary: &mut ImportSummary,
    ) -> Option<ChecklistEntry> {
        let status = self.final_status();
        let landed_on = self.check_date(status, date_order);
        let clip_url = self.check_clip();
        let notes = Some(self.notes.join("\n")).filter(|notes| !notes.is_empty());
        if let Err(cause) = self.check_lengths(notes.as_deref()) {
            summary.bad_rows.push(self.message(cause));
            return None;
        }
        for text in std::mem::take(&mut self.messages) {
            summary.values_kept_as_notes.push(self.message(text));
        }
        Some(ChecklistEntry {
            line: self.line,
            name: self.name,
            status,
            landed_on,
            notes,
            list: self.section.list,
            person: self.person,
            is_public: self.is_public,
            sport: self.section.sport.or(default_sport),
            spot: self.spot,
            spot_id: self.spot_id,
            clip_url,
        })
    }

    fn final_status(&self) -> Option<TrickStatus> {
        match (self.status, self.section.status) {
            // An empty box under "Learning" means that it is being learnt.
            (Some(TrickStatus::ToDo), Some(TrickStatus::Learning)) => Some(TrickStatus::Learning),
            (Some(own), _) => Some(own),
            (None, _) if self.date.is_some() && self.is_landing_date => Some(TrickStatus::Complete),
            (None, of_section) => of_section,
        }
    }

    fn check_date(&mut self, status: Option<TrickStatus>, order: DateOrder) -> Option<LandingDate> {
        let is_landed = status == Some(TrickStatus::Complete);
        let unknown = is_landed.then_some(LandingDate::Unknown);
        let Some(text) = self.date.take() else { return unknown };
        let is_relearning = status == Some(TrickStatus::Learning) && self.is_landing_date;
        if !is_landed && !is_relearning {
            self.keep_as_note(&text, "date", "is of a trick that is not landed");
            return None;
        }
        match read_landing_date(&text, order) {
            Ok(date) => Some(date),
            Err(problem) => {
                self.keep_as_note(&text, "date", problem);
                unknown
            }
        }
    }

    fn check_clip(&mut self) -> Option<String> {
        let text = self.clip.take()?;
        // "kickflip.mov" is a file on the rider's phone, though it has the form of an address.
        let is_link = text.contains('/') && text.chars().count() <= TEXT_CHARS;
        let url =
            parse_web_address(&text).filter(|_| is_link && !text.contains(char::is_whitespace));
        if url.is_none() {
            self.keep_as_note(&text, "clip", "is not a web address");
        }
        url
    }

    fn check_lengths(&self, notes: Option<&str>) -> Result<(), String> {
        if self.name.is_empty() {
            return Err("it names no trick".into());
        }
        let texts = [
            ("trick's name", Some(self.name.as_str()), NAME_CHARS),
            ("list's title", self.section.list.as_deref(), NAME_CHARS),
            ("person's name", self.person.as_deref(), NAME_CHARS),
            ("note", notes, NOTES_CHARS),
        ];
        for (what, text, limit) in texts {
            if text.is_some_and(|text| text.chars().count() > limit) {
                return Err(format!("its {what} is longer than {limit} characters"));
            }
        }
        Ok(())
    }

    fn message(&self, text: String) -> LineText {
        let text = match &self.sheet {
            Some(sheet) => format!("in the sheet {}, {text}", quoted(sheet)),
            None => text,
        };
        LineText { line: self.line, text }
    }
}
