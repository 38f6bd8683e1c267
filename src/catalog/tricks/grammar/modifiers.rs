//! The words that stand before a base trick and make a variant of it, such as "switch backside".

use strum::IntoEnumIterator;

use crate::domain::{Sport::*, SportSet};

/// They are in the order in which riders say them.
#[derive(Clone, Copy, PartialEq, strum::EnumIter, strum::FromRepr)]
pub enum Modifier {
    Switch,
    Fakie,
    Nollie,
    Opposite,
    Hardway,
    Heelside,
    Toeside,
    Downside,
    Frontside,
    Backside,
    Double,
    Triple,
    Late,
    Slappy,
}

use Modifier::*;

const STANCES: Modifiers = Modifiers::of(&[Switch, Fakie, Nollie, Opposite]);
const APPROACHES: Modifiers = Modifiers::of(&[Hardway, Heelside, Toeside, Downside]);
const SIDES: Modifiers = Modifiers::of(&[Frontside, Backside]);
const MANNERS: Modifiers = Modifiers::of(&[Double, Triple, Late, Slappy]);

const SKATEBOARD: SportSet = SportSet::of(&[Skateboarding]);
const SNOWBOARD: SportSet = SportSet::of(&[Snowboarding]);
const SURFBOARD: SportSet = SportSet::of(&[Surfing]);
const EDGES: SportSet = SportSet::of(&[Snowboarding, Wakeboarding, Longboarding]);
const BOARDS: SportSet = EDGES.union(SKATEBOARD).union(SURFBOARD);
const BARS: SportSet = SportSet::of(&[Bmx, Scooter, Mtb]);
const SKATES: SportSet = SportSet::of(&[Skateboarding, Longboarding, Rollerblading]);
const SNOW: SportSet = SportSet::of(&[Snowboarding, Skiing]);

/// Each word, what it means, and the sports whose riders say it.
const WORDS: &[(&str, Modifier, SportSet)] = &[
    ("switch", Switch, BOARDS.union(BARS).union(SKATES).union(SNOW)),
    ("fakie", Fakie, SKATES.union(BARS)),
    ("nollie", Nollie, SportSet::of(&[Skateboarding, Longboarding, Snowboarding, Bmx, Scooter])),
    ("opposite", Opposite, BARS),
    ("oppo", Opposite, BARS),
    ("hardway", Hardway, SNOWBOARD),
    ("heelside", Heelside, EDGES),
    ("toeside", Toeside, EDGES),
    ("hs", Heelside, EDGES),
    ("ts", Toeside, EDGES),
    ("downside", Downside, BARS),
    ("frontside", Frontside, BOARDS.union(SKATES)),
    ("front", Frontside, BOARDS.union(SKATES)),
    ("forehand", Frontside, SURFBOARD),
    ("backside", Backside, BOARDS.union(SKATES)),
    ("back", Backside, BOARDS.union(SKATES)),
    ("backhand", Backside, SURFBOARD),
    ("double", Double, SKATEBOARD.union(BARS).union(SNOW)),
    ("triple", Triple, SKATEBOARD.union(BARS).union(SNOW)),
    ("late", Late, SKATEBOARD.union(SNOWBOARD).union(BARS)),
    ("slappy", Slappy, SKATEBOARD),
];

/// A word that is a modifier in some sports.
#[derive(Clone, Copy)]
pub struct ModifierWord {
    meaning: Modifiers,
    kinds: Modifiers,
    sports: SportSet,
}

impl ModifierWord {
    pub fn parse(word: &str) -> Option<Self> {
        let (meaning, sports) = match WORDS.iter().find(|(known, ..)| *known == word) {
            Some(&(_, modifier, sports)) => (modifier.into(), sports),
            None if word == "cab" => (Modifiers::CAB, SNOWBOARD),
            None => return None,
        };
        Some(Self { meaning, kinds: meaning.kinds(), sports })
    }
}

impl Modifier {
    /// Whether the text begins with a modifier of any sport.
    pub fn begins(text: &str) -> bool {
        text.starts_with("cab") || WORDS.iter().any(|(word, ..)| text.starts_with(word))
    }

    /// The word in full, in lower case.
    pub fn word(self) -> &'static str {
        WORDS.iter().find(|(_, modifier, _)| *modifier == self).map_or("", |(word, ..)| word)
    }

    /// What it changes, for a rider who knows the base trick.
    pub fn explanation(self) -> &'static str {
        match self {
            Switch => "Switch is with your other foot leading, so mirror every step.",
            Fakie => "Fakie is rolling backwards with your feet where they usually are.",
            Nollie => "Nollie is popping off the front instead of the back.",
            Opposite => "Opposite is to your unnatural side, so mirror every step.",
            Hardway => "Hardway is taking off from the edge that works against the spin.",
            Heelside => "Heelside is approaching on your heel edge.",
            Toeside => "Toeside is approaching on your toe edge.",
            Downside => "Downside is with the frame swinging against the way that you turn.",
            Frontside => {
                "Frontside is with the obstacle on your toe side, or in a spin with your chest \
                 turning to face ahead first."
            }
            Backside => {
                "Backside is with the obstacle behind your heels, or in a spin with your back \
                 turning to face ahead first."
            }
            Double => {
                "Double is two turns in one jump, so it needs more height and a faster start."
            }
            Triple => "Triple is three turns in one jump, so have the double first.",
            Late => "Late is started at the top of the jump, not at the take-off.",
            Slappy => "Slappy is carving onto a kerb, with no ollie.",
        }
    }
}

/// A set with at most one modifier of each kind: a stance, an approach, a side and a manner.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Modifiers {
    bits: u16,
}

impl From<Modifier> for Modifiers {
    fn from(modifier: Modifier) -> Self {
        Self { bits: 1 << modifier as u16 }
    }
}

impl Modifiers {
    pub const CAB: Self = Self::of(&[Switch, Frontside]);

    const fn of(modifiers: &[Modifier]) -> Self {
        match modifiers {
            [] => Self { bits: 0 },
            [first, others @ ..] => Self { bits: Self::of(others).bits | 1 << *first as u16 },
        }
    }

    /// Reads all of `words` as modifiers, in any order, and gives the sports that have them all.
    /// Two of one kind contradict each other.
    pub fn parse(words: impl Iterator<Item = Option<ModifierWord>>) -> Option<(Self, SportSet)> {
        let mut modifiers = Self::default();
        let mut sports = SportSet::ALL;
        for word in words {
            let word = word.filter(|word| modifiers.bits & word.kinds.bits == 0)?;
            modifiers.bits |= word.meaning.bits;
            sports = sports.intersection(word.sports);
        }
        Some((modifiers, sports))
    }

    pub fn iter(self) -> impl Iterator<Item = Modifier> {
        Modifier::iter().filter(move |modifier| self.includes((*modifier).into()))
    }

    pub fn count(self) -> u32 {
        self.bits.count_ones()
    }

    pub fn is_empty(self) -> bool {
        self.bits == 0
    }

    pub fn stance(self) -> Option<Modifier> {
        self.one_of(STANCES)
    }

    pub fn side(self) -> Option<Modifier> {
        self.one_of(SIDES)
    }

    fn one_of(self, kind: Self) -> Option<Modifier> {
        Modifier::from_repr((self.bits & kind.bits).trailing_zeros() as usize)
    }

    pub fn includes(self, other: Self) -> bool {
        other.without(self).is_empty()
    }

    /// Each of `others` takes the place of any of its kind.
    pub fn with(self, others: impl Into<Self>) -> Self {
        let others = others.into();
        Self { bits: self.without(others.kinds()).bits | others.bits }
    }

    /// Every modifier that is of the same kind as one of these.
    fn kinds(self) -> Self {
        let if_used = |kind: Self| if kind.bits & self.bits == 0 { 0 } else { kind.bits };
        Self { bits: if_used(STANCES) | if_used(APPROACHES) | if_used(SIDES) | if_used(MANNERS) }
    }

    pub fn without(self, other: Self) -> Self {
        Self { bits: self.bits & !other.bits }
    }
}
