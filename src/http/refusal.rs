//! A request that is turned away before it reaches MCP.

use axum::{
    Json,
    http::{
        HeaderMap, HeaderValue, StatusCode,
        header::{RETRY_AFTER, WWW_AUTHENTICATE},
    },
    response::{IntoResponse, Response},
};
use serde_json::json;

pub struct Refusal {
    pub status: StatusCode,
    pub message: String,
    pub challenge: Option<String>,
}

impl Refusal {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, message: message.into(), challenge: None }
    }

    pub fn bad_request(message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let code = match self.status {
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => "unauthenticated",
            StatusCode::PAYLOAD_TOO_LARGE => "limit_exceeded",
            StatusCode::SERVICE_UNAVAILABLE => "unavailable",
            _ => "invalid_argument",
        };
        let body = Json(json!({ "error": self.message, "code": code }));
        let mut response = (self.status, body).into_response();
        if let Some(challenge) = self.challenge.and_then(|it| HeaderValue::try_from(it).ok()) {
            response.headers_mut().insert(WWW_AUTHENTICATE, challenge);
        }
        if self.status == StatusCode::SERVICE_UNAVAILABLE {
            response.headers_mut().insert(RETRY_AFTER, 1.into());
        }
        response
    }
}

/// A header that may be absent, but not repeated: two parties could each trust a different copy.
pub fn single<'a>(headers: &'a HeaderMap, name: &str) -> Result<Option<&'a str>, Refusal> {
    let mut values = headers.get_all(name).iter();
    match (values.next().map(|value| str::from_utf8(value.as_bytes())), values.next()) {
        (None, _) => Ok(None),
        (Some(Ok(value)), None) => Ok(Some(value)),
        (Some(Err(_)), None) => {
            Err(Refusal::bad_request(format!("The {name} header is not UTF-8.")))
        }
        (Some(_), Some(_)) => Err(Refusal::bad_request(format!("The {name} header is repeated."))),
    }
}
