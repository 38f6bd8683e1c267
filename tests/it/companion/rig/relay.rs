//! Stands before an MCP server, records what passes, and can stop one call at a chosen moment.

use std::sync::{Arc, Mutex};

use axum::{
    Json, Router,
    extract::State,
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Response},
    routing::post,
};

use crate::support::{Value, eventually};

#[derive(Clone, Copy, PartialEq)]
pub enum Hold {
    /// The server never sees the call.
    Request,
    /// The server carries it out, and the answer never comes.
    Response,
    /// The server carries it out, and the answer is a 502.
    Spoil,
}

#[derive(Default)]
struct Record {
    upstream: String,
    trap: Option<(&'static str, Hold)>,
    is_holding: bool,
    seen: Vec<(HeaderMap, Value)>,
}

pub struct Relay {
    pub url: String,
    record: Arc<Mutex<Record>>,
}

impl Relay {
    pub async fn to(upstream: &str) -> Self {
        let record =
            Arc::new(Mutex::new(Record { upstream: upstream.into(), ..Record::default() }));
        let router = Router::new().route("/mcp", post(pass)).with_state(record.clone());
        Self { url: super::serve(router).await + "/mcp", record }
    }

    pub fn trap(&self, tool: &'static str, hold: Hold) {
        let mut record = self.record.lock().unwrap();
        record.trap = Some((tool, hold));
        record.is_holding = false;
    }

    pub async fn until_holding(&self) {
        eventually("the call", async || self.record.lock().unwrap().is_holding.then_some(())).await;
    }

    /// The arguments of each call to this tool.
    pub fn calls_to(&self, tool: &str) -> Vec<Value> {
        let record = self.record.lock().unwrap();
        let calls = record.seen.iter().map(|(_, body)| &body["params"]);
        calls.filter(|it| it["name"] == tool).map(|it| it["arguments"].clone()).collect()
    }

    /// Every header and body.
    pub fn everything(&self) -> String {
        format!("{:?}", self.record.lock().unwrap().seen)
    }
}

async fn pass(
    State(record): State<Arc<Mutex<Record>>>,
    mut headers: HeaderMap,
    Json(body): Json<Value>,
) -> Response {
    let (upstream, hold) = {
        let mut record = record.lock().unwrap();
        record.seen.push((headers.clone(), body.clone()));
        let trap = record.trap.take_if(|(tool, _)| body["params"]["name"] == *tool);
        (record.upstream.clone(), trap.map(|(_, hold)| hold))
    };
    if hold != Some(Hold::Request) {
        headers.remove("host");
        headers.remove("content-length");
        let response =
            super::http().post(upstream).headers(headers).json(&body).send().await.unwrap();
        let head = (response.status(), response.headers().clone());
        let response = (head.0, head.1, response.bytes().await.unwrap());
        match hold {
            None => return response.into_response(),
            Some(Hold::Spoil) => return StatusCode::BAD_GATEWAY.into_response(),
            Some(_) => {}
        }
    }
    record.lock().unwrap().is_holding = true;
    std::future::pending().await
}
