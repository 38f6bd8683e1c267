//! The closed sets of words that the service knows, such as the sports and a trick's statuses.
//!
//! Each is a [`Vocabulary`]. The order of an enum's variants is the order in which they sort.

use super::{Vocabulary, spoken_as_text};

spoken_as_text!(Sport, TrickStatus, Difficulty, Topic, Stance, Stage, TrickDetail);
spoken_as_text!(ProfileField, FactKind);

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
    /// The sport's name in the `category` field of the app's tricks.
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

/// How far a rider has got with a trick. `Complete` means landed.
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

/// What an entry of boardsport knowledge is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    Culture,
    Magazines,
    Instagram,
    Events,
    Gear,
    Safety,
    Glossary,
    /// This only asks for every topic. No entry has it.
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

/// Which foot a rider has in front: the left for regular, and the right for goofy.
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

/// Something that a trick on a list may have besides its status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TrickDetail {
    Notes,
    Spot,
    Clip,
}

impl Vocabulary for TrickDetail {
    const TERMS: &'static [(Self, &'static str, &'static [&'static str])] = &[
        (Self::Notes, "notes", &["note"]),
        (Self::Spot, "spot", &["spotid"]),
        (Self::Clip, "clip", &["clipurl", "video", "videourl"]),
    ];
}

/// Something that is remembered of a rider besides facts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProfileField {
    UserName,
    Sports,
    Stance,
    Home,
    Timezone,
}

impl Vocabulary for ProfileField {
    const TERMS: &'static [(Self, &'static str, &'static [&'static str])] = &[
        (Self::UserName, "user_name", &["name"]),
        (Self::Sports, "sports", &[]),
        (Self::Stance, "stance", &[]),
        (Self::Home, "home", &[]),
        (Self::Timezone, "timezone", &["zone"]),
    ];
}

/// What a remembered fact is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FactKind {
    Injury,
    Goal,
    Gear,
    Other,
}

impl Vocabulary for FactKind {
    const TERMS: &'static [(Self, &'static str, &'static [&'static str])] = &[
        (Self::Injury, "injury", &["injuries"]),
        (Self::Goal, "goal", &["goals"]),
        (Self::Gear, "gear", &["equipment"]),
        (Self::Other, "other", &[]),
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
    /// The stage after this many chat messages. The thresholds are the app's.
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
