//! The MCP Apps view: one self-contained page that draws lists, learning paths and the diary.

use std::sync::LazyLock;

use rmcp::model::{MetaObject, Resource, ResourceContents};
use serde_json::{Value, json};

pub const URI: &str = "ui://trickbook/view.html";
const MIME_TYPE: &str = "text/html;profile=mcp-app";

/// Each comes after those that it imports.
const MODULES: [&str; 3] =
    [include_str!("elements.js"), include_str!("diary.js"), include_str!("view.js")];

static PAGE: LazyLock<String> = LazyLock::new(|| {
    // The page may load nothing, so its modules become one, which has no need of their imports.
    let lines = MODULES.iter().flat_map(|module| module.split_inclusive('\n'));
    let script: String = lines.filter(|line| !line.starts_with("import ")).collect();
    include_str!("view.html")
        .replace("/*STYLE*/", include_str!("view.css"))
        .replace("/*SCRIPT*/", &script)
});

fn ui_meta(ui: Value) -> MetaObject {
    MetaObject([("ui".to_owned(), ui)].into_iter().collect())
}

/// The `_meta` of a tool whose result the view draws.
pub fn tool_meta() -> MetaObject {
    ui_meta(json!({ "resourceUri": URI }))
}

pub fn resource() -> Resource {
    Resource::new(URI, "view")
        .with_title("TrickBook view")
        .with_description(
            "Draws trick lists as checklists, a learning path as a diagram, and the diary.",
        )
        .with_mime_type(MIME_TYPE)
}

pub fn contents() -> ResourceContents {
    let page = ResourceContents::text(PAGE.as_str(), URI).with_mime_type(MIME_TYPE);
    page.with_meta(ui_meta(json!({ "prefersBorder": false })))
}
