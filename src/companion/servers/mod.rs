//! The MCP servers that the companion's abilities come from.

pub mod config;
mod link;
mod requests;
pub mod toolbox;

pub use link::{Fault, Launch, Link, Route};
pub use toolbox::Toolbox;

pub const PROFILE: &str = "trickbook://rider/profile";

/// Those that one person may use. The rider is fixed in the link to ours, out of the model's reach.
pub struct Servers<'a> {
    pub ours: &'a Link,
    pub outside: &'a [Link],
}

impl<'a> Servers<'a> {
    pub fn all(&self) -> impl Iterator<Item = &'a Link> {
        std::iter::once(self.ours).chain(self.outside)
    }

    pub async fn close(&self) {
        futures_util::future::join_all(self.all().map(Link::close)).await;
    }
}
