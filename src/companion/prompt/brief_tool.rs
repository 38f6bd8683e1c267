//! A tool's definition at about half its size, so that a small window can offer more tools.
//!
//! The model can still call it, since the names and types of its arguments stay. If it gets a value
//! wrong, the server's error says so, and the next round has the whole definition.

use rmcp::model::JsonObject;
use serde_json::{Value, json};

use crate::companion::{model::tokens, servers::AvailableTool};

const MAX_DESCRIPTION_TOKENS: usize = 22;
const MAX_ENUM_VALUES: usize = 5;
/// A small window has no room for a second page.
const PAGING_ARGUMENTS: [&str; 2] = ["cursor", "limit"];

pub fn brief_definition(tool: &AvailableTool<'_>) -> Value {
    let description = tool.listed.description.as_deref().unwrap_or_default();
    let first_sentence = description.split_inclusive(". ").next().unwrap_or_default();
    let schema = tool.definition.pointer("/function/parameters").unwrap_or(&Value::Null);
    let function = json!({
        "name": tool.name,
        "description": tokens::truncate(first_sentence.trim(), MAX_DESCRIPTION_TOKENS),
        "parameters": brief_schema(schema),
    });
    json!({ "type": "function", "function": function })
}

fn brief_schema(schema: &Value) -> Value {
    let Value::Object(keywords) = schema else { return schema.clone() };
    let mut brief = JsonObject::new();
    for (keyword, value) in keywords {
        let kept = match (keyword.as_str(), value) {
            ("description" | "title" | "examples" | "default" | "$schema", _) => continue,
            ("minimum" | "maximum" | "minLength" | "maxLength" | "maxItems", _) => continue,
            ("enum", Value::Array(values)) if values.len() > MAX_ENUM_VALUES => continue,
            ("items", _) => brief_schema(value),
            ("properties", Value::Object(properties)) => {
                brief_properties(properties, keywords.get("required"))
            }
            _ => value.clone(),
        };
        brief.insert(keyword.clone(), kept);
    }
    Value::Object(brief)
}

fn brief_properties(properties: &JsonObject, required: Option<&Value>) -> Value {
    let required = required.and_then(Value::as_array);
    let mut brief = JsonObject::new();
    for (name, schema) in properties {
        let is_required = required.is_some_and(|names| names.iter().any(|other| other == name));
        if is_required || !PAGING_ARGUMENTS.contains(&name.as_str()) {
            brief.insert(name.clone(), brief_schema(schema));
        }
    }
    Value::Object(brief)
}
