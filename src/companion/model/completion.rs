//! A model's answer, put together from the chunks that it comes in.

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Default)]
pub struct Completion {
    pub text: String,
    pub calls: Vec<ToolCall>,
    pub(super) usage: Option<Usage>,
    pub(super) is_finished: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// As the model wrote them, which may not be JSON.
    pub arguments: String,
    #[serde(skip)]
    index: Option<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Usage {
    pub prompt_tokens: i64,
    pub completion_tokens: i64,
}

#[derive(Deserialize)]
struct Chunk {
    choices: Option<Vec<Choice>>,
    usage: Option<Usage>,
    error: Option<Value>,
}

#[derive(Deserialize)]
struct Choice {
    /// An answer that is not streamed is one large chunk, under the other name.
    #[serde(default, alias = "message")]
    delta: Delta,
    finish_reason: Option<String>,
}

#[derive(Default, Deserialize)]
struct Delta {
    content: Option<String>,
    tool_calls: Option<Vec<CallDelta>>,
}

#[derive(Deserialize)]
struct CallDelta {
    index: Option<u32>,
    id: Option<String>,
    #[serde(default)]
    function: FunctionDelta,
}

#[derive(Default, Deserialize)]
struct FunctionDelta {
    name: Option<String>,
    arguments: Option<String>,
}

impl Completion {
    pub(super) fn add(&mut self, chunk: &str, say: &dyn Fn(&str)) -> Result<()> {
        let Chunk { choices, usage, error } = serde_json::from_str(chunk)?;
        if let Some(error) = error {
            bail!("{error}");
        }
        self.usage = usage.or(self.usage.take());
        for Choice { delta, finish_reason } in choices.into_iter().flatten() {
            self.is_finished |= finish_reason.is_some();
            if let Some(text) = delta.content.filter(|text| !text.is_empty()) {
                say(&text);
                self.text += &text;
            }
            delta.tool_calls.into_iter().flatten().for_each(|call| self.add_to_call(call));
        }
        Ok(())
    }

    /// Some servers give every call the same index, or none, so a new id starts a new call too.
    fn add_to_call(&mut self, CallDelta { index, id, function }: CallDelta) {
        let (id, name) = (id.unwrap_or_default(), function.name.unwrap_or_default());
        let arguments = function.arguments.unwrap_or_default();
        let continues =
            |call: &&mut ToolCall| call.index == index && (id.is_empty() || id == call.id);
        match self.calls.iter_mut().rfind(continues) {
            Some(call) => {
                call.arguments += &arguments;
                if call.name.is_empty() {
                    call.name = name;
                }
            }
            None => self.calls.push(ToolCall { id, name, arguments, index }),
        }
    }
}
