//! What the service says about itself, without asking the database.

use std::sync::{Arc, atomic::Ordering};

use axum::{Json, extract::State, http::StatusCode};
use serde_json::{Value, json};

use super::Gateway;

pub async fn alive(State(gateway): State<Arc<Gateway>>) -> Json<Value> {
    let (tools, version) = (gateway.service.tool_count(), env!("CARGO_PKG_VERSION"));
    Json(json!({ "ok": true, "tools": tools, "version": version }))
}

/// A database outage shows in the body only: all replicas share it, and an ingress would drop them all.
pub async fn ready(State(gateway): State<Arc<Gateway>>) -> (StatusCode, Json<Value>) {
    let parts = &gateway.service.parts;
    let (edition, draining) = (parts.catalog.current(), gateway.draining.load(Ordering::Relaxed));
    let ready = edition.is_some() && !draining;
    let body = json!({
        "ok": ready,
        "draining": draining,
        "store": if edition.as_ref().is_some_and(|it| it.is_in_touch()) { "up" } else { "down" },
        "catalogAgeSeconds": edition.map(|edition| edition.age().as_secs()),
        "embeddings": parts.embedder.is_loaded(),
    });
    (if ready { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE }, Json(body))
}

pub async fn resource_metadata(
    State(gateway): State<Arc<Gateway>>,
) -> Result<Json<Value>, StatusCode> {
    gateway.auth.resource_metadata().map(Json).ok_or(StatusCode::NOT_FOUND)
}
