//! Work that is waiting, and the leases that let one process at a time do each piece.
//!
//! A job exists only while there is something to do, so finding work reads no idle thread. Each
//! write checks the lease in its own transaction, so a process that was paused and has lost its
//! lease changes nothing, whatever its clock says.

use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use tokio::time::sleep;

use super::{
    Threads,
    documents::{JOBS, ThreadDocument, Writes, find_one, find_owned, now_ms, random_key},
    lock_of, write_deadline,
};
use crate::{
    companion::message::ThreadKey,
    domain::{self, Digest, Failure},
    store::{CollectionSpec, Session},
};

/// A killed replica's threads wait this long, at most, before another may take them.
const LEASE_MS: i64 = 10_000;
const RENEWAL_INTERVAL: Duration = Duration::from_secs(3);
const CLAIM_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Clone, Serialize, Deserialize)]
pub struct Job {
    pub thread: ThreadKey,
    /// The rider that the channel takes the person for. The service may know them as another.
    pub channel_rider: String,
    pub task: JobTask,
    holder: Option<String>,
    /// This and the next are in milliseconds since 1970.
    leased_until: i64,
    wake_at: Option<i64>,
    /// Work has been added since the job was last claimed.
    has_new_work: bool,
    /// The position of the newest message that the inbox has held.
    pub(super) last_position: i64,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum JobTask {
    /// Answer the inbox, and send the outbox.
    Answer,
    /// Pick facts out of this rider's finished turns, and embed them. It runs beside `Answer`.
    Remember { rider: String },
    /// Read from the channel, which only one process may do.
    Receive,
}

pub struct Lease<'a> {
    pub(super) threads: &'a Threads,
    pub job: Job,
}

impl ThreadDocument for Job {
    const COLLECTION: CollectionSpec = JOBS;

    fn id(&self) -> String {
        let task = match &self.task {
            JobTask::Answer => ["answer", ""],
            JobTask::Remember { rider } => ["remember", rider],
            JobTask::Receive => ["receive", ""],
        };
        Digest::of(&[&[self.thread.id().as_str()], task.as_slice()].concat()).hex(16)
    }

    fn owner(&self) -> String {
        self.thread.channel.clone()
    }
}

impl Job {
    pub fn new(thread: &ThreadKey, channel_rider: &str, task: JobTask) -> Self {
        Self {
            thread: thread.clone(),
            channel_rider: channel_rider.to_owned(),
            task,
            holder: None,
            leased_until: 0,
            wake_at: None,
            has_new_work: true,
            last_position: 0,
        }
    }

    /// The stored job, or else this one, marked as having more to do.
    pub(super) async fn with_new_work(&self, session: &Session) -> domain::Result<Self> {
        let stored: Option<Self> = find_one(session, &self.id()).await?;
        Ok(Self { has_new_work: true, ..stored.unwrap_or_else(|| self.clone()) })
    }

    fn is_due(&self) -> bool {
        let was_interrupted = self.holder.is_some();
        was_interrupted || self.has_new_work || self.wake_at.is_some_and(|time| time <= now_ms())
    }
}

impl Threads {
    /// The channel's jobs that have something to do now, and that no live process is doing.
    pub async fn due_jobs(&self, channel: &str) -> Result<Vec<Job>> {
        let mut jobs: Vec<Job> = find_owned(&self.store.session(), channel).await?;
        jobs.retain(|job| job.task != JobTask::Receive && job.is_due() && !self.is_leased(job));
        jobs.sort_by_key(|job| job.last_position);
        Ok(jobs)
    }

    pub async fn is_running_or_due(&self, job: &Job) -> Result<bool> {
        let stored: Option<Job> = find_one(&self.store.session(), &job.id()).await?;
        Ok(stored.is_some_and(|job| job.is_due()))
    }

    /// Takes the lease of a job, which is made if there is none. `None` if it is taken.
    pub async fn claim(&self, wanted: &Job) -> Result<Option<Lease<'_>>> {
        self.claim_if(wanted, |_| true).await
    }

    /// As [`Self::claim`], but a job that has been finished or erased meanwhile stays so.
    pub async fn claim_existing(&self, wanted: &Job) -> Result<Option<Lease<'_>>> {
        self.claim_if(wanted, Option::is_some).await
    }

    /// Waits for as long as another process holds the job, or the store is down.
    pub async fn claim_when_free(&self, wanted: &Job) -> Lease<'_> {
        loop {
            match self.claim(wanted).await {
                Ok(Some(lease)) => return lease,
                Ok(None) => {}
                Err(cause) => tracing::warn!(%cause, "waiting for the threads' store"),
            }
            sleep(CLAIM_INTERVAL).await;
        }
    }

    async fn claim_if(
        &self,
        wanted: &Job,
        is_wanted: fn(&Option<Job>) -> bool,
    ) -> Result<Option<Lease<'_>>> {
        let lock = lock_of(&wanted.thread.id());
        let claim = self.store.transact(&lock, write_deadline(), |session| async move {
            let mut writes = Writes::default();
            let stored = find_one(&session, &wanted.id()).await?;
            if !is_wanted(&stored) || stored.as_ref().is_some_and(|job| self.is_leased(job)) {
                return Ok(writes.stage(None));
            }
            let job = Job {
                holder: Some(random_key()),
                leased_until: now_ms() + LEASE_MS,
                has_new_work: false,
                ..stored.unwrap_or_else(|| wanted.clone())
            };
            writes.put(&job)?;
            Ok(writes.stage(Some(job)))
        });
        let Some(job) = claim.await? else { return Ok(None) };
        self.held_jobs().insert(job.id(), job.clone());
        Ok(Some(Lease { threads: self, job }))
    }

    /// Lets other replicas take this process's jobs at once. Its work must have stopped.
    pub(super) async fn give_up_leases(&self) {
        let jobs: Vec<Job> = self.held_jobs().drain().map(|(_, job)| job).collect();
        for job in jobs {
            let lease = Lease { threads: self, job };
            // If this fails, the lease runs out by itself.
            let _ = lease.set_expiry(0).await;
        }
    }

    fn is_leased(&self, job: &Job) -> bool {
        let may_be_held_elsewhere = self.process_lock.is_none() && job.leased_until > now_ms();
        may_be_held_elsewhere || self.held_jobs().contains_key(&job.id())
    }
}

impl Lease<'_> {
    /// Runs `work` while renewing the lease. If the lease is lost, `work` is dropped.
    pub async fn hold_during<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let renew = async {
            loop {
                sleep(RENEWAL_INTERVAL).await;
                if let Err(error) = self.set_expiry(now_ms() + LEASE_MS).await {
                    return error;
                }
            }
        };
        tokio::select! {
            outcome = work => outcome,
            error = renew => Err(error),
        }
    }

    /// Ends the lease. The job stays only if it has new work, or is to go on at `wake_at`.
    pub async fn release(self, wake_at: Option<i64>) -> Result<()> {
        let released = self.write(async |_, stored, writes| {
            let job = Job { holder: None, leased_until: 0, wake_at, ..stored };
            if job.has_new_work || wake_at.is_some() {
                writes.put(&job)?;
            } else {
                writes.delete(&job);
            }
            Ok(job.has_new_work)
        });
        let released = released.await;
        self.threads.held_jobs().remove(&self.job.id());
        if released? {
            self.threads.work_added.notify_waiters();
        }
        Ok(())
    }

    async fn set_expiry(&self, leased_until: i64) -> Result<()> {
        self.write(async |_, stored, writes| writes.put(&Job { leased_until, ..stored })).await
    }

    /// Runs one transaction, which fails unless the lease is still ours. `work` gets the stored job.
    pub(super) async fn write<T>(
        &self,
        work: impl AsyncFn(&Session, Job, &mut Writes) -> domain::Result<T>,
    ) -> Result<T> {
        let lock = lock_of(&self.job.thread.id());
        let work = &work;
        let written = self.threads.store.transact(&lock, write_deadline(), |session| async move {
            let stored: Option<Job> = find_one(&session, &self.job.id()).await?;
            let Some(stored) = stored.filter(|stored| stored.holder == self.job.holder) else {
                return Err(Failure::conflict("The thread was erased, or another process has it."));
            };
            let mut writes = Writes::default();
            let output = work(&session, stored, &mut writes).await?;
            Ok(writes.stage(output))
        });
        Ok(written.await?)
    }

    pub(super) fn session(&self) -> Session {
        self.threads.store.session()
    }
}
