//! The only way to write: under a named lock, all or nothing, within a deadline.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use tokio::time::{Instant, sleep, timeout_at};

use super::{Change, Session, Store};
use crate::domain::{Failure, Result};

/// A commit that has begun gets this long past the deadline, so few outcomes are unknown.
const COMMIT_GRACE: Duration = Duration::from_millis(600);

/// Reads, and says what to change. It runs again from the start if the transaction has to.
pub trait Work: Sync {
    type Output: Send;

    fn run(
        &self,
        session: &mut Session,
    ) -> impl Future<Output = Result<(Vec<Change>, Self::Output)>> + Send;
}

impl Store {
    /// Returns once the changes are durable. Any failure but `outcome_unknown` changed nothing.
    pub async fn transact<W: Work>(
        &self,
        lock: &str,
        deadline: Instant,
        work: &W,
    ) -> Result<W::Output> {
        let late = |_| Failure::unavailable("the store did not answer in time");
        // SQLite has one writer, whatever the lock.
        let queue = self.queues.join(if self.is_sqlite() { "" } else { lock });
        let _turn = timeout_at(deadline, queue.turn.lock()).await.map_err(late)?;
        let mut patience_ms = 2;
        loop {
            let mut session = timeout_at(deadline, self.session()).await.map_err(late)??;
            let staged = async {
                session.begin(lock).await?;
                let (changes, output) = work.run(&mut session).await?;
                session.apply(&changes).await.map(|()| output)
            };
            let failure = match timeout_at(deadline, staged).await.map_err(late)? {
                Ok(output) => match timeout_at(deadline + COMMIT_GRACE, session.commit()).await {
                    Ok(Ok(())) => return Ok(output),
                    Ok(Err(failure)) => failure,
                    Err(_) => return Err(Failure::outcome_unknown("the commit ran out of time")),
                },
                Err(failure) => failure,
            };
            let pause = Duration::from_millis(fastrand::u64(1..=patience_ms));
            let retry = session.met_transient_fault && Instant::now() + pause < deadline;
            let _ = timeout_at(deadline, session.abort()).await;
            if !retry {
                return Err(failure);
            }
            metrics::counter!("trickbook_transaction_retries_total").increment(1);
            sleep(pause).await;
            patience_ms = (patience_ms * 2).min(40);
        }
    }
}

/// Writers of one lock take turns within a process. This only saves retries: the lock that
/// counts is in the database.
#[derive(Default)]
pub(super) struct Queues(Mutex<HashMap<String, Arc<tokio::sync::Mutex<()>>>>);

struct Queued<'a> {
    queues: &'a Queues,
    lock: &'a str,
    turn: Arc<tokio::sync::Mutex<()>>,
}

impl Queues {
    fn join<'a>(&'a self, lock: &'a str) -> Queued<'a> {
        let mut queues = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        Queued { queues: self, lock, turn: queues.entry(lock.to_owned()).or_default().clone() }
    }
}

impl Drop for Queued<'_> {
    fn drop(&mut self) {
        let mut queues = self.queues.0.lock().unwrap_or_else(PoisonError::into_inner);
        // Let go while holding the map, so that of two leaving at once one sees the queue empty.
        drop(std::mem::take(&mut self.turn));
        if queues.get(self.lock).is_some_and(|turn| Arc::strong_count(turn) == 1) {
            queues.remove(self.lock);
        }
    }
}
