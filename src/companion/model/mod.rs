//! An OpenAI-compatible chat completions endpoint.

mod completion;

use std::{cell::Cell, time::Duration};

use anyhow::{Context, Result};
use backon::{ExponentialBuilder, Retryable};
use futures_util::TryStreamExt;
use reqwest::{
    Response,
    header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderValue, RETRY_AFTER},
};
use serde::Serialize;
use serde_json::{Value, json};
use sse_stream::SseByteStream;
use url::Url;

pub use completion::{Completion, ToolCall};

use super::{address, channel::Event, clip, span::Span};

const RETRIES: ExponentialBuilder =
    ExponentialBuilder::new().with_min_delay(Duration::from_millis(500)).with_max_times(3);
/// A provider that asks for more than this has run out of quota, and the rider should hear so.
const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// A model that never stops is cut off after this many times its allowed silence.
const WHOLE_CALL: u32 = 5;

pub struct Model {
    http: reqwest::Client,
    url: Url,
    name: String,
}

#[derive(Default, Serialize)]
pub struct Request<'a> {
    pub messages: &'a [Value],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub tools: &'a [Value],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool_choice: Option<&'a str>,
}

pub struct Failure {
    /// In our words, and so safe to log.
    pub what: String,
    pub detail: String,
    /// The least wait before another try. `None` if another would fail too.
    retry_after: Option<Duration>,
}

impl Failure {
    fn passing(what: &str, detail: impl ToString) -> Self {
        Self { what: what.into(), detail: detail.to_string(), retry_after: Some(Duration::ZERO) }
    }

    fn broken(error: impl Into<anyhow::Error>) -> Self {
        Self::passing("no whole answer came from the model", error.into().root_cause())
    }

    async fn refusal(response: Response) -> Self {
        let status = response.status();
        let seconds = response.headers().get(RETRY_AFTER);
        let seconds = seconds.and_then(|it| it.to_str().ok()?.parse().ok()).unwrap_or(0);
        let passes = status.is_server_error() || matches!(status.as_u16(), 408 | 429);
        let advice = match status.as_u16() {
            401 | 403 => "; check OPENAI_API_KEY",
            404 => "; check OPENAI_BASE_URL and COMPANION_MODEL",
            _ => "",
        };
        Self {
            what: format!("the model's server answered {status}{advice}"),
            detail: clip(&response.text().await.unwrap_or_default(), 500),
            retry_after: Some(Duration::from_secs(seconds))
                .filter(|wait| passes && *wait <= LONGEST_WAIT),
        }
    }
}

impl Model {
    pub fn new(base: &Url, key: Option<&str>, name: &str, patience: Duration) -> Result<Self> {
        let mut headers = HeaderMap::new();
        if let Some(key) = key {
            let value = HeaderValue::try_from(format!("Bearer {}", key.trim()));
            headers.insert(AUTHORIZATION, value.context("OPENAI_API_KEY is malformed")?);
        }
        let http = reqwest::Client::builder().default_headers(headers).read_timeout(patience);
        let http = http.timeout(patience * WHOLE_CALL).build()?;
        Ok(Self { http, url: address::under(base, ["chat", "completions"]), name: name.into() })
    }

    pub async fn complete(
        &self,
        request: &Request<'_>,
        parent: &Span,
        show: &dyn Fn(Event<'_>),
    ) -> Result<Completion, Failure> {
        let span = parent.call(format!("chat {}", self.name));
        span.set("gen_ai.operation.name", "chat");
        span.set("gen_ai.request.model", self.name.clone());
        let has_spoken = Cell::new(false);
        let say = |text: &str| {
            has_spoken.set(true);
            show(Event::Text(text));
        };
        let attempts = (|| self.attempt(request, &say)).retry(RETRIES);
        let attempts = attempts.adjust(|failure, wait| Some(wait?.max(failure.retry_after?)));
        let outcome = attempts.notify(|_, _| {
            if has_spoken.take() {
                show(Event::Restart);
            }
        });
        let completion = outcome.await.inspect_err(|_| span.fail("model_error"))?;
        if let Some(usage) = &completion.usage {
            span.set("gen_ai.usage.input_tokens", usage.prompt_tokens);
            span.set("gen_ai.usage.output_tokens", usage.completion_tokens);
        }
        Ok(completion)
    }

    async fn attempt(
        &self,
        request: &Request<'_>,
        say: &dyn Fn(&str),
    ) -> Result<Completion, Failure> {
        #[derive(Serialize)]
        struct Body<'a> {
            model: &'a str,
            stream: bool,
            stream_options: Value,
            #[serde(flatten)]
            request: &'a Request<'a>,
        }
        let stream_options = json!({ "include_usage": true });
        let body = Body { model: &self.name, stream: true, stream_options, request };
        let response = self.http.post(self.url.clone()).json(&body).send().await;
        let response = response.map_err(|error| {
            let what = "the model's server is not answering; check OPENAI_BASE_URL";
            Failure::passing(what, anyhow::Error::from(error).root_cause())
        })?;
        if !response.status().is_success() {
            return Err(Failure::refusal(response).await);
        }

        let mut completion = Completion::default();
        let kind = response.headers().get(CONTENT_TYPE);
        if kind.is_some_and(|kind| kind.as_bytes().starts_with(b"application/json")) {
            let whole = response.text().await.map_err(Failure::broken)?;
            completion.add(&whole, say).map_err(Failure::broken)?;
            return Ok(completion);
        }
        let mut events = std::pin::pin!(SseByteStream::new(response.bytes_stream()));
        while let Some(event) = events.try_next().await.map_err(Failure::broken)? {
            match event.data.as_deref() {
                Some("[DONE]") => return Ok(completion),
                Some("") | None => {}
                Some(chunk) => completion.add(chunk, say).map_err(Failure::broken)?,
            }
        }
        let cut_short = || Failure::broken(anyhow::anyhow!("the stream ended early"));
        completion.is_finished.then_some(completion).ok_or_else(cut_short)
    }
}
