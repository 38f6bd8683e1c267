//! Reaching a running service as an MCP client. It knows nothing of the server's insides.

use anyhow::{Context, Result, anyhow};
use clap::Args;
use reqwest::header::{HeaderName, HeaderValue};
use rmcp::{
    RoleClient,
    model::ProtocolVersion,
    service::{ClientLifecycleMode, ClientServiceExt, RunningService},
    transport::{
        StreamableHttpClientTransport, streamable_http_client::StreamableHttpClientTransportConfig,
    },
};
use url::Url;

pub type Client = RunningService<RoleClient, ()>;

#[derive(Args, Clone)]
pub struct Endpoint {
    /// The service [default: the one on this machine, at MCP_PORT]
    #[arg(long, env = "MCP_URL")]
    pub url: Option<Url>,
    /// A bearer token, for a service in jwt mode
    #[arg(long, env = "MCP_TOKEN")]
    pub token: Option<String>,
    /// The header that names the rider
    #[arg(long, env = "MCP_USER_HEADER", default_value = "x-user-id")]
    user_header: HeaderName,
    #[arg(long, env = "MCP_PORT", default_value_t = 9101, hide = true)]
    port: u16,
}

/// The newest revision, or the `initialize` handshake with a server that lacks it.
pub fn lifecycle() -> ClientLifecycleMode {
    let preferred_versions = vec![ProtocolVersion::V_2026_07_28];
    ClientLifecycleMode::Auto { preferred_versions, legacy_version: None }
}

impl Endpoint {
    pub fn address(&self) -> String {
        match &self.url {
            Some(url) if url.path() == "/" => format!("{url}mcp"),
            Some(url) => url.to_string(),
            None => format!("http://127.0.0.1:{}/mcp", self.port),
        }
    }

    pub async fn connect(&self, user: Option<&str>) -> Result<Client> {
        let mut settings = StreamableHttpClientTransportConfig::with_uri(self.address());
        settings.auth_header = self.token.clone().filter(|token| !token.is_empty());
        if let Some(user) = user {
            let user =
                HeaderValue::from_bytes(user.as_bytes()).context("that rider id cannot be sent")?;
            settings.custom_headers.insert(self.user_header.clone(), user);
        }
        let transport = StreamableHttpClientTransport::from_config(settings);
        ().serve_with_lifecycle(transport, lifecycle()).await.map_err(|error| {
            let address = self.address();
            if error.is_authorization_required() {
                return anyhow!("{address} needs a valid token; set MCP_TOKEN");
            }
            let cause = anyhow!(error).root_cause().to_string();
            anyhow!("cannot use {address} ({cause}); start `trickbook-mcp serve`, or set MCP_URL")
        })
    }
}
