//! A rider's lists and the tricks on them, as one thing to read and edit.
//!
//! The app stores each trick on a list as a document of its own, which we call an entry. It joins
//! the two in two ways: the list has an array whose elements hold entries' ids, and the entry has a
//! `list_id`. In old data these disagree, so a trick is on a list if either says so. An old element
//! may also embed a copy of its trick, which serves when the entry is missing.

mod edit;
mod items;
mod limits;

use ahash::HashMap;
use compact_str::CompactString;

pub use items::{ItemLocation, ListItem};

use crate::{
    domain::{Result, text::title_key},
    records::rider::{List, ListEntry, RiderSession},
};

#[derive(Default)]
pub struct RiderLists {
    /// Oldest first.
    lists: Vec<List>,
    /// The entries of those lists whose tricks have been loaded.
    entries: Vec<ListEntry>,
    /// Positions in `entries`, by the entry's id.
    entry_by_id: HashMap<CompactString, usize>,
    /// Positions in `entries`, by the entry's `list_id`.
    entries_by_list_id: HashMap<CompactString, Vec<usize>>,
    /// The lists and entries that had a duplicate when they were edited.
    duplicate_ids: Vec<String>,
}

impl RiderLists {
    /// Reads all of the rider's lists, but none of their tricks.
    pub async fn read(session: &RiderSession) -> Result<Self> {
        Ok(Self { lists: session.all().await?, ..Self::default() })
    }

    pub async fn load_all_tricks(&mut self, session: &RiderSession) -> Result<()> {
        self.load_tricks(session, |_| true).await
    }

    pub async fn load_tricks_of(&mut self, session: &RiderSession, list_id: &str) -> Result<()> {
        self.load_tricks(session, |list| list.id() == list_id).await
    }

    /// Loads the tricks of the wanted lists, in place of any that were loaded before.
    pub async fn load_tricks(
        &mut self,
        session: &RiderSession,
        is_wanted: impl Fn(&List) -> bool,
    ) -> Result<()> {
        let mut entries = session.entries_of(&self.lists, is_wanted).await?;

        entries.sort_unstable_by(|a, b| a.id().cmp(b.id()));
        self.entries = entries;
        self.index_entries();
        Ok(())
    }

    /// Must be called after entries have been loaded, moved or deleted.
    fn index_entries(&mut self) {
        self.entry_by_id.clear();
        self.entry_by_id.reserve(self.entries.len());
        self.entries_by_list_id.clear();
        for (position, entry) in self.entries.iter().enumerate() {
            if entry.exists() {
                self.entry_by_id.insert(entry.id().into(), position);
                let list_id = entry.list_id().unwrap_or_default();
                self.entries_by_list_id.entry(list_id).or_default().push(position);
            }
        }
    }

    /// The lists that have not been deleted, oldest first.
    pub fn iter(&self) -> impl Iterator<Item = &List> + Clone {
        self.lists.iter().filter(|list| list.exists())
    }

    pub fn get(&self, id: &str) -> Option<&List> {
        self.iter().find(|list| list.id() == id)
    }

    /// The lists with this title, however it is spelled. The app allows several.
    pub fn titled(&self, title: &str) -> impl Iterator<Item = &List> + use<'_> {
        let key = title_key(title);
        self.iter().filter(move |list| title_key(&list.name()) == key)
    }

    pub fn has_duplicate_title(&self, list_id: &str) -> bool {
        self.get(list_id).is_some_and(|list| self.titled(&list.name()).count() > 1)
    }

    pub fn loaded_count(&self) -> usize {
        self.entries.len()
    }

    /// The length of all the lists' arrays. It stands in for the number of tricks, because it is
    /// known before any entry is read.
    pub fn element_count(&self) -> usize {
        self.iter().map(|list| list.element_count()).sum()
    }
}
