//! `serve`: listen, become ready, and on a signal finish what was begun.

use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr},
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use anyhow::{Context, Result};
use axum::http::{HeaderValue, uri::Authority};
use clap::Args;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use url::Url;

use super::{
    auth::{AuthFlags, Surroundings},
    service::{ServiceFlags, stop_signal},
    web_address,
};
use crate::{
    http::{self, Gateway},
    telemetry::{metrics, traces},
};

#[derive(Args)]
pub struct Serve {
    /// The address to listen on
    #[arg(long, env = "MCP_HOST", default_value = "127.0.0.1", value_parser = listen_address)]
    host: IpAddr,
    /// 0 picks a free port
    #[arg(long, env = "MCP_PORT", default_value_t = 9101)]
    port: u16,
    /// For /metrics and /status [default: MCP_PORT + 1]
    #[arg(long, env = "MCP_ADMIN_PORT")]
    admin_port: Option<u16>,
    /// The address at which hosts reach the service
    #[arg(long, env = "MCP_PUBLIC_URL", value_parser = mcp_address)]
    public_url: Option<Url>,
    /// Host headers to accept besides loopback and MCP_PUBLIC_URL's, with commas between; * for any
    #[arg(long, env = "MCP_ALLOWED_HOSTS", value_delimiter = ',', value_parser = host_name)]
    allowed_hosts: Vec<String>,
    /// Web pages that may call from a browser, with commas between
    #[arg(long, env = "MCP_ALLOWED_ORIGINS", value_delimiter = ',', value_parser = origin)]
    allowed_origins: Vec<HeaderValue>,
    /// After SIGTERM, how long to go on serving while the ingress learns that we are not ready
    #[arg(long, env = "MCP_DRAIN_SECONDS", default_value_t = 0)]
    drain_seconds: u16,
    #[command(flatten)]
    auth: AuthFlags,
    #[command(flatten)]
    service: ServiceFlags,
}

impl Serve {
    pub async fn run(self) -> Result<()> {
        let stop_signal = stop_signal()?;
        let store = self.service.store.connect().await?;
        let listener = self.listen(self.port, "MCP_PORT").await?;
        let url: Url = format!("http://{}/mcp", listener.local_addr()?).parse()?;
        let auth = self.auth.build(Surroundings {
            is_loopback: self.host.is_loopback(),
            is_sqlite: store.is_sqlite(),
            dev_user: self.service.dev_user_id.clone(),
            public_url: self.public_url.clone(),
            local_url: url.clone(),
        })?;
        let admin_listener = self.listen_for_admin().await?;
        let admin_url = format!("http://{}", admin_listener.local_addr()?);

        let (recorder, _traces) = (metrics::install()?, traces::init("trickbook-mcp")?);
        let service = self.service.build(&store);
        let public_host = self.public_url.as_ref().and_then(Url::host_str).map(String::from);
        let own_hosts = public_host.into_iter().chain([self.host.to_string()]);
        let hosts: Vec<_> = self.allowed_hosts.iter().cloned().chain(own_hosts).collect();
        let gateway = Arc::new(Gateway {
            service: service.clone(),
            auth,
            allowed_hosts: hosts.iter().all(|host| host != "*").then_some(hosts),
            cors_origins: self.allowed_origins.clone(),
            own_origin: self.public_url.as_ref().and_then(|url| origin(url.as_str()).ok()),
            draining: false.into(),
        });
        let stop = CancellationToken::new();
        let store_kind = if store.is_sqlite() { "SQLite" } else { "MongoDB" };
        let admin = http::admin_router(gateway.clone(), recorder, store_kind);
        tokio::spawn(http::serve(admin_listener, admin, CancellationToken::new()));
        let serving =
            tokio::spawn(http::serve(listener, http::router(gateway.clone()), stop.clone()));
        tracing::info!(url = url.as_str(), admin_url, "listening");

        tokio::select! {
            error = self.service.start(&service, &store) => return Err(error),
            () = stop_signal => tracing::info!("draining"),
        }
        gateway.draining.store(true, Ordering::Relaxed);
        tokio::time::sleep(Duration::from_secs(self.drain_seconds.into())).await;
        stop.cancel();
        serving.await?;
        service.finish().await;
        Ok(())
    }

    async fn listen(&self, port: u16, setting: &str) -> Result<TcpListener> {
        let address = SocketAddr::new(self.host, port);
        TcpListener::bind(address)
            .await
            .with_context(|| format!("cannot listen on {address} ({setting})"))
    }

    /// Two servers on neighbouring ports should both start, so the default port may give way.
    async fn listen_for_admin(&self) -> Result<TcpListener> {
        let neighbour = if self.port == 0 { 0 } else { self.port.wrapping_add(1) };
        match self.listen(self.admin_port.unwrap_or(neighbour), "MCP_ADMIN_PORT").await {
            Err(_) if self.admin_port.is_none() => {
                tracing::warn!(
                    port = neighbour,
                    "the default admin port is taken; using a free one"
                );
                self.listen(0, "MCP_ADMIN_PORT").await
            }
            listener => listener,
        }
    }
}

fn listen_address(text: &str) -> Result<IpAddr, &'static str> {
    match text {
        "localhost" => Ok(Ipv4Addr::LOCALHOST.into()),
        _ => text.parse().map_err(|_| "it must be an IP address, such as 127.0.0.1 or 0.0.0.0"),
    }
}

/// Given with or without its `/mcp`.
fn mcp_address(text: &str) -> Result<Url, &'static str> {
    let mut url = web_address(text)?;
    let base = url.path().trim_end_matches('/').trim_end_matches("/mcp").to_owned();
    url.set_path(&format!("{base}/mcp"));
    Ok(url)
}

fn host_name(text: &str) -> Result<String, &'static str> {
    let host = text.trim();
    let fits = host == "*" || (host.parse::<Authority>().is_ok() && !host.contains('*'));
    fits.then(|| host.to_owned())
        .ok_or("it must be a name such as mcp.example.com, with or without a port")
}

fn origin(text: &str) -> Result<HeaderValue, &'static str> {
    const RULE: &str = "it must be an origin such as https://app.example.com";
    let url = Url::parse(text.trim())
        .ok()
        .filter(|url| url.has_host() && !text.contains('*'))
        .ok_or(RULE)?;
    // Spelled out, because the URL standard gives a browser extension's scheme no origin.
    format!("{}://{}", url.scheme(), url.authority()).try_into().map_err(|_| RULE)
}
