//! The one path that every write of a rider takes.
//!
//! A [`RiderWrite`] only reads and decides. The lock, the replay of a retry, the undo data and the
//! commit happen here, so that no write can forget them.

use jiff::Timestamp;
use serde_json::{Map, Value};
use tokio::time::{Instant, timeout_at};

use super::{Rider, RiderError, RiderResult};
use crate::{
    catalog::tricks::TrickCatalog,
    domain::{Failure, Result, RiderId},
    records::rider::{NewReceipt, Receipt, RiderSession, UndoData},
    store::{Change, Staged},
};

/// A change to one rider's data.
pub trait RiderWrite: Sync {
    /// The receipt of a write that cannot be undone keeps nothing of the records.
    const UNDOABLE: bool = true;
    /// Whether the write itself settles the rider's lists with their history. For any other, this
    /// path copies the landings of stored format 1, so that a rider's next write of any kind does.
    const READS_HISTORY: bool = false;

    /// The records that the decision edits. What to store is derived from how they were edited.
    type Records: Into<Edits> + Send;
    /// What happened, for the caller to put into words.
    type Output;

    /// Reads the records, inside the transaction and under the rider's lock.
    fn read(
        &self,
        session: &RiderSession,
        rider: &Rider,
    ) -> impl Future<Output = RiderResult<Self::Records>> + Send;

    /// Edits the records. It does no I/O, and runs again if the transaction has to.
    fn decide(
        &self,
        records: &mut Self::Records,
        context: &DecisionContext,
    ) -> RiderResult<Self::Output>;

    /// Runs once the write is durable, and after each replay of it.
    fn after_commit(&self, _rider: &Rider) {}

    /// Whether it removes text that must not stay in the store's files.
    fn needs_wipe(&self) -> bool {
        false
    }
}

/// All that a decision may know besides its records.
pub struct DecisionContext<'a> {
    pub rider_id: &'a RiderId,
    pub companion_id: &'a str,
    pub catalog_tricks: &'a TrickCatalog,
    pub now: Timestamp,
}

/// What a decision changed.
#[derive(Default)]
pub struct Edits {
    pub changes: Vec<Change>,
    /// Changes that follow from other records. They are applied first, and are not in the undo
    /// data, because an undo works them out afresh from what the records are by then.
    pub derived_changes: Vec<Change>,
    /// The ids of records that had a duplicate before the write, and so may be restored beside one.
    pub duplicate_ids: Vec<String>,
}

impl FromIterator<Change> for Edits {
    fn from_iter<I: IntoIterator<Item = Change>>(changes: I) -> Self {
        Self { changes: changes.into_iter().collect(), ..Self::default() }
    }
}

/// Makes a write safe to send again.
pub struct IdempotencyKey {
    pub key: String,
    /// A hash of the request. The key with any other fingerprint is a mistake, not a retry.
    pub fingerprint: String,
}

/// How to run one write, and how to word its result.
///
/// The wording is passed in because the reply is stored in the same transaction as the change.
pub struct WriteRequest<'a, Output> {
    /// The caller's name for this kind of write. It is stored in the receipt.
    pub action: &'a str,
    pub idempotency: Option<&'a IdempotencyKey>,
    /// After this the write no longer begins its commit.
    pub deadline: Instant,
    pub describe: &'a (dyn Fn(Output) -> Result<StoredReply> + Sync),
    pub explain: fn(RiderError) -> Failure,
}

/// A reply as its receipt keeps it. It is JSON, so that any later release can replay it.
pub struct StoredReply {
    pub message: String,
    pub fields: Map<String, Value>,
}

/// A write that is durable.
pub struct Committed {
    pub reply: StoredReply,
    /// The reply is that of an earlier request with the same key.
    pub replayed: bool,
    /// The id under which the write can be undone, if it can.
    pub change_id: Option<String>,
}

impl Rider {
    pub(super) fn decision_context(&self, now: Timestamp) -> DecisionContext<'_> {
        DecisionContext {
            rider_id: &self.id,
            companion_id: &self.shared.companion_id,
            catalog_tricks: &self.catalog.tricks,
            now,
        }
    }

    pub async fn write<W: RiderWrite>(
        &self,
        write: &W,
        request: WriteRequest<'_, W::Output>,
    ) -> Result<Committed> {
        let deadline = request.deadline;
        let transaction = WriteTransaction { write, rider: self, request };
        let work = |session| transaction.stage(session);
        let committed =
            RiderSession::transact(&self.shared.store, &self.id, deadline, work).await?;
        write.after_commit(self);
        if write.needs_wipe() {
            // The reply is not held past its deadline. The store finishes a wipe that is cut short.
            let _ = timeout_at(deadline, self.shared.store.wipe_deleted()).await;
        }
        Ok(committed)
    }
}

struct WriteTransaction<'a, W: RiderWrite> {
    write: &'a W,
    rider: &'a Rider,
    request: WriteRequest<'a, W::Output>,
}

impl<W: RiderWrite> WriteTransaction<'_, W> {
    async fn stage(&self, session: RiderSession) -> Result<Staged<Committed>> {
        self.replay_or_apply(&session).await.map_err(self.request.explain)
    }

    async fn replay_or_apply(&self, session: &RiderSession) -> RiderResult<Staged<Committed>> {
        let rider_id = &self.rider.id;
        let idempotency = self.request.idempotency;
        let receipt_id = Receipt::id_for(rider_id, idempotency.map(|given| given.key.as_str()));
        let now = Timestamp::now();

        let mut expired_receipt = None;
        if let Some(idempotency) = idempotency
            && let Some(mut receipt) = session.receipt(&receipt_id).await?
        {
            if receipt.is_live(now) {
                return Ok(Staged { changes: Vec::new(), output: replay(&receipt, idempotency)? });
            }
            receipt.delete();
            expired_receipt = Some(receipt);
        }

        let mut records = self.write.read(session, self.rider).await?;
        let context = self.rider.decision_context(now);
        let output = self.write.decide(&mut records, &context)?;
        let reply = (self.request.describe)(output)?;
        let Edits { changes: own_changes, derived_changes, duplicate_ids } = records.into();

        let undo = W::UNDOABLE.then(|| UndoData::reversing(&own_changes, duplicate_ids)).flatten();
        let mut changes = derived_changes;
        changes.extend(own_changes);
        if !W::READS_HISTORY {
            changes.extend(self.rider.start_history(session, &context).await?);
        }
        let can_be_undone = undo.is_some();
        // A keyed write that changed nothing needs a receipt too, or a late retry might change
        // something.
        if can_be_undone || idempotency.is_some() {
            let receipt = NewReceipt {
                id: &receipt_id,
                rider: rider_id,
                tool: self.request.action,
                fingerprint: idempotency.map_or("", |given| &given.fingerprint),
                message: &reply.message,
                reply: &reply.fields,
                undo,
                now,
            };
            changes.extend(expired_receipt.and_then(Receipt::into_change));
            changes.extend(Receipt::insertions(receipt)?);
        }
        let change_id = can_be_undone.then_some(receipt_id);
        Ok(Staged { changes, output: Committed { reply, replayed: false, change_id } })
    }
}

fn replay(receipt: &Receipt, idempotency: &IdempotencyKey) -> RiderResult<Committed> {
    if receipt.is_erased() {
        return Err(RiderError::KeyOfErasedWrite);
    }
    if !receipt.has_fingerprint(&idempotency.fingerprint) {
        return Err(RiderError::KeyReused { action: receipt.tool(), message: receipt.message() });
    }
    Ok(Committed {
        reply: StoredReply { message: receipt.message(), fields: receipt.reply()? },
        replayed: true,
        change_id: receipt.can_be_undone().then(|| receipt.id().to_owned()),
    })
}
