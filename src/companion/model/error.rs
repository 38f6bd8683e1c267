//! Why a model call failed, and so what to try next.
//!
//! Providers agree on no code for these causes, so most are recognised by their wording.

use std::time::Duration;

use reqwest::{Response, StatusCode, header::RETRY_AFTER};

use super::tokens;

/// A provider that asks for a longer wait has run out of quota, and the rider should hear so.
const MAX_RETRY_AFTER: Duration = Duration::from_secs(60);
const DETAIL_TOKENS: usize = 150;

pub struct ModelError {
    /// In our own words, and so safe to log.
    pub summary: String,
    /// In the provider's words, which may quote the rider.
    pub detail: String,
    pub cause: ModelErrorCause,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ModelErrorCause {
    /// The same request may work after this long.
    Transient {
        wait: Duration,
    },
    /// The prompt does not fit. Some providers say what would.
    Overflow {
        window: Option<usize>,
    },
    /// The model takes a system message only at the start.
    LateSystemMessage,
    /// The provider wants its reasoning back with older calls, and another model made those.
    MissingReasoning,
    Permanent,
}

impl ModelError {
    pub(super) fn transient(summary: &str, error: impl Into<anyhow::Error>) -> Self {
        Self {
            summary: summary.to_owned(),
            detail: error.into().root_cause().to_string(),
            cause: ModelErrorCause::Transient { wait: Duration::ZERO },
        }
    }

    pub(super) fn broken_stream(error: impl Into<anyhow::Error>) -> Self {
        Self::transient("no whole answer came from the model", error)
    }

    pub(super) fn overflow(window: Option<usize>, detail: &str) -> Self {
        Self {
            summary: "the prompt does not fit the model; see COMPANION_CONTEXT_TOKENS".to_owned(),
            detail: tokens::truncate(detail, DETAIL_TOKENS),
            cause: ModelErrorCause::Overflow { window },
        }
    }

    /// For an error that comes in the body of a 200.
    pub(super) fn reported_in_stream(error: &str) -> Self {
        if mentions_overflow(&error.to_lowercase()) {
            return Self::overflow(stated_window(error), error);
        }
        Self::broken_stream(anyhow::anyhow!(tokens::truncate(error, DETAIL_TOKENS)))
    }

    pub(super) async fn from_response(response: Response) -> Self {
        let status = response.status();
        let retry_after = response.headers().get(RETRY_AFTER);
        let seconds = retry_after.and_then(|value| value.to_str().ok()?.parse().ok());
        let wait = Duration::from_secs(seconds.unwrap_or(0));
        let body = response.text().await.unwrap_or_default();

        let cause = classify(status, &body.to_lowercase(), wait);
        if let ModelErrorCause::Overflow { window } = cause {
            return Self::overflow(window, &body);
        }
        let advice = match status.as_u16() {
            401 | 403 => "; check OPENAI_API_KEY",
            404 => "; check OPENAI_BASE_URL and COMPANION_MODEL",
            400 if body.contains("reasoning_effort") => "; see COMPANION_EXTRA_BODY",
            _ => "",
        };
        Self {
            summary: format!("the model's server answered {status}{advice}"),
            detail: tokens::truncate(&body, DETAIL_TOKENS),
            cause,
        }
    }
}

fn classify(status: StatusCode, body: &str, wait: Duration) -> ModelErrorCause {
    let has = |words: &str| body.contains(words);
    // llama.cpp answers 500 when a chat template rejects the messages.
    let is_about_request = matches!(status.as_u16(), 400 | 422 | 500);
    let is_about_order = has("system") && (has("role") || has("beginning") || has("first"));
    let is_transient = status.is_server_error() || matches!(status.as_u16(), 408 | 429);

    if status == StatusCode::PAYLOAD_TOO_LARGE || (is_about_request && mentions_overflow(body)) {
        ModelErrorCause::Overflow { window: stated_window(body) }
    } else if is_about_request && (is_about_order || has("must alternate")) {
        ModelErrorCause::LateSystemMessage
    } else if is_about_request && (has("reasoning_content") || has("signature")) {
        ModelErrorCause::MissingReasoning
    } else if is_transient && wait <= MAX_RETRY_AFTER {
        ModelErrorCause::Transient { wait }
    } else {
        ModelErrorCause::Permanent
    }
}

fn mentions_overflow(body: &str) -> bool {
    let has_any = |words: &[&str]| words.iter().any(|word| body.contains(word));
    let names_the_prompt = has_any(&["context", "token", "prompt", "input"]);
    let names_a_size = has_any(&[
        "exceed",
        "too long",
        "too large",
        "too many",
        "maximum",
        "overflow",
        "longer than",
        "is full",
        "must be <",
        "must have less",
        "context length",
        "context window",
    ]);
    // Servers written in Go say "context deadline exceeded" of a time-out.
    names_the_prompt && names_a_size && !has_any(&["deadline", "quota", "rate limit"])
}

/// A message names the prompt's size too, but only a window is a round number.
fn stated_window(body: &str) -> Option<usize> {
    let digits = body.split(|character: char| !character.is_ascii_digit());
    let numbers = digits.filter_map(|digits| digits.parse::<usize>().ok());
    let is_round = |number: &usize| number.is_multiple_of(512) || number.is_multiple_of(1_000);
    numbers.filter(|number| *number >= 2_000).find(is_round)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_overflow_is_recognised_in_each_providers_wording() {
        for (status, body, window) in [
            (400, "maximum context length is 8192 tokens. However, you sent 9107", Some(8_192)),
            (400, "request (4985 tokens) exceeds the available context size (4096", Some(4_096)),
            (400, "prompt is too long: 210417 tokens > 200000 maximum", Some(200_000)),
            (400, r#"{"code":"context_length_exceeded"}"#, None),
            (422, "`inputs` tokens + `max_new_tokens` must be <= 4096", Some(4_096)),
            (500, "context size has been exceeded.", None),
            (413, "", None),
        ] {
            let status = StatusCode::from_u16(status).unwrap();
            let cause = classify(status, body, Duration::ZERO);
            assert_eq!(cause, ModelErrorCause::Overflow { window }, "{body}");
        }
    }

    #[test]
    fn other_limits_are_not_taken_for_an_overflow() {
        for (status, body) in
            [(429, "too many tokens a minute"), (500, "context deadline exceeded")]
        {
            let cause = classify(StatusCode::from_u16(status).unwrap(), body, Duration::ZERO);
            assert_eq!(cause, ModelErrorCause::Transient { wait: Duration::ZERO });
        }
    }
}
