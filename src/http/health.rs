//! What the service says about itself. None of these routes asks the database.

use std::sync::Arc;

use axum::{Json, extract::State, http::StatusCode};
use serde_json::{Value, json};

use super::state::HttpState;

/// The liveness probe: the process answers.
pub async fn alive(State(state): State<Arc<HttpState>>) -> Json<Value> {
    Json(json!({
        "ok": true,
        "tools": state.service.tool_count(),
        "version": env!("CARGO_PKG_VERSION"),
    }))
}

/// The readiness probe: the catalogue is loaded, and the process has not been told to stop.
///
/// A database outage shows only in the body. All replicas share the database, so failing the
/// probe would make an ingress drop every one of them, though they can still serve the catalogue.
pub async fn ready(State(state): State<Arc<HttpState>>) -> (StatusCode, Json<Value>) {
    let parts = &state.service.parts;
    let catalog = parts.catalog.current();
    let is_draining = state.is_draining();
    let is_ready = catalog.is_some() && !is_draining;

    let status = if is_ready { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE };
    let body = json!({
        "ok": is_ready,
        "draining": is_draining,
        "store": if state.is_store_up() { "up" } else { "down" },
        "catalogAgeSeconds": catalog.map(|catalog| catalog.age().as_secs()),
        "embeddings": parts.embedder.is_loaded(),
    });
    (status, Json(body))
}

/// Tells a host where riders sign in. Without an OAuth provider there is no such place.
pub async fn resource_metadata(
    State(state): State<Arc<HttpState>>,
) -> Result<Json<Value>, StatusCode> {
    let metadata = state.auth.resource_metadata().ok_or(StatusCode::NOT_FOUND)?;
    Ok(Json(metadata))
}
