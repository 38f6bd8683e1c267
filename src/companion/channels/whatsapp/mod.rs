//! `whatsapp`: the companion on WhatsApp's Cloud API, which delivers messages to a webhook.

mod api;
mod delivery;
mod markup;
mod message;
mod outgoing;
mod person;
mod webhook;

use std::{convert::Infallible, time::Duration};

use anyhow::{Result, bail, ensure};
use clap::Args;
use serde_json::json;
use tokio::time::sleep;
use url::Url;

use super::bot::{Inbox, run_bot};
use crate::{
    companion::{
        channel::{Channel, ChannelLimits, MediaLimits, OutgoingContent, SendError},
        media::DownloadError,
        message::{MediaReference, ThreadKey},
        settings::BotFlags,
        split::TextLimit,
        threads::OutgoingMessage,
        web::parse_url,
        worker::Admission,
    },
    serving,
};
use api::CloudApi;
use person::parse_listed_id;
use webhook::Webhook;

/// WhatsApp shows the sign of typing for 25 seconds.
const TYPING_INTERVAL: Duration = Duration::from_secs(20);

#[derive(Args)]
pub struct WhatsAppCommand {
    /// A system user's access token
    #[arg(long, env = "WHATSAPP_TOKEN")]
    access_token: Option<String>,
    /// The id that Meta gives the bot's number, which is not the number itself
    #[arg(long, env = "WHATSAPP_PHONE_NUMBER_ID")]
    phone_number_id: Option<String>,
    /// The Meta app's secret, with which deliveries are signed
    #[arg(long, env = "WHATSAPP_APP_SECRET")]
    app_secret: Option<String>,
    /// Words of your choosing, which you also give Meta with the webhook's address
    #[arg(long, env = "WHATSAPP_VERIFY_TOKEN")]
    verify_token: Option<String>,
    /// For /webhook; 0 picks a free port
    #[arg(long, env = "WHATSAPP_PORT", default_value_t = 9103)]
    webhook_port: u16,
    /// The phone numbers or user ids of the people who may talk to the bot, with commas between
    #[arg(long, env = "WHATSAPP_ALLOWED_USERS", value_delimiter = ',', value_parser = parse_listed_id)]
    allowed_users: Vec<String>,
    /// Let anyone talk to the bot, within a daily allowance
    #[arg(long, env = "WHATSAPP_OPEN")]
    open: bool,
    /// The phone numbers or user ids of the people who may use the servers in COMPANION_MCP_CONFIG
    #[arg(long, env = "WHATSAPP_TOOL_USERS", value_delimiter = ',', value_parser = parse_listed_id)]
    tool_users: Vec<String>,
    /// The Cloud API, with its version
    #[arg(long, env = "WHATSAPP_API_URL", default_value = "https://graph.facebook.com/v25.0", value_parser = parse_url)]
    api_url: Url,
    #[command(flatten)]
    bot: BotFlags,
}

impl WhatsAppCommand {
    pub async fn run(self, stop: impl Future<Output = ()>) -> Result<()> {
        let access_token = required(self.access_token, "WHATSAPP_TOKEN")?;
        let phone_number_id = required(self.phone_number_id, "WHATSAPP_PHONE_NUMBER_ID")?;
        let app_secret = required(self.app_secret, "WHATSAPP_APP_SECRET")?;
        let verify_token = required(self.verify_token, "WHATSAPP_VERIFY_TOKEN")?;
        ensure!(
            phone_number_id.chars().all(|character| character.is_ascii_alphanumeric()),
            "WHATSAPP_PHONE_NUMBER_ID must be the id that Meta gives the number, not the number"
        );
        let whatsapp =
            WhatsApp { api: CloudApi::new(self.api_url, access_token, &phone_number_id)? };
        if !self.open && self.allowed_users.is_empty() {
            tracing::warn!(
                "WHATSAPP_ALLOWED_USERS is not set: everyone is refused, and told their id"
            );
        }
        let admission = Admission {
            allowed_people: self.allowed_users,
            is_open: self.open,
            tool_people: self.tool_users,
        };
        let listener = serving::listen(self.bot.host, self.webhook_port, "WHATSAPP_PORT").await?;
        let receive = async |inbox: Inbox| {
            Webhook { inbox, app_secret, verify_token, phone_number_id }.serve(listener).await
        };
        run_bot(&self.bot, &whatsapp, admission, receive, stop).await
    }
}

/// An empty secret would let anyone sign a delivery.
fn required(value: Option<String>, name: &str) -> Result<String> {
    match value.as_deref().map(str::trim) {
        None | Some("") => bail!("set {name}; `trickbook-mcp whatsapp --help` says what it is"),
        Some(value) => Ok(value.to_owned()),
    }
}

struct WhatsApp {
    api: CloudApi,
}

impl Channel for WhatsApp {
    const NAME: &'static str = "whatsapp";
    const TITLE: &'static str = "WhatsApp";
    const RIDER_PREFIX: &'static str = "wa-";
    const LIMITS: ChannelLimits = ChannelLimits {
        // This leaves room for the markers of styles and the addresses of links.
        max_text: TextLimit::Utf16Units(outgoing::MAX_TEXT_UNITS - 300),
        shows_live_text: false,
        shows_formatting: true,
        media: MediaLimits {
            voice_note_bytes: Some(16_000_000),
            picture_bytes: Some(5_000_000),
            file_bytes: Some(100_000_000),
            sends_pins: true,
            sends_reactions: false,
        },
        how_to_confirm: "\nAnswer yes or no.",
        time_to_confirm: Some(Duration::from_secs(600)),
    };

    async fn send(
        &self,
        thread: &ThreadKey,
        message: &OutgoingMessage,
        content: OutgoingContent<'_>,
    ) -> Result<Option<String>, SendError> {
        match outgoing::send(&self.api, &thread.person, content).await {
            Ok(message_id) => Ok(message_id.as_deref().map(delivery::delivery_id_of)),
            Err(error) => Err(error.into_send_error(message.failed_attempts)),
        }
    }

    async fn download(
        &self,
        reference: &MediaReference,
        max_bytes: usize,
    ) -> Result<Vec<u8>, DownloadError> {
        self.api.download(&reference.id, max_bytes).await
    }

    /// The same request marks the message as read.
    async fn show_typing(&self, _: &ThreadKey, message_id: Option<&str>) -> Infallible {
        let typing = json!({
            "messaging_product": "whatsapp", "status": "read", "message_id": message_id,
            "typing_indicator": { "type": "text" },
        });
        loop {
            let _ = self.api.post_message(&typing).await;
            sleep(TYPING_INTERVAL).await;
        }
    }
}
