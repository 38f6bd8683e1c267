//! All that one name can mean, in a form of which a call can keep and compare thousands.

use std::{
    hash::{Hash, Hasher},
    sync::Arc,
};

use smallvec::SmallVec;

use super::{Forms, Reading, Variant, search::Found, variant::Combination};
use crate::domain::{Sport, SportSet, records::Trick};

/// It holds only as long as the catalogue that it was read with.
#[derive(Clone, Default)]
pub struct Meanings {
    all: Box<[Meaning]>,
}

#[derive(Clone)]
pub enum Meaning {
    Trick(Arc<Trick>),
    /// Most sports read a variant alike, and so it is kept once for all of those.
    Variant(Combination, SportSet),
}

impl Meaning {
    fn overlaps(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Trick(trick), Self::Trick(other)) => trick.id == other.id,
            (Self::Variant(combination, sports), Self::Variant(other, other_sports)) => {
                sports.overlaps(*other_sports) && combination.means_the_same(other)
            }
            _ => false,
        }
    }

    fn catalog_trick(&self) -> Option<&Arc<Trick>> {
        let Self::Trick(trick) = self else { return None };
        Some(trick)
    }

    fn sports(&self) -> SportSet {
        match self {
            Self::Trick(trick) => SportSet::of(trick.sport.as_slice()),
            Self::Variant(_, sports) => *sports,
        }
    }
}

/// Two that overlap have the same hash.
impl Hash for Meaning {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Trick(trick) => trick.id.hash(state),
            Self::Variant(combination, _) => combination.hash(state),
        }
    }
}

impl<'a> FromIterator<Reading<'a>> for Meanings {
    fn from_iter<I: IntoIterator<Item = Reading<'a>>>(readings: I) -> Self {
        Self::new(readings, Found::new())
    }
}

fn add_variant(all: &mut SmallVec<[Meaning; 4]>, Variant { sport, combination, .. }: Variant) {
    for meaning in all.iter_mut() {
        if let Meaning::Variant(known, sports) = meaning
            && *known == combination
        {
            *sports = sports.with(sport);
            return;
        }
    }
    all.push(Meaning::Variant(combination, SportSet::of(&[sport])));
}

impl Meanings {
    pub(super) fn new<'a>(
        readings: impl IntoIterator<Item = Reading<'a>>,
        combinations: Found,
    ) -> Self {
        let mut all = SmallVec::new();
        for reading in readings {
            match reading {
                Reading::Trick(trick) => all.push(Meaning::Trick(trick.clone())),
                Reading::Variant(variant) => add_variant(&mut all, variant),
            }
        }
        all.extend(combinations.into_iter().map(|(it, sports)| Meaning::Variant(it, sports)));
        Self { all: all.into_boxed_slice() }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Meaning> {
        self.all.iter()
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Whether it is more than one trick, as a variant in two sports is.
    pub fn are_several(&self) -> bool {
        self.all.len() > 1 || self.sports().count() > 1
    }

    /// The catalogue's trick, if there is no other meaning.
    pub fn only_trick(&self) -> Option<&Arc<Trick>> {
        let [only] = &*self.all else { return None };
        only.catalog_trick()
    }

    pub fn sports(&self) -> SportSet {
        self.iter().map(Meaning::sports).fold(SportSet::default(), SportSet::union)
    }

    /// The sport that every meaning has.
    pub fn only_sport(&self) -> Option<Sport> {
        let first = self.all.first()?.sports();
        let all_agree = first.count() == 1 && self.iter().all(|it| it.sports() == first);
        first.iter().next().filter(|_| all_agree)
    }

    /// Keeps the meanings in any of `sports`, or all of them if there is none.
    ///
    /// A trick that the catalogue has then wins over a variant in a smaller sport. So "Backside
    /// Tailslide" is the skateboarder's, but "Frontside 50-50" is not only the snowboarder's.
    pub fn narrow(&self, sports: SportSet) -> Self {
        let keeps_all = !self.sports().overlaps(sports);
        let mut kept = self.all.to_vec();
        kept.retain(|meaning| keeps_all || meaning.sports().overlaps(sports));
        let largest = kept.iter().filter_map(|meaning| meaning.catalog_trick()?.sport).min();

        let is_wanted =
            |sport| (keeps_all || sports.contains(sport)) && largest.is_none_or(|it| sport < it);
        kept.retain_mut(|meaning| {
            let Meaning::Variant(_, its_sports) = meaning else { return true };
            *its_sports = its_sports.iter().filter(|sport| is_wanted(*sport)).collect();
            its_sports.count() > 0
        });
        Self { all: kept.into() }
    }

    /// Whether some trick or variant is among both.
    pub fn overlap(&self, others: &Self) -> bool {
        self.iter().any(|meaning| others.iter().any(|other| meaning.overlaps(other)))
    }

    pub fn are_identical_to(&self, others: &Self) -> bool {
        let is_identical = |(a, b): (&Meaning, &Meaning)| a.overlaps(b) && a.sports() == b.sports();
        self.all.len() == others.all.len() && self.iter().zip(others.iter()).all(is_identical)
    }
}

impl Forms {
    pub fn reading_in<'a>(&'a self, meanings: &'a Meanings, sport: Sport) -> Option<Reading<'a>> {
        Some(match meanings.iter().find(|meaning| meaning.sports().contains(sport))? {
            Meaning::Trick(trick) => Reading::Trick(trick),
            Meaning::Variant(combination, _) => Reading::Variant(self.variant(combination, sport)),
        })
    }

    pub fn variant(&self, combination: &Combination, sport: Sport) -> Variant<'_> {
        Variant { forms: self, sport, combination: combination.clone() }
    }
}
