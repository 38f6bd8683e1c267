//! The answer to a request that is turned away before it reaches MCP, and why it was.

use axum::{
    Json,
    http::{
        HeaderValue, StatusCode,
        header::{RETRY_AFTER, WWW_AUTHENTICATE},
    },
    response::{IntoResponse, Response},
};
use serde_json::json;
use strum::{IntoStaticStr, VariantArray};

use crate::domain::{Code, Failure};

/// Its name in snake case labels a metric and a log line. docs/operations.md lists them.
#[derive(Clone, Copy, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum RefusalReason {
    HostNotAllowed,
    OriginNotAllowed,
    UnexpectedProxy,
    NoToken,
    MalformedToken,
    /// It is not one that we issued, or it has been revoked.
    UnknownToken,
    ExpiredToken,
    TokenNotYetValid,
    BadSignature,
    WrongIssuer,
    WrongAudience,
    MissingClaim,
    InsufficientScope,
    /// The caller is known, and may not do this whatever its scope.
    NotPermitted,
    KeysUnavailable,
    StoreUnavailable,
    Overloaded,
    RateLimited,
    BadRequest,
    BodyTooLarge,
    BodyTooSlow,
    NotFound,
    Conflict,
    Internal,
}

impl RefusalReason {
    pub fn status(self) -> StatusCode {
        match self {
            Self::NoToken
            | Self::MalformedToken
            | Self::UnknownToken
            | Self::ExpiredToken
            | Self::TokenNotYetValid
            | Self::BadSignature
            | Self::WrongIssuer
            | Self::WrongAudience
            | Self::MissingClaim => StatusCode::UNAUTHORIZED,
            Self::HostNotAllowed
            | Self::OriginNotAllowed
            | Self::UnexpectedProxy
            | Self::InsufficientScope
            | Self::NotPermitted => StatusCode::FORBIDDEN,
            // A 401 would make a host throw a good token away.
            Self::KeysUnavailable | Self::StoreUnavailable | Self::Overloaded => {
                StatusCode::SERVICE_UNAVAILABLE
            }
            Self::RateLimited => StatusCode::TOO_MANY_REQUESTS,
            Self::BadRequest => StatusCode::BAD_REQUEST,
            Self::BodyTooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Self::BodyTooSlow => StatusCode::REQUEST_TIMEOUT,
            Self::NotFound => StatusCode::NOT_FOUND,
            Self::Conflict => StatusCode::CONFLICT,
            Self::Internal => StatusCode::INTERNAL_SERVER_ERROR,
        }
    }
}

pub struct Refusal {
    pub reason: RefusalReason,
    /// It is logged too, so it never quotes the request.
    pub message: String,
    /// What only the operator is told.
    pub cause: Option<String>,
    /// The `WWW-Authenticate` header, which tells a host how to sign in.
    pub challenge: Option<String>,
}

impl Refusal {
    pub fn new(reason: RefusalReason, message: impl Into<String>) -> Self {
        Self { reason, message: message.into(), cause: None, challenge: None }
    }

    pub fn bad_request(message: impl Into<String>) -> Self {
        Self::new(RefusalReason::BadRequest, message)
    }

    pub fn because(self, cause: impl Into<String>) -> Self {
        Self { cause: Some(cause.into()), ..self }
    }

    /// The code that a tool's error would have for the same cause.
    fn code(&self) -> Code {
        match self.reason.status() {
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => Code::Unauthenticated,
            StatusCode::PAYLOAD_TOO_LARGE => Code::LimitExceeded,
            StatusCode::SERVICE_UNAVAILABLE => Code::Unavailable,
            StatusCode::TOO_MANY_REQUESTS => Code::RateLimited,
            StatusCode::NOT_FOUND => Code::NotFound,
            StatusCode::CONFLICT => Code::Conflict,
            StatusCode::INTERNAL_SERVER_ERROR => Code::Internal,
            _ => Code::InvalidArgument,
        }
    }
}

/// For the failures of `credentials`, whose messages quote nobody.
impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        let reason = match failure.code {
            Code::Unauthenticated => RefusalReason::UnknownToken,
            Code::NotFound => RefusalReason::NotFound,
            Code::Conflict | Code::IdempotencyConflict => RefusalReason::Conflict,
            Code::RateLimited => RefusalReason::RateLimited,
            Code::Unavailable | Code::OutcomeUnknown => RefusalReason::StoreUnavailable,
            Code::Internal => RefusalReason::Internal,
            Code::InvalidArgument | Code::Ambiguous | Code::LimitExceeded => {
                RefusalReason::BadRequest
            }
        };
        let message = match failure.code {
            // A tool's advice would name an idempotency key, which no route takes.
            Code::OutcomeUnknown => "That may or may not have been saved. Try it again.".to_owned(),
            _ => failure.message,
        };
        Self { cause: failure.cause, ..Self::new(reason, message) }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = self.reason.status();
        let body = Json(json!({ "error": self.message, "code": self.code().as_str() }));
        let mut response = (status, body).into_response();
        if let Some(challenge) = self.challenge
            && let Ok(challenge) = HeaderValue::try_from(challenge)
        {
            response.headers_mut().insert(WWW_AUTHENTICATE, challenge);
        }
        if status == StatusCode::SERVICE_UNAVAILABLE {
            response.headers_mut().insert(RETRY_AFTER, HeaderValue::from_static("1"));
        }
        response
    }
}
