//! Carrying out the calls that a turn has saved, so that a crash at any point repeats no write.

use anyhow::Result;
use rmcp::model::JsonObject;
use serde_json::{Value, json};

use super::{Responder, TurnContext};
use crate::companion::{
    live_event::LiveEvent,
    model::tokens,
    prompt::{FIND_TOOLS, shorten},
    servers::{AvailableTool, McpConnection, McpError, Toolbox},
    threads::CallStep,
};

const MAX_CALLS: usize = 40;
/// The service's longest reply is within this, so only an outside server's is ever shortened here.
const MAX_RESULT_CHARS: usize = 40_000;
const SHORTENED_RESULT_TOKENS: usize = 10_000;
const UNKNOWN_OUTCOME: &str = r#"{"error":"It is not known whether this call took effect. Do not repeat it. The rider is being told."}"#;

enum StepOutcome {
    /// What the model is to be told.
    Result(String),
    /// It is a write, and may or may not have happened.
    Unknown,
    NeedsConfirmation(String),
}

impl StepOutcome {
    fn error(message: &str) -> Self {
        Self::Result(json!({ "error": message }).to_string())
    }
}

impl Responder<'_> {
    /// Gives each saved call a result. It stops with a question at one that needs the rider's yes.
    pub(super) async fn run_calls(&mut self, toolbox: &Toolbox<'_>) -> Result<Option<String>> {
        while let Some(step) = self.turn.next_step().cloned() {
            let result = match self.run_step(&step, toolbox).await? {
                StepOutcome::Result(result) => result,
                StepOutcome::NeedsConfirmation(question) => return Ok(Some(question)),
                StepOutcome::Unknown => {
                    self.turn.progress.notices.push(format!(
                        "I lost touch with {} while it ran, so it may or may not have taken \
                         effect. Please check before asking for it again.",
                        step.call.name
                    ));
                    UNKNOWN_OUTCOME.to_owned()
                }
            };
            if let Some(step) = self.turn.next_step() {
                step.result = Some(result);
            }
            self.save().await?;
        }
        Ok(None)
    }

    async fn run_step(&mut self, step: &CallStep, toolbox: &Toolbox<'_>) -> Result<StepOutcome> {
        let tool = toolbox.find(&step.call.name);
        // Only the service takes a key, so only a write to the service can be sent again.
        if step.is_sent && !tool.is_some_and(AvailableTool::is_of_service) {
            return Ok(StepOutcome::Unknown);
        }
        let arguments = match step.arguments() {
            Ok(arguments) => arguments,
            Err(error) => {
                let written = tokens::truncate(&step.call.arguments, 150);
                let message = format!("The arguments must be a JSON object ({error}): {written}");
                return Ok(StepOutcome::error(&message));
            }
        };
        if self.turn.steps().filter(|step| step.result.is_some()).count() >= MAX_CALLS {
            let message = "That is too many calls for one message. Answer with what you have.";
            return Ok(StepOutcome::error(message));
        }
        let tool = match tool {
            Some(tool) => tool,
            None if step.call.name == FIND_TOOLS => {
                return Ok(self.find_tools(&arguments, toolbox).await);
            }
            None => {
                return Ok(StepOutcome::error(
                    "There is no such tool just now. Use one of those listed.",
                ));
            }
        };

        let Some(server) = tool.server else {
            return Ok(StepOutcome::Result(match step.call.name.parse() {
                Ok(public_tool) => self.run_public_tool(public_tool, &arguments).await,
                Err(_) => self.run_reply_tool(step, arguments).await?,
            }));
        };
        if tool.is_write() {
            if let Some(outcome) = self.withhold_write(step, tool, &arguments) {
                return Ok(outcome);
            }
            if let Some(step) = self.turn.next_step() {
                step.is_sent = true;
            }
            self.save().await?;
        }
        self.send(step, server, tool, arguments).await
    }

    /// What to do in place of sending a write, if it may not be sent now.
    fn withhold_write(
        &self,
        step: &CallStep,
        tool: &AvailableTool<'_>,
        arguments: &JsonObject,
    ) -> Option<StepOutcome> {
        let shown = Value::from(arguments.clone()).to_string();
        if self.context.companion.is_dry_run {
            (self.context.show)(LiveEvent::Withheld { tool: &tool.name, arguments: &shown });
            let result = json!({ "dryRun": "This write was shown, not sent." });
            return Some(StepOutcome::Result(result.to_string()));
        }
        let is_same_and_in_doubt = |earlier: &CallStep| {
            earlier.result.as_deref() == Some(UNKNOWN_OUTCOME)
                && earlier.call.name == tool.name
                && earlier.arguments().is_ok_and(|earlier| earlier == *arguments)
        };
        if self.turn.steps().any(is_same_and_in_doubt) {
            return Some(StepOutcome::error(
                "Not sent: the same call may already have taken effect.",
            ));
        }
        match step.is_allowed {
            Some(false) => Some(StepOutcome::error("The rider did not allow this call.")),
            None if tool.needs_confirmation() => {
                Some(StepOutcome::NeedsConfirmation(format!("Run {} {shown}?", tool.name)))
            }
            _ => None,
        }
    }

    async fn send(
        &mut self,
        step: &CallStep,
        server: &McpConnection,
        tool: &AvailableTool<'_>,
        arguments: JsonObject,
    ) -> Result<StepOutcome> {
        let TurnContext { show, span, .. } = self.context;
        show(LiveEvent::Tool(&tool.name));
        let arguments = tool.arguments_to_send(arguments, &step.key);
        let mut output = match server.call_tool(&tool.listed.name, &arguments, span).await {
            Ok(output) => output,
            Err(McpError::Unanswered(_)) if tool.is_write() => return Ok(StepOutcome::Unknown),
            Err(_) if step.is_sent => return Ok(StepOutcome::Unknown),
            Err(error) => return Ok(StepOutcome::error(&format!("The call failed: {error}"))),
        };
        if output.text.chars().count() > MAX_RESULT_CHARS {
            output.text = shorten(&output.text, SHORTENED_RESULT_TOKENS);
        }
        // The service's errors are JSON that says so already.
        if output.is_error && !server.is_service() {
            return Ok(StepOutcome::error(&output.text));
        }
        let how_to_send = self.keep_returned_files(step, output.files).await?;
        Ok(StepOutcome::Result(output.text + &how_to_send))
    }

    /// The tools that are found come first in the next prompt's choice.
    async fn find_tools(&mut self, arguments: &JsonObject, toolbox: &Toolbox<'_>) -> StepOutcome {
        let companion = self.context.companion;
        // A small model may put its words under another name, or in a list.
        let query: Vec<String> = arguments.values().map(Value::to_string).collect();
        let found = companion.router.search(toolbox, &query.join(" "), &companion.embeddings).await;
        let result = json!({ "nowOffered": found }).to_string();
        self.turn.progress.requested_tools.splice(0..0, found);
        StepOutcome::Result(result)
    }
}
