//! WhatsApp's Cloud API, as Meta documents the parts that we use: it signs its deliveries, repeats
//! one until it gets 200, and refuses a message that breaks a rule.

use std::{
    collections::{HashMap, VecDeque},
    sync::{Arc, Mutex, MutexGuard, Weak},
    time::{Duration, Instant},
};

use axum::{
    Json, Router,
    body::Bytes,
    extract::{DefaultBodyLimit, Path, Request, State},
    http::{HeaderMap, StatusCode},
    middleware::{Next, from_fn},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use super::{
    ChannelPeer, LONE_SURROGATE, Rig, Running, Trap,
    form::{FormField, parse_form},
};
use crate::support::{Value, eventually, json};

/// It is the one in the public sample of deliveries.
const PHONE_NUMBER_ID: &str = "1122334455667";
const ACCESS_TOKEN: &str = "EAA-access-secret";
pub const VERIFY_TOKEN: &str = "verify secret&";
pub const DAY_SECONDS: i64 = 24 * 60 * 60;
const BAD_PARAMETER: i64 = 100;
const TOO_MANY_FOR_ONE_PERSON: i64 = 131_056;
const OUTSIDE_THE_WINDOW: i64 = 131_047;

#[derive(Clone)]
pub struct CloudApi {
    origin: String,
    app_secret: String,
    state: Arc<Mutex<Meta>>,
    send_trap: Trap,
}

#[derive(Default)]
struct Meta {
    /// The newest bot's webhook, for as long as that bot runs.
    webhook: Option<(String, Weak<()>)>,
    deliveries: Vec<Value>,
    undelivered: VecDeque<Value>,
    message_count: usize,
    /// When each user id last wrote, in seconds since 1970.
    last_wrote: HashMap<String, i64>,
    /// For each coming message, the error to answer with, or 0 for none.
    error_codes: VecDeque<i64>,
    limited_until: Option<Instant>,
    sent_while_limited: usize,
    sent: Vec<Value>,
    read_receipts: Vec<Value>,
    /// A file's id is its place here.
    files: Vec<FormField>,
    origin_of_files: String,
}

pub fn phone_number(person: i64) -> String {
    format!("44770090000{person}")
}

pub fn user_id(person: i64) -> String {
    format!("GB.1349120865530274191{person}")
}

/// A delivery whose one change has these fields, such as `messages`.
pub fn delivery(mut value: Value) -> Value {
    value["messaging_product"] = "whatsapp".into();
    value["metadata"] = json!({ "phone_number_id": PHONE_NUMBER_ID });
    let entry = json!({ "id": "1", "changes": [{ "field": "messages", "value": value }] });
    json!({ "object": "whatsapp_business_account", "entry": [entry] })
}

pub fn text_content(text: &str) -> Value {
    json!({ "type": "text", "text": { "body": text } })
}

impl CloudApi {
    /// A new message with this content, which was written `age` seconds ago.
    pub fn message(&self, person: i64, mut content: Value, age: i64) -> Value {
        let mut meta = self.meta();
        meta.message_count += 1;
        let time = jiff::Timestamp::now().as_second() - age;
        let last_wrote = meta.last_wrote.entry(user_id(person)).or_default();
        *last_wrote = time.max(*last_wrote);
        content["id"] = format!("wamid.in{}", meta.message_count).into();
        content["timestamp"] = time.to_string().into();
        content["from"] = phone_number(person).into();
        content["from_user_id"] = user_id(person).into();
        content
    }

    /// Returns the message's id.
    pub fn sends(&self, person: i64, content: Value) -> Value {
        let message = self.message(person, content, 0);
        self.delivers(delivery(json!({ "messages": [message] })));
        message["id"].clone()
    }

    pub fn opens_window_for(&self, user_id: &str) {
        self.meta().last_wrote.insert(user_id.to_owned(), jiff::Timestamp::now().as_second());
    }

    pub fn delivers(&self, delivery: Value) {
        let mut meta = self.meta();
        meta.deliveries.push(delivery.clone());
        meta.undelivered.push_back(delivery);
    }

    pub async fn until_delivered(&self) {
        eventually("each 200", async || self.meta().undelivered.is_empty().then_some(())).await;
    }

    pub fn signature(&self, body: &str) -> String {
        let mac = Hmac::<Sha256>::new_from_slice(self.app_secret.as_bytes()).unwrap();
        let tag = mac.chain_update(body).finalize().into_bytes();
        format!("sha256={}", data_encoding::HEXLOWER.encode(&tag))
    }

    /// One attempt at a delivery. Returns the status, if there was an answer.
    pub async fn post(&self, webhook: &str, delivery: &Value) -> Option<u16> {
        let body = delivery.to_string().replace(LONE_SURROGATE, r"\ud83d");
        let request = super::http().post(webhook);
        let request = request.header("x-hub-signature-256", self.signature(&body)).body(body);
        Some(request.send().await.ok()?.status().as_u16())
    }

    /// Returns the id of a file that a person has uploaded.
    pub fn holds(&self, bytes: Vec<u8>) -> String {
        let mut meta = self.meta();
        meta.files.push(FormField { bytes, ..FormField::default() });
        (meta.files.len() - 1).to_string()
    }

    pub fn file(&self, id: &Value) -> FormField {
        self.meta().files[id.as_str().unwrap().parse::<usize>().unwrap()].clone()
    }

    pub fn says_files_are_at(&self, origin: &str) {
        self.meta().origin_of_files = origin.to_owned();
    }

    pub fn answer_sends_with(&self, error_codes: impl IntoIterator<Item = i64>) {
        self.meta().error_codes.extend(error_codes);
    }

    pub fn sent_while_limited(&self) -> usize {
        self.meta().sent_while_limited
    }

    /// Every message that has been sent, with its `id`, once they are at least `count`.
    pub async fn sent(&self, count: usize) -> Vec<Value> {
        let enough = async || Some(self.meta().sent.clone()).filter(|sent| sent.len() >= count);
        eventually("a message", enough).await
    }

    pub fn read_receipts(&self) -> Vec<Value> {
        self.meta().read_receipts.clone()
    }

    /// A bot that nothing is delivered to.
    pub async fn unsubscribed_bot(&self, rig: &Rig, more: &[(&str, &str)]) -> Running {
        let api_url = format!("{}/v25.0", self.origin);
        let (people, first) = (format!("+44 7700 900001, {}", user_id(2)), phone_number(1));
        let settings = [
            ("WHATSAPP_API_URL", api_url.as_str()),
            ("WHATSAPP_TOKEN", ACCESS_TOKEN),
            ("WHATSAPP_PHONE_NUMBER_ID", PHONE_NUMBER_ID),
            ("WHATSAPP_APP_SECRET", &self.app_secret),
            ("WHATSAPP_VERIFY_TOKEN", VERIFY_TOKEN),
            ("WHATSAPP_PORT", "0"),
            ("WHATSAPP_ALLOWED_USERS", &people),
            ("WHATSAPP_TOOL_USERS", &first),
        ];
        rig.start(&["whatsapp"], "", &[&settings, more].concat()).await
    }

    async fn deliver_forever(self) {
        loop {
            let webhook = self.meta().webhook.clone().filter(|(_, bot)| bot.strong_count() > 0);
            let next = self.meta().undelivered.front().cloned();
            if let (Some((url, _)), Some(next)) = (webhook, next)
                && self.post(&url, &next).await == Some(200)
            {
                self.meta().undelivered.pop_front();
            } else {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
        }
    }

    fn meta(&self) -> MutexGuard<'_, Meta> {
        self.state.lock().unwrap()
    }
}

impl ChannelPeer for CloudApi {
    const SENDS_ONCE: bool = false;

    async fn start() -> Self {
        let mut api = Self {
            origin: String::new(),
            app_secret: format!("app-secret-{}", fastrand::u64(..)),
            state: Arc::default(),
            send_trap: Trap::default(),
        };
        let router = Router::new()
            .route(&format!("/v25.0/{PHONE_NUMBER_ID}/messages"), post(messages))
            .route(&format!("/v25.0/{PHONE_NUMBER_ID}/media"), post(upload))
            .route("/v25.0/{id}", get(locate))
            .route("/attachments/{id}", get(download))
            .layer(from_fn(require_token))
            .layer(DefaultBodyLimit::max(100_000_000))
            .with_state(api.clone());
        api.origin = super::serve(router).await;
        api.says_files_are_at(&api.origin);
        tokio::spawn(api.clone().deliver_forever());
        api
    }

    async fn bot(&self, rig: &Rig, more: &[(&str, &str)]) -> Running {
        let running = self.unsubscribed_bot(rig, more).await;
        let url = running.logged_value("webhook_url").await;
        self.meta().webhook = Some((url, running.lifetime()));
        running
    }

    fn rider(&self, person: i64) -> String {
        format!("wa-{}", user_id(person))
    }

    fn writes(&self, person: i64, text: &str) {
        self.sends(person, text_content(text));
    }

    fn deliver_again(&self) {
        let meta = &mut *self.meta();
        meta.undelivered.extend(meta.deliveries.iter().rev().cloned());
    }

    fn sent_to(&self, person: i64) -> Vec<String> {
        let meta = self.meta();
        let theirs = meta.sent.iter().filter(|it| addressee(it) == Some(user_id(person)));
        theirs.filter_map(|it| it["text"]["body"].as_str().map(String::from)).collect()
    }

    fn send_trap(&self) -> &Trap {
        &self.send_trap
    }
}

/// The user id that a message is for. `to` takes only a number, and `recipient` only a user id.
fn addressee(message: &Value) -> Option<String> {
    match message["to"].as_str() {
        Some(number) => Some(user_id(number.strip_prefix("44770090000")?.parse().ok()?)),
        None => message["recipient"].as_str().filter(|id| id.contains('.')).map(String::from),
    }
}

async fn require_token(request: Request, next: Next) -> Response {
    let given = request.headers().get("authorization");
    if given.is_none_or(|given| *given != format!("Bearer {ACCESS_TOKEN}")) {
        return answer(Err(190));
    }
    next.run(request).await
}

fn answer(outcome: Result<Value, i64>) -> Response {
    let code = match outcome {
        Ok(body) => return Json(body).into_response(),
        Err(code) => code,
    };
    let status = match code {
        190 => StatusCode::UNAUTHORIZED,
        131_000 => StatusCode::INTERNAL_SERVER_ERROR,
        _ => StatusCode::BAD_REQUEST,
    };
    let error = json!({ "message": format!("Refused for {ACCESS_TOKEN}"), "code": code });
    (status, Json(json!({ "error": error }))).into_response()
}

async fn messages(State(api): State<CloudApi>, Json(body): Json<Value>) -> Response {
    if body["messaging_product"] != "whatsapp" {
        return answer(Err(BAD_PARAMETER));
    }
    if body["status"] == "read" {
        api.meta().read_receipts.push(body);
        return answer(Ok(json!({ "success": true })));
    }
    answer(api.send_trap.around(|| api.meta().send(body)).await)
}

impl Meta {
    fn send(&mut self, mut message: Value) -> Result<Value, i64> {
        let person = addressee(&message).ok_or(BAD_PARAMETER)?;
        self.check_content(&message).ok_or(BAD_PARAMETER)?;
        let a_day_ago = jiff::Timestamp::now().as_second() - DAY_SECONDS;
        if self.last_wrote.get(&person).is_none_or(|time| *time < a_day_ago) {
            return Err(OUTSIDE_THE_WINDOW);
        }
        if self.limited_until.is_some_and(|until| Instant::now() < until) {
            self.sent_while_limited += 1;
            return Err(TOO_MANY_FOR_ONE_PERSON);
        }
        match self.error_codes.pop_front().unwrap_or(0) {
            0 => {}
            TOO_MANY_FOR_ONE_PERSON => {
                self.limited_until = Some(Instant::now() + Duration::from_millis(900));
                return Err(TOO_MANY_FOR_ONE_PERSON);
            }
            code => return Err(code),
        }
        let id = format!("wamid.out{}", self.sent.len());
        message["id"] = id.clone().into();
        self.sent.push(message);
        Ok(json!({ "messaging_product": "whatsapp", "messages": [{ "id": id }] }))
    }

    fn check_content(&self, message: &Value) -> Option<()> {
        let kind = message["type"].as_str()?;
        let content = &message[kind];
        let file = || self.files.get(content["id"].as_str()?.parse::<usize>().ok()?);
        let is_valid = match kind {
            "text" => (1..=4_096).contains(&content["body"].as_str()?.chars().count()),
            "location" => content["latitude"].is_number() && content["longitude"].is_number(),
            "image" => file()?.media_type.as_ref()?.starts_with("image/"),
            "audio" => content["voice"] != true || file()?.bytes.starts_with(b"OggS"),
            "document" => file().is_some(),
            _ => false,
        };
        is_valid.then_some(())
    }
}

async fn upload(State(api): State<CloudApi>, headers: HeaderMap, bytes: Bytes) -> Response {
    let mut form = parse_form(&headers, &bytes).unwrap();
    let file = form.remove("file").unwrap();
    let max_bytes = match file.media_type.as_deref() {
        Some("image/png" | "image/jpeg") => 5_000_000,
        Some("audio/ogg") => 16_000_000,
        Some("text/plain" | "application/pdf") => 100_000_000,
        _ => 0,
    };
    if form["messaging_product"].text() != "whatsapp" || file.bytes.len() > max_bytes {
        return answer(Err(BAD_PARAMETER));
    }
    let mut meta = api.meta();
    meta.files.push(file);
    answer(Ok(json!({ "id": (meta.files.len() - 1).to_string() })))
}

async fn locate(State(api): State<CloudApi>, Path(id): Path<usize>) -> Response {
    let meta = api.meta();
    let url = format!("{}/attachments/{id}", meta.origin_of_files);
    answer(meta.files.get(id).map(|_| json!({ "url": url })).ok_or(BAD_PARAMETER))
}

async fn download(State(api): State<CloudApi>, Path(id): Path<usize>) -> Vec<u8> {
    api.meta().files[id].bytes.clone()
}
