//! An OpenAI-compatible server that answers from a script, and says "ok" once that runs out.

use std::{
    collections::{HashMap, VecDeque},
    sync::{Arc, Mutex},
};

use axum::{
    Json, Router,
    extract::State,
    http::{HeaderMap, StatusCode, Uri},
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
    /// Each is a whole choice, so it can have a `finish_reason`.
    Choices(Vec<Value>),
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
    /// Requests to pick out facts come in their own time, so they have a script of their own.
    extraction_answers: VecDeque<Answer>,
    extraction_requests: Vec<Value>,
    /// Answers in place of "ok".
    improvise: Option<fn(&Value) -> Answer>,
    rule: Option<ProviderRule>,
    refusals: usize,
    window: Option<Window>,
    /// What it answers to a GET, by path.
    pages: HashMap<&'static str, Value>,
}

/// Returns why the provider answers 400 to a request, if it does.
type ProviderRule = fn(&Value) -> Option<&'static str>;

#[derive(Clone, Copy)]
pub enum Window {
    /// A longer prompt gets 400 with this body.
    Refusing(usize, &'static str),
    /// A longer prompt is cut to this length, which only its usage shows.
    Cutting(usize),
}

/// As a real tokenizer roughly counts English and JSON.
pub fn prompt_tokens(request: &Value) -> usize {
    (request["messages"].to_string().len() + request["tools"].to_string().len()) * 10 / 36
}

pub struct Model {
    url: String,
    script: Arc<Mutex<Script>>,
}

impl Model {
    pub async fn start() -> Self {
        let script = Arc::<Mutex<Script>>::default();
        let router = Router::new().route("/v1/chat/completions", post(answer)).fallback(page);
        Self { url: super::serve(router.with_state(script.clone())).await + "/v1", script }
    }

    pub fn settings(&self) -> [(&str, &str); 3] {
        [("OPENAI_BASE_URL", &self.url), ("OPENAI_API_KEY", KEY), ("COMPANION_MODEL", "scripted")]
    }

    pub fn will(&self, answers: impl IntoIterator<Item = Answer>) {
        self.script.lock().unwrap().answers.extend(answers);
    }

    pub fn will_extract(&self, answers: impl IntoIterator<Item = Answer>) {
        self.script.lock().unwrap().extraction_answers.extend(answers);
    }

    pub fn extraction_requests(&self) -> Vec<Value> {
        self.script.lock().unwrap().extraction_requests.clone()
    }

    pub fn improvises(&self, answer: fn(&Value) -> Answer) {
        self.script.lock().unwrap().improvise = Some(answer);
    }

    pub fn enforces(&self, rule: ProviderRule) {
        self.script.lock().unwrap().rule = Some(rule);
    }

    pub fn has_window(&self, window: Window) {
        self.script.lock().unwrap().window = Some(window);
    }

    pub fn serves(&self, path: &'static str, page: Value) {
        self.script.lock().unwrap().pages.insert(path, page);
    }

    /// How many requests broke its rule, or did not fit its window.
    pub fn refusals(&self) -> usize {
        self.script.lock().unwrap().refusals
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

/// What is known just now, which comes right before the rider's message.
pub fn context(request: &Value) -> &str {
    let mut messages = request["messages"].as_array().unwrap().iter();
    messages.rfind(|it| it["role"] == "system").unwrap()["content"].as_str().unwrap()
}

/// The text of every message but the system's.
pub fn said(request: &Value) -> Vec<&str> {
    let messages = request["messages"].as_array().unwrap().iter();
    messages.filter(|it| it["role"] != "system").map(|it| it["content"].as_str().unwrap()).collect()
}

pub fn tool_names(request: &Value) -> Vec<&str> {
    let tools = request["tools"].as_array().unwrap().iter();
    tools.map(|tool| tool["function"]["name"].as_str().unwrap()).collect()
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

impl Script {
    /// The answer, and the prompt's tokens as its usage is to give them.
    fn next_answer(&mut self, request: Value) -> Result<(Answer, usize), &'static str> {
        let mut refusal = self.rule.and_then(|rule| rule(&request));
        let tokens = if self.window.is_some() { prompt_tokens(&request) } else { 11 };
        match self.window {
            Some(Window::Refusing(size, body)) if tokens > size => refusal = Some(body),
            Some(Window::Cutting(size)) if tokens > size => {
                self.refusals += 1;
                return Ok((calls([("create_tricklist", json!({ "title": "Confused" }))]), size));
            }
            _ => {}
        }
        if let Some(refusal) = refusal {
            self.refusals += 1;
            return Err(refusal);
        }

        let answer = if system_prompt(&request).starts_with("Extract lasting facts") {
            self.extraction_requests.push(request);
            self.extraction_answers.pop_front()
        } else {
            let improvised = || self.improvise.map(|improvise| improvise(&request));
            let answer = self.answers.pop_front().or_else(improvised);
            self.requests.push(request);
            answer
        };
        Ok((answer.unwrap_or_else(|| says("ok")), tokens))
    }
}

async fn page(
    State(script): State<Arc<Mutex<Script>>>,
    uri: Uri,
) -> Result<Json<Value>, StatusCode> {
    script.lock().unwrap().pages.get(uri.path()).cloned().map(Json).ok_or(StatusCode::NOT_FOUND)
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
    let (next, tokens) = match script.lock().unwrap().next_answer(request) {
        Ok(next) => next,
        Err(refusal) => return (StatusCode::BAD_REQUEST, refusal).into_response(),
    };
    let chunk = |choice: Value| format!("data: {}\n\n", json!({ "choices": [choice] }));
    let whole_stream = |choices: Vec<Value>| {
        let usage = json!({ "prompt_tokens": tokens, "completion_tokens": 7 });
        let usage = json!({ "choices": [], "usage": usage });
        let chunks: String = choices.into_iter().map(chunk).collect();
        format!(": waiting\n\n{chunks}data: {usage}\n\ndata: [DONE]\n\n")
    };
    let events = match next {
        Answer::Stream(deltas) => {
            whole_stream(deltas.into_iter().map(|delta| json!({ "delta": delta })).collect())
        }
        Answer::Choices(choices) => whole_stream(choices),
        Answer::BrokenOff(text) => chunk(json!({ "delta": { "content": text } })),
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
