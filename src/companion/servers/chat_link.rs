//! The service's route for linking a chat to an account. It is plain HTTP and not a tool, so that
//! no model can reach it.

use std::time::Duration;

use backon::{ConstantBuilder, Retryable};
use reqwest::{Method, StatusCode};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::{client::Endpoint, domain::Scope};

/// Both requests are safe to repeat.
const RETRIES: ConstantBuilder =
    ConstantBuilder::new().with_delay(Duration::from_secs(1)).with_max_times(2);

pub struct ChatLinkRoute<'a> {
    pub endpoint: &'a Endpoint,
    /// The chat's own rider, whichever account it is linked to.
    pub rider: &'a str,
}

/// What a code gives.
#[derive(Deserialize)]
pub struct LinkOffer {
    pub account: String,
    pub scope: Scope,
}

/// Its text is for the rider.
#[derive(Debug, thiserror::Error)]
pub enum ChatLinkError {
    #[error("{0}")]
    Refused(String),
    #[error("TrickBook cannot be reached just now. Send that again shortly.")]
    Unavailable,
}

#[derive(Deserialize)]
struct ErrorBody {
    error: String,
}

impl ChatLinkRoute<'_> {
    /// Asks whose code it is, and leaves it unused.
    pub async fn look_up(&self, code: &str) -> Result<LinkOffer, ChatLinkError> {
        self.send(Method::POST, json!({ "code": code })).await
    }

    pub async fn link(&self, code: &str) -> Result<LinkOffer, ChatLinkError> {
        self.send(Method::POST, json!({ "code": code, "confirm": true })).await
    }

    pub async fn unlink(&self) -> Result<(), ChatLinkError> {
        self.send::<Value>(Method::DELETE, json!({})).await.map(drop)
    }

    async fn send<T: DeserializeOwned>(
        &self,
        method: Method,
        body: Value,
    ) -> Result<T, ChatLinkError> {
        let attempt = || self.send_once(method.clone(), &body);
        attempt.retry(RETRIES).when(|error| matches!(error, ChatLinkError::Unavailable)).await
    }

    async fn send_once<T: DeserializeOwned>(
        &self,
        method: Method,
        body: &Value,
    ) -> Result<T, ChatLinkError> {
        let request =
            self.endpoint.request(method, "chat-link", self.rider).map_err(unavailable)?;
        let response = request.json(body).send().await.map_err(unavailable)?;
        let status = response.status();
        if status.is_success() {
            return response.json().await.map_err(unavailable);
        }
        // A 401 is about the bot's own token, which the rider can do nothing about.
        if status.is_server_error() || status == StatusCode::UNAUTHORIZED {
            tracing::warn!(status = status.as_u16(), "the service refused a request about a link");
            return Err(ChatLinkError::Unavailable);
        }
        let refusal: ErrorBody = response.json().await.map_err(unavailable)?;
        Err(ChatLinkError::Refused(refusal.error))
    }
}

fn unavailable(error: reqwest::Error) -> ChatLinkError {
    tracing::warn!(cause = %error.without_url(), "could not ask the service about a link");
    ChatLinkError::Unavailable
}
