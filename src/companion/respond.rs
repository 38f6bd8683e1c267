//! One turn, from a stored message to a stored reply. It knows nothing of any channel.

use anyhow::Result;
use rmcp::model::JsonObject;
use serde_json::{Value, json};

use super::{
    Companion,
    channel::{Channel, Event},
    model::Request,
    prompt::{self, Background},
    servers::{
        Link, PROFILE, Servers, Toolbox,
        toolbox::{COUNT, KEY},
    },
    span::Span,
    threads::Turn,
};

/// After this many rounds of calls, the model has to answer.
const MOST_ROUNDS: usize = 8;
const QUERY_CHARS: usize = 500;
const REMEMBER: &str = "remember_user_info";
const RECALL: &str = "recall_user_info";

impl Companion {
    /// Takes `turn` on from wherever it stopped. Fails only if the threads or the channel do.
    pub(super) async fn respond(
        &self,
        turn: &mut Turn,
        servers: &Servers<'_>,
        channel: &impl Channel,
    ) -> Result<()> {
        if turn.progress.is_answered {
            channel.show(Event::Text(&turn.reply()));
            return Ok(());
        }
        let label = self.threads.thread(&turn.thread)?.label;
        let span = Span::message(&self.character.name, &label, self.trace_text);
        span.set_text("trickbook.message", &turn.text);
        if turn.progress.request.is_none() {
            self.interpret(turn, servers, &span).await?;
        }
        if !turn.progress.is_answered {
            self.converse(turn, servers, channel, &span).await?;
        }
        self.threads.save(turn)?;
        span.set_text("trickbook.reply", &turn.reply());
        for notice in &turn.progress.notices {
            channel.show(Event::Notice(notice));
        }
        Ok(())
    }

    async fn converse(
        &self,
        turn: &mut Turn,
        servers: &Servers<'_>,
        channel: &impl Channel,
        span: &Span,
    ) -> Result<()> {
        let tools = Toolbox::discover(servers, channel, span).await;
        if !self.dry_run && !turn.progress.is_counted && tools.find(REMEMBER).is_some() {
            let count = [(COUNT, true.into()), (KEY, format!("{}-count", turn.key).into())];
            turn.progress.is_counted = ask(servers.ours, REMEMBER, count, span).await.is_some();
        }
        let (summary, history) = self.recent(turn, channel, span).await?;
        let mut background = Background { summary, ..Background::default() };
        if tools.find(RECALL).is_some() {
            let query = String::from_iter(turn.text.chars().take(QUERY_CHARS));
            let (profile, recalled) = tokio::join!(
                servers.ours.read(PROFILE, span),
                ask(servers.ours, RECALL, [("query", query.into())], span),
            );
            background.facts = recalled.and_then(|it| it.get("facts").cloned()).unwrap_or_default();
            background.profile = profile.unwrap_or_else(|fault| {
                let what = "the rider's profile could not be read";
                channel.show(Event::Trouble { what, detail: &fault.to_string() });
                Value::Null
            });
        }
        let system = prompt::system(&self.character, &background);
        let mut earlier = vec![json!({ "role": "system", "content": system })];
        earlier.extend(history.iter().flat_map(Turn::messages));
        let definitions = tools.definitions();

        while !turn.progress.is_answered {
            // The calls and their keys are on disk before any is sent.
            self.threads.save(turn)?;
            self.run_calls(turn, &tools, channel, span).await?;
            let must_answer = turn.progress.rounds.len() >= MOST_ROUNDS;
            let messages = [earlier.as_slice(), &turn.messages()].concat();
            let request = Request {
                messages: &messages,
                tools: &definitions,
                tool_choice: (must_answer && !definitions.is_empty()).then_some("none"),
            };
            match self.model.complete(&request, span, &|event| channel.show(event)).await {
                Ok(mut completion) => {
                    let is_cut_off =
                        must_answer && !std::mem::take(&mut completion.calls).is_empty();
                    turn.progress.is_answered = completion.calls.is_empty();
                    turn.plan(completion);
                    if is_cut_off {
                        turn.end_with("I stopped there, as this was taking too many steps.");
                    } else if turn.progress.is_answered && turn.reply().is_empty() {
                        turn.end_with("My model gave no reply to that.");
                    }
                }
                Err(failure) => {
                    span.fail("model_error");
                    channel.show(Event::Trouble { what: &failure.what, detail: &failure.detail });
                    turn.progress.has_failed = true;
                    let has_written = turn.steps().any(|step| step.is_sent);
                    turn.end_with(match has_written {
                        true => "My model stopped part-way. What I had changed stays changed.",
                        false => "I got no answer from my model. Please try again in a while.",
                    });
                }
            }
        }
        Ok(())
    }
}

/// A call of the host's own. The turn goes on without it if it fails.
async fn ask<const N: usize>(
    service: &Link,
    tool: &str,
    arguments: [(&str, Value); N],
    span: &Span,
) -> Option<Value> {
    let arguments = JsonObject::from_iter(arguments.map(|(name, value)| (name.to_owned(), value)));
    let result = service.call(tool, &arguments, span).await.ok().filter(|it| !it.is_error)?;
    serde_json::from_str(&result.text).ok()
}
