//! A document in either of two forms, which are read alike.
//!
//! Packed, it is its BSON bytes. Unpacked, it is a map that can be edited, and takes several times
//! the memory. A call may read thousands of documents and edit one, so they come packed.

use std::borrow::Cow;

use bson::{Bson, Document, RawBsonRef, RawDocument, RawDocumentBuf, Utf8Lossy};
use bytes::Bytes;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::packed_field::{self, PackedRef};

const USUAL_FIELD_BYTES: usize = 40;

#[derive(Clone, Debug, PartialEq)]
pub enum DocumentBuf {
    /// The bytes are valid throughout, so reading them cannot fail. Clones share them, and so do
    /// the documents of one reply from MongoDB.
    Packed(Bytes),
    /// It is boxed, so that a vector of packed documents stays small.
    Unpacked(Box<Document>),
}

#[derive(Clone, Copy, Serialize)]
#[serde(untagged)]
pub enum DocumentRef<'a> {
    Packed(PackedRef<'a>),
    Unpacked(&'a Document),
}

/// An item of an array.
pub enum ArrayItem<'a> {
    Document(DocumentRef<'a>),
    Scalar(RawBsonRef<'a>),
    Other,
}

impl DocumentBuf {
    /// Another program may have stored text that is not UTF-8, whose bad bytes are then replaced.
    /// Returns `None` for a document that is damaged in any other way.
    pub fn read(bytes: Bytes) -> Option<Self> {
        let raw = RawDocument::from_bytes(&bytes).ok()?;
        if packed_field::is_plain_and_valid(&bytes) || is_valid(raw.into()) {
            return Some(Self::Packed(bytes));
        }
        let Utf8Lossy(document) = Utf8Lossy::<Document>::try_from(raw.to_owned()).ok()?;
        Some(document.into())
    }

    /// One that BSON cannot hold, because a field's name has a NUL in it, stays as it is.
    pub fn packed(document: Document) -> Self {
        match RawDocumentBuf::try_from(&document) {
            // The buffer has grown by doubling, and a copy has no room to spare.
            Ok(raw) => Self::Packed(Bytes::copy_from_slice(raw.as_bytes())),
            Err(_) => document.into(),
        }
    }

    pub(super) fn as_document_ref(&self) -> DocumentRef<'_> {
        match self {
            Self::Packed(bytes) => DocumentRef::Packed(PackedRef(bytes)),
            Self::Unpacked(document) => DocumentRef::Unpacked(document),
        }
    }

    pub fn unpack(&mut self) -> &mut Document {
        match self {
            Self::Unpacked(document) => document,
            Self::Packed(_) => {
                *self = self.as_document_ref().to_document().into_owned().into();
                self.unpack()
            }
        }
    }

    pub fn into_document(mut self) -> Document {
        std::mem::take(self.unpack())
    }
}

impl From<Document> for DocumentBuf {
    fn from(document: Document) -> Self {
        Self::Unpacked(Box::new(document))
    }
}

impl Serialize for DocumentBuf {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.as_document_ref().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for DocumentBuf {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = RawDocumentBuf::deserialize(deserializer)?.into_bytes();
        Self::read(bytes.into()).ok_or_else(|| serde::de::Error::custom("a document is damaged"))
    }
}

impl<'a> DocumentRef<'a> {
    pub fn to_document(self) -> Cow<'a, Document> {
        match self {
            Self::Packed(packed) => Cow::Owned(packed.raw().try_into().unwrap_or_default()),
            Self::Unpacked(document) => Cow::Borrowed(document),
        }
    }

    /// Reads the fields that `T` has, and passes over the others without copying them.
    pub fn deserialize<T: serde::de::DeserializeOwned>(self) -> bson::error::Result<T> {
        match self {
            Self::Packed(PackedRef(bytes)) => bson::deserialize_from_slice(bytes),
            Self::Unpacked(document) => bson::deserialize_from_slice(&document.to_vec()?),
        }
    }

    /// Exact for a packed document. Measuring an unpacked one would take as long as packing it.
    pub fn size_hint(self) -> usize {
        match self {
            Self::Packed(PackedRef(bytes)) => bytes.len(),
            Self::Unpacked(document) => document.len() * USUAL_FIELD_BYTES,
        }
    }

    pub fn contains_key(self, name: &str) -> bool {
        match self {
            Self::Packed(raw) => packed_field::find(raw, name).is_some(),
            Self::Unpacked(document) => document.contains_key(name),
        }
    }

    /// A copy of the value at a dotted path.
    pub fn value(self, path: &str) -> Option<Bson> {
        match self.parent_of(path)? {
            (Self::Packed(raw), name) => packed_field::find(raw, name)?.try_into().ok(),
            (Self::Unpacked(document), name) => document.get(name).cloned(),
        }
    }

    /// The text, number, boolean, date, ObjectId or binary at a dotted path.
    #[inline]
    pub fn scalar(self, path: &str) -> Option<RawBsonRef<'a>> {
        match self.parent_of(path)? {
            (Self::Packed(raw), name) => packed_field::find(raw, name),
            (Self::Unpacked(document), name) => scalar_of(document.get(name)?),
        }
    }

    /// Like [`Self::scalar`] for each of some top-level fields, in one pass.
    pub fn scalars<const N: usize>(self, names: [&str; N]) -> [Option<RawBsonRef<'a>>; N] {
        match self {
            Self::Packed(raw) => packed_field::find_each(raw, names),
            Self::Unpacked(_) => names.map(|name| self.scalar(name)),
        }
    }

    /// The documents inside the one that a top-level field holds, each with its name there.
    pub fn named_documents(self, field: &str) -> Vec<(&'a str, Self)> {
        match self {
            Self::Packed(raw) => {
                let outer = packed_field::find(raw, field).and_then(RawBsonRef::as_document);
                let fields = outer.into_iter().flatten().flatten();
                fields
                    .filter_map(|(name, it)| {
                        Some((name.as_str(), Self::Packed(it.as_document()?.into())))
                    })
                    .collect()
            }
            Self::Unpacked(document) => {
                let fields = document.get_document(field).into_iter().flatten();
                fields
                    .filter_map(|(name, it)| Some((name.as_str(), it.as_document()?.into())))
                    .collect()
            }
        }
    }

    /// The items of the array at a dotted path. A single value counts as an array of one, and null
    /// as none.
    pub fn array_items(self, path: &str) -> impl Iterator<Item = ArrayItem<'a>> + use<'a> {
        let mut packed_array = None;
        let mut packed_single = None;
        let mut unpacked: &[Bson] = &[];
        match self.parent_of(path) {
            Some((Self::Packed(raw), name)) => match packed_field::find(raw, name) {
                Some(RawBsonRef::Array(array)) => packed_array = Some(array),
                Some(RawBsonRef::Null) | None => {}
                single => packed_single = single,
            },
            Some((Self::Unpacked(document), name)) => unpacked = items_of(document.get(name)),
            None => {}
        }
        let packed = packed_array.into_iter().flatten().flatten().chain(packed_single);
        packed.map(ArrayItem::from).chain(unpacked.iter().map(ArrayItem::from))
    }

    /// The document that holds the last field of a dotted path, and that field's name.
    fn parent_of(self, path: &str) -> Option<(Self, &str)> {
        // Paths are short and seldom have a dot, and for those this is faster than `split_once`.
        if !path.bytes().any(|byte| byte == b'.') {
            return Some((self, path));
        }
        let (head, rest) = path.split_once('.')?;
        let inner = match self {
            Self::Packed(raw) => Self::Packed(packed_field::find(raw, head)?.as_document()?.into()),
            Self::Unpacked(document) => Self::Unpacked(document.get(head)?.as_document()?),
        };
        inner.parent_of(rest)
    }
}

impl<'a> From<&'a Document> for DocumentRef<'a> {
    fn from(document: &'a Document) -> Self {
        Self::Unpacked(document)
    }
}

impl<'a> From<RawBsonRef<'a>> for ArrayItem<'a> {
    fn from(value: RawBsonRef<'a>) -> Self {
        match value {
            RawBsonRef::Document(raw) => Self::Document(DocumentRef::Packed(raw.into())),
            other => Self::Scalar(other),
        }
    }
}

impl<'a> From<&'a Bson> for ArrayItem<'a> {
    fn from(value: &'a Bson) -> Self {
        match value {
            Bson::Document(document) => Self::Document(document.into()),
            other => scalar_of(other).map_or(Self::Other, Self::Scalar),
        }
    }
}

pub(super) fn scalar_of(value: &Bson) -> Option<RawBsonRef<'_>> {
    Some(match value {
        Bson::String(text) => RawBsonRef::String(text),
        Bson::ObjectId(id) => RawBsonRef::ObjectId(*id),
        Bson::Boolean(boolean) => RawBsonRef::Boolean(*boolean),
        Bson::DateTime(date) => RawBsonRef::DateTime(*date),
        Bson::Binary(binary) => RawBsonRef::Binary(binary.as_raw_binary()),
        Bson::Int32(number) => RawBsonRef::Int32(*number),
        Bson::Int64(number) => RawBsonRef::Int64(*number),
        Bson::Double(number) => RawBsonRef::Double(*number),
        Bson::Decimal128(number) => RawBsonRef::Decimal128(*number),
        _ => return None,
    })
}

pub(super) fn items_of(value: Option<&Bson>) -> &[Bson] {
    match value {
        Some(Bson::Array(items)) => items,
        Some(Bson::Null) | None => &[],
        Some(single) => std::slice::from_ref(single),
    }
}

fn is_valid(value: RawBsonRef) -> bool {
    match value {
        RawBsonRef::Document(raw) => raw.iter().all(|it| it.is_ok_and(|(_, it)| is_valid(it))),
        RawBsonRef::Array(raw) => raw.into_iter().all(|item| item.is_ok_and(is_valid)),
        RawBsonRef::JavaScriptCodeWithScope(code) => is_valid(code.scope.into()),
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use bson::{doc, oid::ObjectId, rawdoc};

    use super::*;
    use crate::store::Fields;

    #[test]
    fn both_forms_read_alike() {
        let id = ObjectId::new();
        let document = doc! {
            "user": { "$id": id },
            "name": 360,
            "many": [{ "name": "Ollie" }, "text", [1]],
            "one": { "name": "Nollie" },
            "by_name": { "first": { "n": 1 }, "second": 2 },
            "none": null,
        };
        let packed = DocumentBuf::packed(document.clone());
        assert!(matches!(packed, DocumentBuf::Packed(_)));

        for view in [packed.view(), document.view()] {
            let names = |field| -> Vec<_> {
                let name_of = |item| match item {
                    ArrayItem::Document(item) => item.string("name"),
                    _ => None,
                };
                view.array_items(field).map(name_of).collect()
            };
            assert_eq!(view.id("user.$id"), Some(id.to_hex()));
            assert_eq!(view.string("name").unwrap(), "360");
            assert_eq!(view.string("one"), None);
            assert_eq!(names("many"), [Some("Ollie".into()), None, None]);
            assert_eq!(names("one"), [Some("Nollie".into())]);
            assert_eq!(names("none"), []);
            assert_eq!(view.scalars(["name", "absent"]), [Some(360.into()), None]);
            let [(name, inner)] = view.named_documents("by_name")[..] else { panic!() };
            assert_eq!((name, inner.integer("n")), ("first", Some(1)));
            assert!(view.contains_key("none") && !view.contains_key("absent"));
            assert_eq!(*view.to_document(), document);
        }
    }

    #[test]
    fn text_that_is_not_utf_8_is_mended_at_any_depth() {
        let mut bytes = rawdoc! { "tricks": [{ "name": "Oll#e" }] }.into_bytes();
        let position = bytes.iter().rposition(|byte| *byte == b'#').unwrap();
        bytes[position] = 0xff;
        let read = DocumentBuf::read(bytes.into()).unwrap();
        assert_eq!(read.into_document(), doc! { "tricks": [{ "name": "Oll\u{fffd}e" }] });
    }
}
