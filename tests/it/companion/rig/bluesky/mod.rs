//! Bluesky's data server, AppView and image service, by the rules of their lexicons.
//! `scripts/check companion.bluesky` tries the same things on the real ones.

mod app_view;
mod data_server;

use std::{
    collections::{HashMap, VecDeque},
    sync::{Arc, Mutex, MutexGuard},
};

use axum::{
    Json, Router,
    body::Bytes,
    extract::{Path, RawQuery, State},
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Response},
    routing::{any, get},
};
use jiff::Timestamp;

use super::{ChannelPeer, Rig, Running, Trap};
use crate::support::{Value, eventually, json};

pub const BOT: &str = "did:plc:pivot";
pub const APP_PASSWORD: &str = "abcd-efgh-ijkl-mnop";
pub const POSTS: &str = "app.bsky.feed.post";
pub const PROFILES: &str = "app.bsky.actor.profile";

/// A status, and the name of the error.
type Refusal = (u16, &'static str);

#[derive(Clone)]
pub struct Record {
    pub did: String,
    pub collection: String,
    pub key: String,
    pub cid: String,
    pub value: Value,
}

#[derive(Default)]
pub struct Network {
    /// Everyone's, oldest first.
    pub records: Vec<Record>,
    pub blobs: Vec<Vec<u8>>,
    /// The `viewer` and `labels` of a person's profile, by their DID.
    pub viewer_states: HashMap<String, Value>,
    pub labels: HashMap<String, Value>,
    pub logins: usize,
    pub refreshes: usize,
    pub access_tokens: Vec<String>,
    pub refresh_tokens: Vec<String>,
    /// What the coming calls of a method get, in place of being carried out.
    pub refusals: HashMap<&'static str, VecDeque<Refusal>>,
    pub calls_while_limited: usize,
    /// So many of the coming posts get past the trap.
    pub untrapped_posts: usize,
    /// The owner saves this profile just before the bot's next write of it arrives.
    pub owners_edit: Option<Value>,
    limited_until: HashMap<String, i64>,
    trap: Trap,
    versions: usize,
    origin: String,
}

pub struct Bluesky {
    pub url: String,
    trap: Trap,
    state: Arc<Mutex<Network>>,
}

impl Record {
    pub fn uri(&self) -> String {
        format!("at://{}/{}/{}", self.did, self.collection, self.key)
    }

    pub fn reference(&self) -> Value {
        json!({ "uri": self.uri(), "cid": self.cid })
    }

    pub fn text(&self) -> &str {
        self.value["text"].as_str().unwrap()
    }

    /// The `reply` of a post that answers this one.
    pub fn as_parent(&self) -> Value {
        let root = self.value.pointer("/reply/root").cloned().unwrap_or(self.reference());
        json!({ "root": root, "parent": self.reference() })
    }
}

impl Network {
    /// It takes the place of any record with that key.
    pub fn put(&mut self, did: &str, collection: &str, key: &str, value: Value) -> Record {
        self.versions += 1;
        let cid = format!("bafyrei{}", self.versions);
        let record =
            Record { did: did.into(), collection: collection.into(), key: key.into(), cid, value };
        self.records.retain(|other| other.uri() != record.uri());
        self.records.push(record.clone());
        record
    }

    fn find(&self, uri: &str) -> Option<&Record> {
        self.records.iter().find(|record| record.uri() == uri)
    }
}

impl Bluesky {
    pub async fn start() -> Self {
        let state = Arc::<Mutex<Network>>::default();
        let router = Router::new().route("/xrpc/{method}", any(call));
        let router = router.route("/img/{name}", get(image)).with_state(state.clone());
        let url = super::serve(router).await;
        state.lock().unwrap().origin = url.clone();
        let trap = state.lock().unwrap().trap.clone();
        Self { url, trap, state }
    }

    pub fn network(&self) -> MutexGuard<'_, Network> {
        self.state.lock().unwrap()
    }

    pub async fn start_bot(&self, rig: &Rig, more: &[(&str, &str)]) -> Running {
        let settings = [
            ("BLUESKY_SERVICE", self.url.as_str()),
            ("BLUESKY_HANDLE", "pivot.test"),
            ("BLUESKY_APP_PASSWORD", APP_PASSWORD),
            ("BLUESKY_POLL_SECONDS", "0.1"),
        ];
        rig.start(&["bluesky"], "", &[&settings, more].concat()).await
    }

    /// A bot that will answer whatever is posted from now on.
    pub async fn bot(&self, rig: &Rig, more: &[(&str, &str)]) -> Running {
        let running = self.start_bot(rig, more).await;
        running.until_logged("polling Bluesky").await;
        running
    }

    /// `name` stands for the handle `name.test` and the DID `did:plc:name`.
    pub fn posts(&self, name: &str, text: &str, mut fields: Value) -> Record {
        fields["text"] = text.into();
        if fields.get("createdAt").is_none() {
            fields["createdAt"] = json!(Timestamp::now());
        }
        if let Some(start) = text.find("@pivot.test") {
            let feature = json!({ "$type": "app.bsky.richtext.facet#mention", "did": BOT });
            let index = json!({ "byteStart": start, "byteEnd": start + "@pivot.test".len() });
            fields["facets"] = json!([{ "index": index, "features": [feature] }]);
        }
        let mut network = self.network();
        let key = format!("post{}", network.versions);
        network.put(&format!("did:plc:{name}"), POSTS, &key, fields)
    }

    pub fn mentions(&self, name: &str, text: &str) -> Record {
        self.posts(name, &format!("@pivot.test {text}"), json!({}))
    }

    pub fn replies(&self, name: &str, text: &str, parent: &Record) -> Record {
        self.posts(name, text, json!({ "reply": parent.as_parent() }))
    }

    pub fn bots_records(&self, collection: &str) -> Vec<Record> {
        let mut records = self.network().records.clone();
        records.retain(|record| record.did == BOT && record.collection == collection);
        records
    }

    /// All of the bot's records of a kind, once they are at least `count`.
    pub async fn until_written(&self, collection: &str, count: usize) -> Vec<Record> {
        let enough = async || Some(self.bots_records(collection)).filter(|it| it.len() >= count);
        eventually(collection, enough).await
    }

    pub async fn answer_to(&self, post: &Record) -> Record {
        let is_answer = |it: &Record| it.value["reply"] == post.as_parent();
        eventually("an answer", async || self.bots_records(POSTS).into_iter().find(is_answer)).await
    }
}

impl ChannelPeer for Bluesky {
    const SENDS_ONCE: bool = true;

    async fn start() -> Self {
        Bluesky::start().await
    }

    async fn bot(&self, rig: &Rig, more: &[(&str, &str)]) -> Running {
        Bluesky::bot(self, rig, more).await
    }

    fn rider(&self, person: i64) -> String {
        format!("bsky-did:plc:rider{person}")
    }

    fn writes(&self, person: i64, text: &str) {
        self.mentions(&format!("rider{person}"), text);
    }

    /// Notifications are never confirmed, so every poll offers them all.
    fn deliver_again(&self) {}

    fn sent_to(&self, person: i64) -> Vec<String> {
        let mut posts = self.bots_records(POSTS);
        let theirs = format!("at://did:plc:rider{person}/");
        posts.retain(|post| post.value["reply"]["root"].to_string().contains(&theirs));
        posts.iter().map(|post| post.text().to_owned()).collect()
    }

    fn send_trap(&self) -> &Trap {
        &self.trap
    }
}

async fn call(
    State(state): State<Arc<Mutex<Network>>>,
    Path(method): Path<String>,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let query = query.unwrap_or_default();
    let parameters = url::form_urlencoded::parse(query.as_bytes()).into_owned().collect();
    let writes_post =
        method.ends_with("putRecord") && String::from_utf8_lossy(&body).contains(r#""text""#);
    let trap = if writes_post { state.lock().unwrap().trap_for_post() } else { Trap::default() };
    trap.around(|| state.lock().unwrap().respond(&method, &parameters, &headers, &body)).await
}

impl Network {
    fn trap_for_post(&mut self) -> Trap {
        if self.untrapped_posts == 0 {
            return self.trap.clone();
        }
        self.untrapped_posts -= 1;
        Trap::default()
    }

    fn respond(
        &mut self,
        method: &str,
        parameters: &HashMap<String, String>,
        headers: &HeaderMap,
        body: &[u8],
    ) -> Response {
        let now = Timestamp::now().as_second();
        let name = method.rsplit('.').next().unwrap();
        let outcome = if self.limited_until.get(name).is_some_and(|until| now < *until) {
            self.calls_while_limited += 1;
            Err((429, "RateLimitExceeded"))
        } else if let Some(refusal) = self.refusals.get_mut(name).and_then(VecDeque::pop_front) {
            if refusal.0 == 429 {
                self.limited_until.insert(name.into(), now + 3);
            }
            Err(refusal)
        } else {
            self.serve_data(method, parameters, headers, body)
        };
        match outcome {
            Ok(answer) => Json(answer).into_response(),
            Err((status, error)) => {
                let reset = self.limited_until.get(name).unwrap_or(&(now + 300)).to_string();
                let body = Json(json!({ "error": error, "message": "Refused" }));
                let status = StatusCode::from_u16(status).unwrap();
                (status, [("ratelimit-reset", reset)], body).into_response()
            }
        }
    }
}

/// It is another host in reality, so it refuses a request that has the bot's token.
async fn image(
    State(state): State<Arc<Mutex<Network>>>,
    Path(name): Path<String>,
    headers: HeaderMap,
) -> Result<Vec<u8>, StatusCode> {
    let place = name.strip_suffix("@jpeg").filter(|_| !headers.contains_key("authorization"));
    let place: usize = place.ok_or(StatusCode::BAD_REQUEST)?.parse().unwrap();
    Ok(state.lock().unwrap().blobs[place].clone())
}
