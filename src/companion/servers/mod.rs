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
pub use connection::{ChildCommand, McpConnection, McpError, ServerAddress};
pub use toolbox::{AvailableTool, Toolbox, is_name_character, public_name};

/// The servers that one person may use.
#[derive(Clone, Copy)]
pub struct Servers<'a> {
    /// The rider is fixed in this connection, out of the model's reach.
    pub service: &'a McpConnection,
    pub outside: &'a [McpConnection],
}

impl<'a> Servers<'a> {
    pub fn all(&self) -> impl Iterator<Item = &'a McpConnection> {
        std::iter::once(self.service).chain(self.outside)
    }
}
