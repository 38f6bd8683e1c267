//! Carrying out the calls that a turn has saved, so that a crash at any point repeats no write.

use anyhow::Result;
use serde_json::{Value, json};

use super::{
    Companion,
    channel::{Channel, Event},
    clip,
    servers::{Fault, Toolbox},
    span::Span,
    threads::{Step, Turn},
};

const MOST_CALLS: usize = 40;
const RESULT_CHARS: usize = 40_000;
const UNKNOWN: &str = r#"{"error":"It is not known whether this call took effect. Do not repeat it. The rider is being told."}"#;

impl Companion {
    /// Gives every saved call a result.
    pub(super) async fn run_calls(
        &self,
        turn: &mut Turn,
        tools: &Toolbox<'_>,
        channel: &impl Channel,
        span: &Span,
    ) -> Result<()> {
        while let Some(step) = turn.next_step().cloned() {
            let result = self.run_call(turn, &step, tools, channel, span).await?;
            if result.is_none() {
                turn.progress.notices.push(format!(
                    "I lost touch with {} while it ran, so it may or may not have taken effect. \
                     Please check before asking for it again.",
                    step.call.name
                ));
            }
            if let Some(step) = turn.next_step() {
                step.result = Some(result.unwrap_or(UNKNOWN.into()));
            }
            self.threads.save(turn)?;
        }
        Ok(())
    }

    /// What the model is to be told, or `None` for a write whose outcome is unknown.
    async fn run_call(
        &self,
        turn: &mut Turn,
        step: &Step,
        tools: &Toolbox<'_>,
        channel: &impl Channel,
        span: &Span,
    ) -> Result<Option<String>> {
        let error = |message: &str| Ok(Some(json!({ "error": message }).to_string()));
        let name = step.call.name.as_str();
        let ability = match tools.find(name) {
            Some(ability) if ability.link.is_ours() || !step.is_sent => ability,
            _ if step.is_sent => return Ok(None),
            _ => return error("There is no such tool just now. Use one of those listed."),
        };
        let arguments = match step.arguments() {
            Ok(arguments) => arguments,
            Err(fault) => {
                let written = clip(&step.call.arguments, 500);
                return error(&format!("The arguments must be a JSON object ({fault}): {written}"));
            }
        };
        if turn.steps().filter(|it| it.result.is_some()).count() >= MOST_CALLS {
            return error("That is too many calls for one message. Answer with what you have.");
        }

        if ability.is_write() {
            let shown = Value::from(arguments.clone()).to_string();
            if self.dry_run {
                channel.show(Event::Withheld { tool: name, arguments: &shown });
                return Ok(Some(
                    json!({ "dryRun": "This write was shown, not sent." }).to_string(),
                ));
            }
            let is_in_doubt = |earlier: &Step| {
                earlier.result.as_deref() == Some(UNKNOWN)
                    && earlier.call.name == name
                    && earlier.arguments().is_ok_and(|it| it == arguments)
            };
            if turn.steps().any(is_in_doubt) {
                return error("Not sent: the same call may already have taken effect.");
            }
            if !ability.link.is_ours() && !channel.confirm(&format!("Run {name} {shown}?")).await? {
                return error("The rider did not allow this call.");
            }
            if let Some(step) = turn.next_step() {
                step.is_sent = true;
            }
            self.threads.save(turn)?;
        }

        channel.show(Event::Tool(name));
        let arguments = ability.arguments(arguments, &step.key);
        match ability.link.call(&ability.tool.name, &arguments, span).await {
            Ok(result) if result.is_error && !ability.link.is_ours() => {
                error(&clip(&result.text, RESULT_CHARS))
            }
            Ok(result) => Ok(Some(clip(&result.text, RESULT_CHARS))),
            Err(Fault::Unanswered(_)) if ability.is_write() => Ok(None),
            Err(_) if step.is_sent => Ok(None),
            Err(fault) => error(&format!("The call failed: {fault}")),
        }
    }
}
