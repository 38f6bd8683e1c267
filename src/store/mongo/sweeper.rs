//! Ends the transactions of replicas that died holding a rider's lock, which MongoDB would
//! otherwise keep for over a minute.

use std::time::Duration;

use bson::{Document, doc};
use futures_util::TryStreamExt;

use super::{Mongo, connect::APP_NAME, patiently};
use crate::store::Fields;

const INTERVAL: Duration = Duration::from_secs(1);
/// A live transaction is idle for microseconds. If one is ended by mistake, it is run again.
const ABANDONED_AFTER_MICROS: i64 = 2_500_000;

impl Mongo {
    pub async fn sweep_forever(&self) {
        let (mut refusals, mut ended) = (0, Vec::new());
        loop {
            tokio::time::sleep(INTERVAL).await;
            let Err(fault) = patiently(self.sweep(&mut ended)).await else {
                refusals = 0;
                continue;
            };
            // An outage is no refusal, and nor is one failure during an election.
            if self.format().await.is_ok() {
                refusals += 1_u64;
                if refusals == 3 {
                    tracing::warn!(
                        cause = %fault.failure,
                        "cannot end abandoned transactions; after a crash a rider may wait 90 seconds"
                    );
                }
            }
        }
    }

    /// `ended` is what the last sweep found. mongos goes on listing a transaction that was ended.
    async fn sweep(&self, ended: &mut Vec<Document>) -> mongodb::error::Result<()> {
        let admin = self.database.client().database("admin");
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
        let new = abandoned.iter().filter(|transaction| !ended.contains(transaction));
        let ids: Vec<_> = new.map(|it| doc! { "id": it.at("lsid.id") }).collect();
        if !ids.is_empty() {
            admin.run_command(doc! { "killSessions": &ids }).await?;
            metrics::counter!("trickbook_swept_transactions_total").increment(ids.len() as u64);
            tracing::warn!(count = ids.len(), "ended abandoned transactions");
        }
        *ended = abandoned;
        Ok(())
    }
}
