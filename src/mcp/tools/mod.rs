//! The registry of tools. A new tool is one file, and one line in its toolset's `TOOLS`.

mod catalog;
mod diary;
mod landings;
mod lists;
mod memory;
mod unlinked;
mod wording;

use std::sync::LazyLock;

use rmcp::model::JsonObject;
use serde_json::Value;

use super::{EnabledTools, call::Call, tool::Tool};
use crate::domain::{Failure, Result};

/// What most tools' files need.
mod prelude {
    pub use schemars::JsonSchema;
    pub use serde::{Deserialize, Serialize};

    pub use crate::{
        domain::{Failure, Result, Sport, page::Paging},
        mcp::{
            Toolset,
            advice::explain,
            call::Call,
            tool::{Tool, ToolSpec, WriteKind},
            write_call::{WriteCall, WriteReply, WriteResult},
        },
    };
}

static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    let constructors =
        catalog::TOOLS.iter().chain(lists::TOOLS).chain(diary::TOOLS).chain(memory::TOOLS);
    constructors.map(|construct| construct()).collect()
});

pub fn named(name: &str) -> Option<&'static Tool> {
    TOOLS.iter().find(|tool| tool.name == name)
}

/// Like [`named`], for a name that comes from our own code.
pub fn require(name: &str) -> Result<&'static Tool> {
    named(name).ok_or_else(|| Failure::internal(format!("no tool is named {name}")))
}

pub fn enabled(enabled_tools: &EnabledTools) -> impl Iterator<Item = &'static Tool> {
    TOOLS.iter().filter(|tool| enabled_tools.includes(tool.toolset, tool.access))
}

/// Gets a tool's answer for a resource or a prompt, under the same access rules as a call to it.
pub async fn consult(call: &Call, tool: &Tool, arguments: JsonObject) -> Result<Value> {
    call.caller.authorize(tool.toolset, tool.access)?;
    tool.run(call.clone(), arguments).await
}
