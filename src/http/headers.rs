//! Reading the request headers that `/mcp` understands.

use axum::http::{HeaderMap, HeaderName};

use super::refusal::Refusal;
use crate::{domain::RiderId, mcp::Toolset, telemetry::logs::new_request_id};

pub const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
const MAX_REQUEST_ID_BYTES: usize = 64;

/// A header that may be absent, but not repeated. With two copies, a proxy and this service
/// could each trust a different one.
pub fn single<'a>(headers: &'a HeaderMap, name: &str) -> Result<Option<&'a str>, Refusal> {
    let mut values = headers.get_all(name).iter();
    let Some(value) = values.next() else { return Ok(None) };
    if values.next().is_some() {
        return Err(Refusal::bad_request(format!("The {name} header is repeated.")));
    }
    match str::from_utf8(value.as_bytes()) {
        Ok(text) => Ok(Some(text)),
        Err(_) => Err(Refusal::bad_request(format!("The {name} header is not UTF-8."))),
    }
}

/// The rider that a header names, which only `auth` may decide to believe.
pub fn named_rider(headers: &HeaderMap, name: &HeaderName) -> Result<Option<RiderId>, Refusal> {
    let id = single(headers, name.as_str())?.unwrap_or_default();
    RiderId::parse(id).map_err(|rule| Refusal::bad_request(format!("{name}: {rule}.")))
}

/// The id that the ingress gave this request, or a new one. It goes into the logs, so anything
/// but a plain id is replaced.
pub fn request_id(headers: &HeaderMap) -> String {
    let given = headers.get(REQUEST_ID).and_then(|value| value.to_str().ok());
    match given {
        Some(id) if is_plain_id(id) => id.to_owned(),
        _ => new_request_id(),
    }
}

fn is_plain_id(id: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_';
    (1..=MAX_REQUEST_ID_BYTES).contains(&id.len()) && id.bytes().all(is_plain)
}

pub fn idempotency_key(headers: &HeaderMap) -> Result<Option<&str>, Refusal> {
    let key = single(headers, "idempotency-key")?;
    Ok(key.filter(|key| !key.is_empty()))
}

pub fn traceparent(headers: &HeaderMap) -> Option<&str> {
    headers.get("traceparent")?.to_str().ok()
}

/// Whether the caller asks to be offered no tool that writes.
pub fn wants_read_only(headers: &HeaderMap) -> Result<bool, Refusal> {
    let Some(value) = single(headers, "x-mcp-readonly")? else { return Ok(false) };
    match value.to_lowercase().as_str() {
        "" | "false" | "0" | "no" | "off" => Ok(false),
        "true" | "1" | "yes" | "on" => Ok(true),
        _ => Err(Refusal::bad_request("X-MCP-Readonly must be true or false.")),
    }
}

/// The only toolsets that the caller wants to be offered, if it names any.
pub fn wanted_toolsets(headers: &HeaderMap) -> Result<Option<Vec<Toolset>>, Refusal> {
    let names = single(headers, "x-mcp-toolsets")?.unwrap_or_default();
    if names.is_empty() {
        return Ok(None);
    }
    match Toolset::parse_list(names) {
        Ok(toolsets) => Ok(Some(toolsets)),
        Err(rule) => Err(Refusal::bad_request(format!("Each of X-MCP-Toolsets {rule}."))),
    }
}
