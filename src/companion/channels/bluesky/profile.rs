//! The bot's profile: its label, and a line that says whether it is online. All else is its owner's.

use serde_json::{Map, Value, json};

use super::{session::BlueskySession, xrpc::XrpcError};
use crate::companion::split::TextLimit;

const PROFILES: &str = "app.bsky.actor.profile";
const MAX_DESCRIPTION: TextLimit = TextLimit::Graphemes { count: 256, bytes: 2_560 };
const MAX_LABELS: usize = 10;
const ATTEMPTS: usize = 3;

#[derive(Clone, Copy)]
pub enum Presence {
    Online,
    Offline,
}

impl Presence {
    fn line(self) -> &'static str {
        match self {
            Self::Online => "🟢 Online",
            Self::Offline => "🔴 Offline",
        }
    }
}

/// A failure is only logged, as the bot works without this.
pub async fn show_presence(session: &BlueskySession, presence: Presence) {
    if let Err(cause) = update_profile(session, presence).await {
        tracing::warn!(%cause, "the profile could not be updated");
    }
}

async fn update_profile(session: &BlueskySession, presence: Presence) -> Result<(), XrpcError> {
    for _ in 0..ATTEMPTS {
        let stored = session.get_record(PROFILES, "self").await?;
        let old = stored.as_ref().and_then(|stored| stored.value.as_object());
        let new = edited(old.cloned().unwrap_or_default(), presence);
        let old_cid = stored.as_ref().map(|stored| stored.cid.as_str());
        if old == Some(&new) || session.swap_record(PROFILES, "self", old_cid, &new.into()).await? {
            return Ok(());
        }
    }
    Err(XrpcError::unavailable("someone else keeps changing it"))
}

fn edited(mut profile: Map<String, Value>, presence: Presence) -> Map<String, Value> {
    let description = profile.get("description").and_then(Value::as_str).unwrap_or_default();
    let description = with_presence(description, presence);
    profile.insert("$type".into(), PROFILES.into());
    profile.insert("description".into(), description.into());

    let labels = profile.get("labels").and_then(|labels| labels.get("values")?.as_array());
    let mut labels = labels.cloned().unwrap_or_default();
    let is_labelled = labels.iter().any(|label| label.get("val").is_some_and(|it| it == "bot"));
    if !is_labelled && labels.len() < MAX_LABELS {
        labels.push(json!({ "val": "bot" }));
        let labels = json!({ "$type": "com.atproto.label.defs#selfLabels", "values": labels });
        profile.insert("labels".into(), labels);
    }
    profile
}

/// The line is left out if the owner's words leave no room for the longer of the two.
fn with_presence(description: &str, presence: Presence) -> String {
    let is_ours = |line: &str| [Presence::Online.line(), Presence::Offline.line()].contains(&line);
    let owners: Vec<&str> = description.split('\n').filter(|line| !is_ours(line)).collect();
    let owners = owners.join("\n");
    let with_line = |presence: Presence| match owners.is_empty() {
        true => presence.line().to_owned(),
        false => format!("{owners}\n{}", presence.line()),
    };
    if !MAX_DESCRIPTION.fits(&with_line(Presence::Offline)) {
        tracing::warn!("the profile's description has no room to say whether the bot is online");
        return owners;
    }
    with_line(presence)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_owners_words_are_never_cut() {
        let (fitting, too_long) = ("🛹".repeat(246), "🛹".repeat(247));
        for (description, expected) in [
            ("", "🔴 Offline"),
            ("🟢 Online", "🔴 Offline"),
            ("I ride.\n\n🟢 Online\nAsk me", "I ride.\n\nAsk me\n🔴 Offline"),
            (&fitting, &format!("{fitting}\n🔴 Offline")),
            (&format!("{too_long}\n🟢 Online"), &too_long),
        ] {
            assert_eq!(with_presence(description, Presence::Offline), expected);
        }
    }
}
