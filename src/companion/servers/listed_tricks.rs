//! The names on a rider's lists, which help a speech model to spell them.

use std::time::Duration;

use serde::Deserialize;
use tokio::time::timeout;

use super::McpConnection;
use crate::companion::span::Span;

const LISTS_URI: &str = "trickbook://rider/lists";
const TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Deserialize)]
struct ListsResource {
    lists: Vec<ListInReply>,
}

#[derive(Deserialize)]
struct ListInReply {
    #[serde(default)]
    tricks: Vec<TrickInReply>,
}

#[derive(Deserialize)]
struct TrickInReply {
    name: String,
    status: Option<String>,
}

impl McpConnection {
    /// Those that the rider is learning come first. There are none if the service does not answer.
    pub async fn listed_trick_names(&self, span: &Span) -> Vec<String> {
        let Ok(Ok(resource)) = timeout(TIMEOUT, self.read_json_once(LISTS_URI, span)).await else {
            return Vec::new();
        };
        let Ok(ListsResource { lists }) = serde_json::from_value(resource) else {
            return Vec::new();
        };
        let mut tricks: Vec<TrickInReply> =
            lists.into_iter().flat_map(|list| list.tricks).collect();
        tricks.sort_by_key(|trick| trick.status.as_deref() != Some("Learning"));
        tricks.into_iter().map(|trick| trick.name).collect()
    }
}
