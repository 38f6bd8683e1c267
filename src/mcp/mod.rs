//! The MCP face of the service: a server for each request, one pipeline for every call, and thin
//! adapters for tools, resources, prompts and completions.

mod access;
mod arguments;
mod call;
mod completions;
mod links;
mod pipeline;
mod prompts;
mod resources;
mod schema;
mod server;
mod tool;
mod tools;
mod view;

pub use access::{Access, Caller, Offer, Toolset};
pub use links::Site;
pub use pipeline::{Parts, Service};
pub use server::Server;
