//! The smallest update that turns one document into another. Documents are never replaced.

use bson::{Bson, Document, doc};

use crate::store::fields::differing;

pub(super) fn between(before: &Document, after: &Document) -> Document {
    let mut update = Document::new();
    describe("", before, after, &mut update);
    update
}

fn describe(prefix: &str, before: &Document, after: &Document, update: &mut Document) {
    for field in differing(before, after) {
        let path = format!("{prefix}{field}");
        let (operator, operand) = match (before.get(field), after.get(field)) {
            (Some(Bson::Document(was)), Some(Bson::Document(is))) => {
                describe(&format!("{path}."), was, is, update);
                continue;
            }
            (Some(Bson::Array(was)), Some(Bson::Array(is))) if is.starts_with(was) => {
                ("$push", doc! { "$each": is.get(was.len()..).unwrap_or_default() }.into())
            }
            (_, Some(value)) => ("$set", value.clone()),
            (_, None) => ("$unset", "".into()),
        };
        let operands = update.entry(operator.to_owned()).or_insert_with(|| Document::new().into());
        if let Bson::Document(operands) = operands {
            operands.insert(path, operand);
        }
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
