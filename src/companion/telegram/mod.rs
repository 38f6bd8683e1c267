//! `telegram`: the companion as a bot. One loop stores what arrives, and another answers it.

mod api;
mod identity;
mod person;
mod split;

use std::collections::HashSet;

use anyhow::{Context, Result};
use clap::Args;
use futures_util::{StreamExt, future::join_all, stream::FuturesUnordered};
use tokio::sync::{Notify, Semaphore};
use url::Url;

use super::{Companion, address, servers::Link, settings::Settings};
use crate::telemetry::traces;
use api::{Api, Update};
use person::Person;

const TURNS_AT_ONCE: usize = 16;

#[derive(Args)]
pub struct Telegram {
    /// From @BotFather
    #[arg(long, env = "TELEGRAM_BOT_TOKEN")]
    bot_token: Option<String>,
    /// The ids of the people who may talk to the bot, with commas between
    #[arg(long, env = "TELEGRAM_ALLOWED_USERS", value_delimiter = ',', value_parser = person_id)]
    allowed_users: Vec<i64>,
    /// Let anyone talk to the bot, at your model's expense
    #[arg(long, env = "TELEGRAM_OPEN")]
    open: bool,
    /// The ids of the people who may use the servers in COMPANION_MCP_CONFIG
    #[arg(long, env = "TELEGRAM_TOOL_USERS", value_delimiter = ',', value_parser = person_id)]
    tool_users: Vec<i64>,
    /// The Bot API server
    #[arg(long, env = "TELEGRAM_API_URL", default_value = "https://api.telegram.org", value_parser = address::parse)]
    api_url: Url,
    #[command(flatten)]
    settings: Settings,
}

fn person_id(text: &str) -> Result<i64, &'static str> {
    text.trim().parse().map_err(|_| "an id is a number, which the bot tells anyone it refuses")
}

struct Bot {
    flags: Telegram,
    companion: Companion,
    api: Api,
    outside: Vec<Link>,
    arrivals: Notify,
    places: Semaphore,
}

impl Telegram {
    /// A turn that `stop` cuts short is resumed by the next run.
    pub async fn run(self, stop: impl Future<Output = ()>) -> Result<()> {
        let token =
            self.bot_token.as_ref().context("set TELEGRAM_BOT_TOKEN to a token from @BotFather")?;
        let api = Api::new(&self.api_url, token)?;
        let companion = self.settings.companion(Some("telegram"))?;
        let outside = self.settings.outside_servers()?;
        if !self.open && self.allowed_users.is_empty() {
            tracing::warn!(
                "TELEGRAM_ALLOWED_USERS is not set: everyone is refused, and told their id"
            );
        }
        let (arrivals, places) = (Notify::new(), Semaphore::new(TURNS_AT_ONCE));
        let bot = Bot { flags: self, companion, api, outside, arrivals, places };
        let _traces = traces::init("trickbook-companion")?;
        let serve = async {
            identity::check(&bot.flags.settings.endpoint).await?;
            tracing::info!("polling Telegram");
            tokio::try_join!(bot.receive(), bot.answer()).map(drop)
        };
        let outcome = tokio::select! {
            outcome = serve => outcome,
            () = stop => Ok(()),
        };
        join_all(bot.outside.iter().map(Link::close)).await;
        outcome
    }

    fn admits(&self, person: i64) -> bool {
        self.open || self.allowed_users.contains(&person)
    }
}

impl Bot {
    /// It is the next poll that confirms updates, and by then they are stored.
    async fn receive(&self) -> Result<()> {
        let mut offset = None;
        loop {
            let updates = self.api.updates(offset).await?;
            // No older offset is kept: after a quiet week, Telegram picks the next id at random.
            offset = updates.last().map(|update| update.update_id + 1);
            for Update { update_id, message } in updates {
                let Some(message) = message.filter(|it| it.chat.r#type == "private") else {
                    continue;
                };
                let person = message.chat.id;
                // A stranger is owed a refusal, but their words are not ours to keep.
                let text = message.text.filter(|_| self.flags.admits(person)).unwrap_or_default();
                let origin = format!("telegram:{}:{update_id}", self.api.bot_id());
                self.companion.threads.receive(&person::thread_of(person), Some(&origin), &text)?;
            }
            self.arrivals.notify_waiters();
        }
    }

    /// People are answered side by side, so that one slow turn holds up nobody else.
    async fn answer(&self) -> Result<()> {
        let (mut busy, mut conversations) = (HashSet::new(), FuturesUnordered::new());
        loop {
            let arrival = self.arrivals.notified();
            let threads = self.companion.threads.with_waiting_turns()?;
            for id in threads.iter().filter_map(|thread| person::owner_of(thread)) {
                if busy.insert(id) {
                    conversations.push(Person { bot: self, id }.catch_up());
                }
            }
            tokio::select! {
                () = arrival => {}
                Some(finished) = conversations.next() => { busy.remove(&finished?); }
            }
        }
    }
}
