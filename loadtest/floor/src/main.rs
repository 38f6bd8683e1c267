//! The least that a call can cost: bare axum reads `POST /{size}` and answers with that many bytes.

use axum::{
    Router,
    body::Bytes,
    extract::Path,
    http::StatusCode,
    routing::{get, post},
    serve::ListenerExt,
};
use tokio::net::TcpListener;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

static FILLER: [u8; 1 << 20] = [b' '; 1 << 20];

async fn reply(Path(size): Path<usize>, _request: Bytes) -> Result<&'static [u8], StatusCode> {
    FILLER.get(..size).ok_or(StatusCode::BAD_REQUEST)
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let port: u16 = std::env::args().nth(1).ok_or("usage: floor PORT")?.parse()?;
    let listener = TcpListener::bind(("127.0.0.1", port)).await?.tap_io(|stream| {
        let _ = stream.set_nodelay(true);
    });
    let router = Router::new().route("/{size}", post(reply)).route("/ready", get(()));
    Ok(axum::serve(listener, router).await?)
}
