//! The MCP Apps view: one self-contained page that draws lists and learning paths.

use std::sync::LazyLock;

use rmcp::model::{MetaObject, Resource, ResourceContents};
use serde_json::{Value, json};

pub const URI: &str = "ui://trickbook/view.html";
const MIME_TYPE: &str = "text/html;profile=mcp-app";

static PAGE: LazyLock<String> = LazyLock::new(|| {
    include_str!("view.html")
        .replace("/*STYLE*/", include_str!("view.css"))
        .replace("/*SCRIPT*/", include_str!("view.js"))
});

fn meta(ui: Value) -> MetaObject {
    MetaObject([("ui".to_owned(), ui)].into_iter().collect())
}

/// For a tool whose result the view draws.
pub fn link() -> MetaObject {
    meta(json!({ "resourceUri": URI }))
}

pub fn resource() -> Resource {
    Resource::new(URI, "view")
        .with_title("TrickBook view")
        .with_description("Draws trick lists as checklists, and a learning path as a diagram.")
        .with_mime_type(MIME_TYPE)
}

pub fn contents() -> ResourceContents {
    let page = ResourceContents::text(PAGE.as_str(), URI).with_mime_type(MIME_TYPE);
    page.with_meta(meta(json!({ "prefersBorder": false })))
}
