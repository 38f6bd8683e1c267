//! Reading a person's text out of JSON that is not quite valid.

use std::fmt;

use serde::{
    Deserialize, Deserializer,
    de::{Error, Visitor},
};

/// Text in which half of a surrogate pair, which channels do send, is a replacement character.
pub struct LossyText {
    pub text: String,
}

impl<'de> Deserialize<'de> for LossyText {
    /// serde_json refuses a lone surrogate in a string, but passes it on among bytes.
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_bytes(LossyTextVisitor)
    }
}

struct LossyTextVisitor;

impl Visitor<'_> for LossyTextVisitor {
    type Value = LossyText;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<LossyText, E> {
        Ok(LossyText { text: String::from_utf8_lossy(bytes).into_owned() })
    }
}
