//! One transaction for several calls, each of which holds a different lock.
//!
//! It goes in rounds. In each, every member either asks for a read or hands in its changes, and
//! reads that are alike share a query. Members never see each other's changes, so two that change
//! the same document cannot both stay.

use std::{collections::HashSet, sync::Arc, time::Duration};

use tokio::{
    sync::{mpsc, oneshot},
    time::{Instant, timeout, timeout_at},
};

use super::{
    count_batch,
    gate::{Gate, GatePass},
    member::{BatchMember, CommitOutcome, CommitRequest, FindRequest, MemberRequest},
    shared_reads::MAX_SHARED_KEYS,
};
use crate::{
    domain::{Code, Result},
    store::{
        Backend, backend_transaction::Transaction, change::Change, keys::KeyQuery,
        locks::LocalLocks, query::OwnedQuery,
    },
};

/// A member that takes longer than this to say what it wants next is put out.
const MAX_ROUND_WAIT: Duration = Duration::from_millis(50);
/// A member with more changes than this is large enough to go by itself.
const MAX_MEMBER_CHANGES: usize = 64;
/// Members leave at their own deadlines. This only ends a batch on a database that is frozen.
const BATCH_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct GroupCommit {
    gate: Arc<Gate<WaitingWrite>>,
}

pub struct WaitingWrite {
    lock: String,
    requests: mpsc::UnboundedReceiver<MemberRequest>,
}

/// A member that has handed in its changes.
struct StagedWrite {
    lock: String,
    request: CommitRequest,
}

impl GroupCommit {
    /// Gives a turn at once if no other write is under way.
    pub fn try_go_alone(&self) -> Option<GatePass<WaitingWrite>> {
        self.gate.try_enter()
    }

    /// Joins the next shared transaction. The caller must hold `lock` among the `local_locks`.
    pub fn join(
        &self,
        lock: &str,
        backend: &Backend,
        local_locks: &Arc<LocalLocks>,
    ) -> BatchMember {
        let (sender, requests) = mpsc::unbounded_channel();
        if self.gate.join(WaitingWrite { lock: lock.to_owned(), requests }) {
            let gate = self.gate.clone();
            let backend = backend.clone();
            let local_locks = local_locks.clone();
            // These are tasks of their own, so that no caller's deadline can cancel them.
            tokio::spawn(async move {
                for (members, turn) in gate.next_batches().await {
                    let batch = run_batch(backend.clone(), local_locks.clone(), members, turn);
                    tokio::spawn(timeout(BATCH_TIMEOUT, batch));
                }
            });
        }
        BatchMember::new(sender)
    }
}

async fn run_batch(
    backend: Backend,
    local_locks: Arc<LocalLocks>,
    members: Vec<WaitingWrite>,
    _turn: GatePass<WaitingWrite>,
) {
    let _writer = local_locks.writer_turn(&backend).await;
    let Ok(mut transaction) = Transaction::open(&backend).await else { return };
    let mut claims = Vec::new();
    let is_applied = apply_members(&mut transaction, members, &mut claims).await;

    // From here on, no member can withdraw.
    let mut outcome_senders = Vec::new();
    let mut has_withdrawal = false;
    for claim in claims {
        let (sender, receiver) = oneshot::channel();
        has_withdrawal |= claim.send(receiver).is_err();
        outcome_senders.push(sender);
    }

    let mut outcome = CommitOutcome::NotCommitted;
    if is_applied.is_ok() && !has_withdrawal && !outcome_senders.is_empty() {
        match transaction.commit().await {
            Ok(()) => {
                count_batch("write", outcome_senders.len());
                outcome = CommitOutcome::Committed;
            }
            Err(failure) if failure.code == Code::OutcomeUnknown => {
                outcome = CommitOutcome::Unknown(failure.to_string());
            }
            Err(_) => {}
        }
    }
    // The members hear first, so that a slow abort cannot make their outcome unknown.
    for sender in outcome_senders {
        let _ = sender.send(outcome.clone());
    }
    if matches!(outcome, CommitOutcome::NotCommitted) {
        transaction.abort().await;
    }
}

/// Runs the rounds and applies the changes. `claims` gets one for each member that stays.
async fn apply_members(
    transaction: &mut Transaction,
    mut members: Vec<WaitingWrite>,
    claims: &mut Vec<oneshot::Sender<oneshot::Receiver<CommitOutcome>>>,
) -> Result<()> {
    transaction.begin(&Vec::from_iter(members.iter().map(|it| it.lock.as_str()))).await?;
    let mut staged = Vec::new();
    while !members.is_empty() {
        let finds = next_round(&mut members, &mut staged).await;
        answer_finds(transaction, finds).await?;
    }

    let mut locks = Vec::new();
    let mut changes = Vec::new();
    for StagedWrite { lock, request } in without_overlaps(staged) {
        if !request.changes.is_empty() {
            locks.push(lock);
        }
        changes.extend(request.changes);
        claims.push(request.claim);
    }
    // No document is changed twice, so the order is free. Changes that are alike share a command.
    changes.sort_by_key(|change| (operation_order(change), change.collection().name));
    transaction.apply(&Vec::from_iter(locks.iter().map(String::as_str)), &changes).await
}

/// Takes one request from each member. Only those that ask for a read remain among `members`.
async fn next_round(
    members: &mut Vec<WaitingWrite>,
    staged: &mut Vec<StagedWrite>,
) -> Vec<FindRequest> {
    let round_ends = Instant::now() + MAX_ROUND_WAIT;
    let mut finds = Vec::new();
    for mut member in std::mem::take(members) {
        match timeout_at(round_ends, member.requests.recv()).await {
            Ok(Some(MemberRequest::Find(find))) => {
                finds.push(*find);
                members.push(member);
            }
            Ok(Some(MemberRequest::Commit(request))) => {
                staged.push(StagedWrite { lock: member.lock, request });
            }
            // Its work has failed, or is slow.
            Ok(None) | Err(_) => {}
        }
    }
    finds
}

async fn answer_finds(transaction: &mut Transaction, mut finds: Vec<FindRequest>) -> Result<()> {
    while let Some(first) = finds.pop() {
        let collection = first.collection;
        let OwnedQuery::Keys(first_keys) = &first.query else {
            let documents = transaction.find(&collection, &first.query).await?;
            let _ = first.reply.send(documents);
            continue;
        };

        let shape = first_keys.shape();
        let is_alike = |find: &mut FindRequest| {
            let has_shape = matches!(&find.query, OwnedQuery::Keys(keys) if keys.shape() == shape);
            has_shape && find.collection.name == collection.name
        };
        let mut queries: Vec<KeyQuery> = Vec::new();
        let mut replies = Vec::new();
        for find in finds.extract_if(.., is_alike).chain([first]) {
            if let OwnedQuery::Keys(keys) = find.query
                && keys.key_count() <= MAX_SHARED_KEYS
            {
                queries.push(keys);
                replies.push(find.reply);
            }
        }
        let parts = transaction.find_shared(&collection, &queries).await?;
        for (reply, documents) in replies.into_iter().zip(parts) {
            let _ = reply.send(documents);
        }
    }
    Ok(())
}

/// Puts out each member that has gone, has too much to write, or changes a document which is
/// changed once already.
fn without_overlaps(mut staged: Vec<StagedWrite>) -> Vec<StagedWrite> {
    let mut changed = HashSet::new();
    staged.retain(|StagedWrite { request, .. }| {
        if request.claim.is_closed() || request.changes.len() > MAX_MEMBER_CHANGES {
            return false;
        }
        let own: HashSet<_> = request.changes.iter().map(Change::document_key).collect();
        let is_separate = own.len() == request.changes.len() && own.is_disjoint(&changed);
        if is_separate {
            changed.extend(own);
        }
        is_separate
    });
    staged
}

/// Deletes go first, because they may make room under another program's unique index.
fn operation_order(change: &Change) -> u8 {
    match change {
        Change::Delete { .. } => 0,
        Change::Update { .. } | Change::SetFields { .. } => 1,
        Change::Insert { .. } => 2,
    }
}
