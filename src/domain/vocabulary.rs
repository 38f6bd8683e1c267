//! Enums that stand for words. Each value is written in one way, and read in all the ways that
//! riders say it: "skateboarding" is also "Skate" and "sk8".

use super::text::title_key;

pub trait Vocabulary: Copy + PartialEq + 'static {
    /// One row for each value: the value, its name, and its other names as [`title_key`] spells
    /// them, which is in lower case with no spaces.
    const TERMS: &'static [(Self, &'static str, &'static [&'static str])];

    fn parse(text: &str) -> Option<Self> {
        // Most text is a name as we wrote it, and so needs no folding.
        for &(value, name, _) in Self::TERMS {
            if name.eq_ignore_ascii_case(text) {
                return Some(value);
            }
        }
        let key = title_key(text);
        for &(value, name, other_names) in Self::TERMS {
            if has_key(name, &key) || other_names.contains(&key.as_str()) {
                return Some(value);
            }
        }
        None
    }

    /// Like [`Self::parse`], with an error that lists the choices.
    fn choose(text: &str) -> Result<Self, String> {
        Self::parse(text).ok_or_else(|| format!("must be one of: {}", Self::names().join(", ")))
    }

    fn name(self) -> &'static str {
        let term = Self::TERMS.iter().find(|(value, ..)| *value == self);
        term.map_or("", |&(_, name, _)| name)
    }

    fn all() -> impl Iterator<Item = Self> {
        Self::TERMS.iter().map(|&(value, ..)| value)
    }

    fn names() -> Vec<&'static str> {
        Self::all().map(Self::name).collect()
    }
}

/// Whether `key` is the key of `name`. Our names are ASCII, so this allocates nothing.
fn has_key(name: &str, key: &str) -> bool {
    let letters = name.bytes().filter(u8::is_ascii_alphanumeric);
    letters.map(|letter| letter.to_ascii_lowercase()).eq(key.bytes())
}

/// Makes each [`Vocabulary`] serialize as its name, deserialize from any of its names, and appear
/// in a JSON Schema as an `enum`. A blanket impl cannot do this, because the traits are foreign.
macro_rules! spoken_as_text {
    ($($vocabulary:ty),+) => {$(
        impl serde::Serialize for $vocabulary {
            fn serialize<S>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error>
            where
                S: serde::Serializer,
            {
                serializer.serialize_str(self.name())
            }
        }

        impl<'de> serde::Deserialize<'de> for $vocabulary {
            fn deserialize<D>(deserializer: D) -> std::result::Result<Self, D::Error>
            where
                D: serde::Deserializer<'de>,
            {
                let text = String::deserialize(deserializer)?;
                Self::choose(&text).map_err(serde::de::Error::custom)
            }
        }

        impl schemars::JsonSchema for $vocabulary {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($vocabulary).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({ "type": "string", "enum": Self::names() })
            }
        }
    )+};
}
pub(crate) use spoken_as_text;
