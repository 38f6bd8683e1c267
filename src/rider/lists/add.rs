//! Making a list and putting tricks on one. Neither makes a twin of what is there.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::{
    ListRef,
    batch::{Batch, Read, TrickOutcome},
};
use crate::{
    domain::{
        Failure, Result,
        text::{counted, name_key},
    },
    rider::{Rider, Write, book::Book, write::Decision},
    store::{Session, owned::List},
};

const DEFAULT_LIST: &str = "My Tricks";

#[derive(Serialize)]
pub struct CreateList {
    pub title: String,
    pub is_public: bool,
    pub tricks: Batch,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CreatedList {
    list_id: String,
    name: String,
    /// False if the rider had a list with this title already.
    created: bool,
    is_public: bool,
    tricks: Vec<TrickOutcome>,
}

impl CreateList {
    /// The list that this would be a twin of. A private one is preferred unless public was asked.
    fn existing<'a>(&self, book: &'a Book) -> Option<&'a List> {
        book.lists_named(&self.title).min_by_key(|list| list.is_public() != self.is_public)
    }
}

impl Write for CreateList {
    const TOOL: &str = "create_tricklist";
    type Read = Read;
    type Reply = CreatedList;

    async fn read(&self, session: &mut Session, rider: &Rider) -> Result<Read> {
        let book = Book::read(session, &rider.id).await?;
        let existing = self.existing(&book).map(|list| list.id().to_owned());
        self.tricks.read(book, existing, session, rider).await
    }

    fn decide(
        &self,
        mut read: Read,
        rider: &Rider,
        now: Timestamp,
    ) -> Result<Decision<CreatedList>> {
        let existing =
            self.existing(&read.0).map(|it| (it.id().to_owned(), it.name(), it.is_public()));
        let created = existing.is_none();
        let (list_id, name, is_public) = match existing {
            Some((_, name, true)) if !self.is_public => {
                return Err(Failure::conflict(format!(
                    "\"{name}\" exists and is public, and this call asks for a private list. \
                     Choose another title, or pass is_public: true to use it."
                )));
            }
            Some(existing) => existing,
            None => {
                let list = List::new(&rider.id, &self.title, self.is_public, now);
                (read.0.add_list(list)?, self.title.clone(), self.is_public)
            }
        };
        let tricks = self.tricks.add_to(&mut read, &list_id, &rider.catalog.tricks, now)?;
        let privacy = if is_public { "public" } else { "private" };
        let message = if created {
            let added = counted(tricks.iter().filter(|trick| trick.created).count(), "trick");
            format!("Created the {privacy} list \"{name}\" with {added}.")
        } else {
            let report = self.tricks.report(&tricks, &name);
            format!("The {privacy} list \"{name}\" exists already. {report}").trim_end().to_owned()
        };
        let reply = CreatedList { list_id, name, created, is_public, tricks };
        Ok(Decision { message, reply, edits: read.0.into_edits() })
    }
}

#[derive(Serialize)]
pub struct AddTricks {
    /// `None` is "My Tricks".
    pub list: Option<ListRef>,
    pub tricks: Batch,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TricksAdded {
    list_id: String,
    list_name: String,
    /// Of the first trick.
    trick_id: String,
    trick_name: String,
    /// Whether any trick was new to the list.
    created: bool,
    tricks: Vec<TrickOutcome>,
}

impl AddTricks {
    /// `None` if it is the default list, and that has yet to be made.
    fn target<'a>(&self, book: &'a Book) -> Result<Option<&'a List>> {
        let default = book.lists_named(DEFAULT_LIST).min_by_key(|list| list.is_public());
        match &self.list {
            None => Ok(default),
            Some(ListRef::Name(name))
                if default.is_none() && name_key(name) == name_key(DEFAULT_LIST) =>
            {
                Ok(None)
            }
            Some(list) => list.one_in(book).map(Some),
        }
    }
}

impl Write for AddTricks {
    const TOOL: &str = "add_trick_to_list";
    type Read = Read;
    type Reply = TricksAdded;

    async fn read(&self, session: &mut Session, rider: &Rider) -> Result<Read> {
        let book = Book::read(session, &rider.id).await?;
        let target = self.target(&book)?.map(|list| list.id().to_owned());
        self.tricks.read(book, target, session, rider).await
    }

    fn decide(
        &self,
        mut read: Read,
        rider: &Rider,
        now: Timestamp,
    ) -> Result<Decision<TricksAdded>> {
        let (list_id, list_name) = match self.target(&read.0)? {
            Some(list) => (list.id().to_owned(), list.name()),
            None => {
                let list = List::new(&rider.id, DEFAULT_LIST, false, now);
                (read.0.add_list(list)?, DEFAULT_LIST.to_owned())
            }
        };
        let tricks = self.tricks.add_to(&mut read, &list_id, &rider.catalog.tricks, now)?;
        let first =
            tricks.first().ok_or_else(|| Failure::invalid("Pass trick_name or trick_names."))?;
        let message = self.tricks.report(&tricks, &list_name);
        let reply = TricksAdded {
            list_id,
            list_name,
            trick_id: first.id.clone(),
            trick_name: first.name.clone(),
            created: tricks.iter().any(|trick| trick.created),
            tricks,
        };
        Ok(Decision { message, reply, edits: read.0.into_edits() })
    }
}
