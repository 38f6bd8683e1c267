//! Shows a rider's lists in pages that are limited by bytes. A page may end in the middle of a
//! list, and the next one then begins with the rest of that list.

use jiff::Timestamp;

use crate::{
    domain::{LandingDate, TrickStatus, Zone, page::Cursors},
    mcp::{reply_size::ByteBudget, tools::prelude::*},
    rider::lists::{ListContents, ListPosition, ListRef, ListedTrick},
};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListView {
    id: String,
    name: String,
    is_public: bool,
    /// Whose it is, if not the rider's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    person: Option<String>,
    /// On the whole list, whatever is shown.
    total_tricks: usize,
    completed: usize,
    tricks: Vec<ListedTrickView>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ListedTrickView {
    id: String,
    name: String,
    status: TrickStatus,
    #[serde(skip_serializing_if = "Option::is_none")]
    sport: Option<Sport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notes: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    landed_at: Option<Timestamp>,
    /// In place of landedAt, where only a month, a year or "earlier" is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    landed_on: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    clip_url: Option<String>,
}

impl From<ListedTrick> for ListedTrickView {
    fn from(trick: ListedTrick) -> Self {
        let ListedTrick { id, name, status, sport, notes, clip_url, landing_date } = trick;
        let landed_at = landing_date.and_then(LandingDate::instant);
        let rough_date = landing_date.filter(|_| landed_at.is_none());
        let landed_on = rough_date.and_then(|date| date.text(&Zone::default()));
        Self { id, name, status, sport, notes, landed_at, landed_on, clip_url }
    }
}

/// Where a page starts.
#[derive(Serialize, Deserialize)]
pub struct ListCursor {
    pub list: ListPosition,
    /// `None` is the start of the list.
    trick: Option<TrickPosition>,
}

#[derive(Serialize, Deserialize)]
struct TrickPosition {
    id: String,
    /// This serves if the trick has been removed since.
    offset: usize,
}

impl ListCursor {
    pub fn at_start_of(list: ListPosition) -> Self {
        Self { list, trick: None }
    }

    /// How many of the list's tricks came before the cursor.
    fn offset_in(&self, list: &ListContents) -> usize {
        match &self.trick {
            Some(start) if self.list == list.position => {
                let offset = list.tricks.iter().position(|trick| trick.id == start.id);
                offset.unwrap_or(start.offset)
            }
            _ => 0,
        }
    }
}

/// The cursors of `get_user_tricklists`, which hold only for the same list and status.
pub fn cursors_for(list: Option<&ListRef>, status: Option<TrickStatus>) -> Cursors {
    let list = list.map(|list| match list {
        ListRef::Id(id) => ("id", id),
        ListRef::Name(name) => ("name", name),
    });
    Cursors::of(&(list, status))
}

/// The part of one list that is on a page.
pub struct ListPart {
    pub view: ListView,
    /// Where the list goes on, if the page filled up before its end.
    pub rest: Option<ListCursor>,
}

impl ListPart {
    /// Takes as many of the list's tricks as fit. With a `status`, it passes over the others.
    pub fn new(
        list: ListContents,
        start: Option<&ListCursor>,
        status: Option<TrickStatus>,
        budget: &mut ByteBudget,
    ) -> Self {
        let skipped = start.map_or(0, |start| start.offset_in(&list));
        let mut view = ListView {
            id: list.id,
            name: list.title,
            is_public: list.is_public,
            person: list.person,
            total_tricks: list.total_tricks,
            completed: list.completed,
            tricks: Vec::new(),
        };
        budget.reserve(&view);

        for (offset, trick) in list.tricks.into_iter().enumerate().skip(skipped) {
            if status.is_some_and(|wanted| trick.status != wanted) {
                continue;
            }
            let trick = ListedTrickView::from(trick);
            if !budget.try_add(&trick) {
                let trick = Some(TrickPosition { id: trick.id, offset });
                return Self { view, rest: Some(ListCursor { list: list.position, trick }) };
            }
            view.tricks.push(trick);
        }
        Self { view, rest: None }
    }
}

pub struct ListsPage {
    pub lists: Vec<ListView>,
    /// Where the next page starts, if the lists did not all fit.
    pub next: Option<ListCursor>,
}

impl ListsPage {
    pub fn new(
        lists: Vec<ListContents>,
        start: Option<&ListCursor>,
        status: Option<TrickStatus>,
        mut budget: ByteBudget,
    ) -> Self {
        let mut views = Vec::new();
        for list in lists {
            let list_start = ListCursor::at_start_of(list.position.clone());
            let ListPart { view, rest } = ListPart::new(list, start, status, &mut budget);

            // A list of which only the heading would be shown, or not even that fits, waits for
            // the next page.
            let is_crowded_out = view.tricks.is_empty() && (rest.is_some() || budget.is_spent());
            if is_crowded_out && !views.is_empty() {
                return Self { lists: views, next: Some(list_start) };
            }
            views.push(view);
            if rest.is_some() {
                return Self { lists: views, next: rest };
            }
        }
        Self { lists: views, next: None }
    }
}
