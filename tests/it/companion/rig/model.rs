//! An OpenAI-compatible server that answers from a script, and says "ok" once that runs out.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
};

use axum::{
    Json, Router,
    extract::State,
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Response},
    routing::post,
};

use crate::support::{Value, eventually, json};

const KEY: &str = "sk-model-secret";

pub enum Answer {
    Stream(Vec<Value>),
    /// A stream that ends after this text, with no finish.
    BrokenOff(&'static str),
    Unstreamed(&'static str),
    Status(u16),
    Silence,
}

/// A word at a time.
pub fn says(text: &str) -> Answer {
    Answer::Stream(text.split_inclusive(' ').map(|word| json!({ "content": word })).collect())
}

/// Each call's arguments come in two pieces. A string stands for itself, and need not be JSON.
pub fn calls<const N: usize>(calls: [(&str, Value); N]) -> Answer {
    let deltas = calls.into_iter().enumerate().flat_map(|(index, (name, arguments))| {
        let arguments = arguments.as_str().map_or_else(|| arguments.to_string(), String::from);
        let (start, end) = arguments.split_at(arguments.len() / 2);
        let id = format!("call_{}", fastrand::u64(..));
        [
            json!({ "index": index, "id": id, "function": { "name": name, "arguments": start } }),
            json!({ "index": index, "function": { "arguments": end } }),
        ]
    });
    Answer::Stream(deltas.map(|call| json!({ "content": null, "tool_calls": [call] })).collect())
}

#[derive(Default)]
struct Script {
    answers: VecDeque<Answer>,
    requests: Vec<Value>,
}

pub struct Model {
    url: String,
    script: Arc<Mutex<Script>>,
}

impl Model {
    pub async fn start() -> Self {
        let script = Arc::<Mutex<Script>>::default();
        let router = Router::new().route("/v1/chat/completions", post(answer));
        Self { url: super::serve(router.with_state(script.clone())).await + "/v1", script }
    }

    pub fn settings(&self) -> [(&str, &str); 3] {
        [("OPENAI_BASE_URL", &self.url), ("OPENAI_API_KEY", KEY), ("COMPANION_MODEL", "scripted")]
    }

    pub fn will(&self, answers: impl IntoIterator<Item = Answer>) {
        self.script.lock().unwrap().answers.extend(answers);
    }

    pub fn requests(&self) -> Vec<Value> {
        self.script.lock().unwrap().requests.clone()
    }

    pub fn last(&self) -> Value {
        self.requests().pop().unwrap()
    }

    pub async fn until_asked(&self, times: usize) {
        eventually("the model to be asked", async || {
            (self.requests().len() >= times).then_some(())
        })
        .await;
    }
}

pub fn system_prompt(request: &Value) -> &str {
    request["messages"][0]["content"].as_str().unwrap()
}

/// The result of the call in this place among all that the request shows.
pub fn result_of(request: &Value, place: usize) -> &str {
    let mut results =
        request["messages"].as_array().unwrap().iter().filter(|it| it["role"] == "tool");
    results.nth(place).unwrap()["content"].as_str().unwrap()
}

/// As with OpenAI, each call must be followed by its result, and each result must follow its call.
fn is_well_formed(request: &Value) -> bool {
    let mut open = VecDeque::new();
    for message in request["messages"].as_array().unwrap() {
        if open.pop_front() != message.get("tool_call_id") || !message["content"].is_string() {
            return false;
        }
        for call in message["tool_calls"].as_array().into_iter().flatten() {
            if serde_json::from_str::<Value>(call["function"]["arguments"].as_str().unwrap())
                .is_err()
            {
                return false;
            }
            open.push_back(&call["id"]);
        }
    }
    open.is_empty()
}

async fn answer(
    State(script): State<Arc<Mutex<Script>>>,
    headers: HeaderMap,
    Json(request): Json<Value>,
) -> Response {
    if headers["authorization"] != format!("Bearer {KEY}") {
        return StatusCode::UNAUTHORIZED.into_response();
    }
    if !is_well_formed(&request) {
        return (StatusCode::BAD_REQUEST, "calls and results do not pair up").into_response();
    }
    let next = {
        let mut script = script.lock().unwrap();
        script.requests.push(request);
        script.answers.pop_front()
    };
    let chunk = |delta: Value| format!("data: {}\n\n", json!({ "choices": [{ "delta": delta }] }));
    let events = match next.unwrap_or_else(|| says("ok")) {
        Answer::Stream(deltas) => {
            let usage =
                json!({ "choices": [], "usage": { "prompt_tokens": 11, "completion_tokens": 7 } });
            let chunks: String = deltas.into_iter().map(chunk).collect();
            format!(": waiting\n\n{chunks}data: {usage}\n\ndata: [DONE]\n\n")
        }
        Answer::BrokenOff(text) => chunk(json!({ "content": text })),
        Answer::Unstreamed(text) => {
            return Json(json!({ "choices": [{ "message": { "content": text } }] }))
                .into_response();
        }
        Answer::Status(status) => {
            return (StatusCode::from_u16(status).unwrap(), "scripted trouble").into_response();
        }
        Answer::Silence => std::future::pending().await,
    };
    ([("content-type", "text/event-stream")], events).into_response()
}
