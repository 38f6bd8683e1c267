//! `mcp_trick_history`: what is known of a rider's tricks apart from any list, one fact a document.

use bson::{Document, doc, oid::ObjectId};
use compact_str::CompactString;
use jiff::Timestamp;

use super::{
    references::{
        StoredSpot, StoredTrick, TrickWords, insert_some, read_landing_date, write_landing_date,
    },
    session::OwnedByRider,
};
use crate::{
    domain::{LandingDate, RiderId},
    records::{
        collections::Collection,
        record::{Record, RecordKind},
    },
    store::{DocumentBuf, DocumentRef, Fields, date_value, scalar_id},
};

pub enum HistoryItemKind {}
pub type HistoryItem = Record<HistoryItemKind>;

impl RecordKind for HistoryItemKind {
    const COLLECTION: Collection = Collection::TrickHistory;
}

impl OwnedByRider for HistoryItemKind {}

const LANDING: &str = "landing";
const DETAILS: &str = "details";

#[derive(Clone, Debug, PartialEq)]
pub struct Landing {
    pub date: LandingDate,
    pub spot: Option<StoredSpot>,
    pub source: LandingSource,
}

#[derive(Clone, Debug, PartialEq)]
pub enum LandingSource {
    /// The rider said so, or ticked the trick. The ids are those of the list and entry concerned.
    Stated { list_id: Option<CompactString>, entry_id: Option<CompactString> },
    /// This is the first session in the diary that shows a landing.
    Session { id: CompactString },
}

impl Landing {
    pub fn is_stated(&self) -> bool {
        matches!(self.source, LandingSource::Stated { .. })
    }

    pub fn came_from_list(&self, id: &str) -> bool {
        matches!(&self.source, LandingSource::Stated { list_id: Some(list), .. } if list == id)
    }

    pub fn came_from_entry(&self, id: &str) -> bool {
        matches!(&self.source, LandingSource::Stated { entry_id: Some(entry), .. } if entry == id)
    }

    pub fn came_from_session(&self, session_id: &str) -> bool {
        matches!(&self.source, LandingSource::Session { id } if id == session_id)
    }
}

/// The notes and clip of a trick that was taken off a list, waiting for its next one.
#[derive(Clone, Default, PartialEq)]
pub struct KeptDetails {
    pub notes: Option<String>,
    pub clip_url: Option<String>,
}

impl KeptDetails {
    pub fn is_empty(&self) -> bool {
        self.notes.is_none() && self.clip_url.is_none()
    }

    pub fn bytes(&self) -> usize {
        self.notes.iter().chain(&self.clip_url).map(String::len).sum()
    }

    /// Fills what is missing from `other`.
    pub fn or(self, other: Self) -> Self {
        Self { notes: self.notes.or(other.notes), clip_url: self.clip_url.or(other.clip_url) }
    }
}

impl HistoryItem {
    pub fn of_landing(
        rider: &RiderId,
        trick: &StoredTrick,
        landing: &Landing,
        now: Timestamp,
    ) -> Self {
        let mut document = new_document(rider, LANDING, trick, now);
        write_landing(&mut document, landing);
        Self::inserted(DocumentBuf::packed(document))
    }

    pub fn of_details(
        rider: &RiderId,
        trick: &StoredTrick,
        details: &KeptDetails,
        now: Timestamp,
    ) -> Self {
        let mut document = new_document(rider, DETAILS, trick, now);
        insert_some(&mut document, "notes", details.notes.as_deref());
        insert_some(&mut document, "clipUrl", details.clip_url.as_deref());
        Self::inserted(DocumentBuf::packed(document))
    }

    pub fn words(&self) -> TrickWords<'_> {
        TrickWords::read(self.view())
    }

    pub fn name_bytes(&self) -> usize {
        self.view().text("name").map_or(0, |name| name.len())
    }

    /// This and the next two are much cheaper than reading the landing.
    pub fn is_landing(&self) -> bool {
        self.document_of_kind(LANDING).is_some()
    }

    pub fn landing_date(&self) -> Option<LandingDate> {
        Some(read_landing_date(&self.document_of_kind(LANDING)?))
    }

    pub fn is_stated_landing(&self) -> bool {
        let [kind, session_id] = self.view().scalars(["kind", "sessionId"]);
        self.exists() && kind == Some(LANDING.into()) && session_id.and_then(scalar_id).is_none()
    }

    pub fn recorded_at(&self) -> Timestamp {
        self.view().instant("createdAt").unwrap_or_default()
    }

    pub fn landing(&self) -> Option<Landing> {
        let document = self.document_of_kind(LANDING)?;
        let source = match document.compact_id("sessionId") {
            Some(id) => LandingSource::Session { id },
            None => LandingSource::Stated {
                list_id: document.compact_id("listId"),
                entry_id: document.compact_id("entryId"),
            },
        };
        Some(Landing {
            date: read_landing_date(&document),
            spot: StoredSpot::read(&document),
            source,
        })
    }

    pub fn set_landing(&mut self, landing: &Landing) {
        write_landing(self.edit(), landing);
    }

    pub fn details(&self) -> Option<KeptDetails> {
        let document = self.document_of_kind(DETAILS)?;
        Some(KeptDetails { notes: document.string("notes"), clip_url: document.string("clipUrl") })
    }

    /// An item that has been deleted is of no kind.
    fn document_of_kind(&self, kind: &str) -> Option<DocumentRef<'_>> {
        let is_of_kind = self.view().text("kind").is_some_and(|stored| stored == kind);
        (self.exists() && is_of_kind).then(|| self.view())
    }
}

fn new_document(rider: &RiderId, kind: &str, trick: &StoredTrick, now: Timestamp) -> Document {
    let mut document = doc! {
        "_id": ObjectId::new(),
        "rider": rider.as_str(),
        "kind": kind,
        "createdAt": date_value(now),
    };
    trick.write(&mut document);
    document
}

fn write_landing(document: &mut Document, landing: &Landing) {
    write_landing_date(document, landing.date);
    StoredSpot::write(landing.spot.as_ref(), document);
    for field in ["sessionId", "listId", "entryId"] {
        document.remove(field);
    }
    match &landing.source {
        LandingSource::Session { id } => {
            document.insert("sessionId", id.as_str());
        }
        LandingSource::Stated { list_id, entry_id } => {
            insert_some(document, "listId", list_id.as_deref());
            insert_some(document, "entryId", entry_id.as_deref());
        }
    }
}
