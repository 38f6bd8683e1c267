//! `telegram`: the companion as a Telegram bot, which long-polls for private messages.

mod api;
mod outgoing;
mod update;

use std::{convert::Infallible, time::Duration};

use anyhow::{Context, Result};
use clap::Args;
use serde_json::json;
use tokio::time::sleep;
use url::Url;

use super::bot::{Inbox, run_bot};
use crate::companion::{
    channel::{Channel, ChannelLimits, MediaLimits, OutgoingContent, SendError},
    media::DownloadError,
    message::{MediaReference, ThreadKey},
    settings::BotFlags,
    split::TextLimit,
    threads::OutgoingMessage,
    web::parse_url,
    worker::Admission,
};
use api::BotApi;

/// Telegram shows the sign of typing for five seconds.
const TYPING_INTERVAL: Duration = Duration::from_secs(4);
const PAUSE_AFTER_STORE_ERROR: Duration = Duration::from_secs(2);

#[derive(Args)]
pub struct TelegramCommand {
    /// From @BotFather
    #[arg(long, env = "TELEGRAM_BOT_TOKEN")]
    bot_token: Option<String>,
    /// The ids of the people who may talk to the bot, with commas between
    #[arg(long, env = "TELEGRAM_ALLOWED_USERS", value_delimiter = ',', value_parser = person_id)]
    allowed_users: Vec<String>,
    /// Let anyone talk to the bot, within a daily allowance
    #[arg(long, env = "TELEGRAM_OPEN")]
    open: bool,
    /// The ids of the people who may use the servers in COMPANION_MCP_CONFIG
    #[arg(long, env = "TELEGRAM_TOOL_USERS", value_delimiter = ',', value_parser = person_id)]
    tool_users: Vec<String>,
    /// The Bot API server
    #[arg(long, env = "TELEGRAM_API_URL", default_value = "https://api.telegram.org", value_parser = parse_url)]
    api_url: Url,
    #[command(flatten)]
    bot: BotFlags,
}

fn person_id(text: &str) -> Result<String, &'static str> {
    let id = text.trim().parse::<i64>();
    id.map(|id| id.to_string())
        .map_err(|_| "an id is a number, which the bot tells anyone it refuses")
}

impl TelegramCommand {
    pub async fn run(self, stop: impl Future<Output = ()>) -> Result<()> {
        let token = self.bot_token.context("set TELEGRAM_BOT_TOKEN to a token from @BotFather")?;
        let telegram = Telegram { api: BotApi::new(&self.api_url, &token)? };
        if !self.open && self.allowed_users.is_empty() {
            tracing::warn!(
                "TELEGRAM_ALLOWED_USERS is not set: everyone is refused, and told their id"
            );
        }
        let admission = Admission {
            allowed_people: self.allowed_users,
            is_open: self.open,
            tool_people: self.tool_users,
        };
        // Telegram lets only one process poll for a bot.
        let receive = async |inbox: Inbox| {
            inbox
                .poll_in_one_replica(telegram.api.bot_id(), async || telegram.poll(&inbox).await)
                .await
        };
        run_bot(&self.bot, &telegram, admission, receive, stop).await
    }
}

struct Telegram {
    api: BotApi,
}

impl Telegram {
    /// It is the next poll that confirms updates, and by then they are stored.
    async fn poll(&self, inbox: &Inbox) -> Result<()> {
        tracing::info!("polling Telegram");
        let mut offset = None;
        let mut username = None;
        loop {
            let updates = self.api.get_updates(offset, inbox.health()).await?;
            if username.is_none() && !updates.is_empty() {
                username = self.api.username().await;
            }
            // No older offset is kept: after a quiet week, Telegram picks the next id at random.
            offset = None;
            for update in updates {
                let Some(id) = update::id_of(&update) else { continue };
                let delivery_id = format!("{}:{id}", self.api.bot_id());
                if let Some(message) =
                    update::private_message(&update, delivery_id, username.as_deref())
                    && let Err(cause) = inbox.store(message).await
                {
                    tracing::warn!(%cause, "a message could not be stored, and will be fetched again");
                    inbox.health().record_receive(false);
                    sleep(PAUSE_AFTER_STORE_ERROR).await;
                    break;
                }
                offset = Some(id + 1);
            }
        }
    }
}

impl Channel for Telegram {
    const NAME: &'static str = "telegram";
    const TITLE: &'static str = "Telegram";
    const RIDER_PREFIX: &'static str = "tg-";
    const LIMITS: ChannelLimits = ChannelLimits {
        max_text: TextLimit::Utf16Units(4_096),
        shows_live_text: false,
        shows_formatting: true,
        media: MediaLimits {
            voice_note_bytes: Some(50 << 20),
            picture_bytes: Some(10 << 20),
            file_bytes: Some(50 << 20),
            sends_pins: true,
            sends_reactions: false,
        },
        how_to_confirm: "\nAnswer yes or no.",
        time_to_confirm: Some(Duration::from_secs(600)),
    };

    async fn send(
        &self,
        thread: &ThreadKey,
        _: &OutgoingMessage,
        content: OutgoingContent<'_>,
    ) -> Result<Option<String>, SendError> {
        let sent = outgoing::send(&self.api, chat_id(thread), content).await;
        sent.map(|()| None).map_err(|error| match error.status {
            Some(400 | 403 | 413) => SendError::Rejected { cause: error.description },
            _ => SendError::Transient { cause: error.description, wait: error.retry_after },
        })
    }

    async fn download(
        &self,
        reference: &MediaReference,
        max_bytes: usize,
    ) -> Result<Vec<u8>, DownloadError> {
        self.api.download(&reference.id, max_bytes).await
    }

    async fn show_typing(&self, thread: &ThreadKey, _: Option<&str>) -> Infallible {
        let typing = json!({ "chat_id": chat_id(thread), "action": "typing" });
        loop {
            let refusal = self.api.send("sendChatAction", &typing).await.err();
            let asked_to_wait = refusal.map(|error| error.retry_after).unwrap_or_default();
            sleep(asked_to_wait.max(TYPING_INTERVAL)).await;
        }
    }
}

/// The id of a private chat is that of the person.
fn chat_id(thread: &ThreadKey) -> i64 {
    thread.person.parse().unwrap_or_default()
}
