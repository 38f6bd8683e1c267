//! `POST /mcp`.

use std::{
    net::SocketAddr,
    sync::{Arc, atomic::Ordering},
};

use axum::{
    Json,
    body::{Body, Bytes, to_bytes},
    extract::{Request, State},
    http::{
        HeaderMap, HeaderValue, StatusCode,
        header::{ACCEPT, CONNECTION},
        request::Parts,
    },
    response::{IntoResponse, Response},
};
use rmcp::transport::streamable_http_server::{
    StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
};
use serde_json::{Value, json, value::RawValue};
use url::{Host, Url};

use super::{
    Gateway, REQUEST_ID, body,
    refusal::{Refusal, single},
};
use crate::{
    mcp::{Caller, Offer, Server, Toolset},
    telemetry::logs::new_request_id,
};

const MOST_IN_A_BATCH: usize = 20;

pub struct Endpoint {
    gateway: Arc<Gateway>,
    transport: StreamableHttpServerConfig,
    no_sessions: Arc<NeverSessionManager>,
}

pub async fn post(State(endpoint): State<Arc<Endpoint>>, request: Request) -> Response {
    let request_id = request_id(request.headers());
    let mut response = endpoint.answer(request, &request_id).await.unwrap_or_else(|refusal| {
        tracing::info!(request_id, status = refusal.status.as_u16(), "refused");
        refusal.into_response()
    });
    if !response.status().is_success() {
        let status = response.status().as_str().to_owned();
        metrics::counter!("trickbook_http_rejections_total", "status" => status).increment(1);
    }
    response.headers_mut().extend(HeaderValue::try_from(request_id).map(|id| (REQUEST_ID, id)));
    if endpoint.gateway.draining.load(Ordering::Relaxed) {
        response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
    }
    response
}

/// The ingress's own, if it is plainly an id and nothing else.
fn request_id(headers: &HeaderMap) -> String {
    let is_plain = |id: &&str| {
        (1..=64).contains(&id.len())
            && id.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_".contains(&it))
    };
    let given = headers.get(REQUEST_ID).and_then(|id| id.to_str().ok());
    given.filter(is_plain).map_or_else(new_request_id, String::from)
}

impl Endpoint {
    pub fn new(gateway: Arc<Gateway>) -> Self {
        let transport = StreamableHttpServerConfig::default();
        let mut transport = transport.with_legacy_session_mode(false).with_json_response(true);
        match &gateway.allowed_hosts {
            Some(hosts) => transport.allowed_hosts.extend(hosts.iter().cloned()),
            None => transport = transport.disable_allowed_hosts(),
        }
        Self { gateway, transport, no_sessions: Arc::default() }
    }

    /// The checks, in order. rmcp then checks the Host, and the pipeline all the rest.
    async fn answer(&self, request: Request, request_id: &str) -> Result<Response, Refusal> {
        let (mut head, body) = request.into_parts();
        let headers = &head.headers;
        self.check_origin(headers)?;
        let (rider, granted) = self.gateway.auth.identify(headers).await?;
        let caller = Arc::new(Caller {
            granted,
            address: head.extensions.get::<SocketAddr>().map(SocketAddr::ip),
            idempotency_key: single(headers, "idempotency-key")?
                .filter(|it| !it.is_empty())
                .map(Into::into),
            request_id: Some(request_id.to_owned()),
            traceparent: headers.get("traceparent").and_then(|it| it.to_str().ok()).map(Into::into),
            ..Caller::new(rider, self.offer(headers)?)
        });
        let body = body::read(body).await?;

        // We always answer in JSON and keep no sessions, whatever a host believes.
        head.headers
            .insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
        head.headers.remove("mcp-session-id");
        let response = if is_batch(&head, &body) {
            self.dispatch_batch(&caller, head, &body).await?
        } else {
            self.dispatch(&caller, head, body).await
        };
        self.gateway.auth.challenge_for(&caller).map_or(Ok(response), Err)
    }

    fn check_origin(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        let Some(origin) = single(headers, "origin")? else { return Ok(()) };
        let is_loopback = Url::parse(origin).is_ok_and(|page| match page.host() {
            Some(Host::Domain(name)) => name == "localhost",
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            None => false,
        });
        let mut allowed = self.gateway.cors_origins.iter().chain(&self.gateway.own_origin);
        if is_loopback || allowed.any(|allowed| allowed == origin) {
            return Ok(());
        }
        Err(Refusal::new(StatusCode::FORBIDDEN, "This Origin is not in MCP_ALLOWED_ORIGINS."))
    }

    /// Headers narrow what the operator offers, and never widen it.
    fn offer(&self, headers: &HeaderMap) -> Result<Offer, Refusal> {
        let mut offer = self.gateway.service.parts.offer.clone();
        offer.read_only |= match single(headers, "x-mcp-readonly")?
            .map(str::to_lowercase)
            .as_deref()
        {
            None | Some("" | "false" | "0" | "no" | "off") => false,
            Some("true" | "1" | "yes" | "on") => true,
            Some(_) => return Err(Refusal::bad_request("X-MCP-Readonly must be true or false.")),
        };
        if let Some(names) = single(headers, "x-mcp-toolsets")?.filter(|names| !names.is_empty()) {
            let wanted = Toolset::parse_list(names)
                .map_err(|rule| Refusal::bad_request(format!("Each of X-MCP-Toolsets {rule}.")))?;
            offer.toolsets.retain(|toolset| wanted.contains(toolset));
        }
        Ok(offer)
    }

    /// A fresh server and a fresh transport.
    async fn dispatch(&self, caller: &Arc<Caller>, head: Parts, body: Bytes) -> Response {
        let server = Server::new(self.gateway.service.clone(), caller.clone());
        let (sessions, settings) = (self.no_sessions.clone(), self.transport.clone());
        let transport = StreamableHttpService::new(move || Ok(server.clone()), sessions, settings);
        transport.handle(Request::from_parts(head, Body::from(body))).await.into_response()
    }

    /// Revision 2025-03-26 asks for batches, and rmcp has none. Messages run in order.
    async fn dispatch_batch(
        &self,
        caller: &Arc<Caller>,
        head: Parts,
        body: &[u8],
    ) -> Result<Response, Refusal> {
        let messages: Vec<&RawValue> = serde_json::from_slice(body).unwrap_or_default();
        if !(1..=MOST_IN_A_BATCH).contains(&messages.len()) {
            return Err(Refusal::bad_request(format!(
                "A batch is a JSON array of 1 to {MOST_IN_A_BATCH} messages."
            )));
        }
        let mut replies = Vec::new();
        for message in messages {
            let response =
                self.dispatch(caller, head.clone(), message.get().to_owned().into()).await;
            match response.status() {
                StatusCode::FORBIDDEN => return Ok(response),
                StatusCode::ACCEPTED => continue,
                _ => {}
            }
            let reply = to_bytes(response.into_body(), usize::MAX).await.unwrap_or_default();
            let invalid = json!({ "jsonrpc": "2.0", "id": null, "error": { "code": -32600, "message": "Invalid Request" } });
            replies.push(serde_json::from_slice::<Value>(&reply).unwrap_or(invalid));
        }
        Ok(if replies.is_empty() {
            StatusCode::ACCEPTED.into_response()
        } else {
            Json(replies).into_response()
        })
    }
}

/// Later revisions dropped batches, and say which they are in a header.
fn is_batch(head: &Parts, body: &[u8]) -> bool {
    body.trim_ascii_start().starts_with(b"[")
        && head.headers.get("mcp-protocol-version").is_none_or(|version| version == "2025-03-26")
}
