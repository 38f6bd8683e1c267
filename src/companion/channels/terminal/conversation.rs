//! One run of `chat`. Each line is answered before the next is read.

use std::time::Duration;

use anyhow::{Result, anyhow};
use serde_json::Value;
use tokio::time::{sleep, timeout};

use super::{Terminal, files};
use crate::companion::{
    channel::Channel,
    memory::forgetting::follow_forgetting,
    message::{IncomingMessage, MessagePart, ThreadKey},
    servers::{
        McpConnection,
        service::{ConfirmedRider, PROFILE_URI},
    },
    span::Span,
    threads::{Job, JobTask, Lease},
    worker::Worker,
};
use crate::domain::Digest;

/// Long enough for the lease of a `chat` that was killed to run out.
const WAIT_FOR_THREAD: Duration = Duration::from_secs(15);
/// Facts that have not been picked out by then are left for the next `chat`.
const WAIT_FOR_MEMORY: Duration = Duration::from_secs(15);
const MEMORY_POLL_INTERVAL: Duration = Duration::from_millis(20);

pub struct TerminalConversation<'a> {
    pub worker: Worker<'a, Terminal>,
    pub thread: ThreadKey,
    pub service: &'a McpConnection,
}

impl TerminalConversation<'_> {
    /// Talks until the input ends. Two terminals would take each other's replies, so only one may.
    pub async fn hold(&self, user: &str, confirmed: Option<&ConfirmedRider>) -> Result<()> {
        // A killed process leaves this job behind, so it must not say who the rider is.
        let nameless =
            ThreadKey::private(Terminal::NAME, &Digest::of(&[&self.thread.id()]).hex(16));
        let job = Job::new(&nameless, "", JobTask::Receive);
        let claim = timeout(WAIT_FOR_THREAD, self.worker.threads.claim_when_free(&job)).await;
        let lease =
            claim.map_err(|_| anyhow!("{} is open in another process", self.thread.id()))?;
        let remember =
            self.worker.run(|job| job.thread == self.thread && job.task != JobTask::Answer);
        let outcome = tokio::select! {
            outcome = lease.hold_during(self.talk(user, confirmed)) => outcome,
            () = remember => Ok(()),
        };
        outcome.and(lease.release(None).await)
    }

    async fn talk(&self, user: &str, confirmed: Option<&ConfirmedRider>) -> Result<()> {
        let terminal = self.worker.channel;
        if terminal.is_interactive {
            let name = &self.worker.companion.character.name;
            terminal.print_line(&format!(
                "Talking to {name}. /help lists the commands, and Ctrl-D leaves."
            ));
        }
        let lease = self.claim_thread().await;
        lease.hold_during(self.prepare_to_resume(&lease, user, confirmed)).await?;
        self.worker.work(lease).await?;

        loop {
            let is_asking = self.worker.threads.is_awaiting_answer(&self.thread).await?;
            let line = terminal.read_line(if is_asking { "? " } else { "> " }).await?;
            let text = match line {
                Some(line) if !line.trim().is_empty() => line,
                // An empty line is a no, and so is the end of the input.
                _ if is_asking => "no".to_owned(),
                Some(_) => continue,
                None => break,
            };
            self.act_on(text.trim()).await?;
        }
        let _ = timeout(WAIT_FOR_MEMORY, self.until_remembered()).await;
        Ok(())
    }

    /// `/attach` and `/save` are the terminal's own. Any other line is a message.
    async fn act_on(&self, line: &str) -> Result<()> {
        let terminal = self.worker.channel;
        let (command, arguments) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        match command {
            "/attach" => match files::attach(arguments.trim()) {
                Ok(parts) => self.answer(parts).await?,
                Err(error) => terminal.print_line(&format!("[not sent: {error:#}]")),
            },
            "/save" => match files::save(&terminal.last_files.borrow(), arguments.trim()) {
                Ok(paths) => {
                    for path in paths {
                        terminal.print_line(&format!("[saved {}]", path.display()));
                    }
                }
                Err(error) => terminal.print_line(&format!("[not saved: {error:#}]")),
            },
            _ => self.answer(vec![MessagePart::text(line)]).await?,
        }
        if command == "/help" {
            terminal.print_line(files::USAGE);
        }
        Ok(())
    }

    async fn answer(&self, parts: Vec<MessagePart>) -> Result<()> {
        let rider = &self.thread.person;
        let message = IncomingMessage { person: rider.clone(), parts, ..Default::default() };
        self.worker.threads.receive(&self.thread, rider, &message).await?;
        self.worker.work(self.claim_thread().await).await
    }

    /// Brings the thread up to date, and shows what the last run left unfinished.
    async fn prepare_to_resume(
        &self,
        lease: &Lease<'_>,
        user: &str,
        confirmed: Option<&ConfirmedRider>,
    ) -> Result<()> {
        if let Some(rider) = confirmed {
            self.adopt_old_thread(lease, user).await?;
            let mut history = lease.history(&rider.rider_id).await?;
            // It is older than this run, so forgetting applies to it even if it had not begun.
            let mut unfinished = lease.next_turn().await?;
            follow_forgetting(lease, &mut history, unfinished.as_mut(), rider).await?;
        }
        if let Some(turn) = lease.next_turn().await?.filter(|turn| !turn.progress.is_answered) {
            self.worker.channel.print_line(&format!("[resuming: {}]", turn.own_words()));
            if let Some(question) = &turn.progress.question
                && lease.outbox().await?.is_empty()
            {
                self.worker.channel.print_line(&question.text);
            }
        }
        Ok(())
    }

    /// Takes over a format 1 thread named after `--user`, if the service's records agree that it was
    /// this rider who held it.
    async fn adopt_old_thread(&self, lease: &Lease<'_>, user: &str) -> Result<()> {
        let old = ThreadKey::private(Terminal::NAME, user);
        if old == self.thread {
            return Ok(());
        }
        let Some(found) = lease.unconfirmed_thread(&old).await? else { return Ok(()) };
        let is_theirs = match found.inbox.first() {
            // It would go on to write, so nothing less than proof will do.
            Some(unfinished) => self.service.has_counted_message(&unfinished.key).await,
            None => {
                let counted = found.past_turns.iter().filter(|past| past.turn.progress.is_counted);
                let profile = self.service.read_json(PROFILE_URI, &Span::default()).await;
                let total =
                    profile.unwrap_or_default().get("interactionCount").and_then(Value::as_u64);
                total.unwrap_or(0) >= counted.count() as u64
            }
        };
        if is_theirs {
            lease.adopt(&old).await?;
        }
        Ok(())
    }

    async fn until_remembered(&self) -> Result<()> {
        let job = self.job(JobTask::Remember { rider: self.thread.person.clone() });
        while self.worker.threads.is_running_or_due(&job).await? {
            sleep(MEMORY_POLL_INTERVAL).await;
        }
        Ok(())
    }

    async fn claim_thread(&self) -> Lease<'_> {
        self.worker.threads.claim_when_free(&self.job(JobTask::Answer)).await
    }

    fn job(&self, task: JobTask) -> Job {
        Job::new(&self.thread, &self.thread.person, task)
    }
}
