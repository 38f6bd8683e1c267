//! Turns the arguments that hosts and models really send into those that a schema declares.
//!
//! They send numbers as text, arrays as JSON strings, and `null`, `""`, `[]` or `0` for an argument
//! that they do not mean to use. Each is read as it was meant. Anything else that does not fit the
//! schema gets an error that begins with the argument's name.

use rmcp::model::JsonObject;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::domain::{Failure, Result, limits::TEXT_CHARS};

/// n8n adds this argument to every call.
const IGNORED_ARGUMENT: &str = "toolCallId";
/// The limit for an array whose schema states none.
const DEFAULT_MAX_ITEMS: u64 = 100;

/// Coerces each argument to its declared type, drops the unused ones, and checks the schema's
/// bounds.
pub fn clean(schema: &JsonObject, arguments: JsonObject) -> Result<JsonObject> {
    clean_fields(None, schema, arguments)
}

/// `parent` names the argument that the fields belong to, unless they are the tool's own.
fn clean_fields(
    parent: Option<&str>,
    schema: &JsonObject,
    arguments: JsonObject,
) -> Result<JsonObject> {
    let path_of = |name: &str| parent.map_or_else(|| name.to_owned(), |it| format!("{it}.{name}"));
    let no_properties = JsonObject::new();
    let properties = schema.get("properties").and_then(Value::as_object).unwrap_or(&no_properties);
    let required = schema.get("required").and_then(Value::as_array).into_iter().flatten();
    let mut required = required.filter_map(Value::as_str);

    let mut cleaned = JsonObject::new();
    for (name, value) in arguments {
        if name == IGNORED_ARGUMENT {
            continue;
        }
        let Some(property) = properties.get(&name) else {
            return Err(unknown_argument(parent, &name, properties));
        };
        let is_optional = !required.clone().any(|required_name| required_name == name);
        // Inside an item, 0 is a count, as in "landed 0 of 20".
        if is_optional && parent.is_none() && is_unused_integer(property, &value) {
            continue;
        }
        if let Some(value) = coerce(&path_of(&name), property, value)? {
            cleaned.insert(name, value);
        }
    }

    match required.find(|name| !cleaned.contains_key(*name)) {
        Some(name) => {
            Err(Failure::invalid(format!("{} is required, and cannot be blank.", path_of(name))))
        }
        None => Ok(cleaned),
    }
}

/// Converts cleaned arguments to a tool's own type.
pub fn parse<A: DeserializeOwned>(cleaned: JsonObject) -> Result<A> {
    serde_path_to_error::deserialize(Value::Object(cleaned))
        .map_err(|error| Failure::invalid(format!("{} {}.", error.path(), error.inner())))
}

fn unknown_argument(parent: Option<&str>, name: &str, properties: &JsonObject) -> Failure {
    let valid_names = Vec::from_iter(properties.keys().map(String::as_str)).join(", ");
    Failure::invalid(match parent {
        Some(parent) => format!("{parent} has no field {name:.60}. Its fields are: {valid_names}."),
        None => {
            format!("{name:.60} is not an argument of this tool. Its arguments are: {valid_names}.")
        }
    })
}

/// A limit, a depth or a year of 0 means nothing else. Other numbers are left to their tool,
/// because a latitude of 0 can be the equator.
fn is_unused_integer(schema: &Value, value: &Value) -> bool {
    declared_type(schema) == "integer" && as_number(value) == Some(0.0)
}

fn declared_type(schema: &Value) -> &str {
    schema.get("type").and_then(Value::as_str).unwrap_or_default()
}

fn as_number(value: &Value) -> Option<f64> {
    match value {
        Value::String(text) => text.trim().parse().ok(),
        other => other.as_f64(),
    }
}

fn must_be(name: &str, what: &str) -> Failure {
    Failure::invalid(format!("{name} must be {what}."))
}

/// Returns `None` for a value that stands for no value.
fn coerce(name: &str, schema: &Value, value: Value) -> Result<Option<Value>> {
    let value = match value {
        Value::Null => return Ok(None),
        Value::String(text) if text.trim().is_empty() => return Ok(None),
        Value::String(text) if text.trim().len() < text.len() => text.trim().into(),
        other => other,
    };
    match declared_type(schema) {
        "string" => coerce_text(name, schema, value).map(Some),
        "boolean" => coerce_boolean(name, &value).map(Some),
        "integer" | "number" => coerce_number(name, schema, &value).map(Some),
        "array" => coerce_array(name, schema, value),
        "object" => coerce_object(name, schema, value).map(Some),
        other => Err(Failure::internal(format!("an argument has the unsupported type {other}"))),
    }
}

fn coerce_text(name: &str, schema: &Value, value: Value) -> Result<Value> {
    let text = match value {
        Value::String(text) => text,
        // The trick 360 is often sent as a number.
        Value::Number(number) => number.to_string(),
        _ => return Err(must_be(name, "text")),
    };
    let declared_max = schema.get("maxLength").and_then(Value::as_u64);
    let max_chars = declared_max.map_or(TEXT_CHARS, |max| max as usize);
    if text.chars().nth(max_chars).is_some() {
        return Err(must_be(name, &format!("at most {max_chars} characters")));
    }
    Ok(text.into())
}

fn coerce_boolean(name: &str, value: &Value) -> Result<Value> {
    match value {
        Value::Bool(flag) => Ok((*flag).into()),
        Value::String(text) if text.eq_ignore_ascii_case("true") => Ok(true.into()),
        Value::String(text) if text.eq_ignore_ascii_case("false") => Ok(false.into()),
        _ => Err(must_be(name, "true or false")),
    }
}

fn coerce_number(name: &str, schema: &Value, value: &Value) -> Result<Value> {
    let is_integer = declared_type(schema) == "integer";
    let number = match as_number(value).filter(|number| number.is_finite()) {
        Some(number) if !is_integer || number.fract() == 0.0 => number,
        _ if is_integer => return Err(must_be(name, "a whole number")),
        _ => return Err(must_be(name, "a number")),
    };
    if let Some(minimum) = schema.get("minimum").and_then(Value::as_f64)
        && number < minimum
    {
        return Err(must_be(name, &format!("at least {minimum}")));
    }
    if let Some(maximum) = schema.get("maximum").and_then(Value::as_f64)
        && number > maximum
    {
        return Err(must_be(name, &format!("at most {maximum}")));
    }
    Ok(if is_integer { (number as i64).into() } else { number.into() })
}

fn coerce_object(name: &str, schema: &Value, value: Value) -> Result<Value> {
    let fields = match value {
        Value::Object(fields) => Some(fields),
        Value::String(text) if text.starts_with('{') => serde_json::from_str(&text).ok(),
        // Every object that a tool takes is a trick, for which a name is enough.
        Value::String(_) | Value::Number(_) => {
            Some(JsonObject::from_iter([("name".into(), value)]))
        }
        _ => None,
    };
    match (fields, schema.as_object()) {
        (Some(fields), Some(schema)) => clean_fields(Some(name), schema, fields).map(Value::Object),
        _ => Err(must_be(name, "an object, such as {\"name\": \"Ollie\"}")),
    }
}

fn coerce_array(name: &str, schema: &Value, value: Value) -> Result<Option<Value>> {
    let items: Option<Vec<Value>> = match value {
        Value::Array(items) => Some(items),
        Value::String(text) if text.starts_with('[') => serde_json::from_str(&text).ok(),
        Value::String(text) if text.starts_with('{') => Some(vec![text.into()]),
        Value::Object(_) => Some(vec![value]),
        // Text with a comma could be one item or several, so only text without is taken as one.
        Value::String(text) if !text.contains(',') => Some(vec![text.into()]),
        _ => None,
    };
    let items = items.ok_or_else(|| must_be(name, "an array, such as [\"a\", \"b\"]"))?;

    let max_items = schema.get("maxItems").and_then(Value::as_u64).unwrap_or(DEFAULT_MAX_ITEMS);
    if items.len() as u64 > max_items {
        let message = format!("{name} takes at most {max_items} items in one call.");
        return Err(Failure::over_limit(message));
    }

    let item_schema = schema.get("items").unwrap_or(&Value::Null);
    let mut coerced = Vec::with_capacity(items.len());
    for (position, item) in items.into_iter().enumerate() {
        let item_name = format!("{name}[{position}]");
        let item = coerce(&item_name, item_schema, item)?;
        coerced.push(item.ok_or_else(|| Failure::invalid(format!("{item_name} is blank.")))?);
    }
    Ok(if coerced.is_empty() { None } else { Some(coerced.into()) })
}
