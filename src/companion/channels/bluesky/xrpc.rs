//! XRPC, the form that every request to Bluesky takes: its addresses, answers and errors.

use std::{fmt, time::Duration};

use jiff::Timestamp;
use reqwest::{RequestBuilder, StatusCode, header::HeaderMap};
use serde::{Deserialize, de::DeserializeOwned};
use url::Url;

use crate::companion::{channel::SendError, media::read_body, web::url_under};

const MAX_ANSWER_BYTES: usize = 16 << 20;
const MAX_WAIT_SECONDS: i64 = 24 * 60 * 60;

/// It leaves out the server's own message, which may quote a post.
#[derive(Debug, thiserror::Error)]
pub enum XrpcError {
    Refused {
        status: StatusCode,
        /// Such as `InvalidSwap`.
        name: String,
        retry_after: Duration,
    },
    /// The handle or the password is wrong, so trying again is of no use.
    LoginRefused { name: String },
    /// No answer came that could be read, or the login could not be had.
    Unavailable { cause: String, retry_after: Duration },
}

#[derive(Default, Deserialize)]
struct XrpcErrorBody {
    error: String,
}

impl XrpcError {
    pub fn unavailable(cause: impl ToString) -> Self {
        Self::Unavailable { cause: cause.to_string(), retry_after: Duration::ZERO }
    }

    pub fn is(&self, wanted: &str) -> bool {
        matches!(self, Self::Refused { name, .. } if name == wanted)
    }

    pub fn has_status(&self, statuses: &[u16]) -> bool {
        matches!(self, Self::Refused { status, .. } if statuses.contains(&status.as_u16()))
    }

    /// Bluesky says so with 400, not 401.
    pub fn is_about_token(&self) -> bool {
        self.is("ExpiredToken") || self.is("InvalidToken")
    }

    pub fn retry_after(&self) -> Duration {
        match self {
            Self::Refused { retry_after, .. } | Self::Unavailable { retry_after, .. } => {
                *retry_after
            }
            Self::LoginRefused { .. } => Duration::ZERO,
        }
    }
}

impl fmt::Display for XrpcError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Refused { status, name, .. } => write!(formatter, "{status} {name}"),
            Self::LoginRefused { name } => {
                write!(formatter, "Bluesky refused BLUESKY_HANDLE and BLUESKY_APP_PASSWORD: {name}")
            }
            Self::Unavailable { cause, .. } => formatter.write_str(cause),
        }
    }
}

impl From<reqwest::Error> for XrpcError {
    fn from(error: reqwest::Error) -> Self {
        Self::unavailable(anyhow::Error::from(error.without_url()).root_cause())
    }
}

impl From<XrpcError> for SendError {
    fn from(error: XrpcError) -> Self {
        let cause = error.to_string();
        match error.has_status(&[400, 413]) && !error.is_about_token() {
            true => Self::Rejected { cause },
            false => Self::Transient { cause, wait: error.retry_after() },
        }
    }
}

pub fn method_url(server: &Url, method: &str) -> Url {
    url_under(server, &["xrpc", method])
}

pub async fn answer_to<T: DeserializeOwned>(request: RequestBuilder) -> Result<T, XrpcError> {
    let response = request.send().await?;
    let status = response.status();
    let retry_after = match status {
        StatusCode::TOO_MANY_REQUESTS => time_to_reset(response.headers()).unwrap_or_default(),
        _ => Duration::ZERO,
    };
    let body = read_body(response, MAX_ANSWER_BYTES).await?.unwrap_or_default();
    if status.is_success() {
        let unreadable = |_| XrpcError::unavailable("its answer could not be read");
        return serde_json::from_slice(&body).map_err(unreadable);
    }
    let XrpcErrorBody { error: name } = serde_json::from_slice(&body).unwrap_or_default();
    Err(XrpcError::Refused { status, name, retry_after })
}

/// `ratelimit-reset` is a time, in seconds since 1970.
fn time_to_reset(headers: &HeaderMap) -> Option<Duration> {
    let number = |name| headers.get(name)?.to_str().ok()?.parse::<i64>().ok();
    let until_reset = || number("ratelimit-reset")?.checked_sub(Timestamp::now().as_second());
    let seconds = number("retry-after").or_else(until_reset)?;
    Some(Duration::from_secs(seconds.clamp(0, MAX_WAIT_SECONDS).unsigned_abs()))
}
