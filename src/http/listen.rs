//! Connections. `axum::serve` sets no limit on their number and no time-out on a slow client.

use std::{
    net::SocketAddr,
    pin::pin,
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use axum::{Router, extract::Request};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::{
    net::{TcpListener, TcpStream},
    time::{sleep, timeout},
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tower::ServiceExt;

const MOST_CONNECTIONS: usize = 4_096;
const FIRST_HEADERS_PATIENCE: Duration = Duration::from_secs(10);
/// For each later request's headers. Proxies keep an idle connection for up to 90 seconds, and
/// would fail a call that met our closing it.
const IDLE_PATIENCE: Duration = Duration::from_secs(100);
/// Ends clients that never read, and lets new replicas get their share of long-lived clients.
const CONNECTION_LIFE: Duration = Duration::from_secs(600);
/// Longer than any call.
const TIME_TO_FINISH: Duration = Duration::from_secs(6);

/// Returns once `stop` is cancelled and the requests under way are answered.
pub async fn serve(listener: TcpListener, router: Router, stop: CancellationToken) {
    let connections = TaskTracker::new();
    while let Some(accepted) = stop.run_until_cancelled(listener.accept()).await {
        match accepted {
            Ok((stream, peer)) if connections.len() < MOST_CONNECTIONS => {
                connections.spawn(converse(stream, peer, router.clone(), stop.child_token()));
            }
            Ok(_) => metrics::counter!("trickbook_http_rejections_total", "status" => "closed")
                .increment(1),
            Err(cause) => {
                tracing::warn!(%cause, "could not accept a connection");
                sleep(Duration::from_millis(100)).await;
            }
        }
    }
    drop(listener);
    connections.close();
    connections.wait().await;
}

async fn converse(stream: TcpStream, peer: SocketAddr, router: Router, stop: CancellationToken) {
    let _ = stream.set_nodelay(true);
    let has_asked = AtomicBool::new(false);
    let service = service_fn(|mut request: Request<Incoming>| {
        has_asked.store(true, Ordering::Relaxed);
        request.extensions_mut().insert(peer);
        router.clone().oneshot(request)
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(IDLE_PATIENCE).max_buf_size(64 * 1024);
    let mut connection = pin!(http.serve_connection(TokioIo::new(stream), service));
    for patience in [FIRST_HEADERS_PATIENCE, CONNECTION_LIFE] {
        match timeout(patience, stop.run_until_cancelled(connection.as_mut())).await {
            Ok(Some(_ended)) => return,
            Err(_) if !has_asked.load(Ordering::Relaxed) => return,
            Ok(None) | Err(_) => {}
        }
    }
    connection.as_mut().graceful_shutdown();
    let _ = timeout(TIME_TO_FINISH, connection).await;
}
