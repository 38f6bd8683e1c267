//! Accepting and serving connections. We do this ourselves because `axum::serve` sets no limit on
//! their number and no time-out on a slow client.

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

const MAX_CONNECTIONS: usize = 4_096;
const MAX_BUFFER_BYTES: usize = 64 * 1024;
/// How long a new connection may take to send its first request's headers.
const FIRST_REQUEST_TIMEOUT: Duration = Duration::from_secs(10);
/// After this long, a connection's next reply tells the client to close it, so that new replicas
/// get their share of long-lived clients. Closing it between calls could lose one on its way.
const RETIREMENT_AGE: Duration = Duration::from_secs(600);
/// How long a closing connection may take over its last request. It is longer than any call.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(6);

/// Returns once `stop` is cancelled and the requests under way are answered.
///
/// A connection may wait `idle_timeout` between requests. A proxy that keeps one for longer would
/// fail a call that it sent just as we closed it.
pub async fn serve(
    listener: TcpListener,
    router: Router,
    idle_timeout: Duration,
    stop: CancellationToken,
) {
    let connections = TaskTracker::new();
    while let Some(accepted) = stop.run_until_cancelled(listener.accept()).await {
        let (stream, peer) = match accepted {
            Ok(connection) => connection,
            Err(cause) => {
                // The usual cause is a lack of file descriptors, which takes a moment to pass.
                tracing::warn!(%cause, "could not accept a connection");
                sleep(Duration::from_millis(100)).await;
                continue;
            }
        };
        if connections.len() >= MAX_CONNECTIONS {
            metrics::counter!("trickbook_http_rejections_total", "status" => "closed").increment(1);
            continue;
        }
        let _ = stream.set_nodelay(true);
        let retire_at = Instant::now() + RETIREMENT_AGE;
        let stop = stop.child_token();
        connections.spawn(serve_connection(
            stream,
            peer,
            router.clone(),
            retire_at,
            idle_timeout,
            stop,
        ));
    }
    drop(listener);
    connections.close();
    connections.wait().await;
}

async fn serve_connection(
    stream: impl AsyncRead + AsyncWrite + Unpin,
    peer: SocketAddr,
    router: Router,
    retire_at: Instant,
    idle_timeout: Duration,
    stop: CancellationToken,
) {
    let has_sent_request = AtomicBool::new(false);
    let service = service_fn(|mut request: Request<Incoming>| {
        has_sent_request.store(true, Ordering::Relaxed);
        request.extensions_mut().insert(peer);
        router.clone().oneshot(request).map_ok(move |mut response| {
            if Instant::now() >= retire_at {
                response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
            }
            response
        })
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(idle_timeout).max_buf_size(MAX_BUFFER_BYTES);
    let mut connection = pin!(http.serve_connection(TokioIo::new(stream), service));

    // This ends a client that never reads its reply. Any other has retired or timed out by then.
    let max_age = RETIREMENT_AGE + idle_timeout;
    // hyper has one time-out for every request's headers, so the first's shorter one is kept here.
    for time_limit in [FIRST_REQUEST_TIMEOUT, max_age] {
        let outcome = timeout(time_limit, stop.run_until_cancelled(connection.as_mut())).await;
        let has_closed = matches!(outcome, Ok(Some(_)));
        let stayed_silent = outcome.is_err() && !has_sent_request.load(Ordering::Relaxed);
        if has_closed || stayed_silent {
            return;
        }
    }
    connection.as_mut().graceful_shutdown();
    let _ = timeout(SHUTDOWN_TIMEOUT, connection).await;
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt, duplex};

    use super::*;

    #[tokio::test]
    async fn an_old_connection_is_closed_by_a_reply_that_says_so() {
        let (mut client, server) = duplex(1024);
        let peer = SocketAddr::from(([127, 0, 0, 1], 1));
        let retire_at = Instant::now();
        tokio::spawn(serve_connection(
            server,
            peer,
            Router::new(),
            retire_at,
            Duration::from_secs(600),
            CancellationToken::new(),
        ));
        sleep(Duration::from_millis(20)).await;
        // The second request is there to go unanswered.
        client.write_all(&b"GET / HTTP/1.1\r\nhost: a\r\n\r\n".repeat(2)).await.unwrap();
        let mut replies = String::new();
        client.read_to_string(&mut replies).await.unwrap();
        assert_eq!(replies.matches("HTTP/1.1 404").count(), 1, "{replies}");
        assert!(replies.contains("connection: close"), "{replies}");
    }
}
