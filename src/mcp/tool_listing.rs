//! Tells the rest of the program which tools a service has, for its health and status pages.

use super::{Access, Service, tools};

impl Service {
    /// How many tools the operator has turned on.
    pub fn tool_count(&self) -> usize {
        self.tool_names().count()
    }

    /// The name of each enabled tool, and what it needs.
    pub fn tool_names(&self) -> impl Iterator<Item = (&'static str, Access)> {
        tools::enabled(&self.parts.enabled_tools).map(|tool| (tool.name, tool.access))
    }
}
