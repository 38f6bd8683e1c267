//! Edits of a rider's lists that keep each list's array and its entries in step.

use ahash::{HashMap, HashMapExt, HashSet, HashSetExt};
use compact_str::CompactString;
use jiff::Timestamp;

use super::{ItemLocation, RiderLists};
use crate::{
    domain::{Failure, Result},
    records::{
        Record,
        rider::{List, ListEntry, StoredTrick, TrickEdit, UndoData},
    },
    rider::{RiderResult, write::Edits},
    store::Change,
};

pub struct AddedEntry {
    pub id: CompactString,
    pub location: ItemLocation,
}

impl RiderLists {
    pub fn get_mut(&mut self, list_id: &str) -> Result<&mut List> {
        let list = self.lists.iter_mut().find(|list| list.id() == list_id);
        list.ok_or_else(|| Failure::internal("a list that was read is gone"))
    }

    pub fn edit_item(&mut self, location: ItemLocation) -> Result<TrickEdit<'_>> {
        let edit = match location {
            ItemLocation::Entry { entry } => {
                self.entries.get_mut(entry).map(ListEntry::edit_fields)
            }
            ItemLocation::Embedded { list, element } => {
                self.lists.get_mut(list).and_then(|list| list.edit_copy(element))
            }
        };
        edit.ok_or_else(|| Failure::internal("a trick that was read is gone"))
    }

    /// Returns the new list's id.
    pub fn add_list(&mut self, list: List) -> RiderResult<String> {
        let id = list.id().to_owned();
        self.lists.push(list);
        self.check_list_count()?;
        Ok(id)
    }

    /// The caller checks the limits, after the last trick of a batch.
    pub fn add_trick(
        &mut self,
        list_id: &str,
        trick: &StoredTrick,
        now: Timestamp,
    ) -> Result<AddedEntry> {
        let entry = ListEntry::new(list_id, trick, now);
        let id = CompactString::from(entry.id());
        self.get_mut(list_id)?.push(&entry);
        self.entry_by_id.insert(id.clone(), self.entries.len());
        let location = ItemLocation::Entry { entry: self.entries.len() };
        self.entries.push(entry);
        Ok(AddedEntry { id, location })
    }

    /// Takes tricks off one list.
    pub fn remove_tricks(&mut self, list_id: &str, locations: &[ItemLocation]) -> Result<()> {
        let mut removed_entry_ids = HashSet::new();
        let mut removed_elements = HashSet::new();
        for location in locations {
            match *location {
                ItemLocation::Entry { entry } => {
                    removed_entry_ids.extend(self.entries.get(entry).map(|it| it.id().to_owned()));
                }
                ItemLocation::Embedded { element, .. } => removed_elements.extend([element]),
            }
        }
        self.get_mut(list_id)?.remove_elements(|position, element| {
            let entry_is_removed =
                element.entry_id.as_ref().is_some_and(|id| removed_entry_ids.contains(id.as_str()));
            entry_is_removed || removed_elements.contains(&position)
        });
        self.release_entries(list_id, locations);
        Ok(())
    }

    /// `locations` are those of all its tricks.
    pub fn delete_list(&mut self, list_id: &str, locations: &[ItemLocation]) -> Result<()> {
        self.get_mut(list_id)?.delete();
        self.release_entries(list_id, locations);
        Ok(())
    }

    /// Deletes entries that have left a list. One that another of the lists shows is kept for it.
    fn release_entries(&mut self, list_id: &str, locations: &[ItemLocation]) {
        let mut other_list_ids = HashSet::new();
        let mut other_list_by_entry = HashMap::new();
        for other in self.lists.iter().filter(|list| list.id() != list_id) {
            other_list_ids.insert(other.id());
            let entry_ids = other.elements().filter_map(|element| element.entry_id);
            for entry in entry_ids.filter_map(|id| self.entry_by_id.get(&id)) {
                other_list_by_entry.insert(*entry, other.id());
            }
        }

        for location in locations {
            let ItemLocation::Entry { entry: position } = *location else { continue };
            let Some(entry) = self.entries.get_mut(position) else { continue };
            if entry.list_id().is_some_and(|id| other_list_ids.contains(&*id)) {
                continue;
            }
            match other_list_by_entry.get(&position) {
                Some(other_list_id) => entry.move_to(other_list_id),
                None => entry.delete(),
            }
        }
        self.index_entries();
    }

    /// An undo normally refuses to make a duplicate. This record has one now, so it may have again.
    pub fn allow_duplicate_on_undo(&mut self, id: String) {
        self.duplicate_ids.push(id);
    }

    /// The changes so far. Later ones start from the lists as they are now.
    pub fn take_changes(&mut self) -> Vec<Change> {
        let entry_changes = self.entries.iter_mut().filter_map(Record::take_change);
        entry_changes.chain(self.lists.iter_mut().filter_map(Record::take_change)).collect()
    }

    /// Returns `None` if a list or an entry has changed since the write that is being undone.
    pub fn reverse(&mut self, undo: &UndoData) -> Option<()> {
        undo.reverse_lists(&mut self.lists, &mut self.entries)?;
        self.index_entries();
        Some(())
    }
}

impl From<RiderLists> for Edits {
    fn from(edited: RiderLists) -> Self {
        let entry_changes = edited.entries.into_iter().filter_map(Record::into_change);
        let list_changes = edited.lists.into_iter().filter_map(Record::into_change);
        let changes = entry_changes.chain(list_changes).collect();
        Self { changes, duplicate_ids: edited.duplicate_ids, ..Self::default() }
    }
}
