//! Who a call is for.

const MAX_CHARS: usize = 128;

/// Opaque: compared byte for byte, and never interpreted.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RiderId(String);

#[derive(Debug, thiserror::Error)]
#[error("a rider id has at most {MAX_CHARS} characters, and no control characters")]
pub struct BadRiderId;

impl RiderId {
    /// `None` is nobody. JavaScript callers spell a missing id as `null` or `undefined`.
    pub fn parse(text: &str) -> Result<Option<Self>, BadRiderId> {
        if matches!(text.trim(), "" | "null" | "undefined") {
            Ok(None)
        } else if text.chars().count() > MAX_CHARS || text.chars().any(char::is_control) {
            Err(BadRiderId)
        } else {
            Ok(Some(Self(text.to_owned())))
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}
