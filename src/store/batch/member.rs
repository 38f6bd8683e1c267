//! One call's side of a shared transaction.
//!
//! The call runs its own work in its own task. Its reads and its changes go as requests to the task
//! that holds the transaction. That task puts a member out by dropping its request.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use tokio::{
    sync::{mpsc, oneshot},
    time::{Instant, timeout_at},
};

use crate::{
    domain::{Failure, Result},
    store::{change::Change, document::DocumentBuf, query::OwnedQuery, schema::CollectionSpec},
};

pub enum MemberRequest {
    Find(Box<FindRequest>),
    Commit(CommitRequest),
}

pub struct FindRequest {
    pub collection: CollectionSpec,
    pub query: OwnedQuery,
    pub reply: oneshot::Sender<Vec<DocumentBuf>>,
}

pub struct CommitRequest {
    pub changes: Vec<Change>,
    /// Sending on this, just before the commit, takes away the member's right to withdraw. If the
    /// member has withdrawn already, sending fails, and its changes must not be committed.
    pub claim: oneshot::Sender<oneshot::Receiver<CommitOutcome>>,
}

#[derive(Clone)]
pub enum CommitOutcome {
    Committed,
    NotCommitted,
    /// This holds the cause, for the log.
    Unknown(String),
}

pub struct BatchMember {
    requests: mpsc::UnboundedSender<MemberRequest>,
    is_out: AtomicBool,
}

impl BatchMember {
    pub fn new(requests: mpsc::UnboundedSender<MemberRequest>) -> Self {
        Self { requests, is_out: AtomicBool::new(false) }
    }

    /// If so, whatever the work returned counts for nothing, and it must run again by itself.
    pub fn is_out(&self) -> bool {
        self.is_out.load(Relaxed)
    }

    /// The failure is only there to stop the work. No caller sees it.
    pub fn leave(&self) -> Failure {
        self.is_out.store(true, Relaxed);
        Failure::unavailable("the call left a shared transaction")
    }

    pub async fn find(
        &self,
        collection: CollectionSpec,
        query: OwnedQuery,
    ) -> Result<Vec<DocumentBuf>> {
        let (reply, answer) = oneshot::channel();
        let request = Box::new(FindRequest { collection, query, reply });
        // A request that cannot be sent is dropped, which ends the wait below.
        let _ = self.requests.send(MemberRequest::Find(request));
        answer.await.map_err(|_| self.leave())
    }

    /// The member withdraws at `deadline`, unless the commit has begun. It then waits for the
    /// outcome until `last_moment`.
    pub async fn commit(
        &self,
        changes: Vec<Change>,
        deadline: Instant,
        last_moment: Instant,
    ) -> CommitOutcome {
        let (claim, mut claimed) = oneshot::channel();
        let _ = self.requests.send(MemberRequest::Commit(CommitRequest { changes, claim }));
        let outcome = match timeout_at(deadline, &mut claimed).await {
            Ok(outcome) => outcome.ok(),
            Err(_) => {
                claimed.close();
                claimed.try_recv().ok()
            }
        };
        let Some(outcome) = outcome else { return CommitOutcome::NotCommitted };
        match timeout_at(last_moment, outcome).await {
            Ok(Ok(outcome)) => outcome,
            Ok(Err(_)) | Err(_) => CommitOutcome::Unknown("the commit ran out of time".into()),
        }
    }
}
