//! Reading documents that we did not write, in which any field may be absent or of the wrong type.

use std::borrow::Cow;

use bson::{Bson, Document, oid::ObjectId};
use data_encoding::HEXLOWER;
use jiff::Timestamp;

/// Paths are dotted, as in `venue.city`.
pub trait Fields {
    fn at(&self, path: &str) -> Option<&Bson>;

    fn text(&self, path: &str) -> Option<Cow<'_, str>> {
        text_of(self.at(path)?)
    }

    fn string(&self, path: &str) -> Option<String> {
        self.text(path).map(Cow::into_owned)
    }

    fn id(&self, path: &str) -> Option<String> {
        id_of(self.at(path)?)
    }

    fn number(&self, path: &str) -> Option<f64> {
        let number = match self.at(path)? {
            Bson::Double(number) => *number,
            Bson::Decimal128(number) => number.to_string().parse().ok()?,
            other => text_of(other)?.trim().parse().ok()?,
        };
        number.is_finite().then_some(number)
    }

    fn integer(&self, path: &str) -> Option<i32> {
        self.number(path).map(|number| number as i32)
    }

    fn is_true(&self, path: &str) -> bool {
        self.at(path) == Some(&Bson::Boolean(true))
    }

    fn instant(&self, path: &str) -> Option<Timestamp> {
        match self.at(path)? {
            Bson::DateTime(date) => Timestamp::from_millisecond(date.timestamp_millis()).ok(),
            other => other.as_str()?.parse().ok(),
        }
    }

    /// A lone value counts as an array of one.
    fn items(&self, path: &str) -> &[Bson] {
        match self.at(path) {
            Some(Bson::Array(items)) => items,
            Some(Bson::Null) | None => &[],
            Some(lone) => std::slice::from_ref(lone),
        }
    }

    fn strings(&self, path: &str) -> Vec<String> {
        self.items(path).iter().filter_map(text_of).map(Cow::into_owned).collect()
    }
}

impl Fields for Document {
    fn at(&self, path: &str) -> Option<&Bson> {
        match path.split_once('.') {
            Some((head, rest)) => self.get(head)?.as_document()?.at(rest),
            None => self.get(path),
        }
    }
}

/// Blank text is no text. A number is text: the trick 360 may be stored as one.
pub(super) fn text_of(value: &Bson) -> Option<Cow<'_, str>> {
    match value {
        Bson::String(text) if !text.trim().is_empty() => Some(text.into()),
        Bson::Int32(number) => Some(number.to_string().into()),
        Bson::Int64(number) => Some(number.to_string().into()),
        Bson::Double(number) if number.is_finite() => Some(number.to_string().into()),
        _ => None,
    }
}

pub(super) fn id_of(value: &Bson) -> Option<String> {
    match value {
        // Several times quicker than `to_hex`, and a book has hundreds.
        Bson::ObjectId(id) => Some(HEXLOWER.encode(&id.bytes())),
        Bson::String(id) if !id.is_empty() => Some(id.clone()),
        _ => None,
    }
}

/// Upper-case hex is not accepted: it would let two rider ids name one rider.
pub(super) fn object_id(id: &str) -> Option<ObjectId> {
    ObjectId::parse_str(id).ok().filter(|_| !id.bytes().any(|digit| digit.is_ascii_uppercase()))
}

/// An ObjectId where `id` spells one.
pub(super) fn id_value(id: &str) -> Bson {
    object_id(id).map_or_else(|| id.into(), Bson::ObjectId)
}

pub(super) fn date(instant: Timestamp) -> Bson {
    bson::DateTime::from_millis(instant.as_millisecond()).into()
}

/// The value at `path`, which is null if it had to be made.
pub(super) fn slot<'a>(document: &'a mut Document, path: &str) -> &'a mut Bson {
    let (head, rest) = path.split_once('.').map_or((path, None), |(a, b)| (a, Some(b)));
    let value = document.entry(head.to_owned()).or_insert(Bson::Null);
    if rest.is_some() && value.as_document().is_none() {
        *value = Document::new().into();
    }
    match (value, rest) {
        (Bson::Document(inner), Some(rest)) => slot(inner, rest),
        (value, _) => value,
    }
}

/// Edits the array at `path`, which holds what [`Fields::items`] would have given.
pub(super) fn edit_items(document: &mut Document, path: &str, edit: impl FnOnce(&mut Vec<Bson>)) {
    let slot = slot(document, path);
    let mut items = match std::mem::take(slot) {
        Bson::Array(items) => items,
        Bson::Null => Vec::new(),
        lone => vec![lone],
    };
    edit(&mut items);
    *slot = items.into();
}

/// Equality under which NaN, which the app does store, equals itself.
pub(super) fn same(a: &Bson, b: &Bson) -> bool {
    match (a, b) {
        (Bson::Double(a), Bson::Double(b)) => a == b || (a.is_nan() && b.is_nan()),
        (Bson::Array(a), Bson::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
        }
        (Bson::Document(a), Bson::Document(b)) => same_document(a, b),
        _ => a == b,
    }
}

pub fn same_document(a: &Document, b: &Document) -> bool {
    differing(a, b).next().is_none()
}

/// The names of the fields that are not the same in both.
pub(super) fn differing<'a>(a: &'a Document, b: &'a Document) -> impl Iterator<Item = &'a String> {
    let changed = a.iter().filter(|(name, a)| !b.get(name).is_some_and(|b| same(a, b)));
    changed.map(|(name, _)| name).chain(b.keys().filter(|name| !a.contains_key(name)))
}
