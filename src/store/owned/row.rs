//! `tricks`: the rows of a checklist. They have no owner but their list.

use std::borrow::Cow;

use bson::{Document, doc, oid::ObjectId};
use jiff::Timestamp;

use super::CREATED_BY;
use crate::{
    domain::{Day, Result, Sport, TrickStatus, Vocabulary, Zone},
    store::{Collection, Fields, Kind, Query, Record, Session, fields::date},
};

pub enum Rows {}
pub type Row = Record<Rows>;

impl Kind for Rows {
    const COLLECTION: Collection = Collection::Rows;
}

pub struct NewRow<'a> {
    pub name: &'a str,
    pub sport: Option<Sport>,
    pub trickipedia_id: Option<&'a str>,
    pub status: TrickStatus,
}

impl Row {
    pub fn new(list_id: &str, trick: &NewRow, now: Timestamp) -> Self {
        let mut row = doc! {
            "_id": ObjectId::new(),
            "list_id": list_id,
            "name": trick.name,
            "checked": trick.status.name(),
            "createdAt": date(now),
            "createdBy": CREATED_BY,
        };
        row.extend(trick.sport.map(|sport| ("sport".into(), sport.name().into())));
        row.extend(trick.trickipedia_id.map(|id| ("trickipediaId".into(), id.into())));
        if trick.status == TrickStatus::Complete {
            TrickEdit(&mut row).set_landing(Some(Landing::At(now)));
        }
        Self::inserted(row)
    }

    pub fn list_id(&self) -> Option<String> {
        self.document().id("list_id")
    }

    pub fn move_to(&mut self, list_id: &str) {
        self.edit().insert("list_id", list_id);
    }

    pub fn fields(&self) -> TrickFields<'_> {
        TrickFields(self.document())
    }

    pub fn edit_fields(&mut self) -> TrickEdit<'_> {
        TrickEdit(self.edit())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Landing {
    At(Timestamp),
    /// A day that the rider named. It is that day in every time zone.
    On(Day),
}

impl Landing {
    pub fn instant(self) -> Timestamp {
        match self {
            Self::At(instant) => instant,
            Self::On(day) => day.noon(),
        }
    }

    pub fn day(self, zone: &Zone) -> Day {
        match self {
            Self::At(instant) => zone.day_of(instant),
            Self::On(day) => day,
        }
    }
}

/// A row, or the copy that an old list embeds.
#[derive(Clone, Copy)]
pub struct TrickFields<'a>(pub(super) &'a Document);

impl<'a> TrickFields<'a> {
    pub fn name(self) -> Option<Cow<'a, str>> {
        self.0.text("name")
    }

    pub fn status(self) -> TrickStatus {
        match self.0.get_str("checked") {
            Ok(text) if !text.trim().eq_ignore_ascii_case("true") => {
                TrickStatus::parse(text).unwrap_or_default()
            }
            Err(_) if !self.0.is_true("checked") => TrickStatus::ToDo,
            _ => TrickStatus::Complete,
        }
    }

    pub fn notes(self) -> Option<String> {
        self.0.string("notes")
    }

    pub fn sport(self) -> Option<Sport> {
        Sport::parse(&self.0.text("sport")?)
    }

    pub fn trickipedia_id(self) -> Option<String> {
        self.0.id("trickipediaId")
    }

    pub fn spot_id(self) -> Option<String> {
        self.0.id("spotId")
    }

    /// The app can untick a trick without knowing of our date, so the status decides.
    pub fn landing(self) -> Option<Landing> {
        let instant =
            self.0.instant("landedAt").filter(|_| self.status() == TrickStatus::Complete)?;
        let day = self.0.text("landedOn").and_then(|day| Day::parse(&day));
        Some(day.map_or(Landing::At(instant), Landing::On))
    }
}

pub struct TrickEdit<'a>(pub(super) &'a mut Document);

impl TrickEdit<'_> {
    pub fn current(&self) -> TrickFields<'_> {
        TrickFields(self.0)
    }

    pub fn set_status(&mut self, status: TrickStatus) {
        self.0.insert("checked", status.name());
    }

    pub fn set_landing(&mut self, landing: Option<Landing>) {
        self.0.remove("landedAt");
        self.0.remove("landedOn");
        if let Some(landing) = landing {
            self.0.insert("landedAt", date(landing.instant()));
        }
        if let Some(Landing::On(day)) = landing {
            self.0.insert("landedOn", day.0.to_string());
        }
    }

    pub fn set_notes(&mut self, notes: &str) {
        self.0.insert("notes", notes);
    }

    pub fn set_spot(&mut self, spot_id: &str) {
        self.0.insert("spotId", spot_id);
    }

    pub fn touch(&mut self, now: Timestamp) {
        self.0.insert("updatedAt", date(now));
    }
}

impl Session {
    pub async fn rows_of(&mut self, list_ids: &[&str]) -> Result<Vec<Row>> {
        self.records(Query::Owned(Collection::Rows, list_ids)).await
    }

    pub async fn rows_by_id(&mut self, ids: &[String]) -> Result<Vec<Row>> {
        self.records(Query::WithIds(Collection::Rows, ids)).await
    }
}
