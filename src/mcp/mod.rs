//! The service as an MCP server. Everything that a model reads is here: the names, schemas and
//! replies of tools, the advice in errors, and the resources, prompts and completions.
//!
//! A request arrives in `server`, and is run by `pipeline`, which applies every rule that holds for
//! all calls. The tools in `tools` then only translate between JSON and the `rider` and `catalog`
//! modules.

mod access;
mod advice;
mod arguments;
mod call;
mod completions;
mod csv_export;
mod facts;
mod fingerprint;
mod links;
mod pipeline;
mod prompts;
mod reply_size;
mod resources;
mod schedule;
mod schema;
mod server;
mod service;
mod store_queue;
mod tool;
mod tool_listing;
mod tools;
mod view;
mod write_call;

pub use access::{Access, Caller, EnabledTools, Toolset};
pub use links::Site;
pub use schedule::Schedule;
pub use server::Server;
pub use service::{Service, ServiceParts};
