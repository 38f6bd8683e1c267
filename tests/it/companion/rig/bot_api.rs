//! Telegram's Bot API, as https://core.telegram.org/bots/api describes the methods that we use.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use axum::{
    Router,
    body::Bytes,
    extract::{DefaultBodyLimit, Path, State},
    http::{HeaderMap, StatusCode},
    routing::{get, post},
};

use super::{
    ChannelPeer, Rig, Running, Trap,
    form::{FormField, parse_form},
};
use crate::support::{Value, eventually, json};

pub const TOKEN: &str = "4242:bot-secret_token";
/// It is sent as half of a surrogate pair, which no Rust string can hold.
pub const LONE_SURROGATE: &str = "<lone surrogate>";

#[derive(Default)]
struct Telegram {
    updates: Vec<Value>,
    unconfirmed: Vec<Value>,
    last_id: i64,
    polls: usize,
    send_trap: Trap,
    /// For each coming message or medium, the status to answer with.
    statuses: VecDeque<u16>,
    flooded_until: Option<Instant>,
    sent_while_flooded: usize,
    sent: Vec<Value>,
    sent_media: Vec<SentMedium>,
    /// What people have sent. A file's id and its path end in its place here.
    files: Vec<Vec<u8>>,
    downloads: usize,
    chat_actions: Vec<Value>,
}

/// A file or a pin.
#[derive(Clone)]
pub struct SentMedium {
    pub method: String,
    pub body: Value,
    pub file: FormField,
}

pub struct BotApi {
    pub url: String,
    state: Arc<Mutex<Telegram>>,
    send_trap: Trap,
}

impl BotApi {
    pub fn arrives(&self, message: Value) {
        let mut state = self.state.lock().unwrap();
        state.last_id += 1;
        let update = json!({ "update_id": state.last_id, "message": message });
        state.updates.push(update.clone());
        state.unconfirmed.push(update);
    }

    pub fn number_updates_from(&self, first: i64) {
        self.state.lock().unwrap().last_id = first - 1;
    }

    /// A message with these fields, such as `photo` and `caption`.
    pub fn sends(&self, person: i64, mut message: Value) {
        message["chat"] = json!({ "id": person, "type": "private" });
        self.arrives(message);
    }

    /// Returns the file's id.
    pub fn holds(&self, file: Vec<u8>) -> String {
        let mut state = self.state.lock().unwrap();
        state.files.push(file);
        format!("held-{}", state.files.len() - 1)
    }

    pub fn downloads(&self) -> usize {
        self.state.lock().unwrap().downloads
    }

    pub fn chat_actions(&self) -> Vec<Value> {
        self.state.lock().unwrap().chat_actions.clone()
    }

    /// The `entities` of each message that has been sent.
    pub fn entities(&self) -> Vec<Value> {
        self.state.lock().unwrap().sent.iter().map(|it| it["entities"].clone()).collect()
    }

    /// All the files and pins that a chat has been sent, once they are at least `count`.
    pub async fn media(&self, chat: i64, count: usize) -> Vec<SentMedium> {
        eventually("a medium", async || {
            let mut media = self.state.lock().unwrap().sent_media.clone();
            media.retain(|sent| sent.body["chat_id"] == chat);
            (media.len() >= count).then_some(media)
        })
        .await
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
}

impl ChannelPeer for BotApi {
    const SENDS_ONCE: bool = false;

    async fn start() -> Self {
        let state = Arc::<Mutex<Telegram>>::default();
        let router = Router::new()
            .route("/{bot}/{method}", post(call))
            .route(&format!("/file/bot{TOKEN}/media/{{place}}"), get(download))
            .layer(DefaultBodyLimit::max(50 << 20))
            .with_state(state.clone());
        let send_trap = state.lock().unwrap().send_trap.clone();
        Self { url: super::serve(router).await, state, send_trap }
    }

    async fn bot(&self, rig: &Rig, more: &[(&str, &str)]) -> Running {
        rig.bot(self, "1,2", &[&[("TELEGRAM_TOOL_USERS", "1")], more].concat()).await
    }

    fn rider(&self, person: i64) -> String {
        format!("tg-{person}")
    }

    fn writes(&self, person: i64, text: &str) {
        let (from, chat) = (json!({ "id": person }), json!({ "id": person, "type": "private" }));
        self.arrives(
            json!({ "message_id": 1, "date": 1, "from": from, "chat": chat, "text": text }),
        );
    }

    fn deliver_again(&self) {
        let mut state = self.state.lock().unwrap();
        state.unconfirmed = state.updates.clone();
    }

    fn sent_to(&self, chat: i64) -> Vec<String> {
        let state = self.state.lock().unwrap();
        let theirs = state.sent.iter().filter(|it| it["chat_id"] == chat);
        theirs.map(|it| it["text"].as_str().unwrap().into()).collect()
    }

    fn send_trap(&self) -> &Trap {
        &self.send_trap
    }
}

async fn call(
    State(state): State<Arc<Mutex<Telegram>>>,
    Path((bot, method)): Path<(String, String)>,
    headers: HeaderMap,
    bytes: Bytes,
) -> (StatusCode, String) {
    let mut form = parse_form(&headers, &bytes).unwrap_or_default();
    let body: Value = match form.get("chat_id") {
        Some(chat) => json!({ "chat_id": chat.text().parse::<i64>().unwrap() }),
        None => serde_json::from_slice(&bytes).unwrap(),
    };
    let outcome = match method.as_str() {
        _ if bot != format!("bot{TOKEN}") => Err(401),
        "getUpdates" => updates(&state, &body).await,
        "sendMessage" => {
            let trap = state.lock().unwrap().send_trap.clone();
            trap.around(|| send(&mut state.lock().unwrap(), body)).await
        }
        "sendVoice" | "sendPhoto" | "sendDocument" | "sendLocation" | "sendVenue" => {
            let file = form.remove(&method["send".len()..].to_lowercase()).unwrap_or_default();
            send_medium(&mut state.lock().unwrap(), SentMedium { method, body, file })
        }
        "sendChatAction" => {
            state.lock().unwrap().chat_actions.push(body);
            Ok(true.into())
        }
        "getMe" => Ok(json!({ "id": 4242, "is_bot": true, "username": "Pivot_Bot" })),
        "getFile" => match body["file_id"].as_str().unwrap().strip_prefix("held-") {
            Some(place) => Ok(json!({ "file_path": format!("media/{place}") })),
            None => Err(400),
        },
        _ => Err(404),
    };
    match outcome {
        Ok(result) => {
            let body = json!({ "ok": true, "result": result }).to_string();
            (StatusCode::OK, body.replace(LONE_SURROGATE, r"\ud83d"))
        }
        Err(code) => {
            let mut error = json!({ "ok": false, "error_code": code, "description": "Refused" });
            if code == 429 {
                error["parameters"] = json!({ "retry_after": 2 });
            }
            (StatusCode::from_u16(code).unwrap(), error.to_string())
        }
    }
}

async fn updates(state: &Mutex<Telegram>, body: &Value) -> Result<Value, u16> {
    let poll = {
        let mut state = state.lock().unwrap();
        state.polls += 1;
        state.polls
    };
    if let (Some(offset), mut state) = (body["offset"].as_i64(), state.lock().unwrap()) {
        state.unconfirmed.retain(|update| update["update_id"].as_i64().unwrap() >= offset);
    }
    let end = Instant::now() + Duration::from_secs(body["timeout"].as_u64().unwrap_or(0));
    loop {
        tokio::time::sleep(Duration::from_millis(50)).await;
        // A new poll ends the one before it.
        if state.lock().unwrap().polls != poll {
            return Err(409);
        }
        let waiting = state.lock().unwrap().unconfirmed.clone();
        if !waiting.is_empty() || Instant::now() >= end {
            return Ok(waiting.into());
        }
    }
}

async fn download(State(state): State<Arc<Mutex<Telegram>>>, Path(place): Path<usize>) -> Vec<u8> {
    let mut state = state.lock().unwrap();
    state.downloads += 1;
    state.files[place].clone()
}

fn send_medium(state: &mut Telegram, medium: SentMedium) -> Result<Value, u16> {
    let SentMedium { method, body, file } = &medium;
    let is_place = body["latitude"].is_number() && body["longitude"].is_number();
    let is_valid = match method.as_str() {
        "sendLocation" => is_place,
        "sendVenue" => is_place && body["title"].is_string() && body["address"].is_string(),
        "sendVoice" => file.bytes.starts_with(b"OggS"),
        _ => file.file_name.is_some() && !file.bytes.is_empty(),
    };
    match if is_valid { state.statuses.pop_front().unwrap_or(200) } else { 400 } {
        200 => {
            state.sent_media.push(medium);
            Ok(json!({ "message_id": 1 }))
        }
        status => Err(status),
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
    let end_of = |entity: &Value| Some(entity["offset"].as_u64()? + entity["length"].as_u64()?);
    let mut entities = body["entities"].as_array().into_iter().flatten();
    if entities.any(|entity| end_of(entity).is_none_or(|end| end > length as u64)) {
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
