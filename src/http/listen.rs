//! Connections. `axum::serve` sets no limit on their number and no time-out on a slow client.

use std::{
    net::SocketAddr,
    pin::pin,
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use axum::{
    Router,
    extract::Request,
    http::{HeaderValue, header::CONNECTION},
};
use futures_util::TryFutureExt;
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::TcpListener,
    time::{Instant, sleep, timeout},
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tower::ServiceExt;

const MOST_CONNECTIONS: usize = 4_096;
const FIRST_HEADERS_PATIENCE: Duration = Duration::from_secs(10);
/// For each later request's headers. Proxies keep an idle connection for up to 90 seconds, and
/// would fail a call that met our closing it.
const IDLE_PATIENCE: Duration = Duration::from_secs(100);
/// Lets new replicas get their share of long-lived clients. An older connection is closed by a
/// reply that says so, because closing it between calls could meet the next one on its way.
const CONNECTION_LIFE: Duration = Duration::from_secs(600);
/// Ends clients that never read. By then any other has been told to close, or has idled out.
const LONGEST_LIFE: Duration = CONNECTION_LIFE.saturating_add(IDLE_PATIENCE);
/// Longer than any call.
const TIME_TO_FINISH: Duration = Duration::from_secs(6);

/// Returns once `stop` is cancelled and the requests under way are answered.
pub async fn serve(listener: TcpListener, router: Router, stop: CancellationToken) {
    let connections = TaskTracker::new();
    while let Some(accepted) = stop.run_until_cancelled(listener.accept()).await {
        match accepted {
            Ok((stream, peer)) if connections.len() < MOST_CONNECTIONS => {
                let _ = stream.set_nodelay(true);
                let (old_from, stop) = (Instant::now() + CONNECTION_LIFE, stop.child_token());
                connections.spawn(converse(stream, peer, router.clone(), old_from, stop));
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

async fn converse(
    stream: impl AsyncRead + AsyncWrite + Unpin,
    peer: SocketAddr,
    router: Router,
    old_from: Instant,
    stop: CancellationToken,
) {
    let has_asked = AtomicBool::new(false);
    let service = service_fn(|mut request: Request<Incoming>| {
        has_asked.store(true, Ordering::Relaxed);
        request.extensions_mut().insert(peer);
        router.clone().oneshot(request).map_ok(move |mut response| {
            if Instant::now() >= old_from {
                response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
            }
            response
        })
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(IDLE_PATIENCE).max_buf_size(64 * 1024);
    let mut connection = pin!(http.serve_connection(TokioIo::new(stream), service));
    for patience in [FIRST_HEADERS_PATIENCE, LONGEST_LIFE] {
        match timeout(patience, stop.run_until_cancelled(connection.as_mut())).await {
            Ok(Some(_ended)) => return,
            Err(_) if !has_asked.load(Ordering::Relaxed) => return,
            Ok(None) | Err(_) => {}
        }
    }
    connection.as_mut().graceful_shutdown();
    let _ = timeout(TIME_TO_FINISH, connection).await;
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt, duplex};

    use super::*;

    #[tokio::test]
    async fn an_old_connection_is_closed_by_a_reply_that_says_so() {
        let (mut client, server) = duplex(1024);
        let peer = SocketAddr::from(([127, 0, 0, 1], 1));
        let old_from = Instant::now();
        tokio::spawn(converse(server, peer, Router::new(), old_from, CancellationToken::new()));
        sleep(Duration::from_millis(20)).await;
        // The second request is there to go unanswered.
        client.write_all(&b"GET / HTTP/1.1\r\nhost: a\r\n\r\n".repeat(2)).await.unwrap();
        let mut replies = String::new();
        client.read_to_string(&mut replies).await.unwrap();
        assert_eq!(replies.matches("HTTP/1.1 404").count(), 1, "{replies}");
        assert!(replies.contains("connection: close"), "{replies}");
    }
}
