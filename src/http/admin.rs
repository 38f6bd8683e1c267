//! The admin port, which no ingress routes: `/metrics` for Prometheus and `/status` for a person.

use std::{
    sync::{Arc, atomic::Ordering},
    time::Instant,
};

use axum::{Router, extract::State, response::Html, routing::get};
use jiff::SignedDuration;
use metrics::gauge;
use metrics_exporter_prometheus::PrometheusHandle;

use super::Gateway;
use crate::catalog::Edition;

struct Admin {
    gateway: Arc<Gateway>,
    recorder: PrometheusHandle,
    store_kind: &'static str,
    started: Instant,
}

pub fn router(
    gateway: Arc<Gateway>,
    recorder: PrometheusHandle,
    store_kind: &'static str,
) -> Router {
    let admin = Admin { gateway, recorder, store_kind, started: Instant::now() };
    Router::new()
        .route("/metrics", get(metrics))
        .route("/status", get(status))
        .with_state(Arc::new(admin))
}

/// Gauges are read when they are scraped, so they cost a call nothing.
async fn metrics(State(admin): State<Arc<Admin>>) -> String {
    let service = &admin.gateway.service;
    let edition = service.parts.catalog.current();
    gauge!("trickbook_calls_in_flight").set(service.calls_in_flight() as f64);
    gauge!("trickbook_embedding_model_loaded").set(f64::from(service.parts.embedder.is_loaded()));
    gauge!("trickbook_store_up").set(f64::from(edition.as_ref().is_some_and(Edition::is_in_touch)));
    gauge!("trickbook_catalog_age_seconds")
        .set(edition.as_ref().map_or(admin.started.elapsed(), Edition::age));
    for (kind, count) in edition.iter().flat_map(|edition| edition.snapshot.counts()) {
        gauge!("trickbook_catalog_records", "kind" => kind).set(count as f64);
    }
    admin.recorder.render()
}

/// Every value on the page is a number or our own word, so nothing needs escaping.
async fn status(State(admin): State<Arc<Admin>>) -> Html<String> {
    let service = &admin.gateway.service;
    let edition = service.parts.catalog.current();
    let state = match (&edition, admin.gateway.draining.load(Ordering::Relaxed)) {
        (_, true) => "draining",
        (None, _) => "starting",
        (Some(_), _) => "ready",
    };
    let store = if edition.as_ref().is_some_and(Edition::is_in_touch) {
        "answering"
    } else {
        "not answering"
    };
    let recall = if service.parts.embedder.is_loaded() { "by meaning" } else { "by keywords" };
    let uptime = SignedDuration::from_secs(admin.started.elapsed().as_secs().cast_signed());
    let mut rows = vec![
        ("state", state.to_owned()),
        ("version", env!("CARGO_PKG_VERSION").to_owned()),
        ("up for", format!("{uptime:#}")),
        ("store", format!("{}, {store}", admin.store_kind)),
        ("recall", recall.to_owned()),
        ("tools", service.tool_count().to_string()),
        ("calls in flight", service.calls_in_flight().to_string()),
    ];
    if let Some(edition) = edition {
        rows.push(("catalogue checked", format!("{:.1} s ago", edition.age().as_secs_f32())));
        rows.extend(edition.snapshot.counts().map(|(kind, count)| (kind, count.to_string())));
    }
    let rows = rows.iter().map(|(name, value)| format!("<tr><th>{name}<td>{value}\n"));
    Html(include_str!("status.html").replace("<!--ROWS-->", &rows.collect::<String>()))
}
