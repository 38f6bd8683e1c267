//! One message and all that came of it. It is saved whole before each step that has an effect.

use rmcp::model::JsonObject;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::companion::model::{Completion, ToolCall};

pub struct Turn {
    pub id: i64,
    pub thread: String,
    pub key: String,
    pub text: String,
    pub progress: Progress,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    /// What the model is asked. A turn that the host answers itself has none, and is not kept.
    pub request: Option<String>,
    pub is_counted: bool,
    pub rounds: Vec<Round>,
    /// The host's own words to the rider, which follow the model's.
    pub notices: Vec<String>,
    pub is_answered: bool,
    pub has_failed: bool,
    /// For a channel that sends a reply in parts.
    pub parts_sent: usize,
}

/// One answer of the model. The last has no calls.
#[derive(Serialize, Deserialize)]
pub struct Round {
    pub text: String,
    pub steps: Vec<Step>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Step {
    pub call: ToolCall,
    pub key: String,
    /// It is a write, and may have reached its server.
    pub is_sent: bool,
    pub result: Option<String>,
}

impl Step {
    pub fn arguments(&self) -> serde_json::Result<JsonObject> {
        match self.call.arguments.trim() {
            "" | "null" => Ok(JsonObject::new()),
            written => serde_json::from_str(written),
        }
    }
}

impl Turn {
    /// Gives each call its key.
    pub fn plan(&mut self, Completion { text, calls, .. }: Completion) {
        let round = self.progress.rounds.len();
        let steps = calls.into_iter().enumerate().map(|(place, mut call)| {
            if call.id.is_empty() {
                call.id = format!("call_{}_{round}_{place}", self.id);
            }
            let key = format!("{}-{round}-{place}", self.key);
            Step { call, key, is_sent: false, result: None }
        });
        self.progress.rounds.push(Round { text, steps: steps.collect() });
    }

    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.progress.rounds.iter().flat_map(|round| &round.steps)
    }

    /// The first call with no result.
    pub fn next_step(&mut self) -> Option<&mut Step> {
        self.progress.rounds.last_mut()?.steps.iter_mut().find(|step| step.result.is_none())
    }

    pub fn end_with(&mut self, notice: impl Into<String>) {
        self.progress.notices.push(notice.into());
        self.progress.is_answered = true;
    }

    /// All that the rider is to read.
    pub fn reply(&self) -> String {
        self.words(self.progress.rounds.iter())
    }

    fn words<'a>(&'a self, rounds: impl Iterator<Item = &'a Round>) -> String {
        let texts = rounds.map(|round| &round.text).chain(&self.progress.notices);
        let texts: Vec<_> = texts.map(|it| it.trim()).filter(|it| !it.is_empty()).collect();
        texts.join("\n\n")
    }

    /// The turn so far, as the model is shown it.
    pub fn messages(&self) -> Vec<Value> {
        let Progress { request, rounds, is_answered, .. } = &self.progress;
        let mut messages = vec![json!({ "role": "user", "content": request })];
        for Round { text, steps } in rounds.iter().filter(|round| !round.steps.is_empty()) {
            let calls = Value::from_iter(steps.iter().map(|step| {
                // Servers reject a history that holds malformed arguments. The result quotes them.
                let arguments = Value::from(step.arguments().unwrap_or_default()).to_string();
                let function = json!({ "name": step.call.name, "arguments": arguments });
                json!({ "id": step.call.id, "type": "function", "function": function })
            }));
            messages.push(json!({ "role": "assistant", "content": text, "tool_calls": calls }));
            messages.extend(steps.iter().map(|Step { call, result, .. }| {
                json!({ "role": "tool", "tool_call_id": call.id, "content": result })
            }));
        }
        if *is_answered {
            let words = self.words(rounds.iter().filter(|round| round.steps.is_empty()));
            let words = if words.is_empty() { "(nothing more)" } else { &words };
            messages.push(json!({ "role": "assistant", "content": words }));
        }
        messages
    }
}
