//! WhatsApp's Cloud API. Its errors may quote a phone number or a token, so only their codes are kept.

use std::time::Duration;

use anyhow::Result;
use reqwest::{RequestBuilder, StatusCode, multipart::Form};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use url::Url;

use crate::companion::{
    channel::SendError,
    media::{DownloadError, MediaFile, read_download},
    web::{client_without_redirects, url_under},
};

const TIMEOUT: Duration = Duration::from_secs(30);
/// For sending or fetching a file.
const TRANSFER_TIMEOUT: Duration = Duration::from_secs(120);
/// Where Meta keeps the files that people send.
const MEDIA_ORIGIN: &str = "https://lookaside.fbsbx.com";
const TOO_MANY_FOR_ONE_PERSON: i64 = 131_056;

pub struct CloudApi {
    http: reqwest::Client,
    base_url: Url,
    token: String,
    phone_number_id: String,
}

pub enum CloudApiError {
    NoAnswer { cause: String },
    Refused { status: StatusCode, code: Option<i64> },
}

#[derive(Deserialize)]
struct ErrorResponse {
    error: ErrorCode,
}

#[derive(Deserialize)]
pub struct ErrorCode {
    pub code: i64,
}

#[derive(Deserialize)]
struct MessageResponse {
    #[serde(default)]
    messages: Vec<ObjectId>,
}

#[derive(Deserialize)]
struct ObjectId {
    id: String,
}

#[derive(Deserialize)]
struct MediaLocation {
    url: String,
}

impl CloudApi {
    pub fn new(base_url: Url, token: String, phone_number_id: &str) -> Result<Self> {
        let http = client_without_redirects(TIMEOUT)?;
        Ok(Self { http, base_url, token, phone_number_id: phone_number_id.to_owned() })
    }

    /// Returns the id of the message, if the body was one.
    pub async fn post_message(&self, body: &Value) -> Result<Option<String>, CloudApiError> {
        let mut response: MessageResponse = self.call(self.post("messages").json(body)).await?;
        Ok(response.messages.pop().map(|message| message.id))
    }

    /// Returns the file's id.
    pub async fn upload(
        &self,
        file: &MediaFile,
        media_type: &str,
    ) -> Result<String, CloudApiError> {
        let file = MediaFile { media_type: media_type.to_owned(), ..file.clone() };
        let form = Form::new()
            .text("messaging_product", "whatsapp")
            .text("type", file.media_type.clone())
            .part("file", file.form_part());
        let request = self.post("media").timeout(TRANSFER_TIMEOUT).multipart(form);
        self.call::<ObjectId>(request).await.map(|uploaded| uploaded.id)
    }

    /// The file's address lasts five minutes, so it is asked for only now.
    pub async fn download(
        &self,
        media_id: &str,
        max_bytes: usize,
    ) -> Result<Vec<u8>, DownloadError> {
        let request = self.http.get(url_under(&self.base_url, &[media_id]));
        let location: MediaLocation = self.call(request).await?;
        let Some(url) = Url::parse(&location.url).ok().filter(|url| self.may_have_token(url))
        else {
            let cause = "its address is not one of WhatsApp's own".to_owned();
            return Err(DownloadError::Unavailable { cause });
        };
        let request = self.http.get(url).bearer_auth(&self.token).timeout(TRANSFER_TIMEOUT);
        read_download(request.send().await?, max_bytes).await
    }

    fn may_have_token(&self, url: &Url) -> bool {
        url.origin() == self.base_url.origin() || url.origin().ascii_serialization() == MEDIA_ORIGIN
    }

    fn post(&self, edge: &str) -> RequestBuilder {
        self.http.post(url_under(&self.base_url, &[&self.phone_number_id, edge]))
    }

    async fn call<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T, CloudApiError> {
        let response = request.bearer_auth(&self.token).send().await?;
        let status = response.status();
        if status.is_success() {
            return Ok(response.json().await?);
        }
        let code = response.json::<ErrorResponse>().await.ok().map(|body| body.error.code);
        Err(CloudApiError::Refused { status, code })
    }
}

impl CloudApiError {
    pub fn into_send_error(self, failed_attempts: u32) -> SendError {
        let cause = self.cause();
        match self {
            // This is the wait that Meta asks for.
            Self::Refused { code: Some(TOO_MANY_FOR_ONE_PERSON), .. } => {
                let wait = Duration::from_secs(4_u64.pow(failed_attempts.min(4)));
                SendError::Transient { cause, wait }
            }
            error if error.may_pass() => SendError::Transient { cause, wait: Duration::ZERO },
            _ => SendError::Rejected { cause },
        }
    }

    /// Most errors come with status 400, so it is the code that tells. A reply also waits for the
    /// operator to mend the token or the account.
    fn may_pass(&self) -> bool {
        let Self::Refused { status, code } = self else { return true };
        match code {
            Some(4 | 80_007 | 130_429 | 131_048 | TOO_MANY_FOR_ONE_PERSON) => true,
            Some(1 | 2 | 131_000 | 131_016 | 131_057 | 133_004) => true,
            Some(0 | 3 | 10 | 190 | 200..=299 | 368 | 131_005 | 131_031 | 131_042) => true,
            Some(_) => status.is_server_error() || *status == StatusCode::TOO_MANY_REQUESTS,
            // It is not the API that answered, but something on the way there.
            None => !matches!(status.as_u16(), 400 | 413),
        }
    }

    fn cause(&self) -> String {
        match self {
            Self::NoAnswer { cause } => cause.clone(),
            Self::Refused { status, code: None } => status.to_string(),
            Self::Refused { status, code: Some(code) } => format!("{status}, {}", explain(*code)),
        }
    }
}

/// An error's code, with its meaning if an operator is likely to meet it.
pub fn explain(code: i64) -> String {
    let meaning = match code {
        0 | 190 => "WHATSAPP_TOKEN is wrong or has expired",
        3 | 10 | 200..=299 | 131_005 => "WHATSAPP_TOKEN lacks a permission",
        4 | 80_007 | 130_429 | 131_048 => "the number's rate limit is reached",
        TOO_MANY_FOR_ONE_PERSON => "the rate limit for one person is reached",
        131_026 => "the person cannot be reached",
        131_030 => "the person is not among the test number's recipients",
        131_047 => "the person last wrote more than 24 hours ago",
        _ => return format!("error {code}"),
    };
    format!("error {code}: {meaning}")
}

impl From<reqwest::Error> for CloudApiError {
    fn from(error: reqwest::Error) -> Self {
        let cause = anyhow::Error::from(error.without_url()).root_cause().to_string();
        Self::NoAnswer { cause }
    }
}

impl From<CloudApiError> for DownloadError {
    fn from(error: CloudApiError) -> Self {
        let cause = error.cause();
        if error.may_pass() { Self::Transient { cause } } else { Self::Unavailable { cause } }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_token_is_for_the_api_and_metas_host_of_files_alone() {
        let base_url = Url::parse("https://api.example/v25.0").unwrap();
        let api = CloudApi::new(base_url, "token".into(), "1").unwrap();
        for (url, is_allowed) in [
            ("https://api.example/file", true),
            ("https://lookaside.fbsbx.com/whatsapp_business/attachments/?mid=1", true),
            ("http://lookaside.fbsbx.com/", false),
            ("https://lookaside.fbsbx.com.example/", false),
            ("https://lookaside.fbsbx.com@other.example/", false),
            ("https://api.example:8443/", false),
        ] {
            assert_eq!(api.may_have_token(&Url::parse(url).unwrap()), is_allowed, "{url}");
        }
    }
}
