//! `tricklists`: a rider's lists. The tricks on them are in `tricks`, and in old lists also here.

use ahash::HashSet;
use bson::{Bson, doc, oid::ObjectId};
use compact_str::CompactString;
use jiff::Timestamp;

use super::{
    CREATED_BY,
    list_entry::{ListEntry, TrickEdit, TrickFields},
    session::{OwnedByRider, RiderSession},
};
use crate::{
    domain::{Result, RiderId},
    records::{
        collections::Collection,
        edit::{edit_items, set_or_remove},
        record::{Record, RecordKind},
    },
    store::{ArrayItem, Fields, NestedFields, Query, date_value, scalar_id},
};

/// More entries than this are read by a query that no other call shares.
const MANY_ENTRIES: usize = 250;
const PERSON: &str = "mcpPerson";

pub enum ListKind {}
pub type List = Record<ListKind>;

impl RecordKind for ListKind {
    const COLLECTION: Collection = Collection::Lists;
}

impl OwnedByRider for ListKind {}

/// One element of a list's `tricks` array.
pub struct ListElement<'a> {
    /// Some old elements have none.
    pub entry_id: Option<CompactString>,
    /// Old elements embed a copy of the trick, which serves when the entry itself is missing.
    pub copy: Option<TrickFields<'a>>,
}

impl<'a> ListElement<'a> {
    fn read(item: ArrayItem<'a>) -> Self {
        let document = match item {
            ArrayItem::Document(document) => document,
            ArrayItem::Scalar(id) => {
                return Self { entry_id: scalar_id(id), copy: None };
            }
            ArrayItem::Other => return Self { entry_id: None, copy: None },
        };
        let has_copy = document.text("name").is_some();
        Self {
            entry_id: document.compact_id("_id"),
            copy: has_copy.then_some(TrickFields { document }),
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
            "createdAt": date_value(now),
            "createdBy": CREATED_BY,
        })
    }

    pub fn name(&self) -> String {
        self.view().string("name").unwrap_or_else(|| "Untitled list".into())
    }

    pub fn rename(&mut self, name: &str) {
        self.edit().insert("name", name);
    }

    pub fn is_public(&self) -> bool {
        self.view().is_true("isPublic")
    }

    pub fn set_public(&mut self, is_public: bool) {
        if is_public != self.is_public() {
            self.edit().insert("isPublic", is_public);
        }
    }

    /// Whose list it is, if not the rider's own.
    pub fn person(&self) -> Option<String> {
        self.view().string(PERSON)
    }

    pub fn set_person(&mut self, person: Option<&str>) {
        set_or_remove(self.edit(), PERSON, person.map(Bson::from).as_ref());
    }

    pub fn elements(&self) -> impl Iterator<Item = ListElement<'_>> {
        self.view().array_items("tricks").map(ListElement::read)
    }

    pub fn element_count(&self) -> usize {
        self.view().array_items("tricks").count()
    }

    pub fn push(&mut self, entry: &ListEntry) {
        let element = doc! { "_id": entry.view().value("_id") };
        edit_items(self.edit(), "tricks", |elements| elements.push(element.into()));
    }

    /// `is_unwanted` is given each element's position, and the element.
    pub fn remove_elements(&mut self, is_unwanted: impl Fn(usize, &ListElement) -> bool) {
        let has_any = self.elements().enumerate().any(|(at, element)| is_unwanted(at, &element));
        if !has_any {
            return;
        }
        edit_items(self.edit(), "tricks", |elements| {
            for (position, element) in std::mem::take(elements).into_iter().enumerate() {
                if !is_unwanted(position, &ListElement::read((&element).into())) {
                    elements.push(element);
                }
            }
        });
    }

    /// The copy that the element at `position` embeds.
    pub fn copy_at(&self, position: usize) -> Option<TrickFields<'_>> {
        let element = self.document().items("tricks").get(position)?;
        Some(TrickFields { document: element.as_document()?.into() })
    }

    /// Edits the copy that the element at `position` embeds.
    pub fn edit_copy(&mut self, position: usize) -> Option<TrickEdit<'_>> {
        let element = match self.edit().get_mut("tricks")? {
            Bson::Array(elements) => elements.get_mut(position)?,
            single => single,
        };
        Some(TrickEdit { document: element.as_document_mut()? })
    }
}

impl RiderSession {
    /// The entries of those of the rider's `lists` that are wanted, in no order.
    ///
    /// The app joins a list to its entries in two ways, through the list's array and through each
    /// entry's `list_id`, and in old data they disagree. An entry is on a list if either says so.
    pub async fn entries_of(
        &self,
        lists: &[List],
        is_wanted: impl Fn(&List) -> bool,
    ) -> Result<Vec<ListEntry>> {
        let wanted: Vec<_> = lists.iter().filter(|list| is_wanted(list)).collect();
        let list_ids: Vec<_> = wanted.iter().map(|list| list.id()).collect();
        let expected: usize = wanted.iter().map(|list| list.element_count()).sum();
        let mut entries: Vec<ListEntry> = if expected > MANY_ENTRIES {
            self.find_many(Query::Owners(&list_ids)).await?
        } else {
            self.find(Query::Owners(&list_ids)).await?
        };

        let found: HashSet<_> = entries.iter().map(ListEntry::id).collect();
        let elements = wanted.iter().flat_map(|list| list.elements());
        let held = elements.filter_map(|element| element.entry_id);
        let missing: HashSet<_> =
            held.filter(|id| !found.contains(id.as_str())).map(String::from).collect();
        let strays = self.unclaimed_entries(lists, &Vec::from_iter(missing)).await?;
        entries.extend(strays);
        Ok(entries)
    }

    /// The entries with these ids, except those whose `list_id` names another rider's list.
    ///
    /// An entry has no owner field, and anyone can put any id in the array of their own list. So
    /// naming an id is not enough to make the entry theirs.
    pub(super) async fn unclaimed_entries(
        &self,
        own_lists: &[List],
        ids: &[String],
    ) -> Result<Vec<ListEntry>> {
        let mut entries: Vec<ListEntry> = self.find(Query::Ids(ids)).await?;
        if entries.is_empty() {
            return Ok(entries);
        }
        let mut other_ids: HashSet<_> =
            entries.iter().filter_map(ListEntry::list_id).map(String::from).collect();
        for list in own_lists {
            other_ids.remove(list.id());
        }
        let foreign_lists: Vec<List> = self.find(Query::Ids(&Vec::from_iter(other_ids))).await?;
        let foreign_ids: HashSet<_> = foreign_lists.iter().map(List::id).collect();
        entries.retain(|entry| entry.list_id().is_none_or(|id| !foreign_ids.contains(&*id)));
        Ok(entries)
    }
}
