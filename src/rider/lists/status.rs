//! Marking a trick as to do, being learned, or landed.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::{ListRef, in_a_sentence};
use crate::{
    domain::{Day, Failure, Result, Sport, TrickStatus, Vocabulary},
    rider::{
        Rider, Write,
        book::{Book, Item},
        naming::Roll,
        write::Decision,
    },
    store::{
        Session,
        owned::{Landing, TrickEdit},
    },
};

#[derive(Serialize)]
pub enum TrickRef {
    Id(String),
    Name(String),
}

#[derive(Serialize)]
pub struct SetStatus {
    pub trick: TrickRef,
    pub list: Option<ListRef>,
    pub sport: Option<Sport>,
    pub status: TrickStatus,
    pub notes: Option<String>,
    pub spot_id: Option<String>,
    pub landed_on: Option<Day>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StatusSet {
    /// The row that got the notes, if there were any.
    trick_id: String,
    trick_name: String,
    new_status: TrickStatus,
    /// The names of the lists that the trick is on.
    lists: Vec<String>,
}

impl Write for SetStatus {
    const TOOL: &str = "update_trick_status";
    type Read = Book;
    type Reply = StatusSet;

    async fn read(&self, session: &mut Session, rider: &Rider) -> Result<Book> {
        let book = Book::read(session, &rider.id).await?;
        let only = match (&self.list, &self.trick) {
            (Some(list), _) => Some(list.one_in(&book)?),
            (None, TrickRef::Id(id)) => book.lists().find(|list| list.holds(id)),
            (None, TrickRef::Name(_)) => None,
        };
        let only = only.map(|list| list.id().to_owned());
        book.open(session, |list| only.as_ref().is_none_or(|id| id == list.id())).await
    }

    fn decide(&self, mut book: Book, rider: &Rider, now: Timestamp) -> Result<Decision<StatusSet>> {
        if self.landed_on.is_some_and(|day| day.is_future(now)) {
            return Err(Failure::invalid("landed_on is in the future."));
        }
        if let Some(spot_id) = &self.spot_id {
            rider.catalog.spot(spot_id)?;
        }
        let items = match &self.list {
            Some(list) => book.items(list.one_in(&book)?.id()),
            None => book.all_items().collect(),
        };
        let roll = Roll::new(&rider.catalog.tricks, items);
        let mut found = match &self.trick {
            TrickRef::Id(id) => roll.with_id(id),
            TrickRef::Name(name) => roll.matching(name, self.sport)?,
        };
        // The first gets the notes, and notes are better kept off a public list.
        found.sort_by_key(|item| item.list.is_public());
        let Some(first) = found.first() else { return Err(self.not_found(&roll)) };
        let reply = StatusSet {
            trick_id: first.id.to_string(),
            trick_name: first.name.to_string(),
            new_status: self.status,
            lists: found.iter().map(|item: &&Item| item.list.name()).collect(),
        };

        let homes: Vec<_> = found.iter().map(|item| item.home).collect();
        let mut changed = false;
        for (position, home) in homes.into_iter().enumerate() {
            changed |= self.edit(book.edit(home)?, position == 0, now);
        }
        let lists = in_a_sentence(reply.lists.iter().map(String::as_str));
        let tense = if changed { "is now" } else { "was already" };
        let message = format!("{} {tense} {} on {lists}.", reply.trick_name, self.status.name());
        Ok(Decision { message, reply, edits: book.into_edits() })
    }
}

impl SetStatus {
    /// Whether anything changed. A trick that was landed before keeps its date, or its lack of one.
    fn edit(&self, mut trick: TrickEdit, takes_notes: bool, now: Timestamp) -> bool {
        let was = trick.current();
        let new_status = was.status() != self.status;
        let new_day = self.landed_on.map(Landing::On).filter(|day| Some(*day) != was.landing());
        let new_notes =
            self.notes.as_ref().filter(|it| takes_notes && was.notes().as_ref() != Some(it));
        let new_spot = self.spot_id.as_ref().filter(|it| was.spot_id().as_ref() != Some(it));
        if new_status {
            trick.set_status(self.status);
            trick.set_landing((self.status == TrickStatus::Complete).then_some(Landing::At(now)));
        }
        if new_day.is_some() {
            trick.set_landing(new_day);
        }
        new_notes.inspect(|notes| trick.set_notes(notes));
        new_spot.inspect(|spot_id| trick.set_spot(spot_id));
        let changed = new_status || new_day.is_some() || new_notes.is_some() || new_spot.is_some();
        if changed {
            trick.touch(now);
        }
        changed
    }

    fn not_found(&self, roll: &Roll) -> Failure {
        let place = if self.list.is_some() { "that list" } else { "the rider's lists" };
        let (what, candidates) = match &self.trick {
            TrickRef::Id(_) => ("trick_id", Vec::new()),
            TrickRef::Name(name) => ("trick_name", roll.near_misses(name)),
        };
        let message = format!(
            "No trick on {place} has that {what}. To add it with this status, use add_trick_to_list."
        );
        Failure::not_found(message, candidates)
    }
}
