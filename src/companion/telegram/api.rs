//! Telegram's Bot API. The token is part of every address, so no error here may quote one.

use std::time::Duration;

use anyhow::{Result, bail, ensure};
use backon::{ExponentialBuilder, Retryable};
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use crate::companion::address;

const POLL_SECONDS: u64 = 30;
const UNTIL_IT_WORKS: ExponentialBuilder = ExponentialBuilder::new().without_max_times();

pub struct Api {
    http: reqwest::Client,
    base: Url,
    token: String,
}

#[derive(Deserialize)]
pub struct Update {
    pub update_id: i64,
    pub message: Option<Message>,
}

#[derive(Deserialize)]
pub struct Message {
    pub chat: Chat,
    pub text: Option<String>,
}

/// The id of a private chat is that of the person.
#[derive(Deserialize)]
pub struct Chat {
    pub id: i64,
    pub r#type: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Envelope {
    ok: bool,
    result: Value,
    description: String,
    parameters: Parameters,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Parameters {
    retry_after: u64,
}

struct Failure {
    status: Option<u16>,
    description: String,
    retry_after: Duration,
}

impl Api {
    pub fn new(base: &Url, token: &str) -> Result<Self> {
        let token = token.trim().to_owned();
        ensure!(token.contains(':'), "TELEGRAM_BOT_TOKEN must be as @BotFather gave it: ID:SECRET");
        let http = reqwest::Client::builder().timeout(Duration::from_secs(POLL_SECONDS + 15));
        Ok(Self { http: http.build()?, base: base.clone(), token })
    }

    pub fn bot_id(&self) -> &str {
        self.token.split(':').next().unwrap_or_default()
    }

    /// Waits for updates, and confirms all those below `offset`.
    pub async fn updates(&self, offset: Option<i64>) -> Result<Vec<Update>> {
        let mut body = json!({ "timeout": POLL_SECONDS, "allowed_updates": ["message"] });
        if let (Some(offset), Some(fields)) = (offset, body.as_object_mut()) {
            fields.insert("offset".into(), offset.into());
        }
        match self.persist("getUpdates", &body, &[401, 404]).await {
            Ok(updates) => Ok(serde_json::from_value(updates)?),
            Err(failure) => bail!("Telegram refused TELEGRAM_BOT_TOKEN: {}", failure.description),
        }
    }

    /// With no `parse_mode` the text stays text, and with no preview nobody fetches a link in it.
    pub async fn send(&self, chat: i64, text: &str) -> Result<()> {
        let preview = json!({ "is_disabled": true });
        let body = json!({ "chat_id": chat, "text": text, "link_preview_options": preview });
        match self.persist("sendMessage", &body, &[400, 403]).await {
            Ok(_) => Ok(()),
            Err(failure) => bail!("{}", failure.description),
        }
    }

    /// Never returns. Telegram shows the sign for five seconds.
    pub async fn keep_typing(&self, chat: i64) -> std::convert::Infallible {
        let body = json!({ "chat_id": chat, "action": "typing" });
        loop {
            let asked = self.post("sendChatAction", &body).await.err().map(|it| it.retry_after);
            tokio::time::sleep(asked.unwrap_or_default().max(Duration::from_secs(5))).await;
        }
    }

    /// Tries until it works, or until one of the `hopeless` statuses.
    async fn persist(
        &self,
        method: &str,
        body: &Value,
        hopeless: &[u16],
    ) -> Result<Value, Failure> {
        (|| self.post(method, body))
            .retry(UNTIL_IT_WORKS)
            .when(|failure| !failure.status.is_some_and(|status| hopeless.contains(&status)))
            .adjust(|failure, wait| Some(wait?.max(failure.retry_after)))
            .notify(|failure, wait| {
                let (cause, seconds) = (&failure.description, wait.as_secs());
                tracing::warn!(method, cause, seconds, "waiting to try Telegram again");
            })
            .await
    }

    async fn post(&self, method: &str, body: &Value) -> Result<Value, Failure> {
        let url = address::under(&self.base, [&format!("bot{}", self.token), method]);
        let response = self.http.post(url).json(body).send().await.map_err(|error| Failure {
            status: None,
            description: anyhow::Error::from(error.without_url()).root_cause().to_string(),
            retry_after: Duration::ZERO,
        })?;
        let status = response.status();
        let envelope: Envelope = response.json().await.unwrap_or_default();
        if envelope.ok {
            return Ok(envelope.result);
        }
        Err(Failure {
            status: Some(status.as_u16()),
            description: format!("{status} {}", envelope.description).replace(&self.token, "…"),
            retry_after: Duration::from_secs(envelope.parameters.retry_after),
        })
    }
}
