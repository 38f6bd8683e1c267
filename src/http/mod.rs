//! The HTTP side of the service: the routes of its two ports, and who a caller is.
//!
//! The main port serves `/mcp`, the routes for links, the probes and the OAuth metadata. The admin
//! port serves metrics.

mod addressing;
mod admin;
pub mod auth;
mod batch;
mod body;
mod endpoint;
mod headers;
mod health;
mod links;
mod proxies;
mod refusal;
mod reply;
mod state;

use std::{sync::Arc, time::Duration};

use axum::{
    Router,
    http::{HeaderValue, Method, header::WWW_AUTHENTICATE},
    routing::{get, post},
};
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

pub use addressing::Addressing;
pub use admin::router as admin_router;
pub use proxies::TrustedProxies;
pub use reply::start_counters_at_zero;
pub use state::HttpState;

use endpoint::McpEndpoint;

/// The routes of the main port.
///
/// CORS is the outermost layer, so a preflight needs no token and a page can read a 401's
/// challenge. The checks on `/mcp` are in [`endpoint`]. Probes meet none of them, because a
/// kubelet sends its own Host header and no token.
pub fn router(state: Arc<HttpState>) -> Router {
    let cors = cors_layer(&state.addressing.cors_origins);
    let mcp_endpoint = Arc::new(McpEndpoint::new(state.clone()));
    let mcp = post(endpoint::post).with_state(mcp_endpoint);
    Router::new()
        .route("/mcp", mcp.clone())
        .route("/mcp/", mcp)
        .merge(links::router())
        // Some load balancers, such as GKE's, probe this path unless they are told otherwise.
        .route("/", get(health::ready))
        .route("/health", get(health::alive))
        .route("/ready", get(health::ready))
        .route("/.well-known/oauth-protected-resource", get(health::resource_metadata))
        .route("/.well-known/oauth-protected-resource/mcp", get(health::resource_metadata))
        .layer(tower::util::option_layer(cors))
        .with_state(state)
}

fn cors_layer(origins: &[HeaderValue]) -> Option<CorsLayer> {
    if origins.is_empty() {
        return None;
    }
    let layer = CorsLayer::new()
        .allow_origin(AllowOrigin::list(origins.to_vec()))
        .allow_methods([Method::POST, Method::GET, Method::DELETE])
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers([WWW_AUTHENTICATE, headers::REQUEST_ID])
        .max_age(Duration::from_secs(3600));
    Some(layer)
}
