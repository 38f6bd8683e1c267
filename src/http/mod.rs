//! The two ports: their routes, and the order in which a request meets each check.

mod admin;
pub mod auth;
mod body;
mod endpoint;
mod health;
mod listen;
mod refusal;

use std::{
    sync::{Arc, atomic::AtomicBool},
    time::Duration,
};

use axum::{
    Router,
    http::{HeaderName, HeaderValue, Method, header::WWW_AUTHENTICATE},
    routing::{get, post},
};
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

pub use admin::router as admin_router;
pub use listen::serve;

use crate::mcp::Service;
use auth::Auth;

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");

pub struct Gateway {
    pub service: Arc<Service>,
    pub auth: Auth,
    /// Besides loopback. `None` lets any Host pass.
    pub allowed_hosts: Option<Vec<String>>,
    /// Pages that may read our answers.
    pub cors_origins: Vec<HeaderValue>,
    /// The service's own origin, which passes the Origin check and needs no CORS.
    pub own_origin: Option<HeaderValue>,
    pub draining: AtomicBool,
}

/// CORS is outermost, so a preflight needs no token and a page can read a 401's challenge. The
/// checks on `/mcp` are in [`endpoint::post`]; probes meet none, so they pass under any Host.
pub fn router(gateway: Arc<Gateway>) -> Router {
    let cors = (!gateway.cors_origins.is_empty()).then(|| {
        CorsLayer::new()
            .allow_origin(AllowOrigin::list(gateway.cors_origins.clone()))
            .allow_methods([Method::POST, Method::GET, Method::DELETE])
            .allow_headers(AllowHeaders::mirror_request())
            .expose_headers([WWW_AUTHENTICATE, REQUEST_ID])
            .max_age(Duration::from_secs(3600))
    });
    let mcp = post(endpoint::post).with_state(Arc::new(endpoint::Endpoint::new(gateway.clone())));
    Router::new()
        .route("/mcp", mcp.clone())
        .route("/mcp/", mcp)
        .route("/health", get(health::alive))
        .route("/ready", get(health::ready))
        .route("/.well-known/oauth-protected-resource", get(health::resource_metadata))
        .route("/.well-known/oauth-protected-resource/mcp", get(health::resource_metadata))
        .layer(tower::util::option_layer(cors))
        .with_state(gateway)
}
