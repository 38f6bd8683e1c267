//! The brain: it takes one turn from a stored message to a reply, or to a question for the rider.
//!
//! It works on text, and knows only the limits of its channel. The turn is saved before each step that has
//! an effect, so another process can go on with it.

mod background;
mod calls;
mod commands;
mod linking;
mod public;
mod reply_tools;
mod rounds;
mod slash_command;

use anyhow::Result;

use super::{
    Companion,
    channel::{ChannelLimits, PostSearch},
    live_event::LiveEvent,
    memory::forgetting::follow_forgetting,
    servers::{Servers, service::ConfirmedRider},
    span::Span,
    threads::{Allowance, History, Lease, Turn},
};

pub use commands::is_built_in_command;

use linking::LinkingRequest;

const RIDER_CHANGED: &str =
    "I dropped your last message, as this chat now belongs to another account.";

pub enum ResponderOutcome {
    Answered,
    /// The next call needs the rider's yes to this question.
    Asking(String),
}

/// What one attempt at a turn has to work with.
#[derive(Clone, Copy)]
pub struct TurnContext<'a> {
    pub companion: &'a Companion,
    pub lease: &'a Lease<'a>,
    pub servers: Servers<'a>,
    pub post_search: Option<&'a dyn PostSearch>,
    /// They decide which forms a reply can take.
    pub limits: &'a ChannelLimits,
    pub allowance: Allowance,
    pub show: &'a dyn Fn(LiveEvent<'_>),
    pub span: &'a Span,
}

struct Responder<'a> {
    context: TurnContext<'a>,
    turn: &'a mut Turn,
    history: History,
}

/// Takes `turn` on from wherever it stopped. `message` is all its parts, as text.
///
/// It fails only if the threads' store does. Any other trouble becomes part of the reply.
pub async fn respond(
    context: TurnContext<'_>,
    turn: &mut Turn,
    message: &str,
) -> Result<ResponderOutcome> {
    if let Some(command) = LinkingRequest::parse(&turn.own_words()) {
        return command.answer(context, turn).await;
    }
    let TurnContext { lease, servers, span, .. } = context;
    span.set_text("trickbook.message", message);

    let confirmed = servers.service.confirm_rider(span).await.ok();
    let confirmed_id = confirmed.as_ref().map(|rider| rider.rider_id.clone());
    let rider = turn.progress.rider.clone().or(confirmed_id);
    let rider = rider.unwrap_or_else(|| lease.job.channel_rider.clone());
    let history = lease.history(&rider).await?;
    span.set_conversation(&history.label);

    let mut responder = Responder { context, turn, history };
    responder.follow_service(confirmed.as_ref()).await?;
    if !responder.turn.progress.is_answered {
        responder.turn.progress.rider = Some(rider);
        if responder.turn.progress.request.is_none() {
            responder.interpret(message).await?;
        }
    }
    if !responder.turn.progress.is_answered
        && let Some(question) = responder.converse().await?
    {
        return Ok(ResponderOutcome::Asking(question));
    }
    span.set_text("trickbook.reply", &responder.turn.reply());
    Ok(ResponderOutcome::Answered)
}

impl TurnContext<'_> {
    /// Deletes every turn of a history, and its summary.
    async fn clear_history(&self, history: &mut History) -> Result<()> {
        let past_turns = self.lease.all_past_turns(history).await?;
        let keys: Vec<String> = past_turns.into_iter().map(|past| past.turn.key).collect();
        self.lease.delete_past_turns(history, &keys, |history| history.unread.clear()).await?;
        self.companion.recall_cache.remove(history);
        Ok(())
    }
}

impl Responder<'_> {
    /// Acts on who the service says the rider is, and on what it has forgotten. Returns whether
    /// what was looked up for the last prompt may no longer be shown.
    async fn follow_service(&mut self, confirmed: Option<&ConfirmedRider>) -> Result<bool> {
        let was_unchecked = self.turn.progress.is_unchecked;
        self.turn.progress.is_unchecked = confirmed.is_none();
        let Some(rider) = confirmed else { return Ok(true) };
        if rider.rider_id != self.history.rider {
            self.turn.abandon(RIDER_CHANGED);
            return Ok(true);
        }

        let has_begun = self.turn.progress.request.is_some();
        let begun = has_begun.then_some(&mut *self.turn);
        let has_forgotten =
            follow_forgetting(self.context.lease, &mut self.history, begun, rider).await?;
        if has_forgotten {
            self.context.companion.recall_cache.remove(&self.history);
        }
        Ok(has_forgotten || was_unchecked)
    }

    async fn save(&self) -> Result<()> {
        self.context.lease.save_turn(self.turn).await
    }

    fn warn(&self, summary: &str, detail: &str) {
        (self.context.show)(LiveEvent::Warning { summary, detail });
    }
}
