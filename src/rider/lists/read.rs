//! A rider's lists, whole if they are of ordinary size and in pages if not.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ListRef;
use crate::{
    domain::{Result, Sport, TrickStatus, page::Cursors},
    rider::{
        Rider,
        book::{Book, Item},
    },
    store::owned::{Landing, List},
};

const LISTS_PER_PAGE: usize = 25;
const TRICKS_PER_PAGE: usize = 500;

#[derive(Default)]
pub struct ListsWanted {
    pub list: Option<ListRef>,
    pub status: Option<TrickStatus>,
    pub limit: Option<usize>,
    pub cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Lists {
    total_list_count: usize,
    lists: Vec<ListView>,
    /// More lists or tricks follow at nextCursor.
    truncated: bool,
    next_cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListView {
    id: String,
    name: String,
    is_public: bool,
    /// On the whole list, whatever is shown.
    total_tricks: usize,
    completed: usize,
    tricks: Vec<TrickView>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct TrickView {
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
}

impl ListView {
    fn new(list: &List, items: &[Item], shown: &[&Item]) -> Self {
        let view = |item: &&Item| TrickView {
            id: item.id.to_string(),
            name: item.name.to_string(),
            status: item.fields.status(),
            sport: item.fields.sport(),
            notes: item.fields.notes(),
            landed_at: item.fields.landing().map(Landing::instant),
        };
        Self {
            id: list.id().to_owned(),
            name: list.name(),
            is_public: list.is_public(),
            total_tricks: items.len(),
            completed: items
                .iter()
                .filter(|it| it.fields.status() == TrickStatus::Complete)
                .count(),
            tricks: shown.iter().map(view).collect(),
        }
    }

    /// With as many tricks as one page holds, and whether that is not all.
    pub(super) fn first_page(list: &List, items: &[Item]) -> (Self, bool) {
        let shown: Vec<_> = items.iter().take(TRICKS_PER_PAGE).collect();
        (Self::new(list, items, &shown), shown.len() < items.len())
    }
}

/// The first list and trick not yet given. The offset serves if that trick has since gone.
#[derive(Serialize, Deserialize)]
struct Bookmark {
    list: (i64, String),
    trick: Option<(String, usize)>,
}

/// The ids of the lists that a page may need, and where the list after them starts.
fn lists_to_open(
    lists: Vec<&List>,
    from: Option<&Bookmark>,
    limit: usize,
) -> (Vec<String>, Option<Bookmark>) {
    let is_given = |list: &&List| from.is_some_and(|from| list.seniority() < from.list);
    let mut remaining = lists.into_iter().skip_while(is_given).peekable();
    let (mut ids, mut entries) = (Vec::new(), 0);
    // A filter may show few tricks of many, so more are read than a page holds.
    while let Some(list) = remaining.next_if(|_| ids.len() < limit && entries < 4 * TRICKS_PER_PAGE)
    {
        entries += list.entries().len();
        ids.push(list.id().to_owned());
    }
    (ids, remaining.next().map(|list| Bookmark { list: list.seniority(), trick: None }))
}

impl Rider {
    pub async fn lists(&self, wanted: &ListsWanted) -> Result<Lists> {
        let cursors = Cursors::of(&(&wanted.list, wanted.status));
        let from: Option<Bookmark> = cursors.read(wanted.cursor.as_deref())?;
        let mut session = self.shared.store.session().await?;
        let book = Book::read(&mut session, &self.id).await?;
        let chosen = match &wanted.list {
            Some(list) => list.all_in(&book)?,
            None => book.lists().collect(),
        };

        let (ids, mut next) =
            lists_to_open(chosen, from.as_ref(), wanted.limit.unwrap_or(LISTS_PER_PAGE));
        let book = book.open(&mut session, |list| ids.iter().any(|id| id == list.id())).await?;

        let (mut lists, mut room) = (Vec::new(), TRICKS_PER_PAGE);
        for list in ids.iter().filter_map(|id| book.list(id)) {
            let items = book.items(list.id());
            let resume =
                from.as_ref().filter(|it| it.list.1 == list.id()).and_then(|it| it.trick.as_ref());
            let start = resume.map_or(0, |(id, offset)| {
                items.iter().position(|item| item.id == *id).unwrap_or(*offset)
            });
            let mut rest = (items.iter().enumerate().skip(start)).filter(|(_, item)| {
                wanted.status.is_none_or(|status| item.fields.status() == status)
            });
            let shown: Vec<_> = rest.by_ref().take(room).map(|(_, item)| item).collect();
            let cut = rest.next().map(|(offset, item)| (item.id.to_string(), offset));
            if room > 0 || cut.is_none() {
                lists.push(ListView::new(list, &items, &shown));
            }
            room -= shown.len();
            if cut.is_some() {
                next = Some(Bookmark { list: list.seniority(), trick: cut });
                break;
            }
        }
        Ok(Lists {
            total_list_count: book.lists().count(),
            lists,
            truncated: next.is_some(),
            next_cursor: next.map(|bookmark| cursors.write(bookmark)),
        })
    }

    pub async fn list_names(&self) -> Result<Vec<String>> {
        let book = Book::read(&mut self.shared.store.session().await?, &self.id).await?;
        Ok(book.lists().map(List::name).collect())
    }
}
