//! Answering one thread's messages in order, with the questions that some of them raise.

use anyhow::Result;

use super::{
    Worker, admission,
    reply::{reply_parts, text_parts},
};
use crate::companion::{
    channel::Channel,
    formatting::FormattedText,
    health::ChannelEvent,
    live_event::LiveEvent,
    memory::extraction::may_hold_facts,
    message::{Audience, MessagePart, has_transcript},
    responder::{ResponderOutcome, TurnContext, is_built_in_command, respond},
    servers::{McpConnection, Servers},
    span::Span,
    threads::{Allowance, Lease, PendingQuestion, Turn, UnreadTurn, now_ms},
};

impl<C: Channel> Worker<'_, C> {
    /// Works until the thread is idle or has to wait. Returns when to go on, if it has to wait.
    pub(super) async fn answer_thread(
        &self,
        lease: &Lease<'_>,
        service: &McpConnection,
    ) -> Result<Option<i64>> {
        loop {
            if let Some(retry_at) = self.send_outbox(lease).await? {
                return Ok(Some(retry_at));
            }
            let Some(mut turn) = lease.next_turn().await? else { return Ok(None) };
            if let Some(question) = turn.progress.question.clone()
                && !self.settle_question(lease, service, &mut turn, &question).await?
            {
                return Ok(Some(question.expires_at));
            }
            self.answer_turn(lease, service, &mut turn).await?;
        }
    }

    /// Ends with a reply or a question in the outbox.
    async fn answer_turn(
        &self,
        lease: &Lease<'_>,
        service: &McpConnection,
        turn: &mut Turn,
    ) -> Result<()> {
        let thread = &lease.job.thread;
        self.admit(lease, turn).await?;
        if turn.progress.is_answered {
            return lease.finish_turn(turn, &reply_parts::<C>(thread, turn), None).await;
        }

        let is_private = thread.audience == Audience::Private;
        // In public it is the tools that the operator names, and not the people.
        let has_outside =
            !is_private || self.admission.may_use_outside_servers(&turn.sender_ids(thread));
        let outside = if has_outside { self.outside_servers } else { &[] };
        let span = self.span_for_message();
        let context = TurnContext {
            companion: self.companion,
            lease,
            servers: Servers { service, outside, audience: thread.audience },
            post_search: self.channel.post_search(),
            limits: &C::LIMITS,
            allowance: self.allowance_of(lease, turn),
            show: &|event| self.channel.show(event),
            span: &span,
        };
        let reply_to = turn.reply_to.clone();
        let outcome = tokio::select! {
            outcome = self.make_reply(context, turn) => outcome?,
            never = self.channel.show_typing(thread, reply_to.as_deref()) => match never {},
        };

        match outcome {
            ResponderOutcome::Asking(question) => self.ask(lease, turn, &question).await,
            ResponderOutcome::Answered => {
                self.channel.show(LiveEvent::TurnEnded { has_failed: turn.progress.has_failed });
                self.health.record(match turn.progress.has_failed {
                    true => ChannelEvent::TurnFailed,
                    false => ChannelEvent::TurnAnswered,
                });
                let extracts = self.companion.extracts_facts && is_private && may_hold_facts(turn);
                let unread = UnreadTurn { key: turn.key.clone(), traceparent: span.traceparent() };
                let reply = reply_parts::<C>(thread, turn);
                lease.finish_turn(turn, &reply, extracts.then_some(&unread)).await
            }
        }
    }

    /// The senses stand on both sides of the responder, which works on text alone.
    async fn make_reply(
        &self,
        context: TurnContext<'_>,
        turn: &mut Turn,
    ) -> Result<ResponderOutcome> {
        let TurnContext { lease, servers, span, .. } = context;
        // A built-in command is free, so no model may be asked about what came with it.
        let message = if turn.progress.request.is_some() || is_built_in_command(&turn.own_words()) {
            Some(turn.own_words())
        } else {
            self.perceive(turn, servers.service, span).await
        };
        let Some(message) = message else { return Ok(ResponderOutcome::Answered) };

        let outcome = respond(context, turn, &message).await?;
        if matches!(outcome, ResponderOutcome::Answered) {
            self.add_voice_note(lease, turn, span).await?;
        }
        Ok(outcome)
    }

    /// Answers the turn with a refusal, unless its sender may talk and has some allowance left.
    async fn admit(&self, lease: &Lease<'_>, turn: &mut Turn) -> Result<()> {
        let thread = &lease.job.thread;
        if turn.progress.is_answered {
            return Ok(());
        }
        // They may have been on the list when this turn began.
        if !self.admission.admits(&turn.sender_ids(thread)) {
            turn.abandon(admission::refusal_of_stranger(&thread.person));
            return Ok(());
        }
        let is_counted = turn.progress.request.is_some() || has_transcript(&turn.parts);
        let is_free = is_built_in_command(&turn.own_words()) || !self.can_make_out(&turn.parts);
        // In public nothing is free, and a refusal is silent, or two bots could go on for ever.
        let is_public = lease.job.thread.is_public();
        if !is_counted
            && (is_public || !is_free)
            && let Some(spent) = lease.spend(&turn.key, self.allowance_of(lease, turn)).await?
        {
            turn.abandon(admission::refusal_for(spent));
            if is_public {
                tracing::warn!("a post on {} is not answered, as an allowance is spent", C::TITLE);
                turn.end_in_silence();
            }
        }
        Ok(())
    }

    async fn ask(&self, lease: &Lease<'_>, turn: &Turn, question: &str) -> Result<()> {
        let text = format!("{question}{}", C::LIMITS.how_to_confirm);
        let question = FormattedText { text, styles: Vec::new() };
        let expires_at = match C::LIMITS.time_to_confirm {
            Some(time) => now_ms() + time.as_millis() as i64,
            None => i64::MAX,
        };
        lease.ask(turn, &question.text, &text_parts::<C>(&question), expires_at).await
    }

    /// Returns whether the question now has its answer. Anything but a clear yes in time is a no.
    async fn settle_question(
        &self,
        lease: &Lease<'_>,
        service: &McpConnection,
        turn: &mut Turn,
        question: &PendingQuestion,
    ) -> Result<bool> {
        let next = lease.answer_to(turn, question).await?;
        if next.is_none() && now_ms() < question.expires_at {
            return Ok(false);
        }
        let mut in_time =
            next.filter(|next| next.received_at.is_some_and(|time| time <= question.expires_at));
        if let Some(next) = &mut in_time {
            self.hear_answer(lease, service, next).await?;
        }
        let answer = in_time.as_ref().and_then(|next| yes_or_no(&next.own_words()));
        turn.answer_question(answer == Some(true));
        // Any other message stays in the inbox, and is answered in its own turn.
        lease.save_answered(turn, in_time.as_ref().filter(|_| answer.is_some())).await?;
        Ok(true)
    }

    /// A yes may be spoken. A voice note that cannot be heard is left for its own turn to say why.
    async fn hear_answer(
        &self,
        lease: &Lease<'_>,
        service: &McpConnection,
        answer: &mut Turn,
    ) -> Result<()> {
        let allowance = self.allowance_of(lease, answer);
        // A quotation of the question may come before it.
        let Some(part) = answer.parts.iter_mut().find(|part| matches!(part, MessagePart::Audio(_)))
        else {
            return Ok(());
        };
        let (MessagePart::Audio(reference), Some(_)) = (&*part, &self.companion.senses.hearing)
        else {
            return Ok(());
        };
        if lease.spend(&answer.key, allowance).await?.is_some() {
            return Ok(());
        }
        let Ok(words) = self.hear(reference, service, &self.span_for_message()).await else {
            return Ok(());
        };
        *part = reference.heard_as(words);
        lease.save_turn(answer).await
    }

    fn allowance_of(&self, lease: &Lease<'_>, turn: &Turn) -> Allowance {
        self.admission.allowance(&turn.sender_ids(&lease.job.thread), self.daily_limits)
    }

    fn span_for_message(&self) -> Span {
        Span::for_message(&self.companion.character.name, self.companion.traces_text)
    }
}

fn yes_or_no(text: &str) -> Option<bool> {
    match text.trim().trim_end_matches(['.', '!']).to_lowercase().as_str() {
        "y" | "yes" => Some(true),
        "n" | "no" => Some(false),
        _ => None,
    }
}
