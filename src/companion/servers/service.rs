//! What the companion asks of the TrickBook service by itself, without the model.

use anyhow::{Result, bail, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{McpConnection, McpError, ServerAddress};
use crate::{
    client::Endpoint,
    companion::span::Span,
    domain::{ISSUED_TOKEN_PREFIX, forgetting::ForgettingLog},
};

pub const REMEMBER_TOOL: &str = "remember_user_info";
pub const RECALL_TOOL: &str = "recall_user_info";
pub const FORGET_TOOL: &str = "forget_user_info";
pub const LISTS_TOOL: &str = "get_user_tricklists";
pub const KEY_ARGUMENT: &str = "idempotency_key";
pub const COUNT_ARGUMENT: &str = "count_interaction";
pub const PROFILE_URI: &str = "trickbook://rider/profile";
pub const CSV_URI: &str = "trickbook://rider/tricks.csv";
pub const ACTIVITY_URI: &str = "schedule://current-activity";
const IDENTITY_URI: &str = "trickbook://rider/identity";
const ADVICE: &str = "set MCP_TOKEN to a token from `trickbook-mcp token issue --service NAME`, or \
    run the service with MCP_AUTH=header, and give both the same MCP_USER_HEADER";
const QUERY_CHARS: usize = 500;

/// Who the service takes the rider to be. A token or a link decides that, whatever we call them.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ConfirmedRider {
    pub rider_id: String,
    /// It changes when the rider is erased.
    pub memory_id: Option<String>,
    pub forgotten: ForgettingLog,
}

impl McpConnection {
    pub async fn confirm_rider(&self, span: &Span) -> Result<ConfirmedRider, McpError> {
        let identity = self.read_json(IDENTITY_URI, span).await?;
        serde_json::from_value(identity).map_err(|error| McpError::Unreachable(error.to_string()))
    }

    /// The result of one of the service's tools, or `None` if the call failed.
    pub async fn call_for_json(&self, tool: &str, arguments: Value, span: &Span) -> Option<Value> {
        let output = self.call_tool(tool, arguments.as_object()?, span).await.ok()?;
        if output.is_error {
            return None;
        }
        serde_json::from_str(&output.text).ok()
    }

    /// The rider's basics, and the facts that best fit `text`.
    pub async fn recall_facts(&self, text: &str, span: &Span) -> Option<Value> {
        let query: String = text.chars().take(QUERY_CHARS).collect();
        self.call_for_json(RECALL_TOOL, json!({ "query": query }), span).await
    }

    /// Counts a message towards the relationship stage. Returns whether that worked.
    pub async fn count_message(&self, turn_key: &str, span: &Span) -> bool {
        let arguments = json!({ COUNT_ARGUMENT: true, KEY_ARGUMENT: count_key(turn_key) });
        self.call_for_json(REMEMBER_TOOL, arguments, span).await.is_some()
    }

    /// Whether a message was counted for this rider, in the 7 days for which keys are kept.
    ///
    /// Keys belong to riders, so only that rider gets a conflict for using its key again. For anyone
    /// else the call finds no such fact, and changes nothing.
    pub async fn has_counted_message(&self, turn_key: &str) -> bool {
        let arguments = json!({ "fact_id": "none", KEY_ARGUMENT: count_key(turn_key) });
        let Value::Object(arguments) = arguments else { return false };
        let output = self.call_tool(FORGET_TOOL, &arguments, &Span::default()).await;
        output.is_ok_and(|output| output.is_error && output.text.contains("idempotency_conflict"))
    }
}

fn count_key(turn_key: &str) -> String {
    format!("{turn_key}-count")
}

/// Makes sure, before a bot serves anyone, that the service will keep its people apart.
/// `sample_rider` is an id of the kind that the bot will send.
pub async fn check_riders_are_kept_apart(endpoint: &Endpoint, sample_rider: &str) -> Result<()> {
    let token = endpoint.token.as_deref();
    ensure!(
        token.is_none_or(|token| token.starts_with(ISSUED_TOKEN_PREFIX)),
        "with this MCP_TOKEN, everyone who writes to the bot would be that token's rider; {ADVICE}"
    );
    // `null` is nobody, so a rider can only come from a personal token or from a default.
    if is_taken_for_a_rider(endpoint, "null").await? {
        bail!("the service would take everyone who writes to the bot for one rider; {ADVICE}");
    }
    if !is_taken_for_a_rider(endpoint, sample_rider).await? {
        bail!("the service does not take its rider from our header; {ADVICE}");
    }
    Ok(())
}

async fn is_taken_for_a_rider(endpoint: &Endpoint, rider: &str) -> Result<bool> {
    let address = ServerAddress::Service { endpoint: endpoint.clone(), rider: rider.to_owned() };
    let service = McpConnection::to_service(address);
    if let Err(error) = service.list_tools(&Span::default()).await {
        bail!("a bot needs a running service that lets it in ({error}); {ADVICE}");
    }
    match service.confirm_rider(&Span::default()).await {
        Ok(_) => Ok(true),
        Err(error) if error.code() == Some("unauthenticated") => Ok(false),
        Err(error) => bail!("cannot tell how the service identifies riders: {error}"),
    }
}
