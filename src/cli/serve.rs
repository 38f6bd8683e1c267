//! `serve`: listen, become ready, and on a signal finish what was begun.

use std::{net::IpAddr, sync::Arc, time::Duration};

use anyhow::Result;
use axum::http::{HeaderValue, uri::Authority};
use clap::{Args, value_parser};
use ipnet::IpNet;
use metrics_exporter_prometheus::PrometheusHandle;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use url::Url;

use super::{
    auth::{AuthFlags, Deployment},
    parsers::mcp_address,
    service::ServiceFlags,
    signal::stop_signal,
};
use crate::{
    http::{
        self, Addressing, HttpState, TrustedProxies,
        auth::{Auth, StoredCredentials},
    },
    mcp::{Access, Service},
    serving,
    telemetry::{metrics, traces},
};

const ANY_FREE_PORT: u16 = 0;

#[derive(Args)]
pub struct ServeCommand {
    /// The address to listen on
    #[arg(long, env = "MCP_HOST", default_value = "127.0.0.1", value_parser = serving::parse_listen_address)]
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
    allowed_hosts: Vec<Authority>,
    /// Web pages that may call from a browser, with commas between
    #[arg(long, env = "MCP_ALLOWED_ORIGINS", value_delimiter = ',', value_parser = origin)]
    allowed_origins: Vec<HeaderValue>,
    /// Addresses or networks whose X-Forwarded-For is believed, with commas between
    #[arg(long, env = "MCP_TRUSTED_PROXIES", value_delimiter = ',', value_parser = network)]
    trusted_proxies: Vec<IpNet>,
    /// How long a connection may wait between requests. It must exceed a proxy's own limit
    #[arg(long, env = "MCP_IDLE_SECONDS", default_value_t = 620, value_parser = value_parser!(u16).range(1..))]
    idle_seconds: u16,
    /// After SIGTERM, how long to go on serving while the ingress learns that we are not ready
    #[arg(long, env = "MCP_DRAIN_SECONDS", default_value_t = 0)]
    drain_seconds: u16,
    #[command(flatten)]
    auth: AuthFlags,
    #[command(flatten)]
    service: ServiceFlags,
}

impl ServeCommand {
    pub async fn run(self) -> Result<()> {
        let stop_signal = stop_signal()?;
        let store = self.service.store.connect().await?;
        let listener = serving::listen(self.host, self.port, "MCP_PORT").await?;
        let url: Url = format!("http://{}/mcp", listener.local_addr()?).parse()?;
        let public_url = self.public_url.clone().or_else(|| self.auth.audience_as_address());
        let auth_method = self.auth.build(Deployment {
            is_loopback: self.host.is_loopback(),
            is_sqlite: store.is_sqlite(),
            dev_user: self.service.dev_user_id.clone(),
            public_url: public_url.clone(),
        })?;
        let _restore_lock = self.service.store.lock_against_restore()?;
        let admin_listener = self.listen_for_admin().await?;
        let admin_url = format!("http://{}", admin_listener.local_addr()?);

        let _traces = traces::init("trickbook-mcp")?;
        let service = self.service.build(&store);
        let recorder = install_metrics(&service)?;
        let stored = StoredCredentials::new(store.clone(), service.parts.catalog.clone());
        let state = Arc::new(HttpState {
            store: store.clone(),
            service: service.clone(),
            auth: Auth { method: auth_method, stored },
            addressing: self.addressing(public_url.as_ref()),
            proxies: TrustedProxies { networks: self.trusted_proxies.clone() },
            draining: false.into(),
        });

        // The admin port is never told to stop, so that metrics can be scraped to the end.
        let idle_timeout = Duration::from_secs(self.idle_seconds.into());
        let admin_router = http::admin_router(state.clone(), recorder);
        let never = CancellationToken::new();
        tokio::spawn(serving::serve(admin_listener, admin_router, idle_timeout, never));
        let stop_serving = CancellationToken::new();
        let router = http::router(state.clone());
        let serving =
            tokio::spawn(serving::serve(listener, router, idle_timeout, stop_serving.clone()));
        tracing::info!(url = url.as_str(), admin_url, "listening");

        tokio::select! {
            error = self.service.run_until_failure(&service, &store) => return Err(error),
            () = stop_signal => tracing::info!("draining"),
        }
        state.start_draining();
        tokio::time::sleep(Duration::from_secs(self.drain_seconds.into())).await;
        stop_serving.cancel();
        serving.await?;
        service.finish().await;
        store.finish_wipe().await;
        Ok(())
    }

    /// Our own names are allowed besides the listed ones.
    fn addressing(&self, public_url: Option<&Url>) -> Addressing {
        let listening_host = match self.host {
            IpAddr::V4(address) => address.to_string(),
            IpAddr::V6(address) => format!("[{address}]"),
        };
        let own_hosts = public_url.and_then(Url::host_str).into_iter().chain([&*listening_host]);
        let mut hosts = self.allowed_hosts.clone();
        hosts.extend(own_hosts.filter_map(|host| host.parse::<Authority>().ok()));
        let allows_any_host = hosts.iter().any(|host| host == "*");
        Addressing {
            allowed_hosts: (!allows_any_host).then_some(hosts),
            cors_origins: self.allowed_origins.clone(),
            own_origin: public_url.and_then(|url| origin(url.as_str()).ok()),
        }
    }

    async fn listen_for_admin(&self) -> Result<TcpListener> {
        let default =
            if self.port == ANY_FREE_PORT { self.port } else { self.port.wrapping_add(1) };
        serving::listen_for_admin(self.host, self.admin_port, default, "MCP_ADMIN_PORT").await
    }
}

/// Every counter starts at zero, so that a dashboard shows its first event.
fn install_metrics(service: &Service) -> Result<PrometheusHandle> {
    let recorder = metrics::install()?;
    http::start_counters_at_zero();
    for (tool, access) in service.tool_names() {
        metrics::start_tool_at_zero(tool, access == Access::Write);
    }
    Ok(recorder)
}

fn host_name(text: &str) -> Result<Authority, &'static str> {
    let text = text.trim();
    match text.parse() {
        Ok(host) if text == "*" || !text.contains('*') => Ok(host),
        _ => Err("it must be a name such as mcp.example.com, with or without a port"),
    }
}

fn network(text: &str) -> Result<IpNet, &'static str> {
    let text = text.trim();
    let network = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
    network.map_err(|_| "it must be an address or a network, such as 127.0.0.1 or 10.0.0.0/8")
}

fn origin(text: &str) -> Result<HeaderValue, &'static str> {
    const RULE: &str = "it must be an origin such as https://app.example.com";
    let url = Url::parse(text.trim()).map_err(|_| RULE)?;
    if !url.has_host() || text.contains('*') {
        return Err(RULE);
    }
    // `Url::origin` will not do, because the URL standard gives a browser extension no origin.
    let origin = format!("{}://{}", url.scheme(), url.authority());
    HeaderValue::try_from(origin).map_err(|_| RULE)
}
