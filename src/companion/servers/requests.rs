//! The MCP requests that the companion makes, each in a span of its own.

use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use rmcp::model::{
    CallToolRequestParams, ContentBlock, GetPromptRequestParams, JsonObject, Prompt,
    ReadResourceRequestParams, ResourceContents, Tool,
};
use serde_json::Value;

use super::link::{Fault, Link};
use crate::companion::span::Span;

/// Only for our own service, where a key makes a second try safe.
const RETRIES: ExponentialBuilder =
    ExponentialBuilder::new().with_min_delay(Duration::from_millis(250)).with_max_times(4);

pub struct ToolResult {
    pub text: String,
    pub is_error: bool,
}

impl Fault {
    /// One of our service's error codes.
    pub fn code(&self) -> Option<&str> {
        let Self::Refused(error) = self else { return None };
        error.data.as_ref()?.get("code")?.as_str()
    }

    fn may_pass(&self) -> bool {
        !matches!(self, Self::Refused(_))
            || matches!(self.code(), Some("unavailable" | "rate_limited"))
    }
}

impl Link {
    pub async fn tools(&self, parent: &Span) -> Result<Vec<Tool>, Fault> {
        let span = start(parent, "tools/list", None);
        self.request(&span, async |peer, _| peer.list_all_tools().await).await
    }

    pub async fn prompts(&self, parent: &Span) -> Result<Vec<Prompt>, Fault> {
        let span = start(parent, "prompts/list", None);
        self.request(&span, async |peer, _| peer.list_all_prompts().await).await
    }

    pub async fn prompt(
        &self,
        name: &str,
        arguments: JsonObject,
        parent: &Span,
    ) -> Result<String, Fault> {
        let span = start(parent, "prompts/get", Some(("gen_ai.prompt.name", name)));
        let prompt = self.request(&span, async |peer, meta| {
            let mut request = GetPromptRequestParams::new(name);
            (request.arguments, request.meta) = (Some(arguments), meta);
            peer.get_prompt(request).await
        });
        Ok(text_of(prompt.await?.messages.iter().map(|message| &message.content)))
    }

    /// A JSON resource of our own service.
    pub async fn read(&self, uri: &str, parent: &Span) -> Result<Value, Fault> {
        let attempt = || async {
            let span = start(parent, "resources/read", None);
            span.set("mcp.resource.uri", uri.to_owned());
            let read = self.request(&span, async |peer, meta| {
                let mut request = ReadResourceRequestParams::new(uri);
                request.meta = meta;
                peer.read_resource(request).await
            });
            read.await
        };
        let resource = attempt.retry(RETRIES).when(Fault::may_pass).await?;
        let text = resource.contents.first().and_then(resource_text);
        Ok(text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default())
    }

    /// A call to an outside server is sent once. A write to ours must carry a key.
    pub async fn call(
        &self,
        tool: &str,
        arguments: &JsonObject,
        parent: &Span,
    ) -> Result<ToolResult, Fault> {
        let mut unanswered = None;
        let attempts = (|| self.call_once(tool, arguments, parent)).retry(RETRIES).when(|fault| {
            if let Fault::Unanswered(cause) = fault {
                unanswered = Some(cause.clone());
            }
            self.is_ours() && fault.may_pass()
        });
        let outcome = attempts.await;
        // A later try that got nowhere says nothing of what an earlier one did.
        outcome.map_err(|fault| unanswered.map_or(fault, Fault::Unanswered))
    }

    async fn call_once(
        &self,
        tool: &str,
        arguments: &JsonObject,
        parent: &Span,
    ) -> Result<ToolResult, Fault> {
        let span = start(parent, "tools/call", Some(("gen_ai.tool.name", tool)));
        span.set("gen_ai.operation.name", "execute_tool");
        span.set_text("gen_ai.tool.call.arguments", &Value::from(arguments.clone()).to_string());
        let result = self.request(&span, async |peer, meta| {
            let mut request = CallToolRequestParams::new(tool.to_owned());
            (request.arguments, request.meta) = (Some(arguments.clone()), meta);
            peer.call_tool(request).await
        });
        let result = result.await?;
        let text = match result.structured_content {
            Some(value) if result.content.is_empty() => value.to_string(),
            _ => text_of(result.content.iter()),
        };
        span.set_text("gen_ai.tool.call.result", &text);
        let is_error = result.is_error == Some(true);
        if is_error {
            span.fail("tool_error");
        }
        if is_error && self.is_ours() {
            let error: Value = serde_json::from_str(&text).unwrap_or_default();
            match error.get("code").and_then(Value::as_str) {
                Some("outcome_unknown") => return Err(Fault::Unanswered(text)),
                Some("unavailable" | "rate_limited") => return Err(Fault::Unreachable(text)),
                _ => {}
            }
        }
        Ok(ToolResult { text, is_error })
    }
}

fn start(parent: &Span, method: &'static str, target: Option<(&'static str, &str)>) -> Span {
    let span = parent.call(target.map_or(method.into(), |(_, name)| format!("{method} {name}")));
    span.set("mcp.method.name", method);
    if let Some((attribute, name)) = target {
        span.set(attribute, name.to_owned());
    }
    span
}

fn text_of<'a>(blocks: impl Iterator<Item = &'a ContentBlock>) -> String {
    let texts = blocks.map(|block| match block {
        ContentBlock::Text(block) => Some(block.text.as_str()),
        ContentBlock::Resource(block) => resource_text(&block.resource),
        ContentBlock::ResourceLink(link) => Some(link.uri.as_str()),
        _ => None,
    });
    texts.map(|text| text.unwrap_or("[not text, and left out]")).collect::<Vec<_>>().join("\n")
}

fn resource_text(contents: &ResourceContents) -> Option<&str> {
    match contents {
        ResourceContents::TextResourceContents { text, .. } => Some(text),
        _ => None,
    }
}
