//! The admin port, which no ingress routes: `/metrics` for Prometheus and `/status` for a person.

use std::{sync::Arc, time::Instant};

use axum::{Router, extract::State, response::Html, routing::get};
use jiff::SignedDuration;
use metrics::gauge;
use metrics_exporter_prometheus::PrometheusHandle;

use super::state::HttpState;
use crate::serving::status_page;

struct AdminState {
    http: Arc<HttpState>,
    recorder: PrometheusHandle,
    started: Instant,
}

pub fn router(http: Arc<HttpState>, recorder: PrometheusHandle) -> Router {
    let admin = AdminState { http, recorder, started: Instant::now() };
    Router::new()
        .route("/metrics", get(metrics))
        .route("/status", get(status))
        .with_state(Arc::new(admin))
}

/// Gauges are set here, when they are scraped, so that they cost a call nothing.
async fn metrics(State(admin): State<Arc<AdminState>>) -> String {
    let service = &admin.http.service;
    let catalog = service.parts.catalog.current();
    let is_store_up = admin.http.is_store_up();
    let catalog_age = match &catalog {
        Some(catalog) => catalog.age(),
        None => admin.started.elapsed(),
    };

    gauge!("trickbook_calls_in_flight").set(service.calls_in_flight() as f64);
    gauge!("trickbook_embedding_model_loaded").set(f64::from(service.parts.embedder.is_loaded()));
    gauge!("trickbook_store_up").set(f64::from(is_store_up));
    gauge!("trickbook_catalog_age_seconds").set(catalog_age);
    if let Some(catalog) = catalog {
        for (kind, count) in catalog.snapshot.counts() {
            gauge!("trickbook_catalog_records", "kind" => kind).set(count as f64);
        }
    }
    admin.recorder.render()
}

async fn status(State(admin): State<Arc<AdminState>>) -> Html<String> {
    status_page(&status_rows(&admin))
}

fn status_rows(admin: &AdminState) -> Vec<(&'static str, String)> {
    let service = &admin.http.service;
    let catalog = service.parts.catalog.current();
    let state = if admin.http.is_draining() {
        "draining"
    } else if catalog.is_some() {
        "ready"
    } else {
        "starting"
    };
    let is_store_up = admin.http.is_store_up();
    let store_kind = if admin.http.store.is_sqlite() { "SQLite" } else { "MongoDB" };
    let store_state = if is_store_up { "answering" } else { "not answering" };
    let recall = if service.parts.embedder.is_loaded() { "by meaning" } else { "by keywords" };
    let uptime = SignedDuration::from_secs(admin.started.elapsed().as_secs().cast_signed());

    let mut rows = vec![
        ("state", state.to_owned()),
        ("version", env!("CARGO_PKG_VERSION").to_owned()),
        ("up for", format!("{uptime:#}")),
        ("store", format!("{store_kind}, {store_state}")),
        ("recall", recall.to_owned()),
        ("tools", service.tool_count().to_string()),
        ("calls in flight", service.calls_in_flight().to_string()),
    ];
    if let Some(catalog) = catalog {
        rows.push(("catalogue checked", format!("{:.1} s ago", catalog.age().as_secs_f32())));
        for (kind, count) in catalog.snapshot.counts() {
            rows.push((kind, count.to_string()));
        }
    }
    rows
}
