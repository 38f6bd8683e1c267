//! Reads a rider's lists with their tricks, a few lists at a time.

use serde::{Deserialize, Serialize};

use super::{ListItem, ListRef, RiderLists};
use crate::{
    domain::{LandingDate, Result, Sport, TrickStatus},
    records::rider::List,
    rider::{Rider, RiderResult},
};

/// A read takes no further list once it has this many tricks. That is several times what a reply
/// holds, because the caller may show only the tricks of one status.
const TRICKS_PER_READ: usize = 2_000;

/// A list's place among the rider's lists, which are ordered oldest first. It stays valid when
/// the list is deleted, so a later read can start from it.
#[derive(Clone, PartialEq, PartialOrd, Serialize, Deserialize)]
pub struct ListPosition {
    created_ms: i64,
    id: String,
}

impl ListPosition {
    fn of(list: &List) -> Self {
        Self { created_ms: list.created_ms(), id: list.id().to_owned() }
    }
}

pub struct ListContents {
    pub position: ListPosition,
    pub id: String,
    pub title: String,
    pub is_public: bool,
    pub person: Option<String>,
    /// These count the whole list, even if `tricks` has only its start.
    pub total_tricks: usize,
    pub completed: usize,
    pub tricks: Vec<ListedTrick>,
}

impl ListContents {
    /// It has enough of the tricks to overfill a page of `max_bytes`, on which the first always fits.
    pub(super) fn new(lists: &RiderLists, list: &List, max_bytes: usize) -> Self {
        let mut items = lists.items(list.id()).into_iter();
        let total_tricks = items.len();
        let mut tricks = Vec::from_iter(items.next().map(ListedTrick::new));
        let mut bytes = 0;
        while bytes <= max_bytes
            && let Some(trick) = items.next().map(ListedTrick::new)
        {
            bytes += trick.text_bytes();
            tricks.push(trick);
        }
        let kept_statuses = tricks.iter().map(|trick| trick.status);
        let statuses = kept_statuses.chain(items.map(|item| item.fields.status()));
        Self {
            position: ListPosition::of(list),
            id: list.id().to_owned(),
            title: list.name(),
            is_public: list.is_public(),
            person: list.person(),
            total_tricks,
            completed: statuses.filter(|status| *status == TrickStatus::Complete).count(),
            tricks,
        }
    }
}

pub struct ListedTrick {
    pub id: String,
    pub name: String,
    pub status: TrickStatus,
    pub sport: Option<Sport>,
    pub notes: Option<String>,
    pub clip_url: Option<String>,
    pub landing_date: Option<LandingDate>,
}

impl ListedTrick {
    fn new(item: ListItem) -> Self {
        Self {
            id: item.id.into(),
            name: item.name.into_owned(),
            status: item.fields.status(),
            sport: item.sport,
            notes: item.fields.notes(),
            clip_url: item.fields.clip_url(),
            landing_date: item.fields.landing_date(),
        }
    }

    fn text_bytes(&self) -> usize {
        let details = self.notes.iter().chain(&self.clip_url);
        details.chain([&self.id, &self.name]).map(String::len).sum()
    }
}

pub struct ListsRead {
    /// How many lists the rider has, whichever were asked for.
    pub total_list_count: usize,
    pub lists: Vec<ListContents>,
    /// The first of the lists that were asked for and not read.
    pub next_list: Option<ListPosition>,
}

impl Rider {
    /// Reads up to `max_lists` lists from `start` on. With `only`, other lists are passed over.
    /// Of each list, it keeps only as much as a caller with room for `shown_bytes` needs.
    pub async fn read_lists(
        &self,
        only: Option<&ListRef>,
        start: Option<&ListPosition>,
        max_lists: usize,
        shown_bytes: usize,
    ) -> RiderResult<ListsRead> {
        let session = self.session();
        let mut lists = self.lists_for_read(&session).await?;
        let mut wanted = match only {
            Some(reference) => reference.find_all(&lists)?,
            None => lists.iter().collect(),
        };
        if let Some(start) = start {
            wanted.retain(|list| ListPosition::of(list) >= *start);
        }

        let mut list_ids = Vec::new();
        let mut trick_count = 0;
        let mut next_list = None;
        for list in wanted {
            if list_ids.len() >= max_lists || trick_count >= TRICKS_PER_READ {
                next_list = Some(ListPosition::of(list));
                break;
            }
            trick_count += list.element_count();
            list_ids.push(list.id().to_owned());
        }

        let is_read = |list: &List| list_ids.iter().any(|id| id == list.id());
        lists.load_tricks(&session, is_read).await?;
        let read = lists.iter().filter(|list| is_read(list));
        Ok(ListsRead {
            total_list_count: lists.iter().count(),
            lists: read.map(|list| ListContents::new(&lists, list, shown_bytes)).collect(),
            next_list,
        })
    }

    pub async fn list_titles(&self) -> Result<Vec<String>> {
        let session = self.session();
        let lists = self.lists_for_read(&session).await?;
        Ok(lists.iter().map(List::name).collect())
    }
}
