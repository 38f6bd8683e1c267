//! Reading a request's body in bounded time and memory.

use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use tokio::{
    sync::{Semaphore, SemaphorePermit},
    time::timeout,
};

const READ_TIMEOUT: Duration = Duration::from_secs(10);
/// Nearly every body is smaller than this.
const SMALL_BODY_BYTES: u64 = 16 * 1024;
/// The bytes that all larger bodies may take while they are read. However many clients send them
/// slowly, they hold little memory and keep no small one out.
static LARGE_BODIES: Semaphore = Semaphore::const_new(64 << 20);
const MAX_DISCARDED_BYTES: usize = 4 << 20;
const DISCARD_TIMEOUT: Duration = Duration::from_millis(250);

pub enum BodyError {
    TooLarge,
    TooSlow,
    BrokenOff,
    TooManyLargeOnes,
}

pub async fn read_body(mut body: Body, max_bytes: usize) -> Result<Bytes, BodyError> {
    let _permit = permit_if_large(&body, max_bytes)?;
    if body.size_hint().lower() > max_bytes as u64 {
        return Err(refuse_as_too_large(body).await);
    }
    let reading = Limited::new(&mut body, max_bytes).collect();
    let Ok(outcome) = timeout(READ_TIMEOUT, reading).await else {
        return Err(BodyError::TooSlow);
    };
    match outcome {
        Ok(collected) => Ok(collected.to_bytes()),
        Err(error) if error.is::<LengthLimitError>() => Err(refuse_as_too_large(body).await),
        Err(_) => Err(BodyError::BrokenOff),
    }
}

/// A body that does not declare its length counts as large.
fn permit_if_large(
    body: &Body,
    max_bytes: usize,
) -> Result<Option<SemaphorePermit<'static>>, BodyError> {
    let declared_bytes = body.size_hint().upper();
    if declared_bytes.is_some_and(|bytes| bytes <= SMALL_BODY_BYTES) {
        return Ok(None);
    }
    let permit = LARGE_BODIES.try_acquire_many(max_bytes as u32);
    permit.map(Some).map_err(|_| BodyError::TooManyLargeOnes)
}

/// Reads and discards some more first, because a client that is still sending when we hang up
/// sees a reset connection and not our answer.
async fn refuse_as_too_large(body: Body) -> BodyError {
    let mut rest = Limited::new(body, MAX_DISCARDED_BYTES);
    let discard = async { while let Some(Ok(_)) = rest.frame().await {} };
    let _ = timeout(DISCARD_TIMEOUT, discard).await;
    BodyError::TooLarge
}
