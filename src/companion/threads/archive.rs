//! All that the companion holds on one rider, to hand over or to remove. It names no channel.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{
    History, Job, JobTask, OutgoingMessage, PastTurn, ThreadStoreFlags, Turn,
    allowance::DailyUsage,
    documents::{JOBS, ThreadDocument, Writes, find_one, find_owned, parse_all},
    files::StoredFile,
    location, lock_of, write_deadline,
};
use crate::{
    companion::message::ThreadKey,
    domain,
    store::{Session, Store},
};

pub struct ThreadArchive {
    /// A file may remain beside MongoDB, from before the move.
    stores: Vec<Store>,
}

/// What one thread holds of one rider.
struct ThreadHoldings {
    history: Option<History>,
    past_turns: Vec<PastTurn>,
    inbox: Vec<Turn>,
    outbox: Vec<OutgoingMessage>,
    files: Vec<StoredFile>,
    jobs: Vec<Job>,
}

impl ThreadArchive {
    pub async fn open(flags: &ThreadStoreFlags) -> Result<Self> {
        let mut stores = Vec::new();
        if let Some(mongodb) = flags.mongodb()? {
            stores.push(location::connect(&mongodb).await?);
        }
        if flags.has_sqlite_file() {
            stores.push(location::connect(&flags.sqlite()?).await?);
        }
        Ok(Self { stores })
    }

    /// `None` if the companion has never kept a thread here.
    pub async fn export(&self, rider: &str) -> Result<Option<Vec<Value>>> {
        let mut exported = Vec::new();
        for store in &self.stores {
            let session = store.session();
            for thread in threads_of(store, rider).await? {
                let holdings = ThreadHoldings::read(&session, &thread, rider).await?;
                exported.push(holdings.to_json(&thread));
            }
        }
        Ok((!self.stores.is_empty()).then_some(exported))
    }

    /// Returns how many threads there were. A process that is serving one loses its lease.
    pub async fn erase(&self, rider: &str) -> Result<usize> {
        let mut erased = 0;
        for store in &self.stores {
            for thread in &threads_of(store, rider).await? {
                let lock = lock_of(&thread.id());
                let erase = store.transact(&lock, write_deadline(), |session| async move {
                    let holdings = ThreadHoldings::read(&session, thread, rider).await?;
                    Ok(holdings.erasure(rider)?.stage(()))
                });
                erase.await?;
                erased += 1;
            }
            let erase_usage = store.transact("usage", write_deadline(), |session| async move {
                let mut writes = Writes::default();
                for usage in find_owned::<DailyUsage>(&session, rider).await? {
                    writes.delete(&usage);
                }
                Ok(writes.stage(()))
            });
            erase_usage.await?;
            store.wipe_deleted().await;
            store.finish_wipe().await;
        }
        Ok(erased)
    }
}

/// Those in which the rider has a history, and those whose first message is still waiting.
async fn threads_of(store: &Store, rider: &str) -> Result<Vec<ThreadKey>> {
    let mut threads = BTreeMap::new();
    for history in find_owned::<History>(&store.session(), rider).await? {
        threads.insert(history.thread.id(), history.thread);
    }
    for job in parse_all::<Job>(store.all_documents(&JOBS).await?)? {
        if job.channel_rider == rider && job.task == JobTask::Answer {
            threads.insert(job.thread.id(), job.thread);
        }
    }
    Ok(threads.into_values().collect())
}

impl ThreadHoldings {
    async fn read(session: &Session, thread: &ThreadKey, rider: &str) -> domain::Result<Self> {
        let history_id = History::new(thread, rider).id();
        let mut jobs = Vec::new();
        for task in [JobTask::Answer, JobTask::Remember { rider: rider.to_owned() }] {
            jobs.extend(find_one::<Job>(session, &Job::new(thread, rider, task).id()).await?);
        }

        // In a thread that is linked to the rider's account, only a turn that has begun is theirs.
        let is_own_thread = jobs.iter().any(|job| job.channel_rider == rider);
        let mut inbox: Vec<Turn> = find_owned(session, &thread.id()).await?;
        inbox.retain(|turn| is_own_thread || turn.progress.rider.as_deref() == Some(rider));
        Ok(Self {
            history: find_one(session, &history_id).await?,
            past_turns: find_owned(session, &history_id).await?,
            inbox,
            outbox: find_owned(session, &thread.id()).await?,
            files: find_owned(session, &thread.id()).await?,
            jobs,
        })
    }

    fn to_json(&self, thread: &ThreadKey) -> Value {
        let finished = self.past_turns.iter().map(|past| &past.turn);
        let turns = finished.chain(&self.inbox).map(|turn| {
            let received_at = turn.received_at.and_then(|ms| Timestamp::from_millisecond(ms).ok());
            json!({
                "receivedAt": received_at,
                "text": turn.own_words(),
                "parts": turn.parts,
                "progress": turn.progress,
            })
        });
        let history = self.history.as_ref();
        json!({
            "name": thread.id(),
            "summary": history.map_or("", |history| &history.summary),
            "extractedFacts": history.map(|history| &history.extracted_facts),
            "turns": Value::from_iter(turns),
            "unsent": Value::from_iter(self.outbox.iter().map(|message| json!(message.part))),
        })
    }

    fn erasure(&self, rider: &str) -> domain::Result<Writes> {
        let mut writes = Writes::default();
        self.history.iter().for_each(|history| writes.delete(history));
        self.past_turns.iter().for_each(|turn| writes.delete(turn));
        self.inbox.iter().for_each(|turn| writes.delete(turn));
        self.outbox.iter().for_each(|message| writes.delete(message));
        self.files.iter().for_each(|file| writes.delete(file));
        for job in &self.jobs {
            writes.delete(job);
            if job.task == JobTask::Answer && job.channel_rider != rider {
                // The person's other messages are still to be answered, under a new lease.
                let mut fresh = Job::new(&job.thread, &job.channel_rider, JobTask::Answer);
                fresh.last_position = job.last_position;
                writes.insert(&fresh)?;
            }
        }
        Ok(writes)
    }
}
