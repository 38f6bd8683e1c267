//! Derives JSON Schemas from Rust types, in the plain subset that every model's API accepts.
//!
//! The doc comment of a field becomes its description, so a model reads it.

use rmcp::model::JsonObject;
use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde_json::{Value, json};

use crate::domain::limits::TEXT_CHARS;

/// The schema of a tool's arguments. Leaving an argument out is the one way to say "none", so it
/// has no `null` and no union of types.
pub fn input<T: JsonSchema>() -> JsonObject {
    let settings = SchemaSettings::draft2020_12()
        .for_deserialize()
        .with_transform(RecursiveTransform(remove_null))
        .with_transform(RecursiveTransform(remove_default_max_length))
        .with_transform(RecursiveTransform(simplify));
    generate::<T>(settings)
}

/// The schema of a tool's arguments with the `default` of each, which [`input`] leaves out.
pub fn input_with_defaults<T: JsonSchema>() -> JsonObject {
    generate::<T>(SchemaSettings::draft2020_12().for_deserialize())
}

pub fn output<T: JsonSchema>() -> JsonObject {
    let settings =
        SchemaSettings::draft2020_12().for_serialize().with_transform(RecursiveTransform(simplify));
    generate::<T>(settings)
}

pub fn add_property(schema: &mut JsonObject, name: &str, property: Value) {
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        properties.insert(name.into(), property);
    }
}

fn generate<T: JsonSchema>(mut settings: SchemaSettings) -> JsonObject {
    // Some APIs refuse `$ref` and `$schema`.
    settings.inline_subschemas = true;
    settings.meta_schema = None;
    let schema = settings.into_generator().into_root_schema_for::<T>();

    let mut schema = schema.as_object().cloned().unwrap_or_default();
    // The type's own doc comment is for programmers. The tool has a description of its own.
    schema.shift_remove("description");
    schema.entry("properties").or_insert(json!({}));
    schema
}

fn remove_null(schema: &mut Schema) {
    if let Some(Value::Array(values)) = schema.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    if let Some(Value::Array(types)) = schema.get("type")
        && let Some(other_type) = types.iter().find(|name| *name != "null")
    {
        schema.insert("type".into(), other_type.clone());
    }
}

/// llama.cpp cannot build its grammar from a limit this long, and every text has it unstated.
fn remove_default_max_length(schema: &mut Schema) {
    let Some(keywords) = schema.as_object_mut() else { return };
    if keywords.get("maxLength") == Some(&json!(TEXT_CHARS)) {
        keywords.shift_remove("maxLength");
    }
}

/// Drops the keywords that some APIs refuse or that only cost tokens, and unwraps the description.
fn simplify(schema: &mut Schema) {
    let Some(keywords) = schema.as_object_mut() else { return };
    for keyword in ["format", "default", "title"] {
        keywords.shift_remove(keyword);
    }
    if let Some(Value::String(description)) = keywords.get_mut("description") {
        *description = description.replace('\n', " ");
    }
}
