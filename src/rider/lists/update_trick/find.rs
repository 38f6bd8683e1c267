//! Finds the rows that an update of a trick is about.

use crate::{
    catalog::tricks::TrickCatalog,
    domain::{Candidate, Sport, text::near_misses},
    rider::{
        LookupBy, RiderError, RiderResult,
        lists::{
            ListItem, ListRef, MAX_CANDIDATES, RiderLists, TrackedTricks, TrickIdentity,
            TrickMatcher, history::TrackedRow,
        },
    },
};

pub enum TrickRef {
    Id(String),
    Name(String),
}

pub struct FoundRow {
    pub row: TrackedRow,
    pub name: String,
    pub list_title: String,
    pub person: Option<String>,
}

/// A name with no list means the rider's own lists, and never a student's.
pub struct RowSearch<'a> {
    pub trick: &'a TrickRef,
    pub list: Option<&'a ListRef>,
    pub sport: Option<Sport>,
    pub lists: &'a RiderLists,
    pub catalog_tricks: &'a TrickCatalog,
}

impl<'a> RowSearch<'a> {
    /// The first row is the one that takes notes: a private one, which has notes if any does.
    pub fn rows(&self, tracked: &TrackedTricks) -> RiderResult<Vec<FoundRow>> {
        let matcher = match self.trick {
            TrickRef::Id(id) => {
                TrickMatcher::new(self.catalog_tricks, self.items()?.filter(|it| it.id == *id))
            }
            TrickRef::Name(name) => {
                // The rider's own rows have been read once already. A named list may be another's.
                let wanted = TrickIdentity::of_name(self.catalog_tricks, name, self.sport);
                let likely = tracked.rows_that_may_be(&wanted);
                let may_be_it =
                    |it: &ListItem| self.list.is_some() || likely.contains(&it.location);
                let items = self.items()?.filter(may_be_it);
                TrickMatcher::keeping(&wanted, self.catalog_tricks, items)
            }
        };
        let mut found = match self.trick {
            TrickRef::Id(id) => matcher.find_by_id(id),
            TrickRef::Name(name) => matcher.find_by_name(name, self.sport)?,
        };
        found.sort_by_key(|it| (it.item.list.is_public(), it.item.fields.notes().is_none()));

        let mut rows = Vec::new();
        for trick in found {
            rows.push(FoundRow {
                row: TrackedRow::of(&trick.item),
                name: trick.item.name.to_string(),
                list_title: trick.item.list.name(),
                person: trick.item.list.person(),
            });
        }
        Ok(rows)
    }

    /// Says why [`Self::rows`] has found none.
    pub fn not_found(&self) -> RiderError {
        let in_one_list = self.list.is_some();
        let TrickRef::Name(name) = self.trick else {
            return RiderError::TrickNotFound { by: LookupBy::Id, in_one_list, candidates: vec![] };
        };
        let on_others_lists = if in_one_list { Vec::new() } else { self.on_others_lists(name) };
        if !on_others_lists.is_empty() {
            return RiderError::TrickOnlyOnOthersLists { candidates: on_others_lists };
        }
        let near = near_misses(name, self.items().into_iter().flatten(), |item| &item.name);
        let near = TrickMatcher::new(self.catalog_tricks, near);
        let candidates = near.tricks().iter().map(|trick| trick.candidate()).collect();
        RiderError::TrickNotFound { by: LookupBy::Name, in_one_list, candidates }
    }

    fn on_others_lists(&self, name: &str) -> Vec<Candidate> {
        let items = self.lists.items_where(|list| list.person().is_some());
        let wanted = TrickIdentity::of_name(self.catalog_tricks, name, self.sport);
        let matcher = TrickMatcher::keeping(&wanted, self.catalog_tricks, items);
        let found = matcher.find_by_name(name, self.sport).unwrap_or_default();
        found.into_iter().take(MAX_CANDIDATES).map(|trick| trick.candidate()).collect()
    }

    /// The items among which to search.
    fn items(&self) -> RiderResult<Box<dyn Iterator<Item = ListItem<'a>> + 'a>> {
        let lists = self.lists;
        Ok(match (self.list, self.trick) {
            (Some(list), _) => Box::new(lists.items(list.find_one(lists)?.id()).into_iter()),
            (None, TrickRef::Id(_)) => Box::new(lists.all_items()),
            (None, TrickRef::Name(_)) => Box::new(lists.own_items()),
        })
    }
}
