//! Running a channel that many people write to: its inbox, its worker, and stopping in good order.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use futures_util::future::join_all;
use tokio::time::sleep;

use super::admin;
use crate::{
    companion::{
        channel::Channel,
        health::{BotPhase, ChannelEvent, ChannelHealth},
        message::{IncomingMessage, ThreadKey},
        servers::{McpConnection, service::check_riders_are_kept_apart},
        settings::BotFlags,
        threads::{Job, JobTask, Threads},
        worker::{Admission, ServiceAccess, Worker},
    },
    telemetry::traces,
};

/// Where a channel puts what it receives. It is cheap to clone, and can be sent to other tasks.
#[derive(Clone)]
pub struct Inbox {
    threads: Arc<Threads>,
    admission: Arc<Admission>,
    health: Arc<ChannelHealth>,
    channel: &'static str,
    rider_prefix: &'static str,
}

impl Inbox {
    /// Once this has succeeded the message will be answered, so the channel may confirm it.
    pub async fn store(&self, mut message: IncomingMessage) -> Result<()> {
        // A stranger is owed a refusal, but their words are not ours to keep.
        let ids =
            Vec::from_iter([&message.person].into_iter().chain(&message.alias).map(String::as_str));
        if !self.admission.admits(&ids) {
            message.parts.clear();
            message.quoted_id = None;
        }
        let thread = ThreadKey {
            channel: self.channel.to_owned(),
            person: message.person.clone(),
            audience: message.audience,
        };
        let rider = format!("{}{}", self.rider_prefix, message.person);
        if self.threads.receive(&thread, &rider, &message).await? {
            self.health.record(ChannelEvent::MessageStored);
        }
        Ok(())
    }

    /// A channel says here how each poll or delivery went. All else is recorded for it.
    pub fn health(&self) -> &Arc<ChannelHealth> {
        &self.health
    }

    /// Those of these deliveries that have been neither stored nor passed over.
    pub async fn unseen(&self, delivery_ids: &[String]) -> Result<Vec<String>> {
        self.threads.unseen(self.channel, delivery_ids).await
    }

    /// Notes a delivery that is never to be answered.
    pub async fn pass_over(&self, delivery_id: &str) -> Result<()> {
        self.threads.pass_over(self.channel, delivery_id).await
    }

    /// Runs `poll` in one replica at a time, and in another if that one dies. It returns only what
    /// `poll` does. `account` tells apart two bots of one channel.
    pub async fn poll_in_one_replica(
        &self,
        account: &str,
        poll: impl AsyncFn() -> Result<()>,
    ) -> Result<()> {
        let job = Job::new(&ThreadKey::private(self.channel, account), "", JobTask::Receive);
        loop {
            self.health.set_standby(true);
            let lease = self.threads.claim_when_free(&job).await;
            self.health.set_standby(false);
            let held = lease.hold_during(async { Ok(poll().await) }).await;
            // If this fails, the lease runs out by itself.
            let _ = lease.release(None).await;
            match held {
                Ok(polled) => return polled,
                Err(cause) => tracing::warn!(%cause, "another replica may be polling now"),
            }
        }
    }
}

/// Answers the channel's people until `stop`, or until `receive` ends. A turn that is cut short is
/// finished by another replica, or by the next run.
pub async fn run_bot<C: Channel>(
    bot_flags: &BotFlags,
    channel: &C,
    admission: Admission,
    receive: impl AsyncFnOnce(Inbox) -> Result<()>,
    stop: impl Future<Output = ()>,
) -> Result<()> {
    let flags = &bot_flags.companion;
    let companion = flags.companion(channel.is_dry_run())?;
    let outside_servers = flags.outside_servers()?;
    let _traces = traces::init("trickbook-companion")?;
    let health = admin::start::<C>(bot_flags).await?;
    let threads = Arc::new(match channel.is_dry_run() {
        true => Threads::temporary().await?,
        false => Threads::open(&flags.thread_store(), C::NAME).await?,
    });
    threads.start_maintenance();

    let admission = Arc::new(admission);
    let inbox = Inbox {
        threads: threads.clone(),
        admission: admission.clone(),
        health: health.clone(),
        channel: C::NAME,
        rider_prefix: C::RIDER_PREFIX,
    };
    let worker = Worker {
        companion: &companion,
        threads: &threads,
        channel,
        health: &health,
        admission: &admission,
        daily_limits: flags.daily_limits(),
        service: ServiceAccess::PerRider(&flags.endpoint),
        outside_servers: &outside_servers,
    };
    let serve = async {
        check_riders_are_kept_apart(&flags.endpoint, &format!("{}0", C::RIDER_PREFIX)).await?;
        health.enter(BotPhase::Ready);
        tokio::select! {
            received = receive(inbox) => received,
            () = worker.run(|job| job.task == JobTask::Answer) => Ok(()),
            () = worker.run(|job| job.task != JobTask::Answer) => Ok(()),
        }
    };
    let drain = async {
        stop.await;
        health.enter(BotPhase::Draining);
        sleep(Duration::from_secs(bot_flags.drain_seconds.into())).await;
    };
    let outcome = tokio::select! {
        outcome = serve => outcome,
        () = drain => Ok(()),
    };

    threads.close().await;
    join_all(outside_servers.iter().map(McpConnection::close)).await;
    outcome
}
