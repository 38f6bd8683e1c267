//! `mcp_diary_index`: the figures of a rider's sessions, packed so that a long diary is cheap to
//! search and add up. A rider has one summary, and one document for each month in which they rode.
//!
//! Each document's `data` is in the postcard format, which has no field names. The types in this
//! file are therefore a stored format, and a change to one of them needs a migration.

use bson::{Binary, doc, spec::BinarySubtype};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{
    references::{StoredSpot, StoredTrick},
    session::OwnedByRider,
};
use crate::{
    domain::{Day, Digest, Failure, Result, RiderId, Sport},
    records::{
        collections::Collection,
        record::{Record, RecordKind},
    },
    store::{Change, id_value},
};

pub enum IndexPartKind {}
pub type IndexPart = Record<IndexPartKind>;

impl RecordKind for IndexPartKind {
    const COLLECTION: Collection = Collection::DiaryIndex;
}

impl OwnedByRider for IndexPartKind {}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Month {
    pub year: i16,
    /// From 1 to 12.
    pub number: i8,
}

impl Month {
    pub fn of(Day(date): Day) -> Self {
        Self { year: date.year(), number: date.month() }
    }
}

/// A position in [`DiarySummary::subjects`].
pub type SubjectId = usize;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DiarySummary {
    /// A subject that no session has any more leaves a gap, so that the others keep their ids.
    /// They are boxed, or adding one would copy thousands. The stored form does not show it.
    pub subjects: Vec<Option<Box<SubjectSummary>>>,
}

/// Something that sessions are counted by.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Subject {
    AllSessions,
    Sport(Sport),
    Spot(StoredSpot),
    Trick(StoredTrick),
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct SubjectSummary {
    pub subject: Subject,
    /// Oldest first, and only those with a session.
    pub years: Vec<YearSummary>,
    pub last_day: Option<Day>,
    /// Only a trick has one.
    pub first_landing: Option<SessionMark>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct YearSummary {
    pub year: i16,
    /// Bit 1 is set if January has a session, and so on.
    pub months: u16,
    pub totals: Totals,
}

/// For a trick, the landings and attempts are its own. Otherwise they are those of all tricks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Totals {
    pub sessions: u64,
    pub days: u64,
    pub minutes: u64,
    pub landed: u64,
    pub attempts: u64,
    /// The landings for which the attempts were counted too. Only these make a rate.
    pub landed_of_attempts: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SessionMark {
    pub position: SessionPosition,
    pub spot: Option<SubjectId>,
}

/// A session's place in the diary. The order of the fields is the order of sessions, oldest first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SessionPosition {
    pub day: Day,
    pub logged_ms: i64,
    pub id: String,
}

/// One session's figures. A month's document holds these, oldest first.
#[derive(Clone, Serialize, Deserialize)]
pub struct IndexRow {
    pub position: SessionPosition,
    pub minutes: u32,
    pub sport: Option<SubjectId>,
    pub spot: Option<SubjectId>,
    pub tricks: Vec<TrickCounts>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct TrickCounts {
    pub trick: SubjectId,
    pub landed: u32,
    /// It is 0 if they were not counted.
    pub attempts: u32,
}

impl IndexPart {
    pub fn summary_id(rider: &RiderId) -> String {
        Digest::of(&[rider.as_str(), "diary"]).hex(12)
    }

    pub fn month_id(rider: &RiderId, month: Month) -> String {
        let month = format!("{}-{}", month.year, month.number);
        Digest::of(&[rider.as_str(), "diary", &month]).hex(12)
    }

    /// In bytes.
    pub fn size(&self) -> usize {
        self.view().size_hint()
    }

    pub fn data<T: DeserializeOwned>(&self) -> Result<T> {
        let bytes = self.view().scalar("data").and_then(|data| data.as_binary());
        let data = bytes.and_then(|binary| postcard::from_bytes(binary.bytes).ok());
        data.ok_or_else(|| Failure::internal("a diary's index is damaged"))
    }

    /// What makes the store hold `data` under `id`, or else no part.
    pub fn change(
        rider: &RiderId,
        id: &str,
        is_stored: bool,
        data: Option<&impl Serialize>,
    ) -> Result<Option<Change>> {
        let collection = IndexPartKind::COLLECTION.spec();
        let keys = doc! { "_id": id_value(id), "rider": rider.as_str() };
        let Some(data) = data else {
            return Ok(is_stored.then(|| Change::delete(collection, keys)));
        };
        let bytes = postcard::to_stdvec(data).map_err(Failure::internal)?;
        let data = Binary { subtype: BinarySubtype::Generic, bytes };

        let mut document = keys.clone();
        document.insert("data", data);
        // A summary can be a megabyte, so the old data is neither kept nor compared.
        Ok(Some(if is_stored {
            Change::update(collection, keys, document)
        } else {
            Change::insert(collection, document)
        }))
    }
}
