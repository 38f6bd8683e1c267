//! Checks a result against its tool's output schema.
//!
//! It knows only the plain keywords that every host accepts, and fails on any other. The real
//! clients in tests/clients check the same schemas with full validators.

use super::Value;

pub fn validate(schema: &Value, value: &Value) -> Result<(), String> {
    for (keyword, rule) in schema.as_object().unwrap() {
        let holds = match keyword.as_str() {
            "description" => true,
            "type" => one_or_many(rule).iter().any(|name| has_type(value, name)),
            "enum" => one_or_many(rule).contains(value),
            "const" => rule == value,
            "minimum" => !value.is_number() || value.as_f64() >= rule.as_f64(),
            "maximum" => !value.is_number() || value.as_f64() <= rule.as_f64(),
            "anyOf" => one_or_many(rule).iter().any(|option| validate(option, value).is_ok()),
            "required" => {
                let is_present = |name: &Value| value.get(name.as_str().unwrap()).is_some();
                !value.is_object() || one_or_many(rule).iter().all(is_present)
            }
            "items" => {
                for item in value.as_array().into_iter().flatten() {
                    validate(rule, item)?;
                }
                true
            }
            "properties" => {
                for (name, field) in value.as_object().into_iter().flatten() {
                    if let Some(field_schema) = rule.get(name) {
                        validate(field_schema, field)
                            .map_err(|cause| format!("{name}: {cause}"))?;
                    }
                }
                true
            }
            other => panic!("an output schema uses the keyword {other}"),
        };
        if !holds {
            return Err(format!("{value} breaks {keyword} {rule}"));
        }
    }
    Ok(())
}

fn one_or_many(rule: &Value) -> &[Value] {
    rule.as_array().map_or(std::slice::from_ref(rule), Vec::as_slice)
}

fn has_type(value: &Value, name: &Value) -> bool {
    match name.as_str().unwrap() {
        "null" => value.is_null(),
        "boolean" => value.is_boolean(),
        "integer" => value.is_i64() || value.is_u64(),
        "number" => value.is_number(),
        "string" => value.is_string(),
        "array" => value.is_array(),
        "object" => value.is_object(),
        other => panic!("an output schema uses the type {other}"),
    }
}
