//! Reading a request's body in bounded time and memory.

use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use tokio::{
    sync::{Semaphore, SemaphorePermit},
    time::timeout,
};

use super::refusal::{Refusal, RefusalReason};
use crate::domain::limits::BODY_BYTES;

const READ_TIMEOUT: Duration = Duration::from_secs(10);
/// Nearly every call's body is smaller than this.
const SMALL_BODY_BYTES: u64 = 16 * 1024;
/// Only this many larger bodies are read at once. However many clients send them slowly, they
/// hold little memory and keep no small call out.
static LARGE_BODIES: Semaphore = Semaphore::const_new(256);
const MAX_DISCARDED_BYTES: usize = 16 * BODY_BYTES;
const DISCARD_TIMEOUT: Duration = Duration::from_millis(250);

pub async fn read(mut body: Body) -> Result<Bytes, Refusal> {
    let _permit = permit_if_large(&body)?;
    if body.size_hint().lower() > BODY_BYTES as u64 {
        return Err(refuse_as_too_large(body).await);
    }
    let reading = Limited::new(&mut body, BODY_BYTES).collect();
    let Ok(outcome) = timeout(READ_TIMEOUT, reading).await else {
        return Err(Refusal::new(RefusalReason::BodyTooSlow, "The body came too slowly."));
    };
    match outcome {
        Ok(collected) => Ok(collected.to_bytes()),
        Err(error) if error.is::<LengthLimitError>() => Err(refuse_as_too_large(body).await),
        Err(_) => Err(Refusal::bad_request("The body broke off.")),
    }
}

/// A body that does not declare its length counts as large.
fn permit_if_large(body: &Body) -> Result<Option<SemaphorePermit<'static>>, Refusal> {
    let declared_bytes = body.size_hint().upper();
    if declared_bytes.is_some_and(|bytes| bytes <= SMALL_BODY_BYTES) {
        return Ok(None);
    }
    match LARGE_BODIES.try_acquire() {
        Ok(permit) => Ok(Some(permit)),
        Err(_) => Err(Refusal::new(
            RefusalReason::Overloaded,
            "Too many large requests. Try again shortly.",
        )),
    }
}

/// Reads and discards some more first, because a client that is still sending when we hang up
/// sees a reset connection and not our answer.
async fn refuse_as_too_large(body: Body) -> Refusal {
    let mut rest = Limited::new(body, MAX_DISCARDED_BYTES);
    let discard = async { while let Some(Ok(_)) = rest.frame().await {} };
    let _ = timeout(DISCARD_TIMEOUT, discard).await;

    let message = format!("A request's body can be {} KiB at most.", BODY_BYTES / 1024);
    Refusal::new(RefusalReason::BodyTooLarge, message)
}
