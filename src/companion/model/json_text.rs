//! Stores a provider's JSON as text. A database would give meaning to keys such as `$date`.

use rmcp::model::JsonObject;
use serde::{Deserialize, Deserializer, Serializer, de, ser};

pub fn serialize<S: Serializer>(object: &JsonObject, output: S) -> Result<S::Ok, S::Error> {
    let text = serde_json::to_string(object).map_err(ser::Error::custom)?;
    output.serialize_str(&text)
}

pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<JsonObject, D::Error> {
    let text = String::deserialize(input)?;
    serde_json::from_str(&text).map_err(de::Error::custom)
}
