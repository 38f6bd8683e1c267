//! Reading documents that others write too, in which any field may be absent or of the wrong type.

use std::borrow::Cow;

use bson::{Bson, Document, RawBsonRef, oid::ObjectId};
use compact_str::CompactString;
use data_encoding::HEXLOWER;
use jiff::Timestamp;

use super::document::{ArrayItem, DocumentBuf, DocumentRef, items_of, scalar_of};

/// Lenient readers for a document's fields. Paths are dotted, as in `venue.city`.
pub trait Fields {
    fn view(&self) -> DocumentRef<'_>;

    fn text(&self, path: &str) -> Option<Cow<'_, str>> {
        scalar_text(self.view().scalar(path)?)
    }

    fn string(&self, path: &str) -> Option<String> {
        self.text(path).map(Cow::into_owned)
    }

    fn id(&self, path: &str) -> Option<String> {
        self.compact_id(path).map(String::from)
    }

    /// Like [`Self::id`], for a caller that reads thousands. An ObjectId needs no allocation.
    fn compact_id(&self, path: &str) -> Option<CompactString> {
        scalar_id(self.view().scalar(path)?)
    }

    /// The items of an array that are text.
    fn texts(&self, path: &str) -> impl Iterator<Item = Cow<'_, str>> {
        self.view().array_items(path).filter_map(|item| match item {
            ArrayItem::Scalar(value) => scalar_text(value),
            ArrayItem::Document(_) | ArrayItem::Other => None,
        })
    }

    fn strings(&self, path: &str) -> Vec<String> {
        self.texts(path).map(Cow::into_owned).collect()
    }

    fn number(&self, path: &str) -> Option<f64> {
        let number = match self.view().scalar(path)? {
            RawBsonRef::Double(number) => number,
            RawBsonRef::Decimal128(number) => number.to_string().parse().ok()?,
            other => scalar_text(other)?.trim().parse().ok()?,
        };
        number.is_finite().then_some(number)
    }

    fn integer(&self, path: &str) -> Option<i32> {
        self.number(path).map(|number| number as i32)
    }

    fn is_true(&self, path: &str) -> bool {
        self.view().scalar(path) == Some(RawBsonRef::Boolean(true))
    }

    fn instant(&self, path: &str) -> Option<Timestamp> {
        match self.view().scalar(path)? {
            RawBsonRef::DateTime(date) => Timestamp::from_millisecond(date.timestamp_millis()).ok(),
            other => other.as_str()?.parse().ok(),
        }
    }
}

impl Fields for Document {
    fn view(&self) -> DocumentRef<'_> {
        self.into()
    }
}

impl Fields for DocumentBuf {
    fn view(&self) -> DocumentRef<'_> {
        self.as_document_ref()
    }
}

impl Fields for DocumentRef<'_> {
    fn view(&self) -> DocumentRef<'_> {
        *self
    }
}

/// Readers that lend out whole values, which only an unpacked document can do.
pub trait NestedFields {
    fn at(&self, path: &str) -> Option<&Bson>;

    /// A single value counts as an array of one.
    fn items(&self, path: &str) -> &[Bson] {
        items_of(self.at(path))
    }
}

impl NestedFields for Document {
    fn at(&self, path: &str) -> Option<&Bson> {
        match path.split_once('.') {
            Some((head, rest)) => self.get(head)?.as_document()?.at(rest),
            None => self.get(path),
        }
    }
}

pub fn text_of(value: &Bson) -> Option<Cow<'_, str>> {
    scalar_text(scalar_of(value)?)
}

/// Blank text counts as none. A number counts as text, because a name such as 360 may be stored so.
pub fn scalar_text(value: RawBsonRef<'_>) -> Option<Cow<'_, str>> {
    match value {
        RawBsonRef::String(text) if !text.trim().is_empty() => Some(text.into()),
        RawBsonRef::Int32(number) => Some(number.to_string().into()),
        RawBsonRef::Int64(number) => Some(number.to_string().into()),
        RawBsonRef::Double(number) if number.is_finite() => Some(number.to_string().into()),
        _ => None,
    }
}

pub fn id_of(value: &Bson) -> Option<String> {
    scalar_id(scalar_of(value)?).map(String::from)
}

/// An id as text, whether it is stored as text or as an ObjectId.
pub fn scalar_id(value: RawBsonRef<'_>) -> Option<CompactString> {
    match value {
        // This is several times quicker than `to_hex`, and one call may read hundreds of ids.
        RawBsonRef::ObjectId(id) => Some(HEXLOWER.encode_mut_str(&id.bytes(), &mut [0; 24]).into()),
        RawBsonRef::String(id) if !id.is_empty() => Some(id.into()),
        _ => None,
    }
}

/// Upper-case hex is not accepted, because two different owners would then share one ObjectId.
pub fn object_id(id: &str) -> Option<ObjectId> {
    let digits: &[u8; 24] = id.as_bytes().try_into().ok()?;
    let mut bytes = [0; 12];
    HEXLOWER.decode_mut(digits, &mut bytes).ok()?;
    Some(ObjectId::from_bytes(bytes))
}

/// An id as it is stored: an ObjectId if the text spells one, and otherwise the text.
pub fn id_value(id: &str) -> Bson {
    object_id(id).map_or_else(|| id.into(), Bson::ObjectId)
}

pub fn date_value(instant: Timestamp) -> Bson {
    bson::DateTime::from_millis(instant.as_millisecond()).into()
}

/// Unlike `==`, this takes NaN to equal itself, so that a stored NaN does not look like an edit.
pub fn is_same_value(a: &Bson, b: &Bson) -> bool {
    match (a, b) {
        (Bson::Double(a), Bson::Double(b)) => a == b || (a.is_nan() && b.is_nan()),
        (Bson::Array(a), Bson::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same_value(a, b))
        }
        (Bson::Document(a), Bson::Document(b)) => is_same_document(a, b),
        _ => a == b,
    }
}

pub fn is_same_document(a: &Document, b: &Document) -> bool {
    differing_fields(a, b).next().is_none()
}

/// The names of the top-level fields that are not the same in both documents.
pub fn differing_fields<'a>(a: &'a Document, b: &'a Document) -> impl Iterator<Item = &'a String> {
    let is_same_in_b =
        |name: &String, value: &Bson| b.get(name).is_some_and(|other| is_same_value(value, other));
    let changed_or_removed = a.iter().filter(move |(name, value)| !is_same_in_b(name, value));
    let added = b.keys().filter(|name| !a.contains_key(name));
    changed_or_removed.map(|(name, _)| name).chain(added)
}
