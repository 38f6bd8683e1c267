//! Ends the transactions of replicas that died holding a lock. MongoDB itself would keep them, and
//! so block every other writer of their documents, for over a minute.

use std::{sync::atomic::Ordering::Relaxed, time::Duration};

use bson::{Document, Uuid, doc};
use futures_util::TryStreamExt;
use tokio::time::{sleep, timeout};

use super::{Mongo, connect::APP_NAME, with_timeout};
use crate::store::fields::NestedFields;

const BUSY_INTERVAL: Duration = Duration::from_secs(1);
/// A write that meets a lock cuts this wait short.
const IDLE_INTERVAL: Duration = Duration::from_secs(10);
/// Where sweeping is not allowed, as on Atlas's shared tiers, asking often only costs traffic.
const REFUSED_INTERVAL: Duration = Duration::from_secs(10 * 60);
/// One failure may only mean an election.
const FAILURES_TAKEN_AS_REFUSAL: u32 = 3;
/// A live transaction is idle for microseconds. If one is ended by mistake, it is run again.
const ABANDONED_AFTER_MICROS: i64 = 2_500_000;

impl Mongo {
    pub(super) async fn sweep_periodically(&self) {
        let mut failures = 0;
        let mut last_found = Vec::new();
        loop {
            let swept = with_timeout(self.sweep(&mut last_found)).await;
            match swept {
                Ok(()) => {
                    failures = 0;
                    self.deployment.can_sweep.store(true, Relaxed);
                }
                // A failure counts only if MongoDB answers other commands.
                Err(error) if self.format_version().await.is_ok() => {
                    failures += 1;
                    if failures == FAILURES_TAKEN_AS_REFUSAL {
                        self.deployment.can_sweep.store(false, Relaxed);
                        tracing::warn!(
                            cause = %error.failure,
                            "cannot end abandoned transactions; after a crash a rider and the app may wait 90 seconds"
                        );
                    }
                }
                Err(_) => {}
            }

            sleep(BUSY_INTERVAL).await;
            if failures >= FAILURES_TAKEN_AS_REFUSAL {
                sleep(REFUSED_INTERVAL).await;
            } else if failures == 0 && !self.activity.is_busy() {
                let _ = timeout(IDLE_INTERVAL, self.activity.conflicts.notified()).await;
            }
        }
    }

    /// mongos goes on listing a transaction that was ended, so `last_found` are not ended again.
    async fn sweep(&self, last_found: &mut Vec<Document>) -> mongodb::error::Result<()> {
        let admin = self.database.client().database("admin");
        if !self.can_end_abandoned_transactions() {
            // Ending a session that does not exist shows whether the command is allowed.
            admin.run_command(doc! { "killSessions": [{ "id": Uuid::new() }] }).await?;
        }
        let pipeline = [
            doc! { "$currentOp": { "allUsers": false, "idleSessions": true, "localOps": true } },
            doc! { "$match": {
                "appName": APP_NAME,
                "active": false,
                "transaction.timeOpenMicros": { "$gt": ABANDONED_AFTER_MICROS },
                "transaction.timeInactiveMicros": { "$gt": ABANDONED_AFTER_MICROS },
            } },
            doc! { "$project": { "lsid.id": 1, "transaction.parameters.txnNumber": 1 } },
        ];
        let abandoned: Vec<Document> = admin.aggregate(pipeline).await?.try_collect().await?;
        let new = abandoned.iter().filter(|transaction| !last_found.contains(transaction));
        let sessions: Vec<_> = new.map(|it| doc! { "id": it.at("lsid.id") }).collect();
        if !sessions.is_empty() {
            admin.run_command(doc! { "killSessions": &sessions }).await?;
            let count = sessions.len();
            metrics::counter!("trickbook_swept_transactions_total").increment(count as u64);
            tracing::warn!(count, "ended abandoned transactions");
        }
        *last_found = abandoned;
        Ok(())
    }
}
