//! A model behind an OpenAI-compatible chat completions endpoint, with each provider's departures
//! from that format.

mod completion;
mod discovery;
mod error;
mod extras;
pub mod json_text;
mod priority;
mod reasoning;
mod stream;
pub mod tokens;
mod window;

use std::{cell::Cell, time::Duration};

use anyhow::{Context, Result};
use backon::{ExponentialBuilder, Retryable};
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue};
use rmcp::model::JsonObject;
use serde_json::{Value, json};
use url::Url;

pub use completion::{Completion, FinishReason, ToolCall};
pub use error::{ModelError, ModelErrorCause};

use super::{live_event::LiveEvent, span::Span, web::url_under};
use crate::domain::USER_AGENT;
use discovery::{StatedWindow, ask_for_window};
use priority::ReplyPriority;
use stream::{AnswerOpening, read_completion};
use window::{ContextWindow, PromptSize};

const RETRIES: ExponentialBuilder =
    ExponentialBuilder::new().with_min_delay(Duration::from_millis(500)).with_max_times(3);
/// A model that never stops is cut off after this many times its allowed silence.
const SILENCES_PER_CALL: u32 = 5;

/// What the chat model and the fast model share.
pub struct ModelProvider {
    pub base_url: Url,
    pub api_key: Option<String>,
    pub max_silence: Duration,
    pub context_tokens: Option<usize>,
    pub extra_body: JsonObject,
}

pub struct ChatModel {
    pub name: String,
    http: reqwest::Client,
    base_url: Url,
    extra_body: JsonObject,
    window: ContextWindow,
    has_asked_for_window: Cell<bool>,
    opening: Cell<AnswerOpening>,
    pub priority: ReplyPriority,
    /// It has refused a system message that was not the first message.
    pub needs_one_system_message: Cell<bool>,
}

#[derive(Default)]
pub struct ChatRequest {
    pub messages: Vec<Value>,
    pub tools: Vec<Value>,
    pub forbids_calls: bool,
}

impl ChatRequest {
    /// An instruction, and the data to apply it to.
    pub fn task(instruction: &str, data: &Value) -> Self {
        let messages = vec![
            json!({ "role": "system", "content": instruction }),
            json!({ "role": "user", "content": data.to_string() }),
        ];
        Self { messages, ..Self::default() }
    }

    pub fn estimated_tokens(&self) -> usize {
        tokens::count_all(&self.messages) + tokens::count_all(&self.tools)
    }
}

impl ChatModel {
    pub fn new(provider: &ModelProvider, name: &str) -> Result<Self> {
        let mut headers = HeaderMap::new();
        if let Some(key) = &provider.api_key {
            let value = HeaderValue::try_from(format!("Bearer {}", key.trim()));
            headers.insert(AUTHORIZATION, value.context("OPENAI_API_KEY is malformed")?);
        }
        let http = reqwest::Client::builder()
            .user_agent(USER_AGENT)
            .default_headers(headers)
            .read_timeout(provider.max_silence)
            .timeout(provider.max_silence * SILENCES_PER_CALL)
            .build()?;
        Ok(Self {
            name: name.to_owned(),
            http,
            base_url: provider.base_url.clone(),
            extra_body: provider.extra_body.clone(),
            window: ContextWindow::new(provider.context_tokens),
            has_asked_for_window: Cell::new(false),
            opening: Cell::default(),
            priority: ReplyPriority::default(),
            needs_one_system_message: Cell::new(false),
        })
    }

    /// The estimated tokens that a prompt may take.
    pub async fn prompt_budget(&self) -> usize {
        if !self.has_asked_for_window.get() {
            let stated = ask_for_window(&self.http, &self.base_url, &self.name).await;
            let is_local = matches!(stated, StatedWindow::Local(_) | StatedWindow::AtLeast(_));
            self.priority.is_needed.set(is_local);
            match stated {
                StatedWindow::Listed(tokens) | StatedWindow::Local(tokens) => {
                    self.window.set_stated(tokens);
                    self.has_asked_for_window.set(true);
                }
                StatedWindow::AtLeast(tokens) => self.window.set_stated(tokens),
                StatedWindow::Unstated => self.has_asked_for_window.set(true),
                StatedWindow::Unreachable => {}
            }
        }
        self.window.prompt_budget()
    }

    /// Tries again after a transient error. Any other is for the caller to act on.
    pub async fn complete(
        &self,
        request: &ChatRequest,
        parent: &Span,
        show: &dyn Fn(LiveEvent<'_>),
    ) -> Result<Completion, ModelError> {
        let span = parent.call(format!("chat {}", self.name));
        span.set("gen_ai.operation.name", "chat");
        span.set("gen_ai.request.model", self.name.clone());

        let has_shown_text = Cell::new(false);
        let show_text = |text: &str| {
            has_shown_text.set(true);
            show(LiveEvent::Text(text));
        };
        let take_back_text = || {
            if has_shown_text.take() {
                show(LiveEvent::Restart);
            }
        };
        let attempt = || self.send(request, &show_text);
        let outcome = attempt
            .retry(RETRIES)
            .adjust(|error: &ModelError, backoff| match error.cause {
                ModelErrorCause::Transient { wait } => Some(backoff?.max(wait)),
                _ => None,
            })
            .notify(|_, _| take_back_text())
            .await
            .and_then(|completion| self.check_prompt_was_whole(request, completion));

        match &outcome {
            Ok(completion) => completion.record_usage(&span),
            Err(error) => {
                span.fail("model_error");
                if let ModelErrorCause::Overflow { window } = error.cause {
                    self.window.learn_from_overflow(request.estimated_tokens(), window);
                    take_back_text();
                }
            }
        }
        outcome
    }

    /// An answer to a prompt that was cut is not used, as the model may not have seen its rules.
    fn check_prompt_was_whole(
        &self,
        request: &ChatRequest,
        completion: Completion,
    ) -> Result<Completion, ModelError> {
        let Some(usage) = completion.usage else { return Ok(completion) };
        let size = PromptSize {
            estimated: request.estimated_tokens(),
            reported: usage.prompt_tokens as usize,
        };
        // Providers count schemas in their own way, so only prompts with tools are compared.
        if !request.tools.is_empty()
            && let Some(window) = self.window.detect_silent_cut(size)
        {
            return Err(ModelError::overflow(Some(window), "its usage shows that it was cut"));
        }
        self.window.learn_from_usage(size);
        Ok(completion)
    }

    async fn send(
        &self,
        request: &ChatRequest,
        show_text: &dyn Fn(&str),
    ) -> Result<Completion, ModelError> {
        let url = url_under(&self.base_url, &["chat", "completions"]);
        let response = self.http.post(url).json(&self.body(request)).send().await;
        let response = response.map_err(|error| {
            ModelError::transient(
                "the model's server is not answering; check OPENAI_BASE_URL",
                error,
            )
        })?;
        if !response.status().is_success() {
            return Err(ModelError::from_response(response).await);
        }
        read_completion(response, &self.opening, show_text).await
    }

    fn body(&self, request: &ChatRequest) -> JsonObject {
        let mut body = JsonObject::new();
        body.insert("model".into(), self.name.as_str().into());
        body.insert("stream".into(), true.into());
        body.insert("stream_options".into(), json!({ "include_usage": true }));
        body.extend(self.extra_body.clone());
        // The operator takes a field out by setting it to null.
        body.retain(|_, value| !value.is_null());

        if request.tools.is_empty() {
            // OpenAI refuses these in a request that has no tools.
            body.remove("tool_choice");
            body.remove("parallel_tool_calls");
        } else {
            body.insert("tools".into(), request.tools.as_slice().into());
            if request.forbids_calls {
                body.insert("tool_choice".into(), "none".into());
            }
        }
        body.insert("messages".into(), request.messages.as_slice().into());
        body
    }
}
