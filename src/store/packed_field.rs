//! Finds one field in a packed document.
//!
//! `RawDocument::get` checks every name and length that it passes, which took a third of the time
//! to read a rider's lists. Ours have been checked once already, so this only steps over them.

use bson::{DateTime, RawBsonRef, RawDocument, oid::ObjectId, spec::ElementType};

/// A document begins with its length, and so does a text.
const LENGTH_BYTES: usize = 4;

pub fn find<'a>(document: &'a RawDocument, name: &str) -> Option<RawBsonRef<'a>> {
    let mut rest = document.as_bytes().get(LENGTH_BYTES..)?;
    loop {
        // The byte that ends a document is no type.
        let (tag, after_tag) = rest.split_first()?;
        let kind = ElementType::from(*tag)?;
        let name_length = after_tag.iter().position(|byte| *byte == 0)?;
        let value = after_tag.get(name_length + 1..)?;
        let Some(value_length) = length_of(kind, value) else { break };
        if after_tag.get(..name_length)? == name.as_bytes() {
            let Some(found) = read(kind, value.get(..value_length)?) else { break };
            return Some(found);
        }
        rest = value.get(value_length..)?;
    }
    // The library knows the rarer types.
    document.get(name).ok()?
}

fn length_of(kind: ElementType, value: &[u8]) -> Option<usize> {
    let stated = || Some(u32::from_le_bytes(*value.first_chunk()?) as usize);
    match kind {
        ElementType::Null => Some(0),
        ElementType::Boolean => Some(1),
        ElementType::Int32 => Some(4),
        ElementType::Int64 | ElementType::Double | ElementType::DateTime => Some(8),
        ElementType::ObjectId => Some(12),
        ElementType::String => Some(LENGTH_BYTES + stated()?),
        ElementType::EmbeddedDocument | ElementType::Array => stated(),
        _ => None,
    }
}

fn read(kind: ElementType, value: &[u8]) -> Option<RawBsonRef<'_>> {
    match kind {
        ElementType::String => {
            let (_nul, text) = value.get(LENGTH_BYTES..)?.split_last()?;
            Some(simdutf8::basic::from_utf8(text).ok()?.into())
        }
        ElementType::ObjectId => Some(ObjectId::from_bytes(*value.first_chunk()?).into()),
        ElementType::DateTime => {
            Some(DateTime::from_millis(i64::from_le_bytes(*value.first_chunk()?)).into())
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use bson::{Binary, Bson, Document, RawDocumentBuf, doc, spec::BinarySubtype};

    use super::*;

    #[test]
    fn it_finds_what_the_library_does_whatever_comes_first() {
        let values: [Bson; 12] = [
            Bson::Null,
            true.into(),
            7.into(),
            7_i64.into(),
            0.5.into(),
            "".into(),
            "Olli\0é".into(),
            ObjectId::new().into(),
            DateTime::from_millis(-1).into(),
            doc! { "b": "inner" }.into(),
            vec!["b"].into(),
            Binary { subtype: BinarySubtype::Generic, bytes: vec![0, 1] }.into(),
        ];
        for first in &values {
            for second in &values {
                let document: Document = doc! { "ab": first, "a": second, "": first };
                let raw = RawDocumentBuf::try_from(&document).unwrap();
                for name in ["ab", "a", "", "b"] {
                    assert_eq!(find(&raw, name), raw.get(name).unwrap(), "{name} in {document}");
                }
            }
        }
    }
}
