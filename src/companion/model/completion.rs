//! A model's answer, put together from the chunks that it comes in.
//!
//! It is lenient, because providers leave out fields that OpenAI's format requires.

use rmcp::model::JsonObject;
use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::Value;

use super::{ModelError, extras::merge_extras, reasoning::ReasoningFilter};
use crate::companion::span::Span;

pub struct Completion {
    /// What the rider may read, without the model's reasoning.
    pub text: String,
    pub calls: Vec<ToolCall>,
    pub extras: JsonObject,
    pub finish: FinishReason,
    pub usage: Option<TokenUsage>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FinishReason {
    Complete,
    OutOfTokens,
    /// The provider's filter stopped it, or the model refused.
    Declined,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// As the model wrote them, which may not be JSON.
    pub arguments: String,
    #[serde(default, with = "super::json_text")]
    pub extras: JsonObject,
    #[serde(skip)]
    index: Option<u32>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub struct TokenUsage {
    pub prompt_tokens: u32,
    pub completion_tokens: u32,
}

#[derive(Deserialize)]
struct Chunk {
    choices: Option<Vec<ChunkChoice>>,
    usage: Option<TokenUsage>,
    error: Option<Value>,
}

#[derive(Deserialize)]
struct ChunkChoice {
    delta: Option<MessageDelta>,
    /// An answer that is not streamed is one large chunk, with this in place of `delta`.
    message: Option<MessageDelta>,
    finish_reason: Option<String>,
}

#[derive(Deserialize)]
struct MessageDelta {
    /// Text, or a list of parts.
    #[serde(default)]
    content: Value,
    refusal: Option<String>,
    tool_calls: Option<Vec<CallDelta>>,
    #[serde(flatten)]
    extras: JsonObject,
}

#[derive(Deserialize)]
struct CallDelta {
    index: Option<u32>,
    id: Option<String>,
    function: Option<FunctionDelta>,
    #[serde(flatten)]
    extras: JsonObject,
}

#[derive(Default, Deserialize)]
struct FunctionDelta {
    name: Option<String>,
    /// JSON text, though some servers send the object itself.
    #[serde(default)]
    arguments: Value,
}

#[derive(Default)]
pub(super) struct CompletionBuilder {
    pub text: ReasoningFilter,
    calls: Vec<ToolCall>,
    extras: JsonObject,
    finish_reason: Option<String>,
    is_refusal: bool,
    usage: Option<TokenUsage>,
}

impl CompletionBuilder {
    pub fn add_chunk(&mut self, json: &str) -> Result<(), ModelError> {
        let chunk: Chunk = serde_json::from_str(json).map_err(ModelError::broken_stream)?;
        if let Some(error) = chunk.error {
            return Err(ModelError::reported_in_stream(&error.to_string()));
        }
        self.usage = chunk.usage.or(self.usage);
        for choice in chunk.choices.unwrap_or_default() {
            if let Some(delta) = choice.delta.or(choice.message) {
                self.add_delta(delta);
            }
            if let Some(reason) = choice.finish_reason.filter(|reason| !reason.is_empty()) {
                self.finish_reason = Some(reason.to_lowercase());
            }
        }
        Ok(())
    }

    pub fn has_finish_reason(&self) -> bool {
        self.finish_reason.is_some()
    }

    pub fn build(mut self) -> Result<Completion, ModelError> {
        let finish = match self.finish_reason.as_deref().unwrap_or_default() {
            "error" | "insufficient_system_resource" => {
                return Err(ModelError::reported_in_stream("the provider gave up part-way"));
            }
            "length" | "model_length" | "max_tokens" | "model_context_window_exceeded" => {
                FinishReason::OutOfTokens
            }
            "content_filter" | "refusal" | "safety" => FinishReason::Declined,
            _ if self.is_refusal => FinishReason::Declined,
            _ => FinishReason::Complete,
        };
        match finish {
            FinishReason::Complete => {}
            // A call that was cut before its arguments must not run with none.
            FinishReason::OutOfTokens => self.calls.retain(ToolCall::has_whole_arguments),
            FinishReason::Declined => self.calls.clear(),
        }
        let Self { text, calls, extras, usage, .. } = self;
        Ok(Completion { text: text.finish(), calls, extras, finish, usage })
    }

    fn add_delta(&mut self, mut delta: MessageDelta) {
        match &delta.content {
            Value::String(text) => self.text.push(text),
            Value::Array(parts) => {
                // Mistral's other parts hold its reasoning.
                let is_text = |part: &&Value| part.get("type").is_some_and(|kind| kind == "text");
                for part in parts.iter().filter(is_text) {
                    self.text.push(part.get("text").and_then(Value::as_str).unwrap_or_default());
                }
            }
            _ => {}
        }
        if let Some(refusal) = delta.refusal.filter(|refusal| !refusal.is_empty()) {
            self.is_refusal = true;
            self.text.push(&refusal);
        }
        for call in delta.tool_calls.unwrap_or_default() {
            self.add_call_delta(call);
        }
        delta.extras.remove("role");
        merge_extras(&mut self.extras, delta.extras);
    }

    fn add_call_delta(&mut self, mut delta: CallDelta) {
        let id = delta.id.unwrap_or_default();
        let function = delta.function.unwrap_or_default();
        let name = function.name.unwrap_or_default();

        let position = self.calls.iter().rposition(|call| call.index == delta.index);
        let continued = position.filter(|position| {
            self.calls.get(*position).is_some_and(|call| call.is_continued_by(&id, &name))
        });
        let position = continued.unwrap_or_else(|| {
            self.calls.push(ToolCall { id, index: delta.index, ..ToolCall::default() });
            self.calls.len() - 1
        });
        let Some(call) = self.calls.get_mut(position) else { return };

        if call.name.is_empty() {
            call.name = name;
        }
        match function.arguments {
            Value::Null => {}
            Value::String(piece) => call.arguments.push_str(&piece),
            object => call.arguments = object.to_string(),
        }
        delta.extras.remove("type");
        merge_extras(&mut call.extras, delta.extras);
    }
}

impl Completion {
    pub fn record_usage(&self, span: &Span) {
        if let Some(usage) = self.usage {
            span.set_tokens(usage.prompt_tokens as usize, Some(usage.completion_tokens as usize));
        }
    }
}

impl ToolCall {
    fn has_whole_arguments(&self) -> bool {
        serde_json::from_str::<IgnoredAny>(&self.arguments).is_ok()
    }

    /// Gemini gives parallel calls neither an index nor an id, so a name can start a new call too.
    fn is_continued_by(&self, id: &str, name: &str) -> bool {
        if !id.is_empty() && !self.id.is_empty() && id != self.id {
            return false;
        }
        let repeats_name = name == self.name && !self.has_whole_arguments();
        name.is_empty() || self.name.is_empty() || repeats_name
    }
}
