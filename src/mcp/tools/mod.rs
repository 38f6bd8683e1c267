//! The registry. A new tool is one file, and one line in its toolset's list.

mod catalog;
mod lists;
mod memory;

use std::sync::LazyLock;

use rmcp::model::JsonObject;
use serde_json::Value;

use super::{Offer, call::Call, tool::Tool};
use crate::domain::{Failure, Result};

/// What every tool's file needs.
mod prelude {
    pub use schemars::JsonSchema;
    pub use serde::{Deserialize, Serialize};

    pub use crate::{
        domain::{
            Failure, Result, Sport,
            page::{Page, Paging},
        },
        mcp::{
            Toolset,
            call::Call,
            tool::{About, Effect, Tool},
        },
        rider::{Outcome, Write},
    };
}

static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    let makers = catalog::TOOLS.iter().chain(lists::TOOLS).chain(memory::TOOLS);
    makers.map(|make| make()).collect()
});

pub fn named(name: &str) -> Option<&'static Tool> {
    TOOLS.iter().find(|tool| tool.about.name == name)
}

pub fn offered(offer: &Offer) -> impl Iterator<Item = &'static Tool> {
    TOOLS.iter().filter(|tool| offer.includes(tool.about.toolset, tool.access()))
}

/// A tool's answer for a resource or a prompt, under the same rules as a call to it.
pub async fn consult(call: &Call, name: &str, arguments: JsonObject) -> Result<Value> {
    let tool = named(name).ok_or_else(|| Failure::internal(format!("no tool is named {name}")))?;
    call.caller.admit(tool.about.toolset, tool.access())?;
    tool.run(call.clone(), arguments).await
}
