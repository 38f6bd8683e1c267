//! Which list or trick a rider's words mean. A near miss is never taken for a match.

use std::sync::Arc;

use serde::Serialize;

use super::book::{Book, Item};
use crate::{
    catalog::tricks::Tricks,
    domain::{
        Candidate, Failure, Result, Sport,
        records::Trick,
        text::{name_key, near_misses, wording},
    },
    store::owned::List,
};

const MOST_CANDIDATES: usize = 10;

#[derive(Serialize)]
pub enum ListRef {
    Id(String),
    Name(String),
}

impl ListRef {
    /// Every list that it fits. The app allows several with one name.
    pub(super) fn all_in<'a>(&self, book: &'a Book) -> Result<Vec<&'a List>> {
        let found: Vec<_> = match self {
            Self::Id(id) => book.list(id).into_iter().collect(),
            Self::Name(name) => book.lists_named(name).collect(),
        };
        if !found.is_empty() {
            return Ok(found);
        }
        let lists = book.lists().map(|list| Candidate::new(list.id(), &list.name()));
        let (message, mut candidates) = match self {
            Self::Id(_) => ("The rider has no list with that list_id.", Vec::new()),
            Self::Name(name) => (
                "The rider has no list with that list_name.",
                near_misses(name, lists.clone(), |list| &list.name),
            ),
        };
        if candidates.is_empty() {
            candidates.extend(lists.take(MOST_CANDIDATES));
        }
        let advice = "Pick one of the candidates, or make it with create_tricklist.";
        Err(Failure::not_found(format!("{message} {advice}"), candidates))
    }

    pub(super) fn one_in<'a>(&self, book: &'a Book) -> Result<&'a List> {
        let found = self.all_in(book)?;
        let is_spelled_so = |list: &&&List| matches!(self, Self::Name(name) if wording(name) == wording(&list.name()));
        let closest: Vec<_> = found.iter().filter(is_spelled_so).copied().collect();
        match (found.as_slice(), closest.as_slice()) {
            ([list], _) | (_, [list]) => Ok(list),
            _ => Err(Failure::ambiguous(
                "Several lists have that name. Pass the list_id of one.",
                found.iter().map(|list| Candidate::new(list.id(), &list.name())).collect(),
            )),
        }
    }
}

/// What a trick's name stands for, as far as is known.
#[derive(Clone)]
pub struct Identity<'a> {
    pub key: String,
    /// Only if it was given or recorded.
    pub sport: Option<Sport>,
    /// The catalogue's tricks that it could be.
    pub known: Vec<&'a Arc<Trick>>,
}

impl<'a> Identity<'a> {
    pub fn of_name(tricks: &'a Tricks, name: &str, sport: Option<Sport>) -> Self {
        let key = name_key(name);
        Self { known: tricks.with_key(&key, sport).collect(), key, sport }
    }

    pub fn of_item(tricks: &'a Tricks, item: &Item) -> Self {
        match item.fields.trickipedia_id().and_then(|id| tricks.get(&id)) {
            Some(linked) => {
                let sport = linked.sport.or_else(|| item.fields.sport());
                Self { key: name_key(&item.name), sport, known: vec![linked] }
            }
            None => Self::of_name(tricks, &item.name, item.fields.sport()),
        }
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        let sports_agree = self.sport.zip(other.sport).is_none_or(|(a, b)| a == b);
        let shares = |a: &&Arc<Trick>| other.known.iter().any(|b| a.id == b.id);
        sports_agree && (self.key == other.key || self.known.iter().any(shares))
    }

    /// The recorded sport, or else the only one in which the catalogue has the name.
    pub fn evident_sport(&self) -> Option<Sport> {
        let first = self.known.first().and_then(|trick| trick.sport);
        self.sport.or(first.filter(|_| self.known.iter().all(|trick| trick.sport == first)))
    }

    pub fn may_be_of(&self, sport: Sport) -> bool {
        self.sport == Some(sport) || self.known.iter().any(|trick| trick.sport == Some(sport))
    }
}

/// Tricks on lists, each with its identity.
pub struct Roll<'a> {
    pub entries: Vec<(Item<'a>, Identity<'a>)>,
    tricks: &'a Tricks,
}

impl<'a> Roll<'a> {
    pub fn new(tricks: &'a Tricks, items: impl IntoIterator<Item = Item<'a>>) -> Self {
        let identify = |item| {
            let identity = Identity::of_item(tricks, &item);
            (item, identity)
        };
        Self { entries: items.into_iter().map(identify).collect(), tricks }
    }

    /// Every item that is the named trick. Fails if the name fits two different tricks.
    pub fn matching(&self, name: &str, sport: Option<Sport>) -> Result<Vec<&Item<'a>>> {
        let wanted = Identity::of_name(self.tricks, name, sport);
        let mut found: Vec<_> = self.entries.iter().filter(|it| it.1.is_same_as(&wanted)).collect();
        // An Ollie of no recorded sport may be the other one.
        if sport.is_some() && found.iter().any(|(_, it)| it.sport == sport) {
            found.retain(|(_, it)| it.known.len() < 2);
        }
        if found.iter().all(|(_, a)| found.iter().all(|(_, b)| a.is_same_as(b))) {
            return Ok(found.into_iter().map(|(item, _)| item).collect());
        }
        Err(Failure::ambiguous(
            format!(
                "\"{name}\" fits more than one of the rider's tricks. Pass the sport, or an id."
            ),
            found.into_iter().take(MOST_CANDIDATES).map(candidate).collect(),
        ))
    }

    pub fn with_id(&self, id: &str) -> Vec<&Item<'a>> {
        self.entries.iter().map(|(item, _)| item).filter(|item| item.id == id).collect()
    }

    pub fn near_misses(&self, name: &str) -> Vec<Candidate> {
        near_misses(name, &self.entries, |(item, _)| &item.name)
            .into_iter()
            .map(candidate)
            .collect()
    }

    /// Whether another item is the same trick as the one with this id.
    pub fn has_twin(&self, id: &str) -> bool {
        let Some((_, own)) = self.entries.iter().find(|(item, _)| item.id == id) else {
            return false;
        };
        self.entries.iter().any(|(item, other)| item.id != id && other.is_same_as(own))
    }

    pub fn sports(&self) -> Vec<Sport> {
        self.entries.iter().filter_map(|(_, identity)| identity.evident_sport()).collect()
    }
}

fn candidate((item, identity): &(Item, Identity)) -> Candidate {
    let detail = Some(format!("on {}", item.list.name()));
    Candidate { sport: identity.sport, detail, ..Candidate::new(&item.id, &item.name) }
}

/// Of the tricks that share a name, those in the first of `hints` that has any of their sports.
/// `None` if no hint does.
pub fn narrowed<'a>(tricks: &[&'a Arc<Trick>], hints: &[&[Sport]]) -> Option<Vec<&'a Arc<Trick>>> {
    let within = |sports: &&[Sport]| -> Vec<_> {
        tricks
            .iter()
            .copied()
            .filter(|it| it.sport.is_some_and(|it| sports.contains(&it)))
            .collect()
    };
    hints.iter().map(within).find(|tricks| !tricks.is_empty())
}
