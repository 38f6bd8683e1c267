//! Finds the list that a rider means. A near miss is offered as a candidate, and is never taken
//! for a match.

use super::{MAX_CANDIDATES, RiderLists};
use crate::{
    domain::{
        Candidate,
        text::{near_misses, wording},
    },
    records::rider::List,
    rider::{LookupBy, RiderError, RiderResult},
};

pub enum ListRef {
    Id(String),
    Name(String),
}

impl ListRef {
    /// Every list that the reference fits, which is at least one.
    pub(super) fn find_all<'a>(&self, lists: &'a RiderLists) -> RiderResult<Vec<&'a List>> {
        let found: Vec<&List> = match self {
            Self::Id(id) => lists.get(id).into_iter().collect(),
            Self::Name(name) => lists.titled(name).collect(),
        };
        if found.is_empty() { Err(self.not_found(lists)) } else { Ok(found) }
    }

    /// The one list that the reference means. Where several titles match, the one that also has
    /// the same accents and punctuation wins.
    pub(in crate::rider) fn find_one<'a>(&self, lists: &'a RiderLists) -> RiderResult<&'a List> {
        let found = self.find_all(lists)?;
        if let [only] = found.as_slice() {
            return Ok(only);
        }
        if let Self::Name(name) = self {
            let spelling = wording(name);
            let mut spelled_alike = found.iter().filter(|list| wording(&list.name()) == spelling);
            if let (Some(only), None) = (spelled_alike.next(), spelled_alike.next()) {
                return Ok(only);
            }
        }
        let candidates = found.into_iter().take(MAX_CANDIDATES).map(candidate).collect();
        Err(RiderError::AmbiguousList { candidates })
    }

    fn not_found(&self, lists: &RiderLists) -> RiderError {
        let all_lists = lists.iter().map(candidate);
        let (by, mut candidates) = match self {
            Self::Id(_) => (LookupBy::Id, Vec::new()),
            Self::Name(name) => {
                (LookupBy::Name, near_misses(name, all_lists.clone(), |list| &list.name))
            }
        };
        if candidates.is_empty() {
            candidates.extend(all_lists.take(MAX_CANDIDATES));
        }
        RiderError::ListNotFound { by, candidates }
    }
}

fn candidate(list: &List) -> Candidate {
    Candidate::new(list.id(), &list.name())
}
