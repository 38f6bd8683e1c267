//! Finds the catalogue's trick that is nearest to some modifiers and a base.
//!
//! The catalogue's own names and aliases are split by the same rules as a rider's. So the alias
//! "Back Tail" also gives "bs tail", and "Tre" gives "switch tre", with no list of either.

use std::{cmp::Reverse, collections::BTreeMap, sync::Arc};

use ahash::HashMap;
use compact_str::CompactString;

use super::{
    bases::{BaseId, Bases, capitalized},
    modifiers::{Modifier, Modifiers},
    words::{analysed, normal_words, splits},
};
use crate::domain::{Sport, SportSet, Vocabulary, records::Trick};

/// One name of a catalogue trick.
struct Form {
    modifiers: Modifiers,
    trick: Arc<Trick>,
    is_alias: bool,
    /// An alias that two tricks share means neither.
    is_shared_alias: bool,
    own: Option<Arc<OwnForm>>,
}

/// How a trick's own name splits.
struct OwnForm {
    modifiers: Modifiers,
    base: BaseId,
    base_name: String,
}

pub struct Forms {
    pub(super) bases: Bases,
    /// By [`slot_of`] their base and sport. Those with the most modifiers come first.
    slots: Vec<Box<[Form]>>,
}

/// One name may be looked up hundreds of times, so this spares each of those a hash.
fn slot_of(base: BaseId, sport: Sport) -> usize {
    base.position() * Sport::TERMS.len() + sport as usize
}

/// One trick of a name. A combination has several.
pub struct Part<'a> {
    /// With `base`, these say which trick it is, however it was spelled.
    pub modifiers: Modifiers,
    pub base: BaseId,
    pub base_name: &'a str,
    /// The side that was written, which may be one that the catalogue takes for granted.
    pub written_side: Option<Modifier>,
    /// The catalogue's nearest trick.
    pub nearest: &'a Arc<Trick>,
    pub nearest_has_side: bool,
    /// The modifiers that `nearest` lacks.
    pub added: Modifiers,
    /// It is a spin that the catalogue lacks, and `nearest` is a smaller one or has another side.
    pub is_other_spin: bool,
}

impl Part<'_> {
    pub fn is_in_catalog(&self) -> bool {
        self.added.is_empty() && !self.is_other_spin
    }
}

/// A name or an alias of the catalogue, as modifiers and the words of a base.
struct SplitName<'a> {
    trick: &'a Arc<Trick>,
    sport: Sport,
    modifiers: Modifiers,
    base: Vec<CompactString>,
    is_alias: bool,
}

impl<'a> SplitName<'a> {
    fn new(trick: &'a Arc<Trick>, name: &str, is_alias: bool) -> Option<Self> {
        let sport = trick.sport?;
        let words = analysed(&normal_words(name)?);
        let split = splits(&words).find(|split| split.sports.contains(sport))?;
        let base = split.after.iter().map(|word| word.text.clone()).collect();
        Some(Self { trick, sport, modifiers: split.modifiers, base, is_alias })
    }
}

impl Forms {
    pub fn new(tricks: &[Arc<Trick>]) -> Self {
        let mut names: Vec<SplitName> =
            tricks.iter().filter_map(|trick| SplitName::new(trick, &trick.name, false)).collect();
        for trick in tricks {
            names.extend(trick.aliases.iter().filter_map(|it| SplitName::new(trick, it, true)));
        }
        let mut sports_by_key: BTreeMap<String, SportSet> = BTreeMap::new();
        for name in &names {
            let sports = sports_by_key.entry(name.base.concat()).or_default();
            *sports = sports.with(name.sport);
        }
        let bases = Bases::new(sports_by_key);

        let mut own_forms: HashMap<&str, Arc<OwnForm>> = HashMap::default();
        let mut by_slot: HashMap<usize, Vec<Form>> = HashMap::default();
        for SplitName { trick, sport, modifiers, base: words, is_alias } in names {
            let Some(base) = bases.id_of(&words.concat()) else { continue };
            if !is_alias {
                let base_name = name_of_base(&trick.name, &words);
                own_forms.insert(&trick.id, Arc::new(OwnForm { modifiers, base, base_name }));
            }
            let own = own_forms.get(trick.id.as_str()).cloned();
            let forms = by_slot.entry(slot_of(base, sport)).or_default();
            // Of several with the same modifiers, the first has precedence. Names precede aliases.
            match forms.iter_mut().find(|first| first.modifiers == modifiers) {
                Some(first) if first.trick.name != trick.name => {
                    first.is_shared_alias = first.is_alias;
                }
                Some(_) => {}
                None => {
                    let trick = trick.clone();
                    forms.push(Form { modifiers, trick, is_alias, is_shared_alias: false, own });
                }
            }
        }
        for forms in by_slot.values_mut() {
            forms.sort_by_key(|it| Reverse((it.modifiers.count(), it.modifiers.side().is_some())));
        }
        let last_slot = by_slot.keys().copied().max().unwrap_or(0);
        let slots = (0..=last_slot).map(|slot| by_slot.remove(&slot).unwrap_or_default().into());
        Self { bases, slots: slots.collect() }
    }

    /// The trick that has exactly these modifiers and this base.
    pub fn exactly(&self, modifiers: Modifiers, base: &str, sport: Sport) -> Option<&Arc<Trick>> {
        let form = self.nearest_form(modifiers, self.bases.id_of(base)?, sport)?;
        (form.modifiers == modifiers).then_some(&form.trick)
    }

    pub(super) fn part(&self, written: Modifiers, base: BaseId, sport: Sport) -> Option<Part<'_>> {
        let with_ending = || {
            let bases = &self.bases.get(base).filter(|_| !written.is_empty())?.with_endings;
            bases.iter().find_map(|base| self.known_part(written, *base, sport))
        };
        self.known_part(written, base, sport)
            .or_else(with_ending)
            .or_else(|| self.other_spin(written, base, sport))
    }

    fn known_part(&self, written: Modifiers, base: BaseId, sport: Sport) -> Option<Part<'_>> {
        // An alias leads to a trick's own name, under which the catalogue may have more of the
        // modifiers: "switch 3 flip" is a switch "360 Flip", and that is the "Switch 360 Flip".
        let (modifiers, _, own) = self.under_own_name(written, base, sport)?;
        let (modifiers, nearest, own) = self.under_own_name(modifiers, own.base, sport)?;
        Some(Part {
            modifiers,
            base: own.base,
            base_name: &own.base_name,
            written_side: written.side(),
            nearest,
            nearest_has_side: own.modifiers.side().is_some(),
            added: modifiers.without(own.modifiers),
            is_other_spin: false,
        })
    }

    /// The nearest trick, and the modifiers that the base of its own name needs to mean the same.
    fn under_own_name(
        &self,
        modifiers: Modifiers,
        base: BaseId,
        sport: Sport,
    ) -> Option<(Modifiers, &Arc<Trick>, &OwnForm)> {
        let form = self.nearest_form(modifiers, base, sport)?;
        let own = form.own.as_deref()?;
        Some((own.modifiers.with(modifiers.without(form.modifiers)), &form.trick, own))
    }

    /// The form that has the most of these modifiers, and no other.
    fn nearest_form(&self, modifiers: Modifiers, base: BaseId, sport: Sport) -> Option<&Form> {
        let forms = self.slots.get(slot_of(base, sport))?;
        let nearest = forms.iter().find(|form| modifiers.includes(form.modifiers))?;
        (!nearest.is_shared_alias).then_some(nearest)
    }

    /// A spin is taught from the largest one up to it.
    fn other_spin(&self, modifiers: Modifiers, base: BaseId, sport: Sport) -> Option<Part<'_>> {
        let spin = self.bases.get(base)?.spin.as_ref()?;
        let frontside = modifiers.with(Modifier::Frontside);
        let mut in_sport = spin.taught_from.iter().filter(|(_, sports)| sports.contains(sport));
        let nearest = in_sport.find_map(|(smaller, _)| {
            self.nearest_form(modifiers, *smaller, sport)
                .or_else(|| self.nearest_form(frontside, *smaller, sport))
        })?;
        Some(Part {
            modifiers,
            base,
            base_name: &spin.name,
            written_side: modifiers.side(),
            nearest: &nearest.trick,
            nearest_has_side: nearest.modifiers.side().is_some(),
            added: modifiers.without(nearest.modifiers),
            is_other_spin: true,
        })
    }
}

/// The end of `name` that has the words of `base`, as the catalogue spells it.
fn name_of_base(name: &str, base: &[CompactString]) -> String {
    let mut endings = name.match_indices(' ').filter_map(|(space, _)| name.get(space + 1..));
    let is_base = |ending: &&str| normal_words(ending).is_some_and(|words| words == base);
    match endings.find(is_base) {
        Some(ending) => ending.to_owned(),
        None if is_base(&name) => name.to_owned(),
        None => capitalized(&base.join(" ")),
    }
}
