//! Telegram's Bot API, as https://core.telegram.org/bots/api describes the methods that we use.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use axum::{
    Json, Router,
    extract::{Path, State},
    http::StatusCode,
    routing::post,
};

use crate::support::{Value, eventually, json};

pub const TOKEN: &str = "4242:bot-secret_token";

#[derive(Default)]
struct Telegram {
    unconfirmed: Vec<Value>,
    last_id: i64,
    ignores_offsets: bool,
    /// For each coming sendMessage, the status to answer with.
    statuses: VecDeque<u16>,
    flooded_until: Option<Instant>,
    sent_while_flooded: usize,
    sent: Vec<Value>,
}

pub struct BotApi {
    pub url: String,
    state: Arc<Mutex<Telegram>>,
}

impl BotApi {
    pub async fn start() -> Self {
        let state = Arc::<Mutex<Telegram>>::default();
        let router = Router::new().route("/{bot}/{method}", post(call)).with_state(state.clone());
        Self { url: super::serve(router).await, state }
    }

    pub fn arrives(&self, message: Value) {
        let mut state = self.state.lock().unwrap();
        state.last_id += 1;
        let update = json!({ "update_id": state.last_id, "message": message });
        state.unconfirmed.push(update);
    }

    pub fn writes(&self, person: i64, text: &str) {
        let (from, chat) = (json!({ "id": person }), json!({ "id": person, "type": "private" }));
        self.arrives(
            json!({ "message_id": 1, "date": 1, "from": from, "chat": chat, "text": text }),
        );
    }

    /// As if every confirmation were lost on its way.
    pub fn ignore_offsets(&self, ignores: bool) {
        self.state.lock().unwrap().ignores_offsets = ignores;
    }

    pub fn answer_sends_with(&self, statuses: impl IntoIterator<Item = u16>) {
        self.state.lock().unwrap().statuses.extend(statuses);
    }

    pub fn sent_while_flooded(&self) -> usize {
        self.state.lock().unwrap().sent_while_flooded
    }

    pub async fn until_confirmed(&self) {
        let is_empty = || self.state.lock().unwrap().unconfirmed.is_empty();
        eventually("updates to be confirmed", async || is_empty().then_some(())).await;
    }

    pub fn sent_to(&self, chat: i64) -> Vec<String> {
        let state = self.state.lock().unwrap();
        let theirs = state.sent.iter().filter(|it| it["chat_id"] == chat);
        theirs.map(|it| it["text"].as_str().unwrap().into()).collect()
    }

    /// All that a chat has been sent, once that is at least `count` messages.
    pub async fn replies(&self, chat: i64, count: usize) -> Vec<String> {
        eventually("a reply", async || Some(self.sent_to(chat)).filter(|it| it.len() >= count))
            .await
    }
}

async fn call(
    State(state): State<Arc<Mutex<Telegram>>>,
    Path((bot, method)): Path<(String, String)>,
    Json(body): Json<Value>,
) -> (StatusCode, Json<Value>) {
    let outcome = match method.as_str() {
        _ if bot != format!("bot{TOKEN}") => Err(401),
        "getUpdates" => Ok(updates(&state, &body).await),
        "sendMessage" => send(&mut state.lock().unwrap(), body),
        "sendChatAction" => Ok(true.into()),
        _ => Err(404),
    };
    match outcome {
        Ok(result) => (StatusCode::OK, Json(json!({ "ok": true, "result": result }))),
        Err(code) => {
            let mut error = json!({ "ok": false, "error_code": code, "description": "Refused" });
            if code == 429 {
                error["parameters"] = json!({ "retry_after": 2 });
            }
            (StatusCode::from_u16(code).unwrap(), Json(error))
        }
    }
}

async fn updates(state: &Mutex<Telegram>, body: &Value) -> Value {
    if let (Some(offset), mut state) = (body["offset"].as_i64(), state.lock().unwrap())
        && !state.ignores_offsets
    {
        state.unconfirmed.retain(|update| update["update_id"].as_i64().unwrap() >= offset);
    }
    let end = Instant::now() + Duration::from_secs(body["timeout"].as_u64().unwrap_or(0));
    loop {
        tokio::time::sleep(Duration::from_millis(50)).await;
        let waiting = state.lock().unwrap().unconfirmed.clone();
        if !waiting.is_empty() || Instant::now() >= end {
            return waiting.into();
        }
    }
}

fn send(state: &mut Telegram, body: Value) -> Result<Value, u16> {
    if state.flooded_until.is_some_and(|until| Instant::now() < until) {
        state.sent_while_flooded += 1;
        return Err(429);
    }
    let length = body["text"].as_str().unwrap().trim().encode_utf16().count();
    // No test writes valid markup, so asking for it to be parsed fails.
    if !(1..=4096).contains(&length) || body.get("parse_mode").is_some() {
        return Err(400);
    }
    match state.statuses.pop_front().unwrap_or(200) {
        200 => {
            state.sent.push(body);
            Ok(json!({ "message_id": state.sent.len() }))
        }
        status => {
            state.flooded_until = (status == 429).then(|| Instant::now() + Duration::from_secs(2));
            Err(status)
        }
    }
}
