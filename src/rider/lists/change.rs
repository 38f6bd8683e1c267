//! Renaming, publishing, pruning and deleting a list.

use std::collections::HashSet;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::{ListRef, in_a_sentence, read::ListView};
use crate::{
    domain::{Failure, Result, Sport, text::counted},
    rider::{Rider, Write, book::Book, naming::Roll, write::Decision},
    store::Session,
};

async fn open(list: &ListRef, session: &mut Session, rider: &Rider) -> Result<Book> {
    let book = Book::read(session, &rider.id).await?;
    let id = list.one_in(&book)?.id().to_owned();
    book.open(session, |list| list.id() == id).await
}

/// The list's id and name, noting for a later undo if it has a namesake.
fn identify(list: &ListRef, book: &mut Book) -> Result<(String, String)> {
    let list = list.one_in(book)?;
    let (id, name) = (list.id().to_owned(), list.name());
    if book.lists_named(&name).count() > 1 {
        book.note_twin(&id);
    }
    Ok((id, name))
}

#[derive(Serialize)]
pub struct ChangeList {
    pub list: ListRef,
    pub title: Option<String>,
    pub is_public: Option<bool>,
    /// Names or ids.
    pub remove: Vec<String>,
    pub sport: Option<Sport>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListChanged {
    list_id: String,
    #[serde(flatten)]
    list: ListView,
    /// The list has more tricks than are shown.
    truncated: bool,
    removed: Vec<String>,
}

impl Write for ChangeList {
    const TOOL: &str = "update_tricklist";
    type Read = Book;
    type Reply = ListChanged;

    async fn read(&self, session: &mut Session, rider: &Rider) -> Result<Book> {
        open(&self.list, session, rider).await
    }

    fn decide(&self, mut book: Book, rider: &Rider, _: Timestamp) -> Result<Decision<ListChanged>> {
        let (list_id, name) = identify(&self.list, &mut book)?;
        let mut done = Vec::new();
        if let Some(title) = self.title.as_ref().filter(|title| **title != name) {
            if book.lists_named(title).any(|other| other.id() != list_id) {
                return Err(Failure::conflict(
                    "Another list has that title. Choose a different one.",
                ));
            }
            book.list_mut(&list_id)?.rename(title);
            done.push(format!("renamed it \"{title}\""));
        }
        let list = book.list_mut(&list_id)?;
        if let Some(is_public) = self.is_public.filter(|wanted| *wanted != list.is_public()) {
            list.set_public(is_public);
            done.push(format!("made it {}", if is_public { "public" } else { "private" }));
        }
        let removed = self.remove_tricks(&mut book, &list_id, rider)?;
        if !removed.is_empty() {
            done.push(format!("removed {}", in_a_sentence(removed.iter().map(String::as_str))));
        }

        let message = match done.is_empty() {
            true => format!("\"{name}\" was already as asked."),
            false => format!("Changed \"{name}\": {}.", done.join("; ")),
        };
        let list = ListRef::Id(list_id.clone()).one_in(&book)?;
        let (list, truncated) = ListView::first_page(list, &book.items(&list_id));
        let reply = ListChanged { list_id, list, truncated, removed };
        Ok(Decision { message, reply, edits: book.into_edits() })
    }
}

impl ChangeList {
    /// Returns the names of what was removed.
    fn remove_tricks(&self, book: &mut Book, list_id: &str, rider: &Rider) -> Result<Vec<String>> {
        let roll = Roll::new(&rider.catalog.tricks, book.items(list_id));
        let (mut homes, mut names, mut twins) = (HashSet::new(), Vec::new(), Vec::new());
        for (position, reference) in self.remove.iter().enumerate() {
            let mut found = roll.with_id(reference);
            if found.is_empty() {
                found = roll.matching(reference, self.sport)?;
            }
            if found.is_empty() {
                let message =
                    format!("remove_tricks[{position}] is not on the list. Nothing was changed.");
                return Err(Failure::not_found(message, roll.near_misses(reference)));
            }
            for item in found.into_iter().filter(|item| homes.insert(item.home)) {
                names.push(item.name.to_string());
                twins.extend(roll.has_twin(&item.id).then(|| item.id.to_string()));
            }
        }
        twins.iter().for_each(|id| book.note_twin(id));
        book.remove_tricks(list_id, homes).map(|()| names)
    }
}

#[derive(Serialize)]
pub struct DeleteList(pub ListRef);

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeletedList {
    list_id: String,
    name: String,
    total_tricks: usize,
}

impl Write for DeleteList {
    const TOOL: &str = "delete_tricklist";
    type Read = Book;
    type Reply = DeletedList;

    async fn read(&self, session: &mut Session, rider: &Rider) -> Result<Book> {
        open(&self.0, session, rider).await
    }

    fn decide(&self, mut book: Book, _: &Rider, _: Timestamp) -> Result<Decision<DeletedList>> {
        let (list_id, name) = identify(&self.0, &mut book)?;
        let homes: HashSet<_> = book.items(&list_id).iter().map(|item| item.home).collect();
        book.remove_tricks(&list_id, homes.iter().copied())?;
        book.list_mut(&list_id)?.delete();
        let message = format!("Deleted \"{name}\" and its {}.", counted(homes.len(), "trick"));
        let reply = DeletedList { list_id, name, total_tricks: homes.len() };
        Ok(Decision { message, reply, edits: book.into_edits() })
    }
}
