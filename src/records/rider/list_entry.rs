//! `tricks`: the tricks on riders' lists, one document each. They have no owner but their list.

use std::borrow::Cow;

use bson::{Document, RawBsonRef, doc, oid::ObjectId};
use compact_str::CompactString;
use jiff::Timestamp;

use super::{
    CREATED_BY,
    references::{
        LANDED_AT, LANDED_ON, StoredTrick, TrickWords, read_landing_date, write_landing_date,
    },
    trick_history::KeptDetails,
};
use crate::{
    domain::{LandingDate, TrickDetail, TrickStatus, Vocabulary},
    records::{
        collections::Collection,
        record::{Record, RecordKind},
    },
    store::{DocumentRef, Fields, date_value, scalar_text},
};

const STATUS_WITHOUT_HISTORY: &str = "mcpStatusWithoutHistory";
const LANDING_FIELDS: [&str; 3] = [LANDED_AT, LANDED_ON, STATUS_WITHOUT_HISTORY];

pub enum ListEntryKind {}
pub type ListEntry = Record<ListEntryKind>;

impl RecordKind for ListEntryKind {
    const COLLECTION: Collection = Collection::ListEntries;
}

impl ListEntry {
    /// It begins as To Do.
    pub fn new(list_id: &str, trick: &StoredTrick, now: Timestamp) -> Self {
        let mut document = doc! {
            "_id": ObjectId::new(),
            "list_id": list_id,
            "checked": TrickStatus::ToDo.name(),
            "createdAt": date_value(now),
            "createdBy": CREATED_BY,
        };
        trick.write(&mut document);
        Self::inserted(document)
    }

    pub fn list_id(&self) -> Option<CompactString> {
        self.view().compact_id("list_id")
    }

    pub fn move_to(&mut self, list_id: &str) {
        self.edit().insert("list_id", list_id);
    }

    pub fn fields(&self) -> TrickFields<'_> {
        TrickFields { document: self.view() }
    }

    pub fn edit_fields(&mut self) -> TrickEdit<'_> {
        TrickEdit { document: self.edit() }
    }
}

/// Reads a trick's fields, from an entry or from the copy that an old list embeds.
#[derive(Clone, Copy)]
pub struct TrickFields<'a> {
    pub(super) document: DocumentRef<'a>,
}

impl<'a> TrickFields<'a> {
    pub fn name(self) -> Option<Cow<'a, str>> {
        scalar_text(self.document.scalar("name")?)
    }

    pub fn words(self) -> TrickWords<'a> {
        TrickWords::read(self.document)
    }

    /// The app has stored `checked` as a status word, as a boolean, and as the text "true".
    pub fn status(self) -> TrickStatus {
        match self.document.scalar("checked") {
            Some(RawBsonRef::Boolean(true)) => TrickStatus::Complete,
            Some(RawBsonRef::String(text)) if text.trim().eq_ignore_ascii_case("true") => {
                TrickStatus::Complete
            }
            Some(RawBsonRef::String(text)) => TrickStatus::parse(text).unwrap_or_default(),
            _ => TrickStatus::default(),
        }
    }

    pub fn notes(self) -> Option<String> {
        self.document.string("notes")
    }

    pub fn spot_id(self) -> Option<String> {
        self.document.id("spotId")
    }

    pub fn clip_url(self) -> Option<String> {
        self.document.string(field_of(TrickDetail::Clip))
    }

    pub fn details(self) -> KeptDetails {
        KeptDetails { notes: self.notes(), clip_url: self.clip_url() }
    }

    /// The size of [`Self::details`], without copying them.
    pub fn details_bytes(self) -> usize {
        let details = self.document.scalars([TrickDetail::Notes, TrickDetail::Clip].map(field_of));
        details.into_iter().flatten().filter_map(scalar_text).map(|text| text.len()).sum()
    }

    /// `None` unless the row is ticked. The app can untick it without knowing of our date.
    pub fn landing_date(self) -> Option<LandingDate> {
        (self.status() == TrickStatus::Complete).then(|| read_landing_date(&self.document))
    }

    /// A ticked row has this if it follows the rider's history of the trick. It is the status that
    /// the row goes back to if that history loses its landings.
    pub fn status_without_history(self) -> Option<TrickStatus> {
        let status = TrickStatus::parse(&self.document.text(STATUS_WITHOUT_HISTORY)?)?;
        (self.status() == TrickStatus::Complete).then_some(status)
    }

    /// Whether it has any of the fields that we write when we tick a row.
    pub fn has_landing_fields(self) -> bool {
        LANDING_FIELDS.iter().any(|field| self.document.contains_key(field))
    }
}

fn field_of(detail: TrickDetail) -> &'static str {
    match detail {
        TrickDetail::Notes => "notes",
        TrickDetail::Spot => "spotId",
        TrickDetail::Clip => "videoUrl",
    }
}

/// Edits a trick's fields, in an entry or in the copy that an old list embeds.
pub struct TrickEdit<'a> {
    pub(super) document: &'a mut Document,
}

impl TrickEdit<'_> {
    pub fn current(&self) -> TrickFields<'_> {
        TrickFields { document: self.document.view() }
    }

    /// See [`TrickFields::status_without_history`] for the second argument.
    pub fn tick(&mut self, date: LandingDate, status_without_history: Option<TrickStatus>) {
        self.reset_to(TrickStatus::Complete);
        write_landing_date(self.document, date);
        if let Some(status) = status_without_history {
            self.document.insert(STATUS_WITHOUT_HISTORY, status.name());
        }
    }

    /// Sets the status, with no date. The app's own word for the same status is left as it is.
    pub fn reset_to(&mut self, status: TrickStatus) {
        if status != self.current().status() {
            self.document.insert("checked", status.name());
        }
        self.remove_landing_fields();
    }

    pub fn remove_landing_fields(&mut self) {
        for field in LANDING_FIELDS {
            self.document.remove(field);
        }
    }

    pub fn set(&mut self, detail: TrickDetail, value: &str) {
        self.document.insert(field_of(detail), value);
    }

    /// Takes those of the details that the row lacks.
    pub fn fill_details(&mut self, details: KeptDetails) {
        let KeptDetails { notes, clip_url } = self.current().details().or(details);
        for (detail, value) in [(TrickDetail::Notes, notes), (TrickDetail::Clip, clip_url)] {
            if let Some(value) = value {
                self.set(detail, &value);
            }
        }
    }

    pub fn clear(&mut self, detail: TrickDetail) {
        self.document.remove(field_of(detail));
    }

    pub fn touch(&mut self, now: Timestamp) {
        self.document.insert("updatedAt", date_value(now));
    }
}
