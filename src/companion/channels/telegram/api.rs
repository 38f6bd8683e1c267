//! Telegram's Bot API. The token is part of every address, so no error here may quote one.

use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use backon::{ExponentialBuilder, Retryable};
use reqwest::{RequestBuilder, multipart::Form};
use serde::{Deserialize, de::DeserializeOwned, de::IgnoredAny};
use serde_json::{Value, json, value::RawValue};
use url::Url;

use crate::companion::{
    health::ChannelHealth,
    media::{DownloadError, read_download},
    web::{client_without_redirects, url_under},
};

const POLL_SECONDS: u64 = 30;
const TIMEOUT: Duration = Duration::from_secs(POLL_SECONDS + 15);
/// For sending or fetching a file.
const TRANSFER_TIMEOUT: Duration = Duration::from_secs(120);
const UNTIL_IT_WORKS: ExponentialBuilder = ExponentialBuilder::new().without_max_times();

pub struct BotApi {
    http: reqwest::Client,
    base_url: Url,
    token: String,
}

pub struct BotApiError {
    /// `None` if no answer came.
    pub status: Option<u16>,
    pub description: String,
    pub retry_after: Duration,
}

#[derive(Deserialize)]
struct BotApiResponse<T> {
    ok: bool,
    result: Option<T>,
    #[serde(default)]
    description: String,
    parameters: Option<ResponseParameters>,
}

#[derive(Deserialize)]
struct ResponseParameters {
    retry_after: Option<u32>,
}

#[derive(Deserialize)]
struct BotUser {
    username: String,
}

#[derive(Deserialize)]
struct FileLocation {
    file_path: String,
}

impl BotApi {
    pub fn new(base_url: &Url, token: &str) -> Result<Self> {
        let token = token.trim().to_owned();
        ensure!(token.contains(':'), "TELEGRAM_BOT_TOKEN must be as @BotFather gave it: ID:SECRET");
        let http = client_without_redirects(TIMEOUT)?;
        Ok(Self { http, base_url: base_url.clone(), token })
    }

    pub fn bot_id(&self) -> &str {
        self.token.split(':').next().unwrap_or_default()
    }

    /// Waits for updates, and confirms all those below `offset`. It fails only for a wrong token.
    ///
    /// Each update is left unparsed, so that one which cannot be read does not hide the others.
    pub async fn get_updates(
        &self,
        offset: Option<i64>,
        health: &ChannelHealth,
    ) -> Result<Vec<Box<RawValue>>> {
        let mut body = json!({ "timeout": POLL_SECONDS, "allowed_updates": ["message"] });
        if let (Some(offset), Some(fields)) = (offset, body.as_object_mut()) {
            fields.insert("offset".into(), offset.into());
        }
        let attempt = || self.call("getUpdates", &body);
        let updates = attempt
            .retry(UNTIL_IT_WORKS)
            .when(|error| !matches!(error.status, Some(401 | 404)))
            .adjust(|error, backoff| Some(backoff?.max(error.retry_after)))
            .notify(|error, wait| {
                health.record_receive(false);
                let cause = &error.description;
                tracing::warn!(cause, seconds = wait.as_secs(), "waiting to try Telegram again");
            })
            .await;
        health.record_receive(updates.is_ok());
        updates
            .map_err(|error| anyhow!("Telegram refused TELEGRAM_BOT_TOKEN: {}", error.description))
    }

    /// `None` if Telegram does not say.
    pub async fn username(&self) -> Option<String> {
        self.call::<BotUser>("getMe", &json!({})).await.ok().map(|bot| bot.username)
    }

    /// Calls a method whose result is of no use.
    pub async fn send(&self, method: &str, body: &Value) -> Result<(), BotApiError> {
        self.call::<IgnoredAny>(method, body).await.map(drop)
    }

    pub async fn upload(&self, method: &str, form: Form) -> Result<(), BotApiError> {
        let request = self.post(method).timeout(TRANSFER_TIMEOUT).multipart(form);
        self.result_of::<IgnoredAny>(request).await.map(drop)
    }

    /// Whatever path Telegram gives is taken to be under its own address.
    pub async fn download(
        &self,
        file_id: &str,
        max_bytes: usize,
    ) -> Result<Vec<u8>, DownloadError> {
        let located = self.call::<FileLocation>("getFile", &json!({ "file_id": file_id })).await;
        let location = located.map_err(|error| match error.status {
            Some(400) if error.description.contains("too big") => DownloadError::TooLarge,
            None | Some(429 | 500..) => DownloadError::Transient { cause: error.description },
            _ => DownloadError::Unavailable { cause: error.description },
        })?;
        let bot = format!("bot{}", self.token);
        let mut segments = vec!["file", &bot];
        segments.extend(location.file_path.split('/'));
        let request = self.http.get(url_under(&self.base_url, &segments)).timeout(TRANSFER_TIMEOUT);
        read_download(request.send().await?, max_bytes).await
    }

    async fn call<T: DeserializeOwned>(
        &self,
        method: &str,
        body: &Value,
    ) -> Result<T, BotApiError> {
        self.result_of(self.post(method).json(body)).await
    }

    fn post(&self, method: &str) -> RequestBuilder {
        self.http.post(url_under(&self.base_url, &[&format!("bot{}", self.token), method]))
    }

    async fn result_of<T: DeserializeOwned>(
        &self,
        request: RequestBuilder,
    ) -> Result<T, BotApiError> {
        let response = request.send().await.map_err(|error| BotApiError {
            status: None,
            description: anyhow::Error::from(error.without_url()).root_cause().to_string(),
            retry_after: Duration::ZERO,
        })?;
        let status = response.status();
        let text = response.text().await.unwrap_or_default();

        let (description, parameters) = match serde_json::from_str(&text) {
            Ok(BotApiResponse { ok: true, result: Some(result), .. }) => return Ok(result),
            Ok(refusal) => (refusal.description, refusal.parameters),
            Err(_) => (String::new(), None),
        };
        let retry_after = parameters.and_then(|parameters| parameters.retry_after).unwrap_or(0);
        Err(BotApiError {
            status: Some(status.as_u16()),
            description: format!("{status} {description}").replace(&self.token, "…"),
            retry_after: Duration::from_secs(retry_after.into()),
        })
    }
}
