//! The last step of every request under `/mcp`: a refusal is logged and counted, and the reply gets
//! its request id.

use axum::{
    http::{HeaderValue, StatusCode, header::CONNECTION},
    response::{IntoResponse, Response},
};
use metrics::{Counter, counter};
use strum::VariantArray;

use super::{
    headers::REQUEST_ID,
    refusal::{Refusal, RefusalReason},
    state::HttpState,
};

/// The statuses with which rmcp refuses a message, besides those that we use too.
const PROTOCOL_STATUSES: [StatusCode; 3] = [
    StatusCode::NOT_ACCEPTABLE,
    StatusCode::UNSUPPORTED_MEDIA_TYPE,
    StatusCode::UNPROCESSABLE_ENTITY,
];

pub fn finish(
    state: &HttpState,
    request_id: String,
    outcome: Result<Response, Refusal>,
) -> Response {
    let mut response = match outcome {
        Ok(response) if response.status().is_success() => response,
        Ok(response) => {
            let refusal = Refusal::bad_request("The request does not follow the MCP protocol.");
            record(&request_id, response.status(), &refusal);
            response
        }
        Err(refusal) => {
            record(&request_id, refusal.reason.status(), &refusal);
            refusal.into_response()
        }
    };
    if let Ok(request_id) = HeaderValue::try_from(request_id) {
        response.headers_mut().insert(REQUEST_ID, request_id);
    }
    // The client's next call then goes to a replica that is staying.
    if state.is_draining() {
        response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
    }
    response
}

/// Only a refusal that is our side's fault is a warning.
fn record(request_id: &str, status: StatusCode, refusal: &Refusal) {
    rejections(status.as_str()).increment(1);
    refusals(refusal.reason).increment(1);

    let reason: &str = refusal.reason.into();
    let detail = refusal.message.as_str();
    let cause = refusal.cause.as_deref();
    if status.is_server_error() {
        tracing::warn!(request_id, status = status.as_u16(), reason, detail, cause, "refused");
    } else {
        tracing::info!(request_id, status = status.as_u16(), reason, detail, cause, "refused");
    }
}

/// Prometheus takes a rate from two samples, so it would miss the event that makes a counter appear.
pub fn start_counters_at_zero() {
    for reason in RefusalReason::VARIANTS {
        refusals(*reason).increment(0);
        rejections(reason.status().as_str()).increment(0);
    }
    for status in PROTOCOL_STATUSES {
        rejections(status.as_str()).increment(0);
    }
    rejections("closed").increment(0);
}

fn rejections(status: &str) -> Counter {
    counter!("trickbook_http_rejections_total", "status" => status.to_owned())
}

fn refusals(reason: RefusalReason) -> Counter {
    counter!("trickbook_refusals_total", "reason" => <&str>::from(reason))
}
