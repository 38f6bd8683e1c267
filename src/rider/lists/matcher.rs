//! Finds the tricks on a rider's lists that a name or an id means. A near miss is offered as a
//! candidate, and is never taken for a match.

use std::{borrow::Cow, collections::BTreeSet};

use super::{IdentityIndex, ListItem, MAX_CANDIDATES, TrackedTricks, TrickIdentity};
use crate::{
    catalog::tricks::TrickCatalog,
    domain::{Candidate, Sport, text::near_misses},
    rider::{RiderError, RiderResult},
};

/// A trick on a list, with what its name stands for.
pub struct IdentifiedTrick<'a> {
    pub item: ListItem<'a>,
    pub identity: Cow<'a, TrickIdentity>,
}

impl<'a> IdentifiedTrick<'a> {
    pub fn new(catalog_tricks: &'a TrickCatalog, item: ListItem<'a>) -> Self {
        Self { identity: Cow::Owned(TrickIdentity::of_item(catalog_tricks, &item)), item }
    }

    pub(super) fn candidate(&self) -> Candidate {
        Candidate {
            sport: self.identity.sport,
            detail: Some(format!("on {}", self.item.list.name())),
            ..Candidate::new(&self.item.id, &self.item.name)
        }
    }
}

/// Reads each trick's name once, so that finding a name after that is a look-up.
pub struct TrickMatcher<'a> {
    tricks: Vec<IdentifiedTrick<'a>>,
    index: IdentityIndex,
    catalog_tricks: &'a TrickCatalog,
}

impl<'a> TrickMatcher<'a> {
    pub fn new(
        catalog_tricks: &'a TrickCatalog,
        items: impl IntoIterator<Item = ListItem<'a>>,
    ) -> Self {
        let tricks = items.into_iter().map(|item| IdentifiedTrick::new(catalog_tricks, item));
        Self::of(catalog_tricks, tricks.collect())
    }

    /// Like [`Self::new`], where the rider's own rows have been read already.
    pub fn with_known(
        catalog_tricks: &'a TrickCatalog,
        tracked: &'a TrackedTricks,
        items: Vec<ListItem<'a>>,
    ) -> Self {
        let identified = |item: ListItem<'a>| IdentifiedTrick {
            identity: tracked.identify(catalog_tricks, &item.words()),
            item,
        };
        Self::of(catalog_tricks, items.into_iter().map(identified).collect())
    }

    /// Keeps only the items that are the `wanted` trick, so that no other is held in memory.
    pub fn keeping(
        wanted: &TrickIdentity,
        catalog_tricks: &'a TrickCatalog,
        items: impl IntoIterator<Item = ListItem<'a>>,
    ) -> Self {
        let tricks = items.into_iter().map(|item| IdentifiedTrick::new(catalog_tricks, item));
        Self::of(catalog_tricks, tricks.filter(|trick| trick.identity.is_same_as(wanted)).collect())
    }

    fn of(catalog_tricks: &'a TrickCatalog, tricks: Vec<IdentifiedTrick<'a>>) -> Self {
        let index = IdentityIndex::of(tricks.iter().map(|trick| &*trick.identity));
        Self { tricks, index, catalog_tricks }
    }

    /// In the order of the items.
    fn same_as(&self, wanted: &TrickIdentity) -> Vec<&IdentifiedTrick<'a>> {
        let positions: BTreeSet<usize> = self.index.candidates(wanted).collect();
        let tricks = positions.into_iter().filter_map(|position| self.tricks.get(position));
        tricks.filter(|trick| trick.identity.is_same_as(wanted)).collect()
    }

    pub fn tricks(&self) -> &[IdentifiedTrick<'a>] {
        &self.tricks
    }

    /// There are several only where lists share an entry.
    pub fn find_by_id(&self, id: &str) -> Vec<&IdentifiedTrick<'a>> {
        self.tricks.iter().filter(|trick| trick.item.id == id).collect()
    }

    /// Every occurrence of the named trick. It fails if the name fits two different tricks.
    pub fn find_by_name(
        &self,
        name: &str,
        sport: Option<Sport>,
    ) -> RiderResult<Vec<&IdentifiedTrick<'a>>> {
        let wanted = TrickIdentity::of_name(self.catalog_tricks, name, sport);
        let mut found = self.same_as(&wanted);

        // Beside the Ollie of the wanted sport, an Ollie with no sport is probably another sport's.
        if sport.is_some() && found.iter().any(|trick| trick.identity.sport == sport) {
            found.retain(|trick| !trick.identity.meanings.are_several());
        }
        if are_all_one_trick(&found) {
            return Ok(found);
        }
        let candidates = found.into_iter().take(MAX_CANDIDATES).map(IdentifiedTrick::candidate);
        Err(RiderError::AmbiguousListedTrick {
            name: name.into(),
            candidates: candidates.collect(),
        })
    }

    pub fn near_misses(&self, name: &str) -> Vec<Candidate> {
        let near = near_misses(name, &self.tricks, |trick| &trick.item.name);
        near.into_iter().map(IdentifiedTrick::candidate).collect()
    }

    /// Whether another item is the same trick as this one.
    pub fn has_duplicate(&self, trick: &IdentifiedTrick) -> bool {
        let alike = self.index.candidates(&trick.identity).filter_map(|at| self.tricks.get(at));
        let mut others = alike.filter(|other| other.item.id != trick.item.id);
        others.any(|other| other.identity.is_same_as(&trick.identity))
    }

    /// The sports that the tricks evidently belong to, each once.
    pub fn sports(&self) -> Vec<Sport> {
        let mut sports = Vec::new();
        for sport in self.tricks.iter().filter_map(|trick| trick.identity.evident_sport()) {
            if !sports.contains(&sport) {
                sports.push(sport);
            }
        }
        sports
    }
}

/// Sameness is not transitive, so every pair must agree. Identical spellings are compared once,
/// which keeps a trick that is on hundreds of lists from taking quadratic time.
fn are_all_one_trick(tricks: &[&IdentifiedTrick]) -> bool {
    let mut distinct: Vec<&TrickIdentity> = Vec::new();
    for IdentifiedTrick { identity, .. } in tricks {
        if distinct.iter().any(|seen| seen.is_identical_to(identity)) {
            continue;
        }
        if !distinct.iter().all(|seen| seen.is_same_as(identity)) {
            return false;
        }
        distinct.push(identity);
    }
    true
}
