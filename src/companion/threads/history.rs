//! What one rider has said in one thread: the finished turns, and what has been made of them.
//!
//! A history belongs to a thread and a rider together. If the service comes to know the person as
//! another rider, as it does after linking, the thread gets a second history, and the first stays.

use anyhow::Result;
use bson::{Binary, spec::BinarySubtype};
use serde::{Deserialize, Serialize};

use super::{
    Lease, Turn,
    documents::{
        HISTORIES, PAST_TURNS, ThreadDocument, find_after, find_by_ids, find_one, find_owned,
        random_key,
    },
};
use crate::{
    companion::message::ThreadKey,
    domain::{self, Digest, Vector},
    store::{CollectionSpec, Session},
};

#[derive(Clone, Serialize, Deserialize)]
pub struct History {
    pub thread: ThreadKey,
    pub rider: String,
    /// Stands for it in traces, where anything else would say who the rider is.
    pub label: String,
    pub summary: String,
    /// The turns up to this position are in the summary, and reach a prompt only by recall.
    pub folded_until: i64,
    /// The turns up to this position have their vectors.
    pub embedded_until: i64,
    pub(super) last_position: i64,
    /// It changes whenever a folded turn does, so that an index of them is known to be stale.
    pub revision: String,
    /// `None` until the service has first said who the rider is.
    pub checkpoint: Option<ForgettingCheckpoint>,
    /// Turns that facts have yet to be picked out of.
    pub unread: Vec<UnreadTurn>,
    /// Facts that have been picked out, and not yet saved.
    pub planned_facts: Vec<PlannedFact>,
    /// Facts that extraction saved, and so may replace.
    pub extracted_facts: Vec<String>,
}

/// How much of the service's forgetting a history has followed.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ForgettingCheckpoint {
    pub memory_id: Option<String>,
    pub count: u32,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct UnreadTurn {
    pub key: String,
    /// The turn's own trace, which the extraction joins.
    pub traceparent: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct PlannedFact {
    pub idempotency_key: String,
    pub text: String,
    pub kind: Option<String>,
    /// The id of the fact that this one makes untrue.
    pub replaces: Option<String>,
    pub traceparent: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct PastTurn {
    pub(super) history_id: String,
    /// Orders the turns of a history.
    pub position: i64,
    pub turn: Turn,
    vector: Option<Binary>,
}

impl ThreadDocument for History {
    const COLLECTION: CollectionSpec = HISTORIES;

    fn id(&self) -> String {
        Digest::of(&[&self.thread.id(), &self.rider]).hex(16)
    }

    fn owner(&self) -> String {
        self.rider.clone()
    }
}

impl ThreadDocument for PastTurn {
    const COLLECTION: CollectionSpec = PAST_TURNS;

    fn id(&self) -> String {
        self.turn.key.clone()
    }

    fn owner(&self) -> String {
        self.history_id.clone()
    }

    fn date(&self) -> i64 {
        self.position
    }
}

impl History {
    pub(super) fn new(thread: &ThreadKey, rider: &str) -> Self {
        Self {
            thread: thread.clone(),
            rider: rider.to_owned(),
            label: format!("{:032x}", fastrand::u128(..)),
            summary: String::new(),
            folded_until: 0,
            embedded_until: 0,
            last_position: 0,
            revision: random_key(),
            checkpoint: None,
            unread: Vec::new(),
            planned_facts: Vec::new(),
            extracted_facts: Vec::new(),
        }
    }

    pub(super) async fn find_or_new(
        session: &Session,
        thread: &ThreadKey,
        rider: &str,
    ) -> domain::Result<Self> {
        let new = Self::new(thread, rider);
        Ok(find_one(session, &new.id()).await?.unwrap_or(new))
    }

    /// Gives a turn the next position.
    pub(super) fn append(&mut self, turn: &Turn) -> PastTurn {
        self.last_position += 1;
        let position = self.last_position;
        // A phone number is needed only to admit the turn.
        let turn = Turn { alias: None, ..turn.clone() };
        PastTurn { history_id: self.id(), position, turn, vector: None }
    }

    pub fn mark_folded_turns_changed(&mut self) {
        self.revision = random_key();
    }
}

impl PastTurn {
    pub fn vector(&self) -> Option<Vector> {
        Vector::from_bytes(&self.vector.as_ref()?.bytes)
    }

    pub fn set_vector(&mut self, vector: &Vector) {
        self.vector = Some(Binary { subtype: BinarySubtype::Generic, bytes: vector.to_bytes() });
    }
}

impl Lease<'_> {
    /// The history of this thread with this rider. A new one is stored only when it is changed.
    pub async fn history(&self, rider: &str) -> Result<History> {
        Ok(History::find_or_new(&self.session(), &self.job.thread, rider).await?)
    }

    /// Changes the history as it is now, since its two jobs change it side by side.
    pub async fn update_history(
        &self,
        history: &mut History,
        change: impl Fn(&mut History),
    ) -> Result<()> {
        self.update_past_turns(history, &[], |history, _| change(history)).await
    }

    /// Changes the history together with those of these turns that are still there. A turn that
    /// `change` takes out of the list is deleted.
    pub async fn update_past_turns(
        &self,
        history: &mut History,
        keys: &[String],
        change: impl Fn(&mut History, &mut Vec<PastTurn>),
    ) -> Result<()> {
        let known = history.clone();
        let updated = self.write(async |session, _, writes| {
            let mut history = find_one(session, &known.id()).await?.unwrap_or(known.clone());
            let mut turns: Vec<PastTurn> = find_by_ids(session, keys).await?;
            for turn in &turns {
                writes.delete(turn);
            }
            change(&mut history, &mut turns);
            for turn in &turns {
                writes.insert(turn)?;
            }
            writes.put(&history)?;
            Ok(history)
        });
        *history = updated.await?;
        Ok(())
    }

    /// Deletes these turns and the summary for good, and makes `change` in the same transaction.
    pub async fn delete_past_turns(
        &self,
        history: &mut History,
        keys: &[String],
        change: impl Fn(&mut History),
    ) -> Result<()> {
        let deleted = self.update_past_turns(history, keys, |history, turns| {
            turns.clear();
            history.summary.clear();
            history.mark_folded_turns_changed();
            change(history);
        });
        deleted.await?;
        self.threads.store.wipe_deleted().await;
        Ok(())
    }

    pub async fn all_past_turns(&self, history: &History) -> Result<Vec<PastTurn>> {
        Ok(find_owned(&self.session(), &history.id()).await?)
    }

    pub async fn past_turns_after(
        &self,
        history: &History,
        position: i64,
        limit: u32,
    ) -> Result<Vec<PastTurn>> {
        Ok(find_after(&self.session(), &history.id(), position, limit).await?)
    }

    /// The newest turns that are not folded, oldest first.
    pub async fn recent_turns(&self, history: &History, limit: u32) -> Result<Vec<PastTurn>> {
        let before_first = history.folded_until.max(history.last_position - i64::from(limit));
        self.past_turns_after(history, before_first, limit).await
    }

    pub async fn past_turns_by_key(&self, keys: &[String]) -> Result<Vec<PastTurn>> {
        Ok(find_by_ids(&self.session(), keys).await?)
    }
}
