//! Numbers all that can stand after a trick's modifiers, so that a name is looked up only once for
//! all sports.

use std::{cmp::Reverse, collections::BTreeMap, ops::Bound};

use ahash::HashMap;

use super::modifiers::Modifiers;
use crate::domain::{Sport, SportSet};

/// After a modifier, riders leave these off: "back tail", "front salad".
const DROPPED_ENDINGS: [&str; 3] = ["slide", "grind", "grab"];
const HALF_TURN: u32 = 180;
const MAX_SPIN: u32 = 2_340;

/// Shorthand that means nothing by itself, what it stands for, and where it does.
const SHORTHAND: [(&str, &str, Context); 13] = [
    ("flip", "kickflip", Context::ModifiedOrCombined),
    ("heel", "heelflip", Context::ModifiedOrCombined),
    ("bar", "barspin", Context::ModifiedOrCombined),
    ("big", "bigspin", Context::Modified),
    ("50", "50-50", Context::Modified),
    ("1", "180", Context::Sided),
    ("3", "360", Context::Sided),
    // On a skateboard a 5 may as well be a 5-0.
    ("5", "540", Context::SidedOffSkateboard),
    ("7", "720", Context::Sided),
    ("9", "900", Context::Sided),
    ("10", "1080", Context::Sided),
    ("12", "1260", Context::Sided),
    ("14", "1440", Context::Sided),
];

#[derive(Clone, Copy)]
enum Context {
    ModifiedOrCombined,
    Modified,
    Sided,
    SidedOffSkateboard,
}

/// It means something only to the [`Bases`] that gave it out.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct BaseId(u32);

impl BaseId {
    /// The ids count up from 0.
    pub fn position(self) -> usize {
        self.0 as usize
    }
}

#[derive(Default)]
pub struct Base {
    /// Its words, run together.
    pub key: String,
    /// For "tail", "tailslide" and "tailgrab", in the order of [`DROPPED_ENDINGS`].
    pub with_endings: Vec<BaseId>,
    pub spin: Option<Spin>,
    shorthand: Option<(BaseId, Context)>,
}

/// A base such as "900" or "cork720", which the catalogue need not have.
pub struct Spin {
    pub name: String,
    /// The catalogue's spins of that kind that are no larger, the largest first. Each comes with
    /// the sports that have it.
    pub taught_from: Vec<(BaseId, SportSet)>,
}

#[derive(Default)]
pub struct Bases {
    all: Vec<Base>,
    ids: HashMap<String, BaseId>,
    /// They are in order, so that one look-up tells whether any begins with a word.
    in_catalog: BTreeMap<String, SportSet>,
}

impl Bases {
    /// `in_catalog` has the key of each base in the catalogue, and the sports that have it.
    pub fn new(in_catalog: BTreeMap<String, SportSet>) -> Self {
        let mut bases = Self::default();
        for key in in_catalog.keys() {
            bases.add(key);
        }
        for ending in DROPPED_ENDINGS {
            for key in in_catalog.keys() {
                if let Some(stem) = key.strip_suffix(ending) {
                    let with_ending = bases.add(key);
                    bases.entry(stem).with_endings.push(with_ending);
                }
            }
        }
        for (short, full, context) in SHORTHAND {
            let full = bases.add(full);
            bases.entry(short).shorthand = Some((full, context));
        }

        let mut spins: Vec<_> = in_catalog
            .iter()
            .filter_map(|(key, sports)| Some((split_spin(key)?, key, *sports)))
            .collect();
        spins.sort_unstable_by_key(|&(spin, key, _)| Reverse((spin, key)));
        for ((kind, degrees), key, sports) in spins {
            let known = bases.add(key);
            bases.add_spins(kind, degrees, (known, sports));
        }
        Self { in_catalog, ..bases }
    }

    /// Lets every spin of this kind, from `smallest` up, be taught from the `known` one.
    fn add_spins(&mut self, kind: &str, smallest: u32, known: (BaseId, SportSet)) {
        for degrees in (smallest..=MAX_SPIN).step_by(HALF_TURN as usize) {
            let name = format!("{} {degrees}", capitalized(kind)).trim_start().to_owned();
            let base = self.entry(&format!("{kind}{degrees}"));
            base.spin.get_or_insert(Spin { name, taught_from: Vec::new() }).taught_from.push(known);
        }
    }

    fn add(&mut self, key: &str) -> BaseId {
        *self.ids.entry(key.to_owned()).or_insert_with(|| {
            self.all.push(Base { key: key.to_owned(), ..Base::default() });
            BaseId(self.all.len() as u32 - 1)
        })
    }

    #[expect(clippy::indexing_slicing, reason = "the id has just been found or made")]
    fn entry(&mut self, key: &str) -> &mut Base {
        let id = self.add(key);
        &mut self.all[id.position()]
    }

    pub fn id_of(&self, key: &str) -> Option<BaseId> {
        self.ids.get(key).copied()
    }

    pub fn get(&self, id: BaseId) -> Option<&Base> {
        self.all.get(id.position())
    }

    pub fn any_begins_with(&self, start: &str) -> bool {
        let mut from_start =
            self.in_catalog.range::<str, _>((Bound::Included(start), Bound::Unbounded));
        from_start.next().is_some_and(|(key, _)| key.starts_with(start))
    }

    /// The base itself, unless it is shorthand for another where it stands.
    pub fn in_full(
        &self,
        base: BaseId,
        modifiers: Modifiers,
        sport: Sport,
        is_combined: bool,
    ) -> BaseId {
        let Some((full, context)) = self.get(base).and_then(|it| it.shorthand) else { return base };
        let has_side = modifiers.side().is_some();
        let is_shorthand = match context {
            Context::ModifiedOrCombined => !modifiers.is_empty() || is_combined,
            Context::Modified => !modifiers.is_empty(),
            Context::Sided => has_side,
            Context::SidedOffSkateboard => has_side && sport != Sport::Skateboarding,
        };
        if is_shorthand { full } else { base }
    }
}

/// Reads "cork720" as a kind of spin and its degrees.
fn split_spin(key: &str) -> Option<(&str, u32)> {
    let (kind, digits) = key.split_at(key.find(|it: char| it.is_ascii_digit())?);
    let degrees: u32 = digits.parse().ok()?;
    let is_spin = degrees.is_multiple_of(HALF_TURN) && (HALF_TURN..=MAX_SPIN).contains(&degrees);
    is_spin.then_some((kind, degrees))
}

pub fn capitalized(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
