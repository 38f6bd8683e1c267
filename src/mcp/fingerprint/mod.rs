//! Tells a retry of a write from a different write that reuses its idempotency key.
//!
//! A receipt stores a hash of its call. A retry may reach a replica of another release, so the
//! hash must depend only on what the caller meant:
//!
//! - It is made from the parsed arguments, so "skate" and "skateboarding" are the same.
//! - It goes by their public names, so the order and names of Rust fields do not matter.
//! - It leaves out arguments that have their default, so adding an optional one changes no hash.

mod format_1;

use rmcp::model::JsonObject;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::schema;
use crate::domain::{Digest, Failure, Result};

/// Makes the fingerprints of one tool's calls.
pub struct Fingerprinter {
    tool_name: &'static str,
    schema_with_defaults: Value,
}

impl Fingerprinter {
    pub fn new<A: JsonSchema>(tool_name: &'static str) -> Self {
        Self { tool_name, schema_with_defaults: schema::input_with_defaults::<A>().into() }
    }

    /// The key is hashed too. It is not stored, so nobody can confirm a guess at a forgotten fact
    /// from the fingerprint of the call that saved it.
    pub fn fingerprint(&self, key: &str, arguments: &impl Serialize) -> Result<String> {
        let mut arguments = serde_json::to_value(arguments).map_err(Failure::internal)?;
        make_canonical(&mut arguments, &self.schema_with_defaults);
        let Value::Object(mut arguments) = arguments else {
            return Err(Failure::internal("a tool's arguments are not an object"));
        };

        let format_1_arguments = format_1::take_arguments(self.tool_name, &mut arguments);
        let later_arguments = render(arguments);
        let mut parts = vec![key, self.tool_name, &format_1_arguments];
        parts.extend(later_arguments.as_deref());
        Ok(Digest::of(&parts).hex(16))
    }
}

fn render(arguments: JsonObject) -> Option<String> {
    if arguments.is_empty() { None } else { Some(Value::Object(arguments).to_string()) }
}

/// At every depth, sorts the fields by name and drops those that are null or have their default.
fn make_canonical(value: &mut Value, schema: &Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|name, field| {
                let field_schema = schema["properties"].get(name).unwrap_or(&Value::Null);
                let is_absent = field.is_null() || *field == field_schema["default"];
                make_canonical(field, field_schema);
                !is_absent
            });
            fields.sort_keys();
        }
        Value::Array(items) => {
            for item in items {
                make_canonical(item, &schema["items"]);
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde::{Deserialize, de::DeserializeOwned};
    use serde_json::json;

    use super::*;

    #[derive(Serialize, Deserialize, JsonSchema)]
    struct EarlierArguments {
        spot_id: String,
        minutes: Option<u32>,
    }

    #[derive(Serialize, Deserialize, JsonSchema)]
    struct LaterArguments {
        #[serde(default)]
        tags: Vec<String>,
        minutes: Option<u32>,
        #[serde(default)]
        pinned: bool,
        shared: Option<bool>,
        #[serde(rename = "spot_id")]
        place: String,
    }

    fn fingerprint<A>(tool_name: &'static str, arguments: &Value) -> String
    where
        A: Serialize + DeserializeOwned + JsonSchema,
    {
        let arguments: A = serde_json::from_value(arguments.clone()).unwrap();
        Fingerprinter::new::<A>(tool_name).fingerprint("key", &arguments).unwrap()
    }

    #[test]
    fn adding_reordering_and_renaming_fields_keeps_a_calls_fingerprint() {
        let call = json!({ "spot_id": "a", "minutes": 5 });
        let with_defaults = json!({ "spot_id": "a", "minutes": 5, "pinned": false, "tags": [] });
        for tool in ["save_spot", "a_later_tool"] {
            let earlier = fingerprint::<EarlierArguments>(tool, &call);
            assert_eq!(fingerprint::<LaterArguments>(tool, &call), earlier);
            assert_eq!(fingerprint::<LaterArguments>(tool, &with_defaults), earlier);
        }
    }

    #[test]
    fn every_argument_that_is_given_changes_the_fingerprint() {
        let calls = [
            json!({ "spot_id": "a" }),
            json!({ "spot_id": "b" }),
            json!({ "spot_id": "a", "minutes": 5 }),
            json!({ "spot_id": "a", "pinned": true }),
            json!({ "spot_id": "a", "shared": false }),
            json!({ "spot_id": "a", "tags": ["x"] }),
        ];
        let mut seen = std::collections::HashSet::new();
        for tool in ["save_spot", "a_later_tool"] {
            for call in &calls {
                assert!(seen.insert(fingerprint::<LaterArguments>(tool, call)), "{tool} {call}");
            }
        }
    }
}
