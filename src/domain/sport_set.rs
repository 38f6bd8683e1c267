//! A set of sports that is as cheap to copy and compare as one sport.

use super::{Sport, Vocabulary};

#[derive(Clone, Copy, Default, PartialEq)]
pub struct SportSet {
    bits: u16,
}

impl SportSet {
    pub const ALL: Self = Self { bits: (1 << Sport::TERMS.len()) - 1 };

    pub const fn of(mut sports: &[Sport]) -> Self {
        let mut set = Self { bits: 0 };
        while let [first, others @ ..] = sports {
            set = set.with(*first);
            sports = others;
        }
        set
    }

    pub const fn with(self, sport: Sport) -> Self {
        Self { bits: self.bits | 1 << sport as u16 }
    }

    pub const fn union(self, other: Self) -> Self {
        Self { bits: self.bits | other.bits }
    }

    pub fn intersection(self, other: Self) -> Self {
        Self { bits: self.bits & other.bits }
    }

    pub fn without(self, other: Self) -> Self {
        Self { bits: self.bits & !other.bits }
    }

    pub fn is_empty(self) -> bool {
        self.bits == 0
    }

    pub fn contains(self, sport: Sport) -> bool {
        self.with(sport) == self
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.bits & other.bits != 0
    }

    pub fn count(self) -> usize {
        self.bits.count_ones() as usize
    }

    pub fn iter(self) -> impl Iterator<Item = Sport> {
        Sport::all().filter(move |sport| self.contains(*sport))
    }
}

impl FromIterator<Sport> for SportSet {
    fn from_iter<I: IntoIterator<Item = Sport>>(sports: I) -> Self {
        sports.into_iter().fold(Self::default(), Self::with)
    }
}
