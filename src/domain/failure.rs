//! The one error that a call can end in.
//!
//! It has two audiences. The caller gets a code to act on and a message that says how to mend the
//! call. The operator gets a cause in the log, which never holds a rider's words.

use std::fmt::Display;

use schemars::JsonSchema;
use serde::Serialize;

use super::Sport;

pub type Result<T, E = Failure> = std::result::Result<T, E>;

/// The kind of a failure. These are part of the API, and docs/tools.md says what each means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum Code {
    InvalidArgument,
    Unauthenticated,
    NotFound,
    Ambiguous,
    Conflict,
    IdempotencyConflict,
    LimitExceeded,
    RateLimited,
    /// Nothing was changed, and the same call may succeed later.
    Unavailable,
    /// A commit was sent and not answered, so the change may or may not have been saved.
    OutcomeUnknown,
    /// A fault of ours, which no change to the call would mend.
    Internal,
}

impl Code {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::InvalidArgument => "invalid_argument",
            Self::Unauthenticated => "unauthenticated",
            Self::NotFound => "not_found",
            Self::Ambiguous => "ambiguous",
            Self::Conflict => "conflict",
            Self::IdempotencyConflict => "idempotency_conflict",
            Self::LimitExceeded => "limit_exceeded",
            Self::RateLimited => "rate_limited",
            Self::Unavailable => "unavailable",
            Self::OutcomeUnknown => "outcome_unknown",
            Self::Internal => "internal",
        }
    }
}

/// Something that the caller may have meant.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Candidate {
    pub id: String,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sport: Option<Sport>,
    /// What tells it from its namesakes, such as its list or its city.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

impl Candidate {
    pub fn new(id: &str, name: &str) -> Self {
        Self { id: id.to_owned(), name: name.to_owned(), sport: None, detail: None }
    }
}

/// Its `Display` is for an operator. A caller gets `message` and `candidates`, and never `cause`.
#[derive(Debug, thiserror::Error)]
#[error("{}", .cause.as_ref().unwrap_or(.message))]
pub struct Failure {
    pub code: Code,
    /// This says how to mend the call. It may quote the rider, so it is never logged.
    pub message: String,
    pub candidates: Vec<Candidate>,
    /// This goes to the log, so it never quotes the rider.
    pub cause: Option<String>,
}

impl Failure {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), candidates: Vec::new(), cause: None }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(Code::InvalidArgument, message)
    }

    pub fn conflict(message: impl Into<String>) -> Self {
        Self::new(Code::Conflict, message)
    }

    pub fn over_limit(message: impl Into<String>) -> Self {
        Self::new(Code::LimitExceeded, message)
    }

    pub fn not_found(message: impl Into<String>, candidates: Vec<Candidate>) -> Self {
        Self { candidates, ..Self::new(Code::NotFound, message) }
    }

    pub fn ambiguous(message: impl Into<String>, candidates: Vec<Candidate>) -> Self {
        Self { candidates, ..Self::new(Code::Ambiguous, message) }
    }

    pub fn unavailable(cause: impl Display) -> Self {
        let message = "TrickBook is unavailable just now. Nothing was changed; try again shortly.";
        Self::new(Code::Unavailable, message).because(cause)
    }

    pub fn outcome_unknown(cause: impl Display) -> Self {
        let message = "The change may or may not have been saved. \
                       Repeat the call with the same idempotency_key to settle it.";
        Self::new(Code::OutcomeUnknown, message).because(cause)
    }

    pub fn internal(cause: impl Display) -> Self {
        Self::new(Code::Internal, "Something went wrong on our side. It has been logged.")
            .because(cause)
    }

    /// Sets the cause that is logged.
    pub fn because(self, cause: impl Display) -> Self {
        Self { cause: Some(cause.to_string()), ..self }
    }
}
