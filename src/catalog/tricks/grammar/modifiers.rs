//! The words that stand before a base trick and make a variant of it, such as "switch backside".

use crate::domain::Sport::{self, *};

#[derive(Clone, Copy, PartialEq)]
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

const BOARDS: &[Sport] = &[Skateboarding, Snowboarding, Wakeboarding, Longboarding, Surfing];
const BARS: &[Sport] = &[Bmx, Scooter, Mtb];
const SKATES: &[Sport] = &[Skateboarding, Longboarding, Rollerblading];
const SNOW: &[Sport] = &[Snowboarding, Skiing];

/// Each word, what it means, and the groups of sports whose riders say it.
const WORDS: &[(&str, Modifier, &[&[Sport]])] = &[
    ("switch", Switch, &[BOARDS, BARS, SKATES, SNOW]),
    ("fakie", Fakie, &[SKATES, BARS]),
    ("nollie", Nollie, &[&[Skateboarding, Longboarding, Snowboarding, Bmx, Scooter]]),
    ("opposite", Opposite, &[BARS]),
    ("oppo", Opposite, &[BARS]),
    ("hardway", Hardway, &[&[Snowboarding]]),
    ("heelside", Heelside, &[&[Snowboarding, Wakeboarding, Longboarding]]),
    ("toeside", Toeside, &[&[Snowboarding, Wakeboarding, Longboarding]]),
    ("hs", Heelside, &[&[Snowboarding, Wakeboarding, Longboarding]]),
    ("ts", Toeside, &[&[Snowboarding, Wakeboarding, Longboarding]]),
    ("downside", Downside, &[BARS]),
    ("frontside", Frontside, &[BOARDS, SKATES]),
    ("front", Frontside, &[BOARDS, SKATES]),
    ("forehand", Frontside, &[&[Surfing]]),
    ("backside", Backside, &[BOARDS, SKATES]),
    ("back", Backside, &[BOARDS, SKATES]),
    ("backhand", Backside, &[&[Surfing]]),
    ("double", Double, &[&[Skateboarding], BARS, SNOW]),
    ("triple", Triple, &[&[Skateboarding], BARS, SNOW]),
    ("late", Late, &[&[Skateboarding, Snowboarding], BARS]),
    ("slappy", Slappy, &[&[Skateboarding]]),
];

impl Modifier {
    pub fn parse(word: &str, sport: Sport) -> Option<Self> {
        let (_, modifier, groups) = WORDS.iter().find(|(known, ..)| *known == word)?;
        groups.iter().any(|sports| sports.contains(&sport)).then_some(*modifier)
    }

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

/// At most one modifier of each kind. The fields are in the order in which riders say them.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Modifiers {
    pub stance: Option<Modifier>,
    approach: Option<Modifier>,
    pub side: Option<Modifier>,
    manner: Option<Modifier>,
}

impl Modifiers {
    /// Reads all of `words` as modifiers, in any order. Two of one kind contradict each other.
    pub fn parse(words: &[String], sport: Sport) -> Option<Self> {
        let mut modifiers = Self::default();
        for word in words {
            if word == "cab" && sport == Snowboarding {
                modifiers = modifiers.adding(Switch)?.adding(Frontside)?;
            } else {
                modifiers = modifiers.adding(Modifier::parse(word, sport)?)?;
            }
        }
        Some(modifiers)
    }

    fn adding(mut self, modifier: Modifier) -> Option<Self> {
        self.slot_of(modifier).replace(modifier).is_none().then_some(self)
    }

    fn slot_of(&mut self, modifier: Modifier) -> &mut Option<Modifier> {
        match modifier {
            Switch | Fakie | Nollie | Opposite => &mut self.stance,
            Hardway | Heelside | Toeside | Downside => &mut self.approach,
            Frontside | Backside => &mut self.side,
            Double | Triple | Late | Slappy => &mut self.manner,
        }
    }

    pub fn iter(self) -> impl Iterator<Item = Modifier> {
        [self.stance, self.approach, self.side, self.manner].into_iter().flatten()
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    pub fn includes(self, other: Self) -> bool {
        other.without(self).is_empty()
    }

    /// Each of `others` takes the place of any of its kind.
    pub fn with(mut self, others: impl IntoIterator<Item = Modifier>) -> Self {
        for modifier in others {
            *self.slot_of(modifier) = Some(modifier);
        }
        self
    }

    pub fn without(mut self, other: Self) -> Self {
        for modifier in other.iter() {
            self.slot_of(modifier).take_if(|own| *own == modifier);
        }
        self
    }
}
