//! `POST /mcp`: checks a request, finds out who sent it, and hands it to a fresh MCP server.

use std::{net::SocketAddr, sync::Arc};

use axum::{
    body::{Body, Bytes},
    extract::{Request, State},
    http::{HeaderMap, HeaderValue, header::ACCEPT, request::Parts as RequestHead},
    response::{IntoResponse, Response},
};
use rmcp::transport::streamable_http_server::{
    StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
};

use super::{auth::Principal, batch, body, headers, refusal::Refusal, reply, state::HttpState};
use crate::mcp::{Access, Caller, EnabledTools, Server};

pub struct McpEndpoint {
    state: Arc<HttpState>,
    transport_config: StreamableHttpServerConfig,
    no_sessions: Arc<NeverSessionManager>,
}

pub async fn post(State(endpoint): State<Arc<McpEndpoint>>, request: Request) -> Response {
    let request_id = headers::request_id(request.headers());
    let outcome = endpoint.answer(request, &request_id).await;
    reply::finish(&endpoint.state, request_id, outcome)
}

impl McpEndpoint {
    pub fn new(state: Arc<HttpState>) -> Self {
        // We check the Host ourselves, so that a refusal is logged and names its setting.
        let transport_config = StreamableHttpServerConfig::default()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            .disable_allowed_hosts();
        Self { state, transport_config, no_sessions: Arc::default() }
    }

    /// Runs the checks in order. The call pipeline then does the rest.
    async fn answer(&self, request: Request, request_id: &str) -> Result<Response, Refusal> {
        let (mut head, body) = request.into_parts();
        self.state.addressing.check(&head)?;
        let principal = self.state.auth.authenticate(&head.headers).await?;
        let caller = Arc::new(self.caller_for(&principal, &head, request_id).await?);
        let body = body::read(body).await?;

        // We always answer in JSON and keep no sessions, whatever a host believes.
        let any_reply = HeaderValue::from_static("application/json, text/event-stream");
        head.headers.insert(ACCEPT, any_reply);
        head.headers.remove("mcp-session-id");

        let response = if batch::is_batch(&head.headers, &body) {
            batch::answer(&body, |message| self.dispatch(&caller, head.clone(), message)).await?
        } else {
            self.dispatch(&caller, head, body).await
        };
        let lacked = caller.lacked.get();
        match lacked.and_then(|needed| self.state.auth.challenge_for(&principal, *needed)) {
            Some(challenge) => Err(challenge),
            None => Ok(response),
        }
    }

    async fn caller_for(
        &self,
        principal: &Principal,
        head: &RequestHead,
        request_id: &str,
    ) -> Result<Caller, Refusal> {
        let identity = self.state.auth.identity_of(principal).await?;
        let idempotency_key = headers::idempotency_key(&head.headers)?;
        let mut enabled_tools = self.enabled_tools(&head.headers)?;
        // A chat cannot sign in again for more, so its model is not offered what would fail.
        if matches!(principal, Principal::Service { .. }) && identity.access < Access::Write {
            enabled_tools.read_only = true;
        }
        let peer = head.extensions.get::<SocketAddr>();
        Ok(Caller {
            granted: identity.access,
            address: peer.map(|peer| self.state.proxies.caller_address(peer.ip(), &head.headers)),
            idempotency_key: idempotency_key.map(Into::into),
            request_id: Some(request_id.to_owned()),
            traceparent: headers::traceparent(&head.headers).map(Into::into),
            ..Caller::new(identity.rider, enabled_tools)
        })
    }

    /// Headers can narrow what the operator has enabled, and never widen it.
    fn enabled_tools(&self, headers: &HeaderMap) -> Result<EnabledTools, Refusal> {
        let mut enabled = self.state.service.parts.enabled_tools.clone();
        enabled.read_only |= headers::wants_read_only(headers)?;
        if let Some(wanted) = headers::wanted_toolsets(headers)? {
            enabled.toolsets.retain(|toolset| wanted.contains(toolset));
        }
        Ok(enabled)
    }

    /// Each message gets a new server and a new transport, so that nothing outlives it.
    async fn dispatch(&self, caller: &Arc<Caller>, head: RequestHead, message: Bytes) -> Response {
        let server = Server::new(self.state.service.clone(), caller.clone());
        let transport = StreamableHttpService::new(
            move || Ok(server.clone()),
            self.no_sessions.clone(),
            self.transport_config.clone(),
        );
        let request = Request::from_parts(head, Body::from(message));
        transport.handle(request).await.into_response()
    }
}
