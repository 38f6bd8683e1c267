//! The id of the rider that a call is for.

const MAX_CHARS: usize = 128;
const PRIVATE_CHANNEL_PREFIXES: [&str; 2] = ["tg-", "wa-"];
const PUBLIC_CHANNEL_PREFIX: &str = "bsky-";

/// An id is compared byte for byte, and never folded. It is opaque but for a channel's prefix.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RiderId {
    text: String,
}

#[derive(Debug, thiserror::Error)]
#[error("a rider id has at most {MAX_CHARS} characters, and no control characters")]
pub struct BadRiderId;

impl RiderId {
    /// Returns `None` for text that names nobody. JavaScript callers spell a missing id as `null`
    /// or `undefined`, and must not all become one rider of that name.
    pub fn parse(text: &str) -> Result<Option<Self>, BadRiderId> {
        if matches!(text.trim(), "" | "null" | "undefined") {
            Ok(None)
        } else if text.chars().count() > MAX_CHARS || text.chars().any(char::is_control) {
            Err(BadRiderId)
        } else {
            Ok(Some(Self { text: text.to_owned() }))
        }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Whether this is a person as Telegram, WhatsApp or Bluesky knows them.
    pub fn is_on_channel(&self) -> bool {
        let has_prefix = |prefix: &&str| self.text.starts_with(prefix);
        PRIVATE_CHANNEL_PREFIXES.iter().any(has_prefix) || self.is_on_public_channel()
    }

    /// Whether all that is said to this rider can be read by anyone.
    pub fn is_on_public_channel(&self) -> bool {
        self.text.starts_with(PUBLIC_CHANNEL_PREFIX)
    }
}
