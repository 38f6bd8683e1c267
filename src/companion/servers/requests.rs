//! The MCP requests that the companion makes, each in a span of its own.

use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, GetPromptRequestParams,
    InputRequiredResult, JsonObject, Prompt, ReadResourceRequestParams, ResourceContents, Tool,
};
use serde_json::Value;

use super::{
    McpConnection, McpError,
    returned_files::{describe_file, file_in},
};
use crate::companion::{media::MediaFile, span::Span};

/// Only for the TrickBook service, where a key makes a second try safe.
const RETRIES: ExponentialBuilder =
    ExponentialBuilder::new().with_min_delay(Duration::from_millis(250)).with_max_times(4);
/// How often a server may ask for a call to be sent again with the state that it has handed back.
const MAX_ROUND_TRIPS: usize = 10;

pub struct ToolOutput {
    pub text: String,
    pub files: Vec<MediaFile>,
    pub is_error: bool,
}

impl McpError {
    /// One of the TrickBook service's error codes.
    pub fn code(&self) -> Option<&str> {
        let Self::Refused(error) = self else { return None };
        error.data.as_ref()?.get("code")?.as_str()
    }

    fn is_transient(&self) -> bool {
        !matches!(self, Self::Refused(_))
            || matches!(self.code(), Some("unavailable" | "rate_limited"))
    }
}

impl McpConnection {
    pub async fn list_tools(&self, parent: &Span) -> Result<Vec<Tool>, McpError> {
        let span = request_span(parent, "tools/list", None);
        self.request(&span, async |peer, _| peer.list_all_tools().await).await
    }

    pub async fn list_prompts(&self, parent: &Span) -> Result<Vec<Prompt>, McpError> {
        let span = request_span(parent, "prompts/list", None);
        self.request(&span, async |peer, _| peer.list_all_prompts().await).await
    }

    pub async fn get_prompt(
        &self,
        name: &str,
        arguments: JsonObject,
        parent: &Span,
    ) -> Result<String, McpError> {
        let span = request_span(parent, "prompts/get", Some(name));
        span.set("gen_ai.prompt.name", name.to_owned());
        let response = self.request(&span, async |peer, meta| {
            let mut request = GetPromptRequestParams::new(name);
            request.arguments = Some(arguments);
            request.meta = meta;
            peer.get_prompt(request).await
        });
        let prompt = response.await?;
        Ok(text_of_blocks(prompt.messages.iter().map(|message| &message.content)))
    }

    /// Reads a JSON resource of the TrickBook service, and tries again after a transient error.
    pub async fn read_json(&self, uri: &str, parent: &Span) -> Result<Value, McpError> {
        let attempt = || self.read_json_once(uri, parent);
        attempt.retry(RETRIES).when(McpError::is_transient).await
    }

    pub async fn read_json_once(&self, uri: &str, parent: &Span) -> Result<Value, McpError> {
        let text = self.read_text_once(uri, parent).await?;
        Ok(serde_json::from_str(&text).unwrap_or_default())
    }

    /// Reads a text resource of the service as a file, which is named by the end of its URI.
    pub async fn read_file(&self, uri: &str, parent: &Span) -> Result<MediaFile, McpError> {
        let attempt = || self.read_text_once(uri, parent);
        let text = attempt.retry(RETRIES).when(McpError::is_transient).await?;
        Ok(MediaFile::new(Some(uri), None, text.into_bytes()))
    }

    async fn read_text_once(&self, uri: &str, parent: &Span) -> Result<String, McpError> {
        let span = request_span(parent, "resources/read", None);
        span.set("mcp.resource.uri", uri.to_owned());
        let response = self.request(&span, async |peer, meta| {
            let mut request = ReadResourceRequestParams::new(uri);
            request.meta = meta;
            peer.read_resource(request).await
        });
        Ok(response.await?.contents.first().map(text_of_resource).unwrap_or_default())
    }

    /// A call to an outside server is sent once. A write to the service must carry a key.
    pub async fn call_tool(
        &self,
        tool: &str,
        arguments: &JsonObject,
        parent: &Span,
    ) -> Result<ToolOutput, McpError> {
        let mut unanswered = None;
        let attempt = || self.call_tool_once(tool, arguments, parent);
        let attempts = attempt.retry(RETRIES).when(|error| {
            if let McpError::Unanswered(cause) = error {
                unanswered = Some(cause.clone());
            }
            self.is_service() && error.is_transient()
        });
        let outcome = attempts.await;
        // A later try that got nowhere says nothing of what an earlier one did.
        outcome.map_err(|error| unanswered.map_or(error, McpError::Unanswered))
    }

    async fn call_tool_once(
        &self,
        tool: &str,
        arguments: &JsonObject,
        parent: &Span,
    ) -> Result<ToolOutput, McpError> {
        let span = request_span(parent, "tools/call", Some(tool));
        span.set("gen_ai.operation.name", "execute_tool");
        span.set("gen_ai.tool.name", tool.to_owned());
        span.set_text("gen_ai.tool.call.arguments", &Value::from(arguments.clone()).to_string());

        let response = self.request(&span, async |peer, meta| {
            let mut request = CallToolRequestParams::new(tool.to_owned());
            request.arguments = Some(arguments.clone());
            request.meta = meta;
            for _ in 0..MAX_ROUND_TRIPS {
                match peer.call_tool_once(request.clone()).await? {
                    CallToolResponse::Complete(result) => {
                        return Ok(ToolOutput::of(result, arguments));
                    }
                    CallToolResponse::InputRequired(needs) if asks_questions(&needs) => {
                        return Ok(ToolOutput::lacking_input(&needs));
                    }
                    CallToolResponse::InputRequired(needs) => {
                        request.request_state = needs.request_state;
                    }
                    _ => break,
                }
            }
            Err(rmcp::ServiceError::UnexpectedResponse)
        });
        let output = response.await?;
        span.set_text("gen_ai.tool.call.result", &output.text);
        if output.is_error {
            span.fail("tool_error");
        }
        if output.is_error && self.is_service() {
            let error: Value = serde_json::from_str(&output.text).unwrap_or_default();
            match error.get("code").and_then(Value::as_str) {
                Some("outcome_unknown") => return Err(McpError::Unanswered(output.text)),
                Some("unavailable" | "rate_limited") => {
                    return Err(McpError::Unreachable(output.text));
                }
                _ => {}
            }
        }
        Ok(output)
    }
}

impl ToolOutput {
    fn of(result: CallToolResult, arguments: &JsonObject) -> Self {
        let text = match result.structured_content {
            Some(value) if result.content.is_empty() => value.to_string(),
            _ => text_of_blocks(result.content.iter()),
        };
        let files = result.content.iter().filter_map(|block| file_in(block, arguments)).collect();
        Self { text, files, is_error: result.is_error == Some(true) }
    }

    /// The server has done nothing yet. The model may be able to put the answers in the arguments.
    fn lacking_input(needs: &InputRequiredResult) -> Self {
        let questions = serde_json::to_string(&needs.input_requests).unwrap_or_default();
        let text = format!(
            "Nothing was done. The server first needs input that cannot be given here: {questions}"
        );
        Self { text, files: Vec::new(), is_error: true }
    }
}

fn asks_questions(needs: &InputRequiredResult) -> bool {
    needs.input_requests.as_ref().is_some_and(|requests| !requests.is_empty())
}

fn request_span(parent: &Span, method: &'static str, target: Option<&str>) -> Span {
    let name = target.map_or(method.to_owned(), |target| format!("{method} {target}"));
    let span = parent.call(name);
    span.set("mcp.method.name", method);
    span
}

fn text_of_blocks<'a>(blocks: impl Iterator<Item = &'a ContentBlock>) -> String {
    let texts = blocks.map(|block| match block {
        ContentBlock::Text(block) => block.text.clone(),
        ContentBlock::Image(image) => describe_file(&image.mime_type, &image.data),
        ContentBlock::Audio(audio) => describe_file(&audio.mime_type, &audio.data),
        ContentBlock::Resource(block) => text_of_resource(&block.resource),
        ContentBlock::ResourceLink(link) => link.uri.clone(),
        _ => String::new(),
    });
    texts.collect::<Vec<_>>().join("\n")
}

fn text_of_resource(contents: &ResourceContents) -> String {
    match contents {
        ResourceContents::TextResourceContents { text, .. } => text.clone(),
        ResourceContents::BlobResourceContents { uri, mime_type, blob, .. } => {
            let media_type = mime_type.as_deref().unwrap_or("unknown type");
            format!("{uri} {}", describe_file(media_type, blob))
        }
        _ => String::new(),
    }
}
