//! The one write path. A [`Write`] only reads and decides; the lock, the receipt, the undo data
//! and the commit happen here, so that no tool can forget them.

use std::marker::PhantomData;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};
use tokio::time::Instant;

use super::Rider;
use crate::{
    domain::{Code, Digest, Failure, Result},
    store::{
        Change, Session, Step, Undo, Work,
        owned::{NewReceipt, Receipt},
    },
};

/// What it serializes to is what must match when a key is used again.
pub trait Write: Serialize + Sync {
    const TOOL: &'static str;
    /// If not, the receipt keeps nothing of the records, and there is no `changeId`.
    const UNDOABLE: bool = true;

    type Read: Send;
    type Reply: Serialize;

    fn read(
        &self,
        session: &mut Session,
        rider: &Rider,
    ) -> impl Future<Output = Result<Self::Read>> + Send;

    fn decide(
        &self,
        read: Self::Read,
        rider: &Rider,
        now: Timestamp,
    ) -> Result<Decision<Self::Reply>>;
}

pub struct Decision<R> {
    pub message: String,
    pub reply: R,
    pub edits: Edits,
}

#[derive(Default)]
pub struct Edits {
    pub changes: Vec<Change>,
    /// See [`Undo::twins`].
    pub twins: Vec<String>,
}

impl FromIterator<Change> for Edits {
    fn from_iter<I: IntoIterator<Item = Change>>(changes: I) -> Self {
        Self { changes: changes.into_iter().collect(), twins: Vec::new() }
    }
}

pub struct Attempt<'a> {
    pub key: Option<&'a str>,
    pub deadline: Instant,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", bound = "")]
#[schemars(bound = "R: JsonSchema")]
pub struct Outcome<R> {
    success: bool,
    message: String,
    /// This is the stored reply of an earlier call with the same key.
    pub replayed: bool,
    /// For undo_change. Absent if nothing changed or it cannot be undone.
    #[serde(skip_serializing_if = "Option::is_none")]
    change_id: Option<String>,
    /// An `R`, kept as JSON so that a receipt replays whatever release wrote it.
    #[serde(flatten)]
    #[schemars(with = "R")]
    reply: Map<String, Value>,
    #[serde(skip)]
    shape: PhantomData<fn() -> R>,
}

impl Rider {
    pub async fn write<W: Write>(
        &self,
        write: &W,
        attempt: Attempt<'_>,
    ) -> Result<Outcome<W::Reply>> {
        let arguments = serde_json::to_string(write).map_err(Failure::internal)?;
        // Salted with the key, which is not stored, so that a forgotten fact cannot be guessed.
        let fingerprint =
            Digest::of(&[attempt.key.unwrap_or_default(), W::TOOL, &arguments]).hex(16);
        let run = Run { write, rider: self, key: attempt.key, fingerprint };
        let outcome = self.shared.store.transact(self.id.as_str(), attempt.deadline, &run).await;
        match &outcome {
            Ok(outcome) if outcome.replayed => {
                metrics::counter!("trickbook_replays_total", "tool" => W::TOOL).increment(1);
            }
            Err(failure) if failure.code == Code::IdempotencyConflict => {
                metrics::counter!("trickbook_idempotency_conflicts_total", "tool" => W::TOOL)
                    .increment(1);
            }
            _ => {}
        }
        outcome
    }
}

struct Run<'a, W> {
    write: &'a W,
    rider: &'a Rider,
    key: Option<&'a str>,
    fingerprint: String,
}

impl<W: Write> Work for Run<'_, W> {
    type Output = Outcome<W::Reply>;

    async fn run(&self, session: &mut Session) -> Result<(Vec<Change>, Self::Output)> {
        let (rider, now) = (&self.rider.id, Timestamp::now());
        let id = Receipt::id_for(rider, self.key);
        let earlier = match self.key {
            Some(_) => session.receipt(rider, &id).await?,
            None => None,
        };
        if let Some(earlier) = earlier.as_ref().filter(|earlier| earlier.is_live(now)) {
            return Ok((Vec::new(), self.replay(earlier)?));
        }

        let read = self.write.read(session, self.rider).await?;
        let Decision { message, reply, edits } = self.write.decide(read, self.rider, now)?;
        let Edits { mut changes, twins } = edits;
        let Ok(Value::Object(reply)) = serde_json::to_value(reply) else {
            return Err(Failure::internal("a write's reply is not an object"));
        };
        let undo = (W::UNDOABLE && !changes.is_empty())
            .then(|| Undo { steps: changes.iter().map(Step::reversing).collect(), twins });
        let change_id = undo.is_some().then(|| id.clone());
        // A keyed write that changed nothing still needs a receipt: later, its retry might.
        if self.key.is_some() || undo.is_some() {
            let (tool, fingerprint) = (W::TOOL, &self.fingerprint);
            let (id, message, reply) = (&id, &message, &reply);
            let receipt = NewReceipt { id, rider, tool, fingerprint, message, reply, undo, now };
            changes.extend(Receipt::new(receipt, earlier)?.into_change());
        }
        let shape = PhantomData;
        Ok((changes, Outcome { success: true, message, replayed: false, change_id, reply, shape }))
    }
}

impl<W: Write> Run<'_, W> {
    fn replay(&self, receipt: &Receipt) -> Result<Outcome<W::Reply>> {
        if !receipt.has_fingerprint(&self.fingerprint) {
            let message = format!(
                "That idempotency_key belongs to a different call, to {}, which answered: {} \
                 Use a new key for a new action.",
                receipt.tool(),
                receipt.message(),
            );
            return Err(Failure::new(Code::IdempotencyConflict, message));
        }
        Ok(Outcome {
            success: true,
            message: receipt.message(),
            replayed: true,
            change_id: receipt.can_be_undone().then(|| receipt.id().to_owned()),
            reply: receipt.reply()?,
            shape: PhantomData,
        })
    }
}
