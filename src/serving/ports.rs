//! Opening the ports that settings name.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use anyhow::{Context, Result};
use tokio::net::TcpListener;

const ANY_FREE_PORT: u16 = 0;

pub fn parse_listen_address(text: &str) -> Result<IpAddr, &'static str> {
    if text == "localhost" {
        return Ok(Ipv4Addr::LOCALHOST.into());
    }
    text.parse().map_err(|_| "it must be an IP address, such as 127.0.0.1 or 0.0.0.0")
}

pub async fn listen(host: IpAddr, port: u16, setting: &str) -> Result<TcpListener> {
    let address = SocketAddr::new(host, port);
    let listener = TcpListener::bind(address).await;
    listener.with_context(|| format!("cannot listen on {address} ({setting})"))
}

/// Two processes on one machine should both start, so the default port gives way.
pub async fn listen_for_admin(
    host: IpAddr,
    chosen_port: Option<u16>,
    default_port: u16,
    setting: &str,
) -> Result<TcpListener> {
    if let Some(port) = chosen_port {
        return listen(host, port, setting).await;
    }
    if let Ok(listener) = listen(host, default_port, setting).await {
        return Ok(listener);
    }
    tracing::warn!(port = default_port, "the default admin port is taken; using a free one");
    listen(host, ANY_FREE_PORT, setting).await
}
