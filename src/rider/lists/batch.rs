//! Names to put on a list, and what becomes of each. All go on, or none.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::in_a_sentence;
use crate::{
    catalog::tricks::Tricks,
    domain::{Candidate, Failure, Result, Sport, TrickStatus, Vocabulary, text::name_key},
    rider::{
        Rider,
        book::Book,
        memory::Memory,
        naming::{Identity, Roll, narrowed},
    },
    store::{Session, owned::NewRow},
};

#[derive(Serialize)]
pub struct Batch {
    pub names: Vec<String>,
    pub sport: Option<Sport>,
    pub status: TrickStatus,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct TrickOutcome {
    pub(super) id: String,
    pub(super) name: String,
    /// False if it was on the list already.
    pub(super) created: bool,
    status: TrickStatus,
    #[serde(skip_serializing_if = "Option::is_none")]
    sport: Option<Sport>,
    /// It was saved as written and not linked to the catalogue, where it may be one of these.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    candidates: Vec<Candidate>,
}

/// The book, and the rider's sports if a name needs them.
pub(super) type Read = (Book, Vec<Sport>);

impl Batch {
    pub(super) async fn read(
        &self,
        book: Book,
        list_id: Option<String>,
        session: &mut Session,
        rider: &Rider,
    ) -> Result<Read> {
        let mut sports = Vec::new();
        if self.names.iter().any(|name| rider.catalog.tricks.named(name, self.sport).len() > 1) {
            sports = Memory::read(session, rider).await?.known_sports();
        }
        Ok((book.open(session, |list| Some(list.id()) == list_id.as_deref()).await?, sports))
    }

    pub(super) fn add_to(
        &self,
        (book, rider_sports): &mut Read,
        list_id: &str,
        tricks: &Tricks,
        now: Timestamp,
    ) -> Result<Vec<TrickOutcome>> {
        let roll = Roll::new(tricks, book.items(list_id));
        let wanted = self.names.iter().map(|name| Identity::of_name(tricks, name, self.sport));
        let wanted: Vec<_> = wanted.collect();
        let batch_sports: Vec<_> = wanted.iter().filter_map(Identity::evident_sport).collect();
        let hints = [batch_sports.as_slice(), &roll.sports(), rider_sports];
        let mut present = Vec::new();
        for name in &self.names {
            present.push(roll.matching(name, self.sport)?.first().map(|item| TrickOutcome {
                id: item.id.to_string(),
                name: item.name.to_string(),
                created: false,
                status: item.fields.status(),
                sport: item.fields.sport(),
                candidates: Vec::new(),
            }));
        }

        let mut outcomes: Vec<TrickOutcome> = Vec::new();
        for ((name, identity), present) in self.names.iter().zip(&wanted).zip(present) {
            let repeat = wanted.iter().zip(&outcomes).find(|(it, _)| it.is_same_as(identity));
            if let Some(there) = present.or_else(|| Some(repeat?.1.clone())) {
                outcomes.push(TrickOutcome { created: false, ..there });
                continue;
            }
            let (row, candidates) = self.new_row(name, identity, &hints, tricks)?;
            let id = book.add_trick(list_id, &row, now)?;
            let NewRow { name, sport, status, .. } = row;
            outcomes.push(TrickOutcome {
                id,
                name: name.into(),
                created: true,
                status,
                sport,
                candidates,
            });
        }
        if outcomes.iter().any(|outcome| outcome.created) {
            book.check_length(list_id)?;
        }
        Ok(outcomes)
    }

    /// A name that several sports share takes the sport that the other names, the list or the
    /// rider point to. If they point to two it is ambiguous; if to none, no sport is recorded.
    fn new_row<'a>(
        &self,
        name: &'a str,
        identity: &Identity<'a>,
        hints: &[&[Sport]],
        tricks: &Tricks,
    ) -> Result<(NewRow<'a>, Vec<Candidate>)> {
        let as_written =
            NewRow { name, sport: self.sport, trickipedia_id: None, status: self.status };
        let hinted = narrowed(&identity.known, hints);
        let fitting = hinted.as_ref().unwrap_or(&identity.known);
        let candidates = || fitting.iter().map(|trick| trick.candidate()).collect();
        match fitting.as_slice() {
            [] => Ok((as_written, tricks.one_typo_from(&identity.key, self.sport))),
            [trick] => {
                let (name, sport, trickipedia_id) = (&trick.name, trick.sport, Some(&*trick.id));
                Ok((NewRow { name, sport, trickipedia_id, ..as_written }, Vec::new()))
            }
            several if hinted.is_none() && identity.evident_sport().is_none() => {
                let proper = several.iter().find(|trick| name_key(&trick.name) == identity.key);
                Ok((
                    NewRow { name: proper.map_or(name, |it| &it.name), ..as_written },
                    candidates(),
                ))
            }
            _ => Err(Failure::ambiguous(
                format!(
                    "\"{name}\" fits more than one trick, so nothing was added. \
                     Pass the sport, or a candidate's full name."
                ),
                candidates(),
            )),
        }
    }

    pub(super) fn report(&self, outcomes: &[TrickOutcome], list_name: &str) -> String {
        let names = |created| {
            let outcomes = outcomes.iter().filter(move |outcome| outcome.created == created);
            in_a_sentence(outcomes.map(|outcome| outcome.name.as_str()))
        };
        let (added, present) = (names(true), names(false));
        let mut sentences = Vec::new();
        if !added.is_empty() {
            sentences.push(format!("Added {added} to \"{list_name}\" as {}.", self.status.name()));
        }
        if !present.is_empty() {
            sentences.push(format!("Already on \"{list_name}\": {present}."));
        }
        if self.status != TrickStatus::ToDo && outcomes.iter().any(|it| it.status != self.status) {
            sentences
                .push("What was there keeps its status; update_trick_status changes it.".into());
        }
        sentences.join(" ")
    }
}
