//! Works out which tricks a list shows: those that its array names or embeds, and those whose own
//! document points at the list.

use std::borrow::Cow;

use ahash::{HashMap, HashMapExt, HashSet, HashSetExt};
use compact_str::CompactString;

use super::RiderLists;
use crate::{
    domain::{Digest, Sport},
    records::rider::{List, ListEntry, TrickFields, TrickWords},
};

/// A trick on a list, wherever it is stored.
pub struct ListItem<'a> {
    pub id: CompactString,
    pub name: Cow<'a, str>,
    pub sport: Option<Sport>,
    pub trickipedia_id: Option<CompactString>,
    pub fields: TrickFields<'a>,
    pub list: &'a List,
    pub location: ItemLocation,
}

impl<'a> ListItem<'a> {
    fn new(
        id: CompactString,
        fields: TrickFields<'a>,
        list: &'a List,
        location: ItemLocation,
    ) -> Self {
        let TrickWords { name, sport, trickipedia_id } = fields.words();
        Self { id, name, sport, trickipedia_id, fields, list, location }
    }

    pub fn words(&self) -> TrickWords<'a> {
        let (name, trickipedia_id) = (self.name.clone(), self.trickipedia_id.clone());
        TrickWords { name, sport: self.sport, trickipedia_id }
    }
}

/// Where in [`RiderLists`] an item is stored. Removing an item makes all locations invalid.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ItemLocation {
    Entry {
        entry: usize,
    },
    /// The item is the copy that an element embeds, because its entry is missing.
    Embedded {
        list: usize,
        element: usize,
    },
}

impl RiderLists {
    /// The tricks on one list: first in the order of its array, then those that only point at it.
    /// The list's tricks must have been loaded.
    pub fn items(&self, list_id: &str) -> Vec<ListItem<'_>> {
        let found = self.lists.iter().enumerate().find(|(_, list)| list.id() == list_id);
        found.map(|found| self.items_at(found)).unwrap_or_default()
    }

    fn items_at<'a>(&'a self, (list_position, list): (usize, &'a List)) -> Vec<ListItem<'a>> {
        let list_id = list.id();
        let pointing_here = self.entries_by_list_id.get(list_id).map_or(&[][..], Vec::as_slice);
        let mut items = Vec::with_capacity(pointing_here.len());
        let mut shown_entries = HashSet::with_capacity(pointing_here.len());
        let mut generated_ids = GeneratedIds::new(list_id);

        for (element_position, element) in list.elements().enumerate() {
            let entry = element.entry_id.as_ref().and_then(|id| self.entry_by_id.get(id));
            if let Some(&entry) = entry {
                if shown_entries.insert(entry) {
                    items.extend(self.item_from_entry(list, entry, element.copy));
                }
            } else if let Some(fields) = element.copy
                && let Some(name) = fields.name()
            {
                let id = element.entry_id.unwrap_or_else(|| generated_ids.next_for(&name));
                let location =
                    ItemLocation::Embedded { list: list_position, element: element_position };
                items.push(ListItem::new(id, fields, list, location));
            }
        }
        for &entry in pointing_here {
            if shown_entries.insert(entry) {
                items.extend(self.item_from_entry(list, entry, None));
            }
        }
        items
    }

    /// The tricks on every list, oldest list first.
    pub fn all_items(&self) -> impl Iterator<Item = ListItem<'_>> {
        self.items_where(|_| true)
    }

    /// Like [`Self::all_items`], without the lists that are someone else's.
    pub fn own_items(&self) -> impl Iterator<Item = ListItem<'_>> {
        self.items_where(|list| list.person().is_none())
    }

    pub fn items_where(&self, is_wanted: fn(&List) -> bool) -> impl Iterator<Item = ListItem<'_>> {
        let lists = self.lists.iter().enumerate();
        let wanted = lists.filter(move |(_, list)| list.exists() && is_wanted(list));
        wanted.flat_map(|found| self.items_at(found))
    }

    /// Each stored trick once, in no order. This is much cheaper than going through the lists.
    pub fn all_fields(&self) -> impl Iterator<Item = TrickFields<'_>> {
        self.fields_where(ListEntry::exists)
    }

    /// Like [`Self::all_fields`], with the entries that there were before this write.
    pub fn stored_fields(&self) -> impl Iterator<Item = TrickFields<'_>> {
        self.fields_where(|entry| !entry.is_new())
    }

    fn fields_where(
        &self,
        is_wanted: fn(&ListEntry) -> bool,
    ) -> impl Iterator<Item = TrickFields<'_>> {
        let has_entry = |id: &CompactString| self.entry_by_id.contains_key(id);
        let elements = self.iter().flat_map(List::elements);
        let copies =
            elements.filter_map(move |it| it.copy.filter(|_| !it.entry_id.iter().any(has_entry)));
        self.entries.iter().filter(move |it| is_wanted(it)).map(ListEntry::fields).chain(copies)
    }

    pub fn has_new_entries(&self) -> bool {
        self.entries.iter().any(ListEntry::is_new)
    }

    pub fn fields_at(&self, location: ItemLocation) -> Option<TrickFields<'_>> {
        match location {
            ItemLocation::Entry { entry } => Some(self.entries.get(entry)?.fields()),
            ItemLocation::Embedded { list, element } => self.lists.get(list)?.copy_at(element),
        }
    }

    fn item_from_entry<'a>(
        &'a self,
        list: &'a List,
        position: usize,
        embedded_copy: Option<TrickFields<'a>>,
    ) -> Option<ListItem<'a>> {
        let entry = self.entries.get(position)?;
        let location = ItemLocation::Entry { entry: position };
        let mut item = ListItem::new(entry.id().into(), entry.fields(), list, location);
        if item.name.is_empty() {
            item.name = embedded_copy.and_then(TrickFields::name).unwrap_or("Unnamed trick".into());
        }
        Some(item)
    }
}

/// Makes up ids for the embedded copies that have none. They are the same in every call.
struct GeneratedIds<'a> {
    list_id: &'a str,
    /// How often each name has occurred on the list so far.
    occurrences: HashMap<String, usize>,
}

impl<'a> GeneratedIds<'a> {
    fn new(list_id: &'a str) -> Self {
        Self { list_id, occurrences: HashMap::new() }
    }

    fn next_for(&mut self, name: &str) -> CompactString {
        let occurrence = self.occurrences.entry(name.to_owned()).or_default();
        let id = Digest::of(&[self.list_id, name, &occurrence.to_string()]).hex(12);
        *occurrence += 1;
        id.into()
    }
}
