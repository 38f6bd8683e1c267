//! `tricklists`.

use bson::{Bson, doc, oid::ObjectId};
use jiff::Timestamp;

use super::{CREATED_BY, Row, TrickEdit, TrickFields};
use crate::{
    domain::{Result, RiderId},
    store::{
        Collection, Fields, Kind, Query, Record, Session,
        fields::{date, edit_items, id_of},
    },
};

pub enum Lists {}
pub type List = Record<Lists>;

impl Kind for Lists {
    const COLLECTION: Collection = Collection::Lists;
}

/// One element of a list's `tricks`. Old ones embed a copy of the trick, and some have no id.
pub struct Entry<'a> {
    pub row_id: Option<String>,
    pub copy: Option<TrickFields<'a>>,
}

impl<'a> Entry<'a> {
    fn read(value: &'a Bson) -> Self {
        match value.as_document() {
            Some(entry) => Self {
                row_id: entry.id("_id"),
                copy: entry.text("name").map(|_| TrickFields(entry)),
            },
            None => Self { row_id: id_of(value), copy: None },
        }
    }
}

impl List {
    pub fn new(rider: &RiderId, name: &str, is_public: bool, now: Timestamp) -> Self {
        Self::inserted(doc! {
            "_id": ObjectId::new(),
            "name": name,
            "user": { "$ref": "users", "$id": rider.as_str() },
            "completed": 0,
            "tricks": [],
            "isPublic": is_public,
            "createdAt": date(now),
            "createdBy": CREATED_BY,
        })
    }

    pub fn name(&self) -> String {
        self.document().string("name").unwrap_or_else(|| "Untitled list".into())
    }

    pub fn rename(&mut self, name: &str) {
        self.edit().insert("name", name);
    }

    pub fn is_public(&self) -> bool {
        self.document().is_true("isPublic")
    }

    pub fn set_public(&mut self, is_public: bool) {
        if is_public != self.is_public() {
            self.edit().insert("isPublic", is_public);
        }
    }

    pub fn entries(&self) -> impl ExactSizeIterator<Item = Entry<'_>> {
        self.document().items("tricks").iter().map(Entry::read)
    }

    pub fn holds(&self, row_id: &str) -> bool {
        self.entries().any(|entry| entry.row_id.as_deref() == Some(row_id))
    }

    pub fn push(&mut self, row: &Row) {
        let entry = doc! { "_id": row.document().get("_id") };
        edit_items(self.edit(), "tricks", |entries| entries.push(entry.into()));
    }

    /// `unwanted` gets each entry and its position.
    pub fn remove_entries(&mut self, unwanted: impl Fn(usize, &Entry) -> bool) {
        if self.entries().enumerate().any(|(position, entry)| unwanted(position, &entry)) {
            edit_items(self.edit(), "tricks", |entries| {
                let all = std::mem::take(entries).into_iter().enumerate();
                let kept =
                    all.filter(|(position, entry)| !unwanted(*position, &Entry::read(entry)));
                entries.extend(kept.map(|(_, entry)| entry));
            });
        }
    }

    pub fn edit_copy(&mut self, position: usize) -> Option<TrickEdit<'_>> {
        let entry = match self.edit().get_mut("tricks")? {
            Bson::Array(entries) => entries.get_mut(position)?,
            lone => lone,
        };
        entry.as_document_mut().map(TrickEdit)
    }
}

impl Session {
    /// Which of these ids name a list, whoever owns it.
    pub async fn lists_that_exist(&mut self, ids: &[String]) -> Result<Vec<String>> {
        let lists = self.find(Query::WithIds(Collection::Lists, ids)).await?;
        Ok(lists.iter().filter_map(|list| list.id("_id")).collect())
    }
}
