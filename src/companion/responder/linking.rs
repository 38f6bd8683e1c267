//! `/link` and `/unlink`, for every channel.
//!
//! They change whom the chat's turns are for, so they are answered before any history is chosen.
//! No model sees them, and they are not kept.

use anyhow::Result;

use super::{ResponderOutcome, TurnContext, slash_command::SlashCommand};
use crate::{
    companion::{
        message::Audience,
        servers::{ChatLinkError, ChatLinkRoute, LinkOffer},
        threads::Turn,
    },
    domain::{RiderId, Scope},
};

pub(super) const USAGE: [&str; 2] = [
    "/link CODE - Use your TrickBook account in this chat.",
    "/unlink - Go back to this chat's own lists and memory.",
];
const ONLY_IN_PRIVATE: &str =
    "Only a private chat on Telegram or WhatsApp can be linked to an account.";
const NEEDS_A_CODE: &str = "Send /link and a code for your account, such as /link 7KQ2-M9XD-04WB. \
    Whoever runs this bot can give you one.";
const NOT_LINKED: &str = "This chat is not linked to an account.";
const UNLINKED: &str = "This chat is unlinked, and our conversation while it was linked is cleared. \
    The account keeps its lists and memory, and this chat has its own again.";

pub(super) enum LinkingRequest {
    Link { code: String },
    Unlink,
}

impl LinkingRequest {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let command = SlashCommand::parse(text.trim())?;
        // A phone's keyboard may add a capital, and the code must not go to the model for that.
        match command.name.to_ascii_lowercase().as_str() {
            "link" => Some(Self::Link { code: command.arguments.trim().to_owned() }),
            "unlink" => Some(Self::Unlink),
            _ => None,
        }
    }

    pub(super) async fn answer(
        &self,
        context: TurnContext<'_>,
        turn: &mut Turn,
    ) -> Result<ResponderOutcome> {
        let Some(route) = route_of(context) else {
            turn.end_with(ONLY_IN_PRIVATE);
            return Ok(ResponderOutcome::Answered);
        };
        let reply = match (self, turn.progress.is_command_confirmed) {
            (Self::Link { code }, _) if code.is_empty() => Ok(NEEDS_A_CODE.to_owned()),
            (Self::Link { code }, None) => match route.look_up(code).await {
                Ok(offer) => return Ok(ResponderOutcome::Asking(question_about(&offer))),
                Err(error) => Err(error),
            },
            (Self::Link { code }, Some(true)) => route.link(code).await.map(|it| report_of(&it)),
            (Self::Link { .. }, Some(false)) => Ok("Nothing was linked.".to_owned()),
            (Self::Unlink, _) => Ok(unlink(context, turn, &route).await?),
        };
        turn.end_with(reply.unwrap_or_else(|error| error.to_string()));
        Ok(ResponderOutcome::Answered)
    }
}

/// `None` for a thread that can never be linked.
pub(super) fn route_of(context: TurnContext<'_>) -> Option<ChatLinkRoute<'_>> {
    let route = context.servers.service.chat_link_route()?;
    let rider = RiderId::parse(route.rider).ok()??;
    let is_private =
        context.lease.job.thread.audience == Audience::Private && !rider.is_on_public_channel();
    (is_private && rider.is_on_channel()).then_some(route)
}

/// Returns the reply. The history goes first, because the service cannot name its account once
/// the link has ended.
async fn unlink(
    context: TurnContext<'_>,
    turn: &mut Turn,
    route: &ChatLinkRoute<'_>,
) -> Result<String> {
    if turn.progress.rider.is_none() {
        let Ok(confirmed) = context.servers.service.confirm_rider(context.span).await else {
            return Ok(ChatLinkError::Unavailable.to_string());
        };
        if confirmed.rider_id == route.rider {
            return Ok(NOT_LINKED.to_owned());
        }
        let mut history = context.lease.history(&confirmed.rider_id).await?;
        context.clear_history(&mut history).await?;
        // A process that takes this turn over then knows that the chat was linked.
        turn.progress.rider = Some(confirmed.rider_id);
        context.lease.save_turn(turn).await?;
    }
    Ok(match route.unlink().await {
        Ok(()) => UNLINKED.to_owned(),
        Err(error) => error.to_string(),
    })
}

fn question_about(offer: &LinkOffer) -> String {
    let access = match offer.scope {
        Scope::Read => "read, but not change,",
        Scope::Write => "read and change",
    };
    format!(
        "Link this chat to the account \"{}\"? I would {access} its lists and memory in place of \
         this chat's own. Agree only if the account is yours.",
        offer.account
    )
}

fn report_of(offer: &LinkOffer) -> String {
    format!("This chat is now linked to the account \"{}\". /unlink ends that.", offer.account)
}
