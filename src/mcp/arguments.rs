//! From what hosts and models really send to what a tool's schema declares.

use rmcp::model::JsonObject;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::domain::{Failure, Result};

/// n8n adds this to every call.
const HOSTS_OWN: &str = "toolCallId";
/// For text whose schema states no limit.
const MOST_CHARS: u64 = 2_000;

/// Coerces by the declared type, drops what is blank, and enforces the schema's bounds.
pub fn clean(schema: &JsonObject, arguments: JsonObject) -> Result<JsonObject> {
    let none = JsonObject::new();
    let properties = schema.get("properties").and_then(Value::as_object).unwrap_or(&none);
    let mut cleaned = JsonObject::new();
    for (name, value) in arguments.into_iter().filter(|(name, _)| name != HOSTS_OWN) {
        let Some(property) = properties.get(&name) else {
            let valid: Vec<_> = properties.keys().map(String::as_str).collect();
            return Err(Failure::invalid(format!(
                "{name:.60} is not an argument of this tool. Its arguments are: {}.",
                valid.join(", ")
            )));
        };
        if let Some(value) = coerce(&name, property, value)? {
            cleaned.insert(name, value);
        }
    }
    let required = schema.get("required").and_then(Value::as_array).into_iter().flatten();
    match required.filter_map(Value::as_str).find(|name| !cleaned.contains_key(*name)) {
        Some(name) => Err(Failure::invalid(format!("{name} is required, and cannot be blank."))),
        None => Ok(cleaned),
    }
}

pub fn parse<A: DeserializeOwned>(cleaned: JsonObject) -> Result<A> {
    serde_path_to_error::deserialize(Value::Object(cleaned))
        .map_err(|error| Failure::invalid(format!("{} {}.", error.path(), error.inner())))
}

fn coerce(name: &str, schema: &Value, value: Value) -> Result<Option<Value>> {
    let must_be = |what: &str| Failure::invalid(format!("{name} must be {what}."));
    let bound = |keyword| schema.get(keyword).and_then(Value::as_f64);
    let value = match value {
        Value::Null => return Ok(None),
        Value::String(text) if text.trim().is_empty() => return Ok(None),
        Value::String(text) if text.trim().len() < text.len() => text.trim().into(),
        other => other,
    };
    let declared = schema.get("type").and_then(Value::as_str).unwrap_or_default();
    Ok(Some(match (declared, value) {
        ("string", Value::String(text)) => {
            let most = schema.get("maxLength").and_then(Value::as_u64).unwrap_or(MOST_CHARS);
            if text.chars().nth(most as usize).is_some() {
                return Err(must_be(&format!("at most {most} characters")));
            }
            text.into()
        }
        ("string", Value::Number(number)) => number.to_string().into(),
        ("string", _) => return Err(must_be("text")),

        ("boolean", Value::Bool(flag)) => flag.into(),
        ("boolean", other) => {
            let flag = other.as_str().and_then(|text| text.to_lowercase().parse::<bool>().ok());
            flag.ok_or_else(|| must_be("true or false"))?.into()
        }

        ("integer" | "number", value) => {
            let whole = declared == "integer";
            let number = value.as_f64().or_else(|| value.as_str()?.parse().ok());
            let number = number.filter(|it| it.is_finite() && (!whole || it.fract() == 0.0));
            let number =
                number.ok_or_else(|| must_be(if whole { "a whole number" } else { "a number" }))?;
            if let Some(least) = bound("minimum").filter(|least| number < *least) {
                return Err(must_be(&format!("at least {least}")));
            }
            if let Some(most) = bound("maximum").filter(|most| number > *most) {
                return Err(must_be(&format!("at most {most}")));
            }
            if whole { (number as i64).into() } else { number.into() }
        }

        (_, value) => return coerce_array(name, schema, value),
    }))
}

fn coerce_array(name: &str, schema: &Value, value: Value) -> Result<Option<Value>> {
    let items = match value {
        Value::Array(items) => Some(items),
        Value::String(text) if text.starts_with('[') => serde_json::from_str(&text).ok(),
        // With a comma it could be one item or several.
        Value::String(text) if !text.contains(',') => Some(vec![text.into()]),
        _ => None,
    };
    let items = items.ok_or_else(|| {
        Failure::invalid(format!("{name} must be an array, such as [\"a\", \"b\"]."))
    })?;
    let most = schema.get("maxItems").and_then(Value::as_u64).unwrap_or(100);
    if items.len() as u64 > most {
        return Err(Failure::over_limit(format!("{name} takes at most {most} items in one call.")));
    }
    let item_schema = schema.get("items").unwrap_or(&Value::Null);
    let coerce_item = |(position, item)| {
        let name = format!("{name}[{position}]");
        coerce(&name, item_schema, item)?
            .ok_or_else(|| Failure::invalid(format!("{name} is blank.")))
    };
    let items: Vec<_> = items.into_iter().enumerate().map(coerce_item).collect::<Result<_>>()?;
    Ok((!items.is_empty()).then(|| items.into()))
}
