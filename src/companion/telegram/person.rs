//! One person's private chat: their waiting messages, answered in order.

use std::time::Duration;

use anyhow::Result;
use tokio::time::{Instant, timeout_at};

use super::{Bot, split};
use crate::companion::{
    channel::{Channel, Event, yes_or_no},
    servers::{Link, Route, Servers},
    threads::Turn,
};

const TIME_TO_CONFIRM: Duration = Duration::from_secs(600);
const THREAD_PREFIX: &str = "telegram:";

pub fn thread_of(id: i64) -> String {
    format!("{THREAD_PREFIX}{id}")
}

pub fn owner_of(thread: &str) -> Option<i64> {
    thread.strip_prefix(THREAD_PREFIX)?.parse().ok()
}

pub(super) struct Person<'a> {
    pub bot: &'a Bot,
    pub id: i64,
}

impl Person<'_> {
    /// Returns this person's id once nothing of theirs is waiting.
    pub async fn catch_up(self) -> Result<i64> {
        let Bot { flags, companion, api, outside, places, .. } = self.bot;
        let (endpoint, rider) = (flags.settings.endpoint.clone(), format!("tg-{}", self.id));
        let ours = Link::ours(Route::Service { endpoint, rider });
        let outside = if flags.tool_users.contains(&self.id) { outside.as_slice() } else { &[] };
        let servers = Servers { ours: &ours, outside };
        while let Some(mut turn) = companion.threads.waiting(&thread_of(self.id), 0)? {
            if !flags.admits(self.id) {
                // They may have been on the list when this turn began.
                turn.progress = Default::default();
                turn.end_with(format!(
                    "This bot is private. Its owner can let you in by your id, {}.",
                    self.id
                ));
            } else if turn.text.is_empty() {
                turn.progress.notices = vec!["I can only read text.".into()];
            } else {
                let _place = places.acquire().await?;
                tokio::select! {
                    responded = companion.respond(&mut turn, &servers, &self) => responded?,
                    never = api.keep_typing(self.id) => match never {},
                }
            }
            self.deliver(&mut turn).await?;
        }
        Ok(self.id)
    }

    async fn deliver(&self, turn: &mut Turn) -> Result<()> {
        let (threads, reply) = (&self.bot.companion.threads, turn.reply());
        for part in split::parts(&reply).into_iter().skip(turn.progress.parts_sent) {
            if !self.send(part).await {
                break;
            }
            turn.progress.parts_sent += 1;
            threads.save(turn)?;
        }
        threads.close(turn)
    }

    /// False if Telegram never will take it, as when the person has blocked the bot.
    async fn send(&self, text: &str) -> bool {
        let sent = self.bot.api.send(self.id, text).await;
        sent.inspect_err(|cause| tracing::warn!(%cause, "Telegram refused a message")).is_ok()
    }
}

impl Channel for Person<'_> {
    fn show(&self, event: Event<'_>) {
        if let Event::Trouble { what, .. } = event {
            tracing::warn!("{what}");
        }
    }

    async fn confirm(&self, question: &str) -> Result<bool> {
        let threads = &self.bot.companion.threads;
        // A yes that was sent before the question is not an answer to it.
        let asked_after = threads.newest_id()?;
        for part in split::parts(&format!("{question}\nAnswer yes or no.")) {
            if !self.send(part).await {
                return Ok(false);
            }
        }
        let deadline = Instant::now() + TIME_TO_CONFIRM;
        loop {
            let arrival = self.bot.arrivals.notified();
            if let Some(next) = threads.waiting(&thread_of(self.id), asked_after)? {
                let Some(answer) = yes_or_no(&next.text) else { return Ok(false) };
                threads.close(&next)?;
                return Ok(answer);
            }
            if timeout_at(deadline, arrival).await.is_err() {
                return Ok(false);
            }
        }
    }
}
