//! JSON Schemas in the plain subset that every model's API accepts.

use rmcp::model::JsonObject;
use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde_json::{Value, json};

/// No unions and no null: leaving an argument out is the one way to say "none".
pub fn input<T: JsonSchema>() -> JsonObject {
    generate::<T>(SchemaSettings::draft2020_12().for_deserialize().with_transform(
        RecursiveTransform(|schema: &mut Schema| {
            if let Some(Value::Array(values)) = schema.get_mut("enum") {
                values.retain(|value| !value.is_null());
            }
            let types = schema.get("type").and_then(Value::as_array);
            if let Some(only) = types.and_then(|it| it.iter().find(|it| *it != "null")).cloned() {
                schema.insert("type".into(), only);
            }
        }),
    ))
}

pub fn output<T: JsonSchema>() -> JsonObject {
    generate::<T>(SchemaSettings::draft2020_12().for_serialize())
}

pub fn add_property(schema: &mut JsonObject, name: &str, property: Value) {
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        properties.insert(name.into(), property);
    }
}

fn generate<T: JsonSchema>(mut settings: SchemaSettings) -> JsonObject {
    settings.inline_subschemas = true;
    settings.meta_schema = None;
    let tidy = RecursiveTransform(|schema: &mut Schema| {
        for keyword in ["format", "default", "title"] {
            schema.as_object_mut().map(|schema| schema.shift_remove(keyword));
        }
        if let Some(Value::String(description)) = schema.get_mut("description") {
            *description = description.replace('\n', " ");
        }
    });
    let schema = settings.with_transform(tidy).into_generator().into_root_schema_for::<T>();
    let mut schema = schema.as_object().cloned().unwrap_or_default();
    schema.shift_remove("description");
    schema.entry("properties").or_insert(json!({}));
    schema
}
