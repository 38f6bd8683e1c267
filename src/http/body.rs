//! Reading a request's body, or saying why it was refused.

use axum::body::{Body, Bytes};

use super::refusal::{Refusal, RefusalReason};
use crate::{
    domain::limits::BODY_BYTES,
    serving::{BodyError, read_body},
};

pub async fn read(body: Body) -> Result<Bytes, Refusal> {
    read_body(body, BODY_BYTES).await.map_err(|error| match error {
        BodyError::TooLarge => {
            let message = format!("A request's body can be {} KiB at most.", BODY_BYTES / 1024);
            Refusal::new(RefusalReason::BodyTooLarge, message)
        }
        BodyError::TooSlow => Refusal::new(RefusalReason::BodyTooSlow, "The body came too slowly."),
        BodyError::BrokenOff => Refusal::bad_request("The body broke off."),
        BodyError::TooManyLargeOnes => {
            Refusal::new(RefusalReason::Overloaded, "Too many large requests. Try again shortly.")
        }
    })
}
