//! A connection to one MCP server, made when it is needed and made again after it breaks.

use std::{collections::HashMap, ffi::OsString, process::Stdio, time::Duration};

use anyhow::{Context, Result, anyhow};
use reqwest::header::{self, HeaderName, HeaderValue};
use rmcp::{
    ErrorData, Peer, RoleClient, ServiceError,
    model::RequestMetaObject,
    service::{ClientLifecycleMode, ClientServiceExt},
    transport::{
        StreamableHttpClientTransport, TokioChildProcess,
        streamable_http_client::StreamableHttpClientTransportConfig,
    },
};
use tokio::{
    process::Command,
    sync::Mutex,
    time::{Instant, timeout},
};
use url::Url;

use super::chat_link::ChatLinkRoute;
use crate::{
    client::{Client, Endpoint, lifecycle},
    companion::span::Span,
    domain::USER_AGENT,
};

/// For connecting, which may mean that `npx` downloads a server, and for each request.
const TIMEOUT: Duration = Duration::from_secs(60);
/// How long a server that hung is left alone, so that not every message waits for it.
const PAUSE_AFTER_HANG: Duration = Duration::from_secs(300);
const TIMED_OUT: &str = "it did not answer in time";

pub enum ServerAddress {
    Service { endpoint: Endpoint, rider: String },
    Child(ChildCommand),
    Http { url: Url, headers: HashMap<HeaderName, HeaderValue> },
}

pub struct ChildCommand {
    pub program: OsString,
    pub arguments: Vec<String>,
    /// The child's whole environment.
    pub variables: Vec<(OsString, OsString)>,
}

pub struct McpConnection {
    /// `None` for the TrickBook service.
    pub outside_name: Option<String>,
    pub policy: ToolPolicy,
    address: ServerAddress,
    state: Mutex<ConnectionState>,
}

/// What the operator says of an outside server's tools, by the server's own names for them.
#[derive(Default)]
pub struct ToolPolicy {
    /// These run without the rider's yes.
    pub safe: Vec<String>,
    /// These are fit for anyone to use, and for anyone to read the results of.
    pub public: Vec<String>,
}

#[derive(Default)]
struct ConnectionState {
    client: Option<Client>,
    hung_at: Option<Instant>,
}

#[derive(Debug, thiserror::Error)]
pub enum McpError {
    /// The request was not carried out, and may work later.
    #[error("{0}")]
    Unreachable(String),
    #[error("{}", .0.message)]
    Refused(ErrorData),
    /// The request may have been carried out.
    #[error("{0}")]
    Unanswered(String),
}

impl McpConnection {
    pub fn to_service(address: ServerAddress) -> Self {
        Self { outside_name: None, policy: ToolPolicy::default(), address, state: Mutex::default() }
    }

    pub fn to_outside_server(name: String, address: ServerAddress, policy: ToolPolicy) -> Self {
        Self { outside_name: Some(name), policy, address, state: Mutex::default() }
    }

    pub fn is_service(&self) -> bool {
        self.outside_name.is_none()
    }

    pub fn name(&self) -> &str {
        self.outside_name.as_deref().unwrap_or("TrickBook")
    }

    /// `None` unless this is the service, over HTTP.
    pub fn chat_link_route(&self) -> Option<ChatLinkRoute<'_>> {
        match &self.address {
            ServerAddress::Service { endpoint, rider } => Some(ChatLinkRoute { endpoint, rider }),
            ServerAddress::Child(_) | ServerAddress::Http { .. } => None,
        }
    }

    /// Makes one request, recorded in `span`. `send` is given the `_meta` that carries the trace.
    pub(super) async fn request<T>(
        &self,
        span: &Span,
        send: impl AsyncFnOnce(Peer<RoleClient>, Option<RequestMetaObject>) -> Result<T, ServiceError>,
    ) -> Result<T, McpError> {
        span.set("trickbook.server", self.name().to_owned());
        let peer = self.peer().await.map_err(|error| {
            span.fail("unreachable");
            McpError::Unreachable(error.root_cause().to_string())
        })?;
        let cause = match timeout(TIMEOUT, send(peer, span.request_meta())).await {
            Ok(Ok(answer)) => return Ok(answer),
            Ok(Err(ServiceError::McpError(error))) => {
                span.fail("refused");
                return Err(McpError::Refused(error));
            }
            // A transport's own words may hold its address, and an address may hold a key.
            Ok(Err(ServiceError::TransportSend(_))) => "the connection failed".to_owned(),
            Ok(Err(error)) => error.to_string(),
            Err(_) => TIMED_OUT.to_owned(),
        };
        span.fail("unanswered");
        self.state.lock().await.client = None;
        Err(McpError::Unanswered(cause))
    }

    /// Lets a child process end in good order.
    pub async fn close(&self) {
        if let Some(client) = self.state.lock().await.client.take() {
            let _ = client.cancel().await;
        }
    }

    async fn peer(&self) -> Result<Peer<RoleClient>> {
        let mut state = self.state.lock().await;
        if let Some(client) = &state.client
            && !client.is_transport_closed()
        {
            return Ok(client.peer().clone());
        }
        if state.hung_at.is_some_and(|then| then.elapsed() < PAUSE_AFTER_HANG) {
            return Err(anyhow!(TIMED_OUT));
        }
        let Ok(client) = timeout(TIMEOUT, self.connect()).await else {
            state.hung_at = Some(Instant::now());
            return Err(anyhow!(TIMED_OUT));
        };
        let client = state.client.insert(client?);
        Ok(client.peer().clone())
    }

    async fn connect(&self) -> Result<Client> {
        let probed = self.connect_with(lifecycle()).await;
        if probed.is_ok() || self.is_service() {
            return probed;
        }
        // Servers built on older SDKs exit at the `server/discover` probe.
        self.connect_with(ClientLifecycleMode::Initialize).await
    }

    async fn connect_with(&self, lifecycle: ClientLifecycleMode) -> Result<Client> {
        match &self.address {
            ServerAddress::Service { endpoint, rider } => endpoint.connect(Some(rider)).await,
            ServerAddress::Child(command) => {
                let child = self.spawn(command)?;
                let client = ().serve_with_lifecycle(child, lifecycle).await;
                client.ok().context("it did not start; RUST_LOG=debug shows what it printed")
            }
            ServerAddress::Http { url, headers } => {
                let mut config = StreamableHttpClientTransportConfig::with_uri(url.as_str());
                config.custom_headers = headers.clone();
                let user_agent = config.custom_headers.entry(header::USER_AGENT);
                user_agent.or_insert(HeaderValue::from_static(USER_AGENT));
                let transport = StreamableHttpClientTransport::from_config(config);
                let client = ().serve_with_lifecycle(transport, lifecycle).await;
                client.map_err(|error| match error.is_authorization_required() {
                    true => anyhow!("it needs a valid token in its headers"),
                    false => anyhow!("no MCP server answers at its url"),
                })
            }
        }
    }

    fn spawn(&self, child: &ChildCommand) -> Result<TokioChildProcess> {
        let mut command = Command::new(&child.program);
        command.args(&child.arguments).env_clear().envs(child.variables.iter().cloned());
        let shows_log = self.is_service() || tracing::enabled!(tracing::Level::DEBUG);
        let log = if shows_log { Stdio::inherit() } else { Stdio::null() };
        match TokioChildProcess::builder(command).stderr(log).spawn() {
            Ok((process, _)) => Ok(process),
            Err(error) => Err(anyhow!("cannot run {}: {error}", child.program.display())),
        }
    }
}
