//! JSON-RPC batches. MCP revision 2025-03-26 requires them and rmcp has none, so each message of
//! a batch goes to rmcp as a request of its own.

use axum::{
    Json,
    body::{Bytes, to_bytes},
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Response},
};
use serde_json::{Value, json, value::RawValue};

use super::refusal::Refusal;

const MAX_MESSAGES: usize = 20;

/// Later revisions have no batches, and their clients name the revision in a header.
pub fn is_batch(headers: &HeaderMap, body: &[u8]) -> bool {
    let is_array = body.trim_ascii_start().starts_with(b"[");
    is_array && headers.get("mcp-protocol-version").is_none_or(|version| version == "2025-03-26")
}

/// Answers the messages in order, and gathers their replies into one array.
pub async fn answer<Answering: Future<Output = Response>>(
    body: &[u8],
    answer_message: impl Fn(Bytes) -> Answering,
) -> Result<Response, Refusal> {
    let messages: Vec<&RawValue> = serde_json::from_slice(body).unwrap_or_default();
    if messages.is_empty() || messages.len() > MAX_MESSAGES {
        let rule = format!("A batch is a JSON array of 1 to {MAX_MESSAGES} messages.");
        return Err(Refusal::bad_request(rule));
    }

    let mut replies = Vec::new();
    for message in messages {
        let response = answer_message(Bytes::from(message.get().to_owned())).await;
        // A notification has no reply.
        if response.status() != StatusCode::ACCEPTED {
            replies.push(reply_of(response).await);
        }
    }
    if replies.is_empty() {
        return Ok(StatusCode::ACCEPTED.into_response());
    }
    Ok(Json(replies).into_response())
}

/// rmcp answers a malformed message in plain text, which a batch's array cannot hold.
async fn reply_of(response: Response) -> Value {
    let body = to_bytes(response.into_body(), usize::MAX).await.unwrap_or_default();
    serde_json::from_slice(&body).unwrap_or_else(|_| {
        let error = json!({ "code": -32600, "message": "Invalid Request" });
        json!({ "jsonrpc": "2.0", "id": null, "error": error })
    })
}
