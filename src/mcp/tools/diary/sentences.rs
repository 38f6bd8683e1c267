//! Words a session, and what a change of sessions has done, for a write's message.

use crate::{
    domain::{Day, Vocabulary},
    mcp::tools::wording::join_names,
    rider::diary::{LandingEffects, LoggedSession, SessionTrick},
};

/// "skateboarding session on 2026-07-31 at Burnside (Kickflip 3/20)"
pub fn name_session(session: &LoggedSession) -> String {
    let Day(date) = session.day;
    let mut text = match session.sport {
        Some(sport) => format!("{} session on {date}", sport.name()),
        None => format!("session on {date}"),
    };
    if let Some(name) = session.spot.as_ref().and_then(|spot| spot.name.as_ref()) {
        text.push_str(&format!(" at {name}"));
    }
    if !session.tricks.is_empty() {
        let tricks: Vec<String> = session.tricks.iter().map(name_trick).collect();
        text.push_str(&format!(" ({})", join_names(&tricks)));
    }
    text
}

fn name_trick(tried: &SessionTrick) -> String {
    let name = &tried.trick.name;
    match (tried.landed, tried.attempts) {
        (Some(landed), Some(attempts)) => format!("{name} {landed}/{attempts}"),
        (Some(landed), None) => format!("{name} landed {landed}"),
        (None, _) => name.clone(),
    }
}

pub fn describe_effects(effects: &LandingEffects) -> Vec<String> {
    let LandingEffects { first_landings, ticked_lists, withdrawn } = effects;
    let mut sentences = Vec::new();
    if !first_landings.is_empty() {
        sentences.push(format!("First landing of {}.", join_names(first_landings)));
    }
    if !ticked_lists.is_empty() {
        sentences.push(format!("Ticked on {}.", join_names(ticked_lists)));
    }
    if !withdrawn.is_empty() {
        sentences.push(format!("No longer landed, or ticked: {}.", join_names(withdrawn)));
    }
    sentences
}
