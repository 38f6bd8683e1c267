//! A connection to one MCP server, made when it is needed and made again after it breaks.

use std::{collections::HashMap, ffi::OsString, process::Stdio, time::Duration};

use anyhow::{Context, Result, anyhow};
use reqwest::header::{HeaderName, HeaderValue};
use rmcp::{
    ErrorData, Peer, RoleClient, ServiceError,
    model::RequestMetaObject,
    service::ClientServiceExt,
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

use crate::{
    client::{Client, Endpoint, lifecycle},
    companion::span::Span,
};

/// For connecting, which may mean that `npx` downloads a server, and for each request.
const PATIENCE: Duration = Duration::from_secs(60);
/// How long a server that hung is left alone, so that not every message waits for it.
const REST: Duration = Duration::from_secs(300);

pub enum Route {
    Service { endpoint: Endpoint, rider: String },
    Child(Launch),
    Http { url: Url, headers: HashMap<HeaderName, HeaderValue> },
}

pub struct Launch {
    pub program: OsString,
    pub arguments: Vec<String>,
    /// The whole environment.
    pub variables: Vec<(OsString, OsString)>,
}

pub struct Link {
    /// `None` for our own service.
    pub outside_name: Option<String>,
    route: Route,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    client: Option<Client>,
    hung_at: Option<Instant>,
}

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    /// Nothing was sent.
    #[error("{0}")]
    Unreachable(String),
    #[error("{}", .0.message)]
    Refused(ErrorData),
    /// It may have been carried out.
    #[error("{0}")]
    Unanswered(String),
}

impl Link {
    pub fn ours(route: Route) -> Self {
        Self { outside_name: None, route, state: Mutex::default() }
    }

    pub fn outside(name: String, route: Route) -> Self {
        Self { outside_name: Some(name), ..Self::ours(route) }
    }

    pub fn is_ours(&self) -> bool {
        self.outside_name.is_none()
    }

    pub fn name(&self) -> &str {
        self.outside_name.as_deref().unwrap_or("TrickBook")
    }

    /// One request, recorded in `span`. `send` is given the `_meta` that carries the trace.
    pub async fn request<T>(
        &self,
        span: &Span,
        send: impl AsyncFnOnce(Peer<RoleClient>, Option<RequestMetaObject>) -> Result<T, ServiceError>,
    ) -> Result<T, Fault> {
        span.set("trickbook.server", self.name().to_owned());
        let peer = self.peer().await.map_err(|error| {
            span.fail("unreachable");
            Fault::Unreachable(error.root_cause().to_string())
        })?;
        let cause = match timeout(PATIENCE, send(peer, span.meta())).await {
            Ok(Ok(answer)) => return Ok(answer),
            Ok(Err(ServiceError::McpError(error))) => {
                span.fail("refused");
                return Err(Fault::Refused(error));
            }
            // A transport's own words may hold its address, and an address may hold a key.
            Ok(Err(ServiceError::TransportSend(_))) => "the connection failed".into(),
            Ok(Err(error)) => error.to_string(),
            Err(_) => "it did not answer in time".into(),
        };
        span.fail("unanswered");
        self.state.lock().await.client = None;
        Err(Fault::Unanswered(cause))
    }

    async fn peer(&self) -> Result<Peer<RoleClient>> {
        let mut state = self.state.lock().await;
        if let Some(client) = state.client.as_ref().filter(|it| !it.is_transport_closed()) {
            return Ok(client.peer().clone());
        }
        let hung = || anyhow!("it did not answer in time");
        if state.hung_at.is_some_and(|then| then.elapsed() < REST) {
            return Err(hung());
        }
        let Ok(client) = timeout(PATIENCE, self.connect()).await else {
            state.hung_at = Some(Instant::now());
            return Err(hung());
        };
        Ok(state.client.insert(client?).peer().clone())
    }

    async fn connect(&self) -> Result<Client> {
        match &self.route {
            Route::Service { endpoint, rider } => endpoint.connect(Some(rider)).await,
            Route::Child(Launch { program, arguments, variables }) => {
                let mut command = Command::new(program);
                command.args(arguments).env_clear().envs(variables.iter().cloned());
                let is_heard = self.is_ours() || tracing::enabled!(tracing::Level::DEBUG);
                let log = if is_heard { Stdio::inherit() } else { Stdio::null() };
                let child = TokioChildProcess::builder(command).stderr(log).spawn();
                let (child, _) =
                    child.map_err(|error| anyhow!("cannot run {}: {error}", program.display()))?;
                let client = ().serve_with_lifecycle(child, lifecycle()).await;
                client.ok().context("it did not start; RUST_LOG=debug shows what it printed")
            }
            Route::Http { url, headers } => {
                let mut settings = StreamableHttpClientTransportConfig::with_uri(url.as_str());
                settings.custom_headers = headers.clone();
                let transport = StreamableHttpClientTransport::from_config(settings);
                ().serve_with_lifecycle(transport, lifecycle()).await.map_err(|error| {
                    match error.is_authorization_required() {
                        true => anyhow!("it needs a valid token in its headers"),
                        false => anyhow!("no MCP server answers at its url"),
                    }
                })
            }
        }
    }

    /// Lets a child process end in good order.
    pub async fn close(&self) {
        if let Some(client) = self.state.lock().await.client.take() {
            let _ = client.cancel().await;
        }
    }
}
