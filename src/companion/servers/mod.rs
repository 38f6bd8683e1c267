//! The MCP servers that the companion's abilities come from: the TrickBook service, and any
//! outside servers that the operator has named.

mod chat_link;
pub mod config;
mod connection;
mod listed_tricks;
mod requests;
mod returned_files;
pub mod service;
mod toolbox;

pub use chat_link::{ChatLinkError, ChatLinkRoute, LinkOffer};
pub use connection::{ChildCommand, McpConnection, McpError, ServerAddress, ToolPolicy};
pub use toolbox::{AvailableTool, Toolbox, is_name_character, public_name};

use super::message::Audience;

/// The servers that one person may use.
#[derive(Clone, Copy)]
pub struct Servers<'a> {
    /// The rider is fixed in this connection, out of the model's reach.
    pub service: &'a McpConnection,
    pub outside: &'a [McpConnection],
    pub audience: Audience,
}

impl<'a> Servers<'a> {
    /// In public, a server with no public tool is not even started.
    pub fn with_tools(&self) -> impl Iterator<Item = &'a McpConnection> {
        let is_private = self.audience == Audience::Private;
        let outside = self.outside.iter();
        let outside = outside.filter(move |server| is_private || !server.policy.public.is_empty());
        std::iter::once(self.service).chain(outside)
    }

    pub fn with_prompts(&self) -> impl Iterator<Item = &'a McpConnection> {
        let is_private = self.audience == Audience::Private;
        self.with_tools().filter(move |server| is_private || server.is_service())
    }
}
