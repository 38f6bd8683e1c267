//! Reading a request's body in bounded time and memory.

use std::time::Duration;

use axum::{
    body::{Body, Bytes, HttpBody},
    http::StatusCode,
};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use tokio::{sync::Semaphore, time::timeout};

use super::refusal::Refusal;
use crate::domain::limits::BODY_BYTES;

const PATIENCE: Duration = Duration::from_secs(10);
/// Nearly every call is smaller. Larger ones share a few places, so that however many clients
/// trickle them in, they hold little memory and keep no ordinary call out.
const ORDINARY_BYTES: u64 = 16 * 1024;
static LARGE_BODIES: Semaphore = Semaphore::const_new(256);
/// A client that is still sending when we hang up sees a reset and not our answer.
const MOST_DISCARDED_BYTES: usize = 16 * BODY_BYTES;

pub async fn read(mut body: Body) -> Result<Bytes, Refusal> {
    let is_ordinary = body.size_hint().upper().is_some_and(|bytes| bytes <= ORDINARY_BYTES);
    let _place = (!is_ordinary).then(|| LARGE_BODIES.try_acquire()).transpose().map_err(|_| {
        Refusal::new(StatusCode::SERVICE_UNAVAILABLE, "Too many large requests. Try again shortly.")
    })?;
    if body.size_hint().lower() <= BODY_BYTES as u64 {
        match timeout(PATIENCE, Limited::new(&mut body, BODY_BYTES).collect()).await {
            Ok(Ok(whole)) => return Ok(whole.to_bytes()),
            Ok(Err(error)) if error.is::<LengthLimitError>() => {}
            Ok(Err(_)) => return Err(Refusal::bad_request("The body broke off.")),
            Err(_) => {
                return Err(Refusal::new(StatusCode::REQUEST_TIMEOUT, "The body came too slowly."));
            }
        }
    }
    let mut rest = Limited::new(body, MOST_DISCARDED_BYTES);
    let discard = async { while let Some(Ok(_)) = rest.frame().await {} };
    let _ = timeout(Duration::from_millis(250), discard).await;
    let message = format!("A request's body can be {} KiB at most.", BODY_BYTES / 1024);
    Err(Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, message))
}
