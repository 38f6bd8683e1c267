//! The only way to write: under a named lock, all or nothing, within a deadline.

use std::{sync::Arc, time::Duration};

use tokio::{
    sync::Mutex,
    time::{Instant, error::Elapsed, sleep, timeout_at},
};

use super::{
    Backend, Store,
    backend_transaction::Transaction,
    batch::member::CommitOutcome,
    change::Change,
    session::{Session, SessionKind},
};
use crate::domain::{Failure, Result};

/// A commit that has begun gets this long past the deadline, so that few outcomes are unknown.
const COMMIT_GRACE: Duration = Duration::from_millis(600);
const FIRST_BACKOFF_MS: u64 = 2;
const MAX_BACKOFF_MS: u64 = 40;

/// What a transaction's work has decided.
pub struct Staged<T> {
    pub changes: Vec<Change>,
    /// What the caller gets once the changes are durable.
    pub output: T,
}

impl Store {
    /// Runs `work`, which reads through its session and says what to change, and commits that.
    ///
    /// Transactions with the same `lock` take effect one after the other, in whichever processes
    /// they run. Of two with different locks that change the same document, one runs again. So
    /// `work` may run more than once, and must have no other effect. Any failure but
    /// `outcome_unknown` has changed nothing.
    pub async fn transact<T, F>(
        &self,
        lock: &str,
        deadline: Instant,
        work: impl Fn(Session) -> F,
    ) -> Result<T>
    where
        F: Future<Output = Result<Staged<T>>>,
    {
        let outcome = async {
            let local_lock = self.local_locks.named(lock);
            let _held = timeout_at(deadline, local_lock.acquire()).await.map_err(too_late)?;

            let turn = self.group_commit.try_go_alone();
            if turn.is_none()
                && self.may_share_transactions()
                && let Some(output) = self.transact_shared(lock, deadline, &work).await?
            {
                return Ok(output);
            }
            self.transact_alone(lock, deadline, &work).await
        };
        let outcome = outcome.await;
        self.write_health.record(outcome.as_ref().err());
        outcome
    }

    /// A process that dies in a shared transaction leaves many locks held. On MongoDB that is
    /// acceptable only where another replica is allowed to end the transaction.
    fn may_share_transactions(&self) -> bool {
        match &self.backend {
            Backend::Mongo(mongo) => mongo.can_end_abandoned_transactions(),
            Backend::Sqlite(_) => true,
        }
    }

    /// Returns `None` if nothing was committed, and the work should be tried by itself.
    async fn transact_shared<T, F>(
        &self,
        lock: &str,
        deadline: Instant,
        work: &impl Fn(Session) -> F,
    ) -> Result<Option<T>>
    where
        F: Future<Output = Result<Staged<T>>>,
    {
        let member = Arc::new(self.group_commit.join(lock, &self.backend, &self.local_locks));
        let session = Session { kind: SessionKind::Shared(member.clone()) };
        let staged = timeout_at(deadline, work(session)).await.map_err(too_late)?;
        if member.is_out() {
            return Ok(None);
        }
        let Staged { changes, output } = staged?;
        match member.commit(changes, deadline, deadline + COMMIT_GRACE).await {
            CommitOutcome::Committed => Ok(Some(output)),
            CommitOutcome::NotCommitted => Ok(None),
            CommitOutcome::Unknown(cause) => Err(Failure::outcome_unknown(cause)),
        }
    }

    pub(super) async fn transact_alone<T, F>(
        &self,
        lock: &str,
        deadline: Instant,
        work: &impl Fn(Session) -> F,
    ) -> Result<T>
    where
        F: Future<Output = Result<Staged<T>>>,
    {
        if Instant::now() >= deadline {
            return Err(Failure::unavailable(TOO_LATE));
        }
        let writer_turn = self.local_locks.writer_turn(&self.backend);
        let _writer = timeout_at(deadline, writer_turn).await.map_err(too_late)?;

        let mut backoff_ms = FIRST_BACKOFF_MS;
        loop {
            let opened = timeout_at(deadline, Transaction::open(&self.backend)).await;
            let transaction = Arc::new(Mutex::new(opened.map_err(too_late)??));
            let stage = async {
                transaction.lock().await.begin(&[lock]).await?;
                let session = Session { kind: SessionKind::Own(transaction.clone()) };
                let staged = work(session).await?;
                transaction.lock().await.apply(&[lock], &staged.changes).await?;
                Ok(staged.output)
            };
            let staged = timeout_at(deadline, stage).await.map_err(too_late)?;

            let mut transaction = transaction.lock().await;
            let failure = match staged {
                Ok(output) => match timeout_at(deadline + COMMIT_GRACE, transaction.commit()).await
                {
                    Ok(Ok(())) => return Ok(output),
                    Ok(Err(failure)) => failure,
                    Err(_) => return Err(Failure::outcome_unknown("the commit ran out of time")),
                },
                Err(failure) => failure,
            };

            let pause = Duration::from_millis(fastrand::u64(1..=backoff_ms));
            let should_retry =
                transaction.met_transient_error() && Instant::now() + pause < deadline;
            // If the abort is late, dropping the transaction finishes it.
            let _ = timeout_at(deadline, transaction.abort()).await;
            if !should_retry {
                return Err(failure);
            }
            metrics::counter!("trickbook_transaction_retries_total").increment(1);
            sleep(pause).await;
            backoff_ms = (backoff_ms * 2).min(MAX_BACKOFF_MS);
        }
    }
}

const TOO_LATE: &str = "the store did not answer in time";

fn too_late(_: Elapsed) -> Failure {
    Failure::unavailable(TOO_LATE)
}
