//! Asking the model and running its calls, round after round, until it answers.

use anyhow::Result;

use super::{Responder, TurnContext};
use crate::companion::{
    model::{Completion, FinishReason, ModelError, ModelErrorCause},
    prompt::{Background, PromptBuilder},
    servers::{Toolbox, service::REMEMBER_TOOL},
};

/// After this many rounds of calls, the model has to answer.
const MAX_ROUNDS: usize = 8;
/// How often a prompt that the provider refuses is built again in another way.
const MAX_REBUILDS: usize = 7;
/// A smaller prompt would have no room for the rules and the message.
const MIN_BUDGET: usize = 600;

impl Responder<'_> {
    /// Returns a question if a call has to wait for the rider's yes.
    pub(super) async fn converse(&mut self) -> Result<Option<String>> {
        let TurnContext { companion, servers, show, span, .. } = self.context;
        let mut toolbox = Toolbox::discover(servers, show, span).await;
        self.offer_reply_tools(&mut toolbox);
        let has_service = toolbox.tools.iter().any(|tool| tool.is_of_service());
        let can_count = !companion.is_dry_run && toolbox.find(REMEMBER_TOOL).is_some();
        if can_count && !self.turn.progress.is_counted {
            self.turn.progress.is_counted =
                servers.service.count_message(&self.turn.key, span).await;
        }

        self.begin_in_public(&mut toolbox);

        let mut background = None;
        while !self.turn.progress.is_answered {
            // The calls and their keys are stored before any is sent.
            self.save().await?;
            if let Some(question) = self.run_calls(&toolbox).await? {
                return Ok(Some(question));
            }
            self.follow_public_calls(&mut toolbox);

            // A call, or another host, may have had something forgotten since the last prompt.
            let confirmed = match has_service {
                true => servers.service.confirm_rider(span).await.ok(),
                false => None,
            };
            if self.follow_service(confirmed.as_ref()).await? {
                background = None;
            }
            if self.turn.progress.is_answered {
                break;
            }
            let background = match &mut background {
                Some(background) => background,
                None => background.insert(self.look_up_background(&toolbox).await?),
            };

            match self.ask_model(&toolbox, background).await {
                Ok(completion) => self.accept(completion),
                Err(error) => self.give_up(&error),
            }
        }
        Ok(None)
    }

    /// Builds the prompt again, smaller or plainer, for as long as the provider's refusal says how.
    async fn ask_model(
        &self,
        toolbox: &Toolbox<'_>,
        background: &Background,
    ) -> Result<Completion, ModelError> {
        let TurnContext { companion, show, span, .. } = self.context;
        let model = &companion.model;
        let mut prompt = PromptBuilder {
            persona: &companion.character.persona,
            background,
            turn: self.turn,
            model,
            budget: model.prompt_budget().await,
            shows_earlier_calls: true,
        };
        let _call = model.priority.start_call();
        let mut rebuilds = 0;
        loop {
            let previous = background.recent_turns.last();
            let embeddings = &companion.embeddings;
            let tool_budget = prompt.tool_budget();
            let tools = companion.router.choose(
                toolbox,
                self.turn,
                previous,
                tool_budget,
                embeddings,
                span,
            );
            let mut request = prompt.build(tools.await);
            request.forbids_calls = self.turn.progress.rounds.len() >= MAX_ROUNDS;

            let has_merged_context = model.needs_one_system_message.get();
            let error = match model.complete(&request, span, show).await {
                Err(error) if rebuilds < MAX_REBUILDS => error,
                outcome => return outcome,
            };
            rebuilds += 1;
            match error.cause {
                ModelErrorCause::Overflow { .. } if prompt.budget > MIN_BUDGET => {
                    let smaller = request.estimated_tokens() * 4 / 5;
                    prompt.budget = smaller.min(model.prompt_budget().await).max(MIN_BUDGET);
                }
                ModelErrorCause::LateSystemMessage if !has_merged_context => {
                    model.needs_one_system_message.set(true);
                }
                ModelErrorCause::MissingReasoning if prompt.shows_earlier_calls => {
                    prompt.shows_earlier_calls = false;
                }
                _ => return Err(error),
            }
        }
    }

    fn accept(&mut self, mut completion: Completion) {
        let calls_too_late =
            self.turn.progress.rounds.len() >= MAX_ROUNDS && !completion.calls.is_empty();
        if calls_too_late {
            completion.calls.clear();
        }
        let finish = completion.finish;
        let has_calls = !completion.calls.is_empty();
        self.turn.add_round(&self.context.companion.model.name, completion);
        if has_calls {
            return;
        }

        self.turn.progress.is_answered = true;
        let is_empty = self.turn.reply().is_empty() && self.turn.progress.attachments.is_empty();
        let is_public = self.context.lease.job.thread.is_public();
        let notice = match finish {
            _ if calls_too_late => "I stopped there, as this was taking too many steps.",
            FinishReason::OutOfTokens => {
                "[My reply was cut short by my model's limit. Ask me to go on.]"
            }
            FinishReason::Declined => "[My reply was cut short: my model declined to go on.]",
            FinishReason::Complete if is_empty && !is_public => "My model gave no reply to that.",
            FinishReason::Complete => return,
        };
        self.turn.end_with(notice);
    }

    fn give_up(&mut self, error: &ModelError) {
        self.context.span.fail("model_error");
        self.warn(&error.summary, &error.detail);
        self.turn.progress.has_failed = true;
        let has_written = self.turn.steps().any(|step| step.is_sent);
        self.turn.end_with(match has_written {
            true => "My model stopped part-way. What I had changed stays changed.",
            false => "I got no answer from my model. Please try again in a while.",
        });
    }
}
