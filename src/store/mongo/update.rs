//! The smallest update that turns one document into another.
//!
//! A document is never replaced, because another program may keep fields in it that we do not know.

use bson::{Bson, Document, doc};

use crate::store::fields::differing_fields;

pub fn between(before: &Document, after: &Document) -> Document {
    let mut update = Document::new();
    add_differences(&mut update, "", before, after);
    update
}

fn add_differences(update: &mut Document, prefix: &str, before: &Document, after: &Document) {
    for field in differing_fields(before, after) {
        let path = format!("{prefix}{field}");
        match (before.get(field), after.get(field)) {
            (Some(Bson::Document(old)), Some(Bson::Document(new))) => {
                add_differences(update, &format!("{path}."), old, new);
            }
            (Some(Bson::Array(old)), Some(Bson::Array(new))) if new.starts_with(old) => {
                let appended = new.get(old.len()..).unwrap_or_default();
                add_operation(update, "$push", path, doc! { "$each": appended }.into());
            }
            (_, Some(value)) => add_operation(update, "$set", path, value.clone()),
            (_, None) => add_operation(update, "$unset", path, "".into()),
        }
    }
}

fn add_operation(update: &mut Document, operator: &str, path: String, operand: Bson) {
    let operands = update.entry(operator.to_owned()).or_insert_with(|| Document::new().into());
    if let Bson::Document(operands) = operands {
        operands.insert(path, operand);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_differs_is_written() {
        let before =
            doc! { "odd": f64::NAN, "memory": { "facts": ["a"], "name": "Al", "mood": 1 } };
        let after = doc! { "odd": f64::NAN, "memory": { "facts": ["a", "b"], "mood": 1 }, "n": 2 };
        let expected = doc! {
            "$push": { "memory.facts": { "$each": ["b"] } },
            "$unset": { "memory.name": "" },
            "$set": { "n": 2 },
        };
        assert_eq!(between(&before, &after), expected);
    }
}
