//! Reaching a running service as an MCP client. It knows nothing of the server's insides.

use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow};
use clap::Args;
use reqwest::{
    StatusCode,
    header::{self, HeaderName, HeaderValue},
    redirect::Policy,
};
use rmcp::{
    RoleClient,
    model::ProtocolVersion,
    service::{ClientInitializeError, ClientLifecycleMode, ClientServiceExt, RunningService},
    transport::{
        StreamableHttpClientTransport, streamable_http_client::StreamableHttpClientTransportConfig,
    },
};
use url::Url;

use crate::domain::USER_AGENT;

const MAX_REDIRECTS: usize = 10;

pub type Client = RunningService<RoleClient, ()>;

// Where the service is, and how to identify a rider to it. A doc comment here would become the
// help text of each command that has these flags.
#[derive(Args, Clone)]
pub struct Endpoint {
    /// The service [default: the one on this machine, at MCP_PORT]
    #[arg(long, env = "MCP_URL")]
    pub url: Option<Url>,
    /// A bearer token, for a service that checks tokens
    #[arg(long, env = "MCP_TOKEN")]
    pub token: Option<String>,
    /// The header that names the rider
    #[arg(long, env = "MCP_USER_HEADER", default_value = "x-user-id")]
    user_header: HeaderName,
    #[arg(long, env = "MCP_PORT", default_value_t = 9101, hide = true)]
    port: u16,
}

/// Tries the newest MCP revision, and falls back on the `initialize` handshake of older servers.
pub fn lifecycle() -> ClientLifecycleMode {
    let preferred_versions = vec![ProtocolVersion::V_2026_07_28];
    ClientLifecycleMode::Auto { preferred_versions, legacy_version: None }
}

/// It behaves as rmcp's own. Building one reads all the system's certificates, which a bot cannot
/// afford for each turn.
fn shared_http_client() -> reqwest::Result<reqwest::Client> {
    static CLIENT: OnceLock<reqwest::Client> = OnceLock::new();
    if let Some(client) = CLIENT.get() {
        return Ok(client.clone());
    }
    // Any other redirect would lose the request's body, or take its headers to another host.
    let redirects = Policy::custom(|attempt| {
        let keeps_body = matches!(
            attempt.status(),
            StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT
        );
        let is_same_origin =
            attempt.previous().iter().all(|url| url.origin() == attempt.url().origin());
        let may_follow = keeps_body && is_same_origin && attempt.previous().len() <= MAX_REDIRECTS;
        if may_follow { attempt.follow() } else { attempt.stop() }
    });
    let client =
        reqwest::Client::builder().pool_max_idle_per_host(0).redirect(redirects).build()?;
    Ok(CLIENT.get_or_init(|| client).clone())
}

impl Endpoint {
    /// The address of `/mcp`. A URL that was given with no path gets that one.
    pub fn address(&self) -> String {
        match &self.url {
            Some(url) if url.path() == "/" => format!("{url}mcp"),
            Some(url) => url.to_string(),
            None => format!("http://127.0.0.1:{}/mcp", self.port),
        }
    }

    pub async fn connect(&self, rider: Option<&str>) -> Result<Client> {
        let mut config = StreamableHttpClientTransportConfig::with_uri(self.address());
        config.auth_header = self.token.clone().filter(|token| !token.is_empty());
        config.custom_headers.insert(header::USER_AGENT, HeaderValue::from_static(USER_AGENT));
        if let Some(rider) = rider {
            let header_value = HeaderValue::from_bytes(rider.as_bytes())
                .context("that rider id cannot be sent")?;
            config.custom_headers.insert(self.user_header.clone(), header_value);
        }
        let transport = StreamableHttpClientTransport::with_client(shared_http_client()?, config);

        // In rmcp, `()` is the client that answers no request from the server.
        let connected = ().serve_with_lifecycle(transport, lifecycle()).await;
        connected.map_err(|error| self.explain(error))
    }

    /// A plain request to a route under `/mcp`, with the same credentials. It follows no redirect.
    #[cfg(feature = "companion")]
    pub fn request(
        &self,
        method: reqwest::Method,
        route: &str,
        rider: &str,
    ) -> reqwest::Result<reqwest::RequestBuilder> {
        let http = reqwest::Client::builder()
            .user_agent(USER_AGENT)
            .redirect(Policy::none())
            .timeout(std::time::Duration::from_secs(15))
            .build()?;
        let url = format!("{}/{route}", self.address().trim_end_matches('/'));
        let request = http.request(method, url).header(self.user_header.clone(), rider);
        Ok(match self.token.as_ref().filter(|token| !token.is_empty()) {
            Some(token) => request.bearer_auth(token),
            None => request,
        })
    }

    fn explain(&self, error: ClientInitializeError) -> anyhow::Error {
        let address = self.address();
        if error.is_authorization_required() {
            return anyhow!("{address} needs a valid token; set MCP_TOKEN");
        }
        let cause = anyhow!(error).root_cause().to_string();
        anyhow!("cannot use {address} ({cause}); start `trickbook-mcp serve`, or set MCP_URL")
    }
}
