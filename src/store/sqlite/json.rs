//! Turns a row's body, which is relaxed Extended JSON, into a packed document and back.
//!
//! The library goes by way of two trees of values, which was most of the cost of reading a rider's
//! tricks. This goes straight from one form to the other, and leaves the rarer types to it.

use std::fmt;

use base64::{Engine, prelude::BASE64_STANDARD};
use bson::{
    Binary, Bson, DateTime, Document, RawArrayBuf, RawBson, RawBsonRef, RawDocumentBuf, raw::CStr,
    spec::BinarySubtype,
};
use bytes::Bytes;
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{Error, MapAccess, SeqAccess, Visitor},
};

use crate::store::{
    document::{DocumentBuf, DocumentRef},
    fields::{object_id, scalar_id},
};

const USUAL_DOCUMENT_BYTES: usize = 512;

/// Returns `None` for a body that was spoiled by hand.
pub fn read_packed(body: &str) -> Option<DocumentBuf> {
    match serde_json::from_str(body) {
        Ok(ReadValue::Owned(RawBson::Document(raw))) => {
            Some(DocumentBuf::Packed(Bytes::copy_from_slice(raw.as_bytes())))
        }
        _ => read(body).map(DocumentBuf::packed),
    }
}

pub fn read(body: &str) -> Option<Document> {
    let fields: serde_json::Map<_, _> = serde_json::from_str(body).ok()?;
    fields.try_into().ok()
}

pub fn write(document: DocumentRef) -> serde_json::Result<String> {
    match document {
        DocumentRef::Packed(packed) => {
            serde_json::to_string(&WrittenValue::Packed(packed.raw().into()))
        }
        DocumentRef::Unpacked(document) => serde_json::to_string(&WrittenValue::Fields(document)),
    }
}

/// Reading one fails at any type that [`read`] has to deal with.
enum ReadValue<'a> {
    Text(&'a str),
    Owned(RawBson),
}

impl ReadValue<'_> {
    fn as_ref(&self) -> RawBsonRef<'_> {
        match self {
            Self::Text(text) => RawBsonRef::String(text),
            Self::Owned(value) => value.as_raw_bson_ref(),
        }
    }
}

impl<'de> Deserialize<'de> for ReadValue<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ValueVisitor)
    }
}

struct ValueVisitor;

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = ReadValue<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a value of a common type")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(ReadValue::Owned(RawBson::Null))
    }

    fn visit_bool<E>(self, boolean: bool) -> Result<Self::Value, E> {
        Ok(ReadValue::Owned(boolean.into()))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Self::Value, E> {
        Ok(ReadValue::Owned(i32::try_from(number).map_or(number.into(), RawBson::Int32)))
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Self::Value, E> {
        self.visit_i64(number.try_into().map_err(E::custom)?)
    }

    fn visit_f64<E>(self, number: f64) -> Result<Self::Value, E> {
        Ok(ReadValue::Owned(number.into()))
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(ReadValue::Text(text))
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(ReadValue::Owned(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let mut array = RawArrayBuf::new();
        while let Some(item) = items.next_element::<ReadValue>()? {
            array.push(item.as_ref());
        }
        Ok(ReadValue::Owned(array.into()))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Self::Value, A::Error> {
        let mut next_name: Option<&str> = fields.next_key()?;
        if let Some(tag) = next_name.filter(|name| is_type_tag(name)) {
            return read_tagged(tag, fields).map(ReadValue::Owned);
        }
        let mut document = roomy_document().map_err(A::Error::custom)?;
        while let Some(name) = next_name {
            let name = <&CStr>::try_from(name).map_err(A::Error::custom)?;
            if is_type_tag(name.as_str()) {
                return Err(A::Error::custom("a type's tag is not the first field"));
            }
            document.append(name, fields.next_value::<ReadValue>()?.as_ref());
            next_name = fields.next_key()?;
        }
        Ok(ReadValue::Owned(document.into()))
    }
}

/// An empty document with room for a usual trick, so that it is not moved as it grows.
fn roomy_document() -> bson::error::Result<RawDocumentBuf> {
    let mut bytes = Vec::with_capacity(USUAL_DOCUMENT_BYTES);
    bytes.extend(RawDocumentBuf::new().as_bytes());
    RawDocumentBuf::from_bytes(bytes)
}

/// A reference to a user has ordinary fields, though their names begin with a dollar sign too.
fn is_type_tag(name: &str) -> bool {
    name.starts_with('$') && !matches!(name, "$ref" | "$id")
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct BinaryFields<'a> {
    base64: &'a str,
    sub_type: &'a str,
}

fn read_tagged<'de, A: MapAccess<'de>>(tag: &str, mut fields: A) -> Result<RawBson, A::Error> {
    let value = match tag {
        "$oid" => object_id(fields.next_value()?).map(RawBson::from),
        "$date" => {
            DateTime::parse_rfc3339_str(fields.next_value::<&str>()?).ok().map(RawBson::from)
        }
        "$binary" => {
            let BinaryFields { base64, sub_type } = fields.next_value()?;
            let bytes = BASE64_STANDARD.decode(base64).ok().filter(|_| sub_type == "00");
            bytes.map(|bytes| Binary { subtype: BinarySubtype::Generic, bytes }.into())
        }
        _ => None,
    };
    value.ok_or_else(|| A::Error::custom("a value is of a rare type"))
}

enum WrittenValue<'a> {
    Packed(RawBsonRef<'a>),
    Unpacked(&'a Bson),
    Fields(&'a Document),
}

impl Serialize for WrittenValue<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Packed(RawBsonRef::String(text)) => serializer.serialize_str(text),
            Self::Unpacked(Bson::String(text)) => serializer.serialize_str(text),
            Self::Packed(RawBsonRef::Array(items)) => {
                serializer.collect_seq(items.into_iter().flatten().map(Self::Packed))
            }
            Self::Unpacked(Bson::Array(items)) => {
                serializer.collect_seq(items.iter().map(Self::Unpacked))
            }
            Self::Packed(RawBsonRef::Document(raw)) => {
                let fields = raw.iter().flatten();
                serializer.collect_map(fields.map(|(name, it)| (name.as_str(), Self::Packed(it))))
            }
            Self::Unpacked(Bson::Document(fields)) | Self::Fields(fields) => {
                serializer.collect_map(fields.iter().map(|(name, it)| (name, Self::Unpacked(it))))
            }
            Self::Packed(RawBsonRef::ObjectId(id)) | Self::Unpacked(&Bson::ObjectId(id)) => {
                serializer.collect_map([("$oid", scalar_id(id.into()).as_deref())])
            }
            Self::Packed(RawBsonRef::DateTime(date))
                if date.timestamp_millis() >= 0
                    && let Ok(text) = date.try_to_rfc3339_string() =>
            {
                serializer.collect_map([("$date", text)])
            }
            Self::Packed(other) => {
                let value = Bson::try_from(other).map_err(serde::ser::Error::custom)?;
                value.into_relaxed_extjson().serialize(serializer)
            }
            Self::Unpacked(other) => other.clone().into_relaxed_extjson().serialize(serializer),
        }
    }
}

#[cfg(test)]
mod tests {
    use bson::{doc, oid::ObjectId};

    use super::*;
    use crate::store::Fields;

    fn values() -> Vec<Bson> {
        let binary = |subtype| Binary { subtype, bytes: vec![0, 250, 7, 9] }.into();
        vec![
            Bson::Null,
            true.into(),
            (-7).into(),
            (1_i64 << 40).into(),
            0.1.into(),
            2.0.into(),
            f64::INFINITY.into(),
            "Ollié".into(),
            "a \"line\"\nand a \0".into(),
            ObjectId::new().into(),
            DateTime::from_millis(1_767_225_600_123).into(),
            DateTime::from_millis(-1).into(),
            binary(BinarySubtype::Generic),
            binary(BinarySubtype::Md5),
            doc! {}.into(),
            doc! { "$ref": "users", "$id": ObjectId::new() }.into(),
            doc! { "a\nb": 1, "$other": 2 }.into(),
        ]
    }

    #[test]
    fn every_type_is_written_as_the_library_does_and_read_back_whole() {
        for value in values() {
            let document = doc! { "one": &value, "many": [&value, { "inner": &value }] };
            let expected = Bson::from(&document).into_relaxed_extjson().to_string();
            let packed = DocumentBuf::packed(document.clone());

            assert_eq!(write(document.view()).unwrap(), expected);
            assert_eq!(write(packed.view()).unwrap(), expected);
            assert_eq!(read_packed(&expected), Some(packed));
        }
    }

    #[test]
    fn a_body_that_was_edited_by_hand_is_read_as_the_library_does() {
        for body in [
            r#"{ "n": 18446744073709551615, "long": { "$numberLong": "5" } }"#,
            r#"{ "at": { "$date": "2026-01-01T01:00:00+01:00" } }"#,
            r#"{ "at": { "$date": "soon" } }"#,
            r#"{ "id": { "$oid": "5F00000000000000000000AB" } }"#,
            r#"{ "id": { "$oid": "5f00" } }"#,
            r#"{ "id": { "$oid": "5f00000000000000000000ab", "more": 1 } }"#,
            r#"{ "id": { "more": 1, "$oid": "5f00000000000000000000ab" } }"#,
            r#"{ "a\u0000b": 1 }"#,
            r#"{ "cut": "#,
            "[1]",
        ] {
            assert_eq!(read_packed(body), read(body).map(DocumentBuf::packed), "{body}");
        }
    }
}
