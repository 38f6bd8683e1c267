//! A bot's admin port: probes for a kubelet, `/metrics` for Prometheus and `/status` for a person.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Result;
use axum::{Json, Router, extract::State, http::StatusCode, response::Html, routing::get};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::{
    companion::{
        channel::Channel,
        health::{BotPhase, ChannelHealth, time_since},
        settings::BotFlags,
    },
    serving,
    telemetry::metrics,
};

const DEFAULT_PORT: u16 = 9104;
/// It is longer than any usual proxy's own limit.
pub const IDLE_TIMEOUT: Duration = Duration::from_secs(620);

/// Serves until the process ends. Returns the health that it shows.
pub async fn start<C: Channel>(flags: &BotFlags) -> Result<Arc<ChannelHealth>> {
    let recorder = metrics::install()?;
    let health = Arc::new(ChannelHealth::new(C::NAME));
    let started = Instant::now();
    let metrics = async move |State(health): State<Arc<ChannelHealth>>| {
        health.update_gauges();
        recorder.render()
    };
    let status =
        async move |State(health): State<Arc<ChannelHealth>>| status(C::TITLE, &health, started);
    let router = Router::new()
        .route("/metrics", get(metrics))
        .route("/status", get(status))
        .with_state(health.clone())
        .merge(probes(health.clone()));

    let setting = "COMPANION_ADMIN_PORT";
    let listener =
        serving::listen_for_admin(flags.host, flags.admin_port, DEFAULT_PORT, setting).await?;
    tracing::info!(admin_url = format!("http://{}", listener.local_addr()?), "listening");
    tokio::spawn(serving::serve(listener, router, IDLE_TIMEOUT, CancellationToken::new()));
    Ok(health)
}

pub fn probes(health: Arc<ChannelHealth>) -> Router {
    Router::new()
        // Some load balancers, such as GKE's, probe this path unless they are told otherwise.
        .route("/", get(ready))
        .route("/health", get(alive))
        .route("/ready", get(ready))
        .with_state(health)
}

async fn alive() -> Json<Value> {
    Json(json!({ "ok": true, "version": env!("CARGO_PKG_VERSION") }))
}

/// An outage of the channel shows only in the body, since no other replica would do better.
async fn ready(State(health): State<Arc<ChannelHealth>>) -> (StatusCode, Json<Value>) {
    let state = health.state();
    let is_ready = state.phase == BotPhase::Ready;
    let word = |is_down| if is_down { "down" } else { "up" };
    let body = json!({
        "ok": is_ready,
        "draining": state.phase == BotPhase::Draining,
        "receiving": if state.is_on_standby { "standby" } else { word(state.is_receiving_down) },
        "sending": word(state.is_sending_down),
    });
    (if is_ready { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE }, Json(body))
}

fn status(title: &str, health: &ChannelHealth, started: Instant) -> Html<String> {
    let state = health.state();
    serving::status_page(&[
        ("state", <&str>::from(state.phase).to_owned()),
        ("version", env!("CARGO_PKG_VERSION").to_owned()),
        ("up for", time_since(started)),
        (title, state.summary()),
    ])
}
