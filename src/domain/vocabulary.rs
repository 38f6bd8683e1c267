//! Closed sets of words. Each is written one way and read in all the ways that riders say it.

use super::text::name_key;

pub trait Vocabulary: Copy + PartialEq + 'static {
    /// Each value, how it is written, and the keys of its other names.
    const TERMS: &'static [(Self, &'static str, &'static [&'static str])];

    fn parse(text: &str) -> Option<Self> {
        if let Some(term) = Self::TERMS.iter().find(|term| term.1.eq_ignore_ascii_case(text)) {
            return Some(term.0);
        }
        let key = name_key(text);
        let spells = |name: &str| {
            let letters = name.bytes().filter(u8::is_ascii_alphanumeric);
            letters.map(|letter| letter.to_ascii_lowercase()).eq(key.bytes())
        };
        let term = Self::TERMS.iter().find(|term| spells(term.1) || term.2.contains(&key.as_str()));
        term.map(|term| term.0)
    }

    fn name(self) -> &'static str {
        Self::TERMS.iter().find(|term| term.0 == self).map_or("", |term| term.1)
    }

    fn other_names(self) -> &'static [&'static str] {
        Self::TERMS.iter().find(|term| term.0 == self).map_or(&[], |term| term.2)
    }

    fn names() -> Vec<&'static str> {
        Self::TERMS.iter().map(|term| term.1).collect()
    }

    fn all() -> impl Iterator<Item = Self> {
        Self::TERMS.iter().map(|term| term.0)
    }

    /// Like `parse`, with a message that lists the choices.
    fn choose(text: &str) -> Result<Self, String> {
        Self::parse(text).ok_or_else(|| format!("must be one of: {}", Self::names().join(", ")))
    }
}

/// Gives a [`Vocabulary`] its serde and JSON Schema forms, which a blanket impl cannot.
macro_rules! spoken_as_text {
    ($($word:ty),+) => {$(
        impl serde::Serialize for $word {
            fn serialize<S: serde::Serializer>(&self, output: S) -> std::result::Result<S::Ok, S::Error> {
                output.serialize_str(self.name())
            }
        }

        impl<'de> serde::Deserialize<'de> for $word {
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> std::result::Result<Self, D::Error> {
                Self::choose(&String::deserialize(input)?).map_err(serde::de::Error::custom)
            }
        }

        impl schemars::JsonSchema for $word {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($word).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({ "type": "string", "enum": Self::names() })
            }
        }
    )+};
}
pub(crate) use spoken_as_text;

spoken_as_text!(Sport, TrickStatus, Difficulty, Topic, Stance, Stage);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Sport {
    Skateboarding,
    Snowboarding,
    Skiing,
    Surfing,
    Bmx,
    Wakeboarding,
    Mtb,
    Scooter,
    Rollerblading,
    Longboarding,
}

impl Vocabulary for Sport {
    const TERMS: &'static [(Self, &'static str, &'static [&'static str])] = &[
        (Self::Skateboarding, "skateboarding", &["skate", "skateboard", "skating", "sk8"]),
        (Self::Snowboarding, "snowboarding", &["snow", "snowboard"]),
        (Self::Skiing, "skiing", &["ski", "skis", "freeski", "freeskiing"]),
        (Self::Surfing, "surfing", &["surf"]),
        (Self::Bmx, "bmx", &["bmxing"]),
        (Self::Wakeboarding, "wakeboarding", &["wake", "wakeboard"]),
        (Self::Mtb, "mtb", &["mountainbike", "mountainbiking"]),
        (Self::Scooter, "scooter", &["scoot", "scootering"]),
        (
            Self::Rollerblading,
            "rollerblading",
            &["inline", "inlineskating", "inlineskate", "rollerblade", "blading", "blade"],
        ),
        (Self::Longboarding, "longboarding", &["longboard"]),
    ];
}

impl Sport {
    /// How the app's trickipedia spells it.
    pub fn category(self) -> &'static str {
        match self {
            Self::Skateboarding => "Skateboarding",
            Self::Snowboarding => "Snowboarding",
            Self::Skiing => "Skiing",
            Self::Surfing => "Surfing",
            Self::Bmx => "BMX",
            Self::Wakeboarding => "Wakeboarding",
            Self::Mtb => "MTB",
            Self::Scooter => "Scooter",
            Self::Rollerblading => "Inline Skating",
            Self::Longboarding => "Longboarding",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum TrickStatus {
    #[default]
    ToDo,
    Learning,
    Complete,
}

impl Vocabulary for TrickStatus {
    const TERMS: &'static [(Self, &'static str, &'static [&'static str])] = &[
        (Self::ToDo, "To Do", &["notstarted"]),
        (Self::Learning, "Learning", &["inprogress"]),
        (Self::Complete, "Complete", &["completed", "landed", "mastered"]),
    ];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Difficulty {
    Beginner,
    Intermediate,
    Advanced,
    Expert,
}

impl Vocabulary for Difficulty {
    const TERMS: &'static [(Self, &'static str, &'static [&'static str])] = &[
        (Self::Beginner, "Beginner", &["easy", "basic", "novice"]),
        (Self::Intermediate, "Intermediate", &["medium"]),
        (Self::Advanced, "Advanced", &["difficult", "hard"]),
        (Self::Expert, "Expert", &["pro"]),
    ];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    Culture,
    Magazines,
    Instagram,
    Events,
    Gear,
    Safety,
    Glossary,
    /// Asks for every topic. No entry has it.
    All,
}

impl Vocabulary for Topic {
    const TERMS: &'static [(Self, &'static str, &'static [&'static str])] = &[
        (Self::Magazines, "magazines", &["magazine", "mags"]),
        (Self::Instagram, "instagram", &["insta"]),
        (Self::Events, "events", &["event", "contests", "competitions"]),
        (Self::Culture, "culture", &[]),
        (Self::Gear, "gear", &["equipment"]),
        (Self::Safety, "safety", &[]),
        (Self::Glossary, "glossary", &["slang", "terms", "jargon"]),
        (Self::All, "all", &[]),
    ];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stance {
    Regular,
    Goofy,
}

impl Vocabulary for Stance {
    const TERMS: &'static [(Self, &'static str, &'static [&'static str])] = &[
        (Self::Regular, "regular", &["natural", "regularfoot", "regularfooted"]),
        (Self::Goofy, "goofy", &["goofyfoot", "goofyfooted"]),
    ];
}

/// How well the companion knows a rider.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Stranger,
    Acquaintance,
    Friend,
    CloseFriend,
    Bestie,
}

impl Vocabulary for Stage {
    const TERMS: &'static [(Self, &'static str, &'static [&'static str])] = &[
        (Self::Stranger, "stranger", &[]),
        (Self::Acquaintance, "acquaintance", &[]),
        (Self::Friend, "friend", &[]),
        (Self::CloseFriend, "close_friend", &[]),
        (Self::Bestie, "bestie", &[]),
    ];
}

impl Stage {
    pub fn after(interactions: i32) -> Self {
        match interactions {
            ..5 => Self::Stranger,
            5..20 => Self::Acquaintance,
            20..60 => Self::Friend,
            60..150 => Self::CloseFriend,
            _ => Self::Bestie,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_sport_is_read_back_from_its_name_and_its_category() {
        for sport in Sport::all() {
            assert_eq!(Sport::parse(sport.name()), Some(sport));
            assert_eq!(Sport::parse(sport.category()), Some(sport));
        }
        assert_eq!(Sport::parse("SK8"), Some(Sport::Skateboarding));
        assert_eq!(Sport::parse("kitesurfing"), None);
    }
}
