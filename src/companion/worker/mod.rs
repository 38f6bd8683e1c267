//! The worker, which every channel shares. It finds threads that have work, and does that work
//! under a lease.
//!
//! ```text
//! channel ─▶ inbox ─▶ worker: admission, senses, responder ─▶ outbox ─▶ channel
//! ```

mod admission;
mod answering;
mod delivery;
mod perception;
mod reply;

use std::time::Duration;

use anyhow::Result;
use futures_util::{StreamExt, stream};
use tokio::time::{Instant, sleep, timeout};

pub use admission::{Admission, DailyLimits};

use super::{
    Companion,
    channel::Channel,
    health::ChannelHealth,
    memory::extraction::FactExtraction,
    servers::{McpConnection, ServerAddress},
    threads::{Job, JobTask, Lease, Threads, now_ms},
};
use crate::client::Endpoint;

/// Of each kind, so that a slow fast model never takes the place of a reply.
const JOBS_AT_ONCE: usize = 16;
/// How soon work is noticed that this process did not add itself.
const POLL_INTERVAL: Duration = Duration::from_secs(1);
const RETRY_AFTER_ERROR_MS: i64 = 5_000;

pub struct Worker<'a, C> {
    pub companion: &'a Companion,
    pub threads: &'a Threads,
    pub channel: &'a C,
    pub health: &'a ChannelHealth,
    pub admission: &'a Admission,
    pub daily_limits: DailyLimits,
    pub service: ServiceAccess<'a>,
    pub outside_servers: &'a [McpConnection],
}

#[derive(Clone, Copy)]
pub enum ServiceAccess<'a> {
    /// Each thread gets a connection of its own, which names its rider.
    PerRider(&'a Endpoint),
    /// There is one rider, and so one connection.
    Shared(&'a McpConnection),
}

impl<C: Channel> Worker<'_, C> {
    /// Does the channel's jobs that are `wanted`, side by side, as they fall due. It never returns.
    pub async fn run(&self, wanted: impl Fn(&Job) -> bool) {
        let wanted = &wanted;
        let leases = stream::unfold(Vec::new(), |mut due| async move {
            let lease = self.claim_next(&mut due, wanted).await;
            Some((lease, due))
        });
        let work = async |lease| {
            if let Err(cause) = self.work(lease).await {
                tracing::warn!(%cause, "a thread's work stopped, and will be tried again");
            }
        };
        leases.for_each_concurrent(JOBS_AT_ONCE, work).await;
    }

    /// Does all that can be done of one job, and releases it.
    pub async fn work(&self, lease: Lease<'_>) -> Result<()> {
        let own_connection;
        let service = match self.service {
            ServiceAccess::Shared(connection) => connection,
            ServiceAccess::PerRider(endpoint) => {
                let rider = lease.job.channel_rider.clone();
                let address = ServerAddress::Service { endpoint: endpoint.clone(), rider };
                own_connection = McpConnection::to_service(address);
                &own_connection
            }
        };
        let work = async {
            match &lease.job.task {
                JobTask::Answer => self.answer_thread(&lease, service).await,
                JobTask::Remember { rider } => {
                    self.remember(&lease, service, rider).await.map(|()| None)
                }
                JobTask::Receive => Ok(None),
            }
        };
        match lease.hold_during(work).await {
            Ok(wake_at) => lease.release(wake_at).await,
            Err(error) => {
                // If this fails too, the lease runs out by itself.
                let _ = lease.release(Some(now_ms() + RETRY_AFTER_ERROR_MS)).await;
                Err(error)
            }
        }
    }

    /// Waits until a job is due and this process has its lease. `due` holds those not yet tried.
    async fn claim_next(&self, due: &mut Vec<Job>, wanted: impl Fn(&Job) -> bool) -> Lease<'_> {
        loop {
            let work_added = self.threads.work_added.notified();
            let started = Instant::now();
            match self.claim_any(due, &wanted).await {
                Ok(Some(lease)) => return lease,
                Ok(None) => {}
                Err(cause) => tracing::warn!(%cause, "waiting for the threads' store"),
            }
            // Looking reads every waiting job. This keeps it to a small share of the time, however
            // long the backlog and however fast messages come.
            sleep((started.elapsed() * 10).min(POLL_INTERVAL)).await;
            let _ = timeout(POLL_INTERVAL, work_added).await;
        }
    }

    async fn claim_any(
        &self,
        due: &mut Vec<Job>,
        wanted: impl Fn(&Job) -> bool,
    ) -> Result<Option<Lease<'_>>> {
        if let Some(lease) = self.claim_first(due).await? {
            return Ok(Some(lease));
        }
        *due = self.threads.due_jobs(C::NAME).await?;
        due.retain(wanted);
        due.reverse();
        self.claim_first(due).await
    }

    async fn claim_first(&self, due: &mut Vec<Job>) -> Result<Option<Lease<'_>>> {
        while let Some(job) = due.pop() {
            if let Some(lease) = self.threads.claim_existing(&job).await? {
                return Ok(Some(lease));
            }
        }
        Ok(None)
    }

    async fn remember(
        &self,
        lease: &Lease<'_>,
        service: &McpConnection,
        rider: &str,
    ) -> Result<()> {
        let mut history = lease.history(rider).await?;
        self.companion.embed_past_turns(lease, &mut history).await?;
        if self.companion.extracts_facts {
            FactExtraction { companion: self.companion, lease, service }
                .catch_up(&mut history)
                .await?;
        }
        Ok(())
    }
}
