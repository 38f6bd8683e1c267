//! `mcp_sessions`: a rider's diary, one document for each time that they rode. None is ever edited.

use bson::{Bson, Document, doc};
use jiff::Timestamp;

use super::{
    references::{StoredSpot, StoredTrick, insert_some, read_sport},
    session::OwnedByRider,
};
use crate::{
    domain::{Day, RiderId, Sport, Vocabulary},
    records::{
        collections::Collection,
        record::{Record, RecordKind},
    },
    store::{Change, Fields, NestedFields, date_value, id_value},
};

pub enum DiarySessionKind {}
pub type DiarySession = Record<DiarySessionKind>;

impl RecordKind for DiarySessionKind {
    const COLLECTION: Collection = Collection::Sessions;
}

impl OwnedByRider for DiarySessionKind {}

/// All that a session's document says.
#[derive(Clone)]
pub struct LoggedSession {
    pub id: String,
    /// This orders the sessions of one day.
    pub logged_at: Timestamp,
    pub day: Day,
    pub sport: Option<Sport>,
    pub spot: Option<StoredSpot>,
    pub minutes: Option<u32>,
    pub notes: Option<String>,
    pub tricks: Vec<SessionTrick>,
}

impl LoggedSession {
    /// The size of the rider's own words in it.
    pub fn text_bytes(&self) -> usize {
        let details = self.tricks.iter().flat_map(|it| [&it.notes, &it.clip_url, &it.obstacle]);
        let names = self.tricks.iter().map(|tried| &tried.trick.name);
        details.chain([&self.notes]).flatten().chain(names).map(String::len).sum()
    }
}

#[derive(Clone)]
pub struct SessionTrick {
    pub trick: StoredTrick,
    pub landed: Option<u32>,
    pub attempts: Option<u32>,
    pub obstacle: Option<String>,
    pub clip_url: Option<String>,
    pub notes: Option<String>,
}

/// The sessions that some changes add to the diary, and the ids of those that they remove.
#[derive(Default)]
pub struct SessionChanges {
    pub added: Vec<LoggedSession>,
    pub removed_ids: Vec<String>,
}

impl SessionChanges {
    pub fn among(changes: &[Change]) -> Self {
        let mut found = Self::default();
        for change in
            changes.iter().filter(|it| it.collection().name == Collection::Sessions.name())
        {
            match change {
                Change::Insert { document, .. } => {
                    found.added.extend(read_session(&document.view().to_document()))
                }
                Change::Delete { document, .. } => found.removed_ids.extend(document.id("_id")),
                Change::Update { .. } | Change::SetFields { .. } => {}
            }
        }
        found
    }

    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.removed_ids.is_empty()
    }
}

impl DiarySession {
    pub fn new(rider: &RiderId, session: &LoggedSession) -> Self {
        let Day(date) = session.day;
        let mut document = doc! {
            "_id": id_value(&session.id),
            "rider": rider.as_str(),
            "date": date.to_string(),
            "createdAt": date_value(session.logged_at),
        };
        insert_some(&mut document, "sport", session.sport.map(Sport::name));
        StoredSpot::write(session.spot.as_ref(), &mut document);
        insert_some(&mut document, "minutes", session.minutes);
        insert_some(&mut document, "notes", session.notes.as_deref());
        document.insert("tricks", Vec::from_iter(session.tricks.iter().map(write_trick)));
        Self::inserted(document)
    }

    /// `None` if the document has been damaged, and has no date.
    pub fn content(&self) -> Option<LoggedSession> {
        read_session(self.document())
    }
}

fn read_session(document: &Document) -> Option<LoggedSession> {
    let tricks = document.items("tricks").iter().filter_map(Bson::as_document);
    Some(LoggedSession {
        id: document.id("_id")?,
        logged_at: document.instant("createdAt").unwrap_or_default(),
        day: Day::parse(&document.text("date")?)?,
        sport: read_sport(document),
        spot: StoredSpot::read(document),
        minutes: read_count(document, "minutes"),
        notes: document.string("notes"),
        tricks: tricks.map(read_trick).collect(),
    })
}

fn read_trick(document: &Document) -> SessionTrick {
    SessionTrick {
        trick: StoredTrick::read(document),
        landed: read_count(document, "landed"),
        attempts: read_count(document, "attempts"),
        obstacle: document.string("obstacle"),
        clip_url: document.string("clipUrl"),
        notes: document.string("notes"),
    }
}

fn write_trick(tried: &SessionTrick) -> Document {
    let mut document = Document::new();
    tried.trick.write(&mut document);
    insert_some(&mut document, "landed", tried.landed);
    insert_some(&mut document, "attempts", tried.attempts);
    insert_some(&mut document, "obstacle", tried.obstacle.as_deref());
    insert_some(&mut document, "clipUrl", tried.clip_url.as_deref());
    insert_some(&mut document, "notes", tried.notes.as_deref());
    document
}

fn read_count(document: &Document, field: &str) -> Option<u32> {
    document.integer(field)?.try_into().ok()
}
