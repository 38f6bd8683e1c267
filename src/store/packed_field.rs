//! Steps through the fields of a packed document.
//!
//! The library checks every name and length each time that it passes them, which took a third of
//! the time to read a rider's lists. This checks them once, and leaves the rarer types to it.

use std::sync::LazyLock;

use bson::{DateTime, RawBsonRef, RawDocument, RawDocumentBuf, oid::ObjectId, spec::ElementType};
use serde::{Serialize, Serializer};
use simdutf8::basic::from_utf8;

/// A document begins with its length, and so does a text.
const LENGTH_BYTES: usize = 4;

/// The bytes of a document that is valid throughout. Unlike a [`RawDocument`], it is free to make.
#[derive(Clone, Copy)]
pub struct PackedRef<'a>(pub(super) &'a [u8]);

impl<'a> PackedRef<'a> {
    pub(super) fn raw(self) -> &'a RawDocument {
        static EMPTY: LazyLock<RawDocumentBuf> = LazyLock::new(RawDocumentBuf::new);
        RawDocument::from_bytes(self.0).unwrap_or(&EMPTY)
    }
}

impl<'a> From<&'a RawDocument> for PackedRef<'a> {
    fn from(raw: &'a RawDocument) -> Self {
        Self(raw.as_bytes())
    }
}

impl Serialize for PackedRef<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.raw().serialize(serializer)
    }
}

struct Field<'a> {
    kind: ElementType,
    name: &'a [u8],
    value: &'a [u8],
}

/// It stops at the document's end, or else at a field of a rare type or with a wrong length.
struct CommonFields<'a> {
    rest: &'a [u8],
}

impl<'a> CommonFields<'a> {
    fn of(document: &'a [u8]) -> Self {
        Self { rest: document.get(LENGTH_BYTES..).unwrap_or_default() }
    }

    fn is_at_end(&self) -> bool {
        matches!(self.rest, [0])
    }
}

impl<'a> Iterator for CommonFields<'a> {
    type Item = Field<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Field<'a>> {
        // The byte that ends a document is no type.
        let (tag, after_tag) = self.rest.split_first()?;
        let kind = ElementType::from(*tag)?;
        let (name, after_name) = after_tag.split_at(name_length(after_tag)?);
        let from_value = after_name.get(1..)?;
        let (value, rest) = from_value.split_at_checked(length_of(kind, from_value)?)?;
        self.rest = rest;
        Some(Field { kind, name, value })
    }
}

pub fn find<'a>(document: PackedRef<'a>, name: &str) -> Option<RawBsonRef<'a>> {
    let mut fields = CommonFields::of(document.0);
    let found = fields.find(|field| field.name == name.as_bytes());
    if found.is_none() && fields.is_at_end() {
        return None;
    }
    found.and_then(|field| field.read()).or_else(|| document.raw().get(name).ok()?)
}

/// Like [`find`] for each of the names, in one pass.
pub fn find_each<'a, const N: usize>(
    document: PackedRef<'a>,
    names: [&str; N],
) -> [Option<RawBsonRef<'a>>; N] {
    let mut values = [None; N];
    let mut fields = CommonFields::of(document.0);
    for field in &mut fields {
        for (name, value) in names.iter().zip(&mut values) {
            if field.name == name.as_bytes() && value.is_none() {
                *value = field.read().or_else(|| document.raw().get(name).ok()?);
            }
        }
    }
    if fields.is_at_end() { values } else { names.map(|name| find(document, name)) }
}

/// Whether the document has only common types, and is sound throughout.
pub fn is_plain_and_valid(document: &[u8]) -> bool {
    let is_valid = |field: Field| {
        let has_valid_value = match field.kind {
            ElementType::EmbeddedDocument | ElementType::Array => is_plain_and_valid(field.value),
            _ => field.read().is_some(),
        };
        has_valid_value && (field.name.is_ascii() || from_utf8(field.name).is_ok())
    };
    let mut fields = CommonFields::of(document);
    fields.all(is_valid) && fields.is_at_end()
}

/// The position of the NUL that ends a name. Most names are short, and are searched in one step.
#[inline(always)]
fn name_length(from_name: &[u8]) -> Option<usize> {
    const ONES: u128 = u128::from_le_bytes([0x01; 16]);
    const HIGH_BITS: u128 = u128::from_le_bytes([0x80; 16]);
    let bytes = from_name.first_chunk().map_or(u128::MAX, |it| u128::from_le_bytes(*it));
    // The lowest bit that is left is in the first byte that was zero.
    match bytes.wrapping_sub(ONES) & !bytes & HIGH_BITS {
        0 => from_name.iter().position(|byte| *byte == 0),
        marks => Some(marks.trailing_zeros() as usize / 8),
    }
}

#[inline(always)]
fn length_of(kind: ElementType, value: &[u8]) -> Option<usize> {
    let stated = || Some(u32::from_le_bytes(*value.first_chunk()?) as usize);
    match kind {
        ElementType::Null => Some(0),
        ElementType::Boolean => Some(1),
        ElementType::Int32 => Some(4),
        ElementType::Int64 | ElementType::Double | ElementType::DateTime => Some(8),
        ElementType::ObjectId => Some(12),
        ElementType::String => LENGTH_BYTES.checked_add(stated()?),
        ElementType::EmbeddedDocument | ElementType::Array => stated(),
        _ => None,
    }
}

impl<'a> Field<'a> {
    /// Returns `None` for an array, and for a value that is damaged.
    #[inline(always)]
    fn read(&self) -> Option<RawBsonRef<'a>> {
        let eight_bytes = || self.value.first_chunk().copied();
        Some(match (self.kind, self.value) {
            (ElementType::String, [_, _, _, _, text @ .., 0]) => from_utf8(text).ok()?.into(),
            (ElementType::ObjectId, id) => ObjectId::from_bytes(*id.first_chunk()?).into(),
            (ElementType::DateTime, _) => {
                DateTime::from_millis(i64::from_le_bytes(eight_bytes()?)).into()
            }
            (ElementType::Boolean, [byte @ (0 | 1)]) => (*byte == 1).into(),
            (ElementType::Int32, number) => i32::from_le_bytes(*number.first_chunk()?).into(),
            (ElementType::Int64, _) => i64::from_le_bytes(eight_bytes()?).into(),
            (ElementType::Double, _) => f64::from_le_bytes(eight_bytes()?).into(),
            (ElementType::Null, _) => RawBsonRef::Null,
            (ElementType::EmbeddedDocument, bytes) => RawDocument::from_bytes(bytes).ok()?.into(),
            _ => return None,
        })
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
                let document: Document = doc! { "ab": first, "a": second, "a name of more than sixteen bytes": second, "": first };
                let raw = RawDocumentBuf::try_from(&document).unwrap();
                let packed = PackedRef::from(&*raw);
                let names = ["ab", "a", "", "b", "a name of more than sixteen bytes"];
                let expected = names.map(|name| raw.get(name).unwrap());
                assert_eq!(names.map(|name| find(packed, name)), expected, "{document}");
                assert_eq!(find_each(packed, names), expected, "{document}");
            }
        }
    }

    #[test]
    fn no_damage_passes_that_the_library_would_find() {
        let document = doc! {
            "_id": ObjectId::new(),
            "näme": "Ollié",
            "tricks": [{ "checked": true, "n": 1, "none": null }, ""],
            "at": DateTime::from_millis(1),
        };
        let sound = document.to_vec().unwrap();
        assert!(is_plain_and_valid(&sound));

        for position in LENGTH_BYTES..sound.len() {
            for byte in 0..=u8::MAX {
                let mut bytes = sound.clone();
                bytes[position] = byte;
                let is_read = Document::from_reader(bytes.as_slice()).is_ok();
                assert!(is_read || !is_plain_and_valid(&bytes), "{byte} at {position}");
            }
        }
    }
}
