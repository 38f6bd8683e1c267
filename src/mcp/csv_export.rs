//! The rider's tricks as a CSV file. It is for a person to keep, so it is whole or it is refused.

use std::num::NonZeroU32;

use super::{
    call::Call,
    reply_size::{PAGE_BYTES, json_len},
};
use crate::domain::{Failure, Result};

/// It holds a book at its limits, unless the titles are long too, and is within the rate limit's burst.
const MAX_BYTES: usize = 3_500_000;

pub async fn read(call: Call) -> Result<String> {
    let csv = call.rider().await?.tricks_as_csv(MAX_BYTES).await?;
    // A quote or a control character grows in the reply.
    let Some(csv) = csv.filter(|csv| json_len(csv) <= MAX_BYTES) else {
        return Err(Failure::over_limit(format!(
            "The file would pass {MAX_BYTES} bytes. The service's operator can export it with \
             `trickbook-mcp rider export ID --format csv`."
        )));
    };
    // A file counts as the pages that it would fill, so it gets nobody more bytes a second.
    let more_pages = u32::try_from(csv.len() / PAGE_BYTES).ok().and_then(NonZeroU32::new);
    if let Some(calls) = more_pages {
        call.service.count_calls(&call.caller, calls)?;
    }
    Ok(csv)
}
