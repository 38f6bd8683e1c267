//! How our own collections name a trick, a spot and the date of a landing.
//!
//! They keep the rider's words beside any id, so that a record still makes sense when the
//! catalogue, or the way in which names are matched, has changed.

use std::borrow::Cow;

use bson::Document;
use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use crate::{
    domain::{LandingDate, Sport, Vocabulary, Zone},
    store::{DocumentRef, Fields, date_value, scalar_id, scalar_text},
};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct StoredTrick {
    pub name: String,
    pub sport: Option<Sport>,
    pub trickipedia_id: Option<String>,
}

impl StoredTrick {
    pub(super) fn read(document: &impl Fields) -> Self {
        let TrickWords { name, sport, trickipedia_id } = TrickWords::read(document.view());
        Self { name: name.into(), sport, trickipedia_id: trickipedia_id.map(String::from) }
    }

    pub fn words(&self) -> TrickWords<'_> {
        let trickipedia_id = self.trickipedia_id.as_deref().map(CompactString::from);
        TrickWords { name: self.name.as_str().into(), sport: self.sport, trickipedia_id }
    }

    pub(super) fn write(&self, document: &mut Document) {
        document.insert("name", &self.name);
        insert_some(document, "sport", self.sport.map(Sport::name));
        insert_some(document, "trickipediaId", self.trickipedia_id.as_deref());
    }
}

/// What a [`StoredTrick`] holds, borrowed from its document.
#[derive(PartialEq, Eq, Hash)]
pub struct TrickWords<'a> {
    pub name: Cow<'a, str>,
    pub sport: Option<Sport>,
    pub trickipedia_id: Option<CompactString>,
}

impl<'a> TrickWords<'a> {
    /// The name is empty if the document has none.
    pub(super) fn read(document: DocumentRef<'a>) -> Self {
        let [name, sport, id] = document.scalars(["name", "sport", "trickipediaId"]);
        Self {
            name: name.and_then(scalar_text).unwrap_or_default(),
            sport: sport.and_then(scalar_text).and_then(|sport| Sport::parse(&sport)),
            trickipedia_id: id.and_then(scalar_id),
        }
    }

    pub fn to_static(&self) -> TrickWords<'static> {
        let name = self.name.to_string().into();
        TrickWords { name, sport: self.sport, trickipedia_id: self.trickipedia_id.clone() }
    }
}

/// It has an id, a name or both. A place that is no known spot has only the rider's words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredSpot {
    pub id: Option<String>,
    pub name: Option<String>,
    /// The id is that of one of the rider's own spots, and must stay out of the app's documents.
    pub is_own: bool,
}

impl StoredSpot {
    pub fn public(id: String) -> Self {
        Self { id: Some(id), name: None, is_own: false }
    }

    pub fn public_id(&self) -> Option<&str> {
        self.id.as_deref().filter(|_| !self.is_own)
    }

    pub(super) fn read(document: &impl Fields) -> Option<Self> {
        let own_id = document.id("ownSpotId");
        let is_own = own_id.is_some();
        let id = own_id.or_else(|| document.id("spotId"));
        let name = document.string("spotName");
        (id.is_some() || name.is_some()).then_some(Self { id, name, is_own })
    }

    pub(super) fn write(spot: Option<&Self>, document: &mut Document) {
        for field in ["spotId", "ownSpotId", "spotName"] {
            document.remove(field);
        }
        let Some(spot) = spot else { return };
        let id_field = if spot.is_own { "ownSpotId" } else { "spotId" };
        insert_some(document, id_field, spot.id.as_deref());
        insert_some(document, "spotName", spot.name.as_deref());
    }
}

pub(super) const LANDED_AT: &str = "landedAt";
pub(super) const LANDED_ON: &str = "landedOn";

pub(super) fn read_landing_date(document: &impl Fields) -> LandingDate {
    let named = document.text(LANDED_ON).and_then(|text| LandingDate::parse(&text));
    let moment = || document.instant(LANDED_AT).map(LandingDate::At);
    named.or_else(moment).unwrap_or(LandingDate::Unknown)
}

/// `landedAt` is there if the day is known, and `landedOn` if the rider named the date.
pub(super) fn write_landing_date(document: &mut Document, date: LandingDate) {
    document.remove(LANDED_AT);
    document.remove(LANDED_ON);
    insert_some(document, LANDED_AT, date.instant().map(date_value));
    if !matches!(date, LandingDate::At(_)) {
        insert_some(document, LANDED_ON, date.text(&Zone::default()));
    }
}

pub(super) fn read_sport(document: &impl Fields) -> Option<Sport> {
    Sport::parse(&document.text("sport")?)
}

/// Our documents leave out what is unknown, and hold no nulls.
pub(super) fn insert_some(
    document: &mut Document,
    field: &str,
    value: Option<impl Into<bson::Bson>>,
) {
    if let Some(value) = value {
        document.insert(field, value);
    }
}
