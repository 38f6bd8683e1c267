//! Splits one trick's name into its modifiers and its base, and finds the catalogue's trick that is
//! nearest to it.
//!
//! The catalogue's own names and aliases are split by the same rules. So the alias "Back Tail" also
//! gives "bs tail", and "Tre" gives "switch tre", with no list of either.

use std::{collections::BTreeSet, ops::Bound, sync::Arc};

use ahash::HashMap;

use super::modifiers::{Modifier, Modifiers};
use crate::domain::{Sport, records::Trick, text::trick_words};

/// After a modifier, riders leave these off: "back tail", "front salad".
const DROPPED_ENDINGS: [&str; 3] = ["slide", "grind", "grab"];
const HALF_TURN: u32 = 180;
const MAX_SPIN: u32 = 2_340;

/// One name of a catalogue trick, under its base's words run together.
struct Form {
    modifiers: Modifiers,
    trick: Arc<Trick>,
    is_alias: bool,
}

/// How a trick's own name splits.
struct OwnForm {
    modifiers: Modifiers,
    base_key: String,
    base_name: String,
}

#[derive(Default)]
pub struct Forms {
    by_base: HashMap<String, Vec<Form>>,
    /// They are in order, so that one look-up tells whether any begins with a word.
    bases: BTreeSet<String>,
    /// From "tail" to "tailslide" and "tailgrab", in the order of [`DROPPED_ENDINGS`].
    bases_by_stem: HashMap<String, Vec<String>>,
    /// From "cork" to each such spin that the catalogue has, largest first, with its base.
    spins_by_kind: HashMap<String, Vec<(u32, String)>>,
    by_trick_id: HashMap<String, OwnForm>,
}

/// One trick of a name. A combination has several.
pub struct Part<'a> {
    /// With `base_key`, these say which trick it is, however it was spelled.
    pub modifiers: Modifiers,
    pub base_key: String,
    pub base_name: String,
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

/// The words of a name, with the spellings of one word made the same.
pub fn normal_words(name: &str) -> Option<Vec<String>> {
    let mut words = trick_words(name)?;
    for word in &mut words {
        match word.strip_suffix('s').unwrap_or(word) {
            "shove" | "shuv" | "shuvit" | "shovit" => *word = "shoveit".into(),
            _ => {}
        }
    }
    words.dedup_by(|word, previous| previous == "shoveit" && matches!(word.as_str(), "it" | "its"));
    Some(words)
}

/// Each way to read `words` as modifiers and then something more, with the most modifiers first.
pub fn splits(words: &[String], sport: Sport) -> impl Iterator<Item = (Modifiers, &[String])> {
    let leading = words.iter().take_while(|word| Modifier::begins(word)).count();
    (0..=leading).rev().filter_map(move |count| {
        let (before, base) = words.split_at(count);
        let first = base.first()?;
        let is_misread = match before.last().map(String::as_str) {
            // A back flip is a somersault, and a backside flip is a kickflip.
            Some("back" | "front") => first.starts_with("flip"),
            Some("cab") => first.parse::<u32>().is_err(),
            _ => false,
        };
        Some((Modifiers::parse(before, sport).filter(|_| !is_misread)?, base))
    })
}

impl Forms {
    pub fn new(tricks: &[Arc<Trick>]) -> Self {
        let names = tricks.iter().map(|trick| (trick, &trick.name, false));
        let aliases =
            tricks.iter().flat_map(|trick| trick.aliases.iter().map(move |it| (trick, it, true)));

        let mut forms = Self::default();
        for (trick, name, is_alias) in names.chain(aliases) {
            let (Some(sport), Some(words)) = (trick.sport, normal_words(name)) else { continue };
            let Some((modifiers, base)) = splits(&words, sport).next() else { continue };
            let form = Form { modifiers, trick: trick.clone(), is_alias };
            forms.by_base.entry(base.concat()).or_default().push(form);
            if !is_alias {
                let base_name = name_of_base(name, base);
                let own = OwnForm { modifiers, base_key: base.concat(), base_name };
                forms.by_trick_id.insert(trick.id.clone(), own);
            }
        }
        forms.index_bases();
        forms
    }

    fn index_bases(&mut self) {
        self.bases = self.by_base.keys().cloned().collect();
        for ending in DROPPED_ENDINGS {
            for base in &self.bases {
                if let Some(stem) = base.strip_suffix(ending) {
                    self.bases_by_stem.entry(stem.into()).or_default().push(base.clone());
                }
            }
        }
        for base in &self.bases {
            if let Some((kind, degrees)) = split_spin(base) {
                self.spins_by_kind.entry(kind.into()).or_default().push((degrees, base.clone()));
            }
        }
        for spins in self.spins_by_kind.values_mut() {
            spins.sort_unstable_by(|a, b| b.cmp(a));
        }
    }

    /// Whether any name may begin with this word. Most names that are no trick fail here.
    pub fn may_begin_with(&self, word: &str) -> bool {
        let singular = word.strip_suffix('s').unwrap_or(word);
        let mut from_word =
            self.bases.range::<str, _>((Bound::Included(singular), Bound::Unbounded));
        from_word.next().is_some_and(|base| base.starts_with(singular))
            || Modifier::begins(word)
            || word.starts_with(|letter: char| letter.is_ascii_digit())
            || matches!(word, "flip" | "half" | "full")
    }

    /// The trick that has exactly these modifiers and this base.
    pub fn exactly(&self, modifiers: Modifiers, base: &str, sport: Sport) -> Option<&Arc<Trick>> {
        let form = self.nearest_form(modifiers, base, sport)?;
        (form.modifiers == modifiers).then_some(&form.trick)
    }

    /// `base` is the words after the modifiers, run together. Shorthand that means nothing by
    /// itself, such as "heel", is read only after a modifier or in a combination.
    pub fn part(
        &self,
        modifiers: Modifiers,
        base: &str,
        sport: Sport,
        is_combined: bool,
    ) -> Option<Part<'_>> {
        let is_modified = !modifiers.is_empty();
        let singular = base.strip_suffix('s');
        [base].into_iter().chain(singular).find_map(|base| {
            let base = match base {
                "flip" if is_modified || is_combined => "kickflip",
                "heel" if is_modified || is_combined => "heelflip",
                "bar" if is_modified || is_combined => "barspin",
                "big" if is_modified => "bigspin",
                "50" if is_modified => "50-50",
                _ if modifiers.side.is_some() => spin_in_full(base, sport).unwrap_or(base),
                _ => base,
            };
            let with_ending = || {
                let bases = self.bases_by_stem.get(base).filter(|_| is_modified)?;
                bases.iter().find_map(|base| self.known_part(modifiers, base, sport))
            };
            self.known_part(modifiers, base, sport)
                .or_else(with_ending)
                .or_else(|| self.other_spin(modifiers, base, sport))
        })
    }

    fn known_part(&self, written: Modifiers, base: &str, sport: Sport) -> Option<Part<'_>> {
        // An alias leads to a trick's own name, under which the catalogue may have more of the
        // modifiers: "switch 3 flip" is a switch "360 Flip", and that is the "Switch 360 Flip".
        let (modifiers, _, own) = self.under_own_name(written, base, sport)?;
        let (modifiers, nearest, own) = self.under_own_name(modifiers, &own.base_key, sport)?;
        Some(Part {
            modifiers,
            base_key: own.base_key.clone(),
            base_name: own.base_name.clone(),
            written_side: written.side,
            nearest,
            nearest_has_side: own.modifiers.side.is_some(),
            added: modifiers.without(own.modifiers),
            is_other_spin: false,
        })
    }

    /// The nearest trick, and the modifiers that the base of its own name needs to mean the same.
    fn under_own_name(
        &self,
        modifiers: Modifiers,
        base: &str,
        sport: Sport,
    ) -> Option<(Modifiers, &Arc<Trick>, &OwnForm)> {
        let form = self.nearest_form(modifiers, base, sport)?;
        let own = self.by_trick_id.get(&form.trick.id)?;
        Some((own.modifiers.with(modifiers.without(form.modifiers).iter()), &form.trick, own))
    }

    /// The form that has the most of these modifiers, and no other. An alias that two tricks share
    /// means neither.
    fn nearest_form(&self, modifiers: Modifiers, base: &str, sport: Sport) -> Option<&Form> {
        let fits = |it: &&Form| it.trick.sport == Some(sport) && modifiers.includes(it.modifiers);
        let mut fitting = self.by_base.get(base)?.iter().filter(fits);
        let closeness = |it: &&Form| (it.modifiers.iter().count(), it.modifiers.side.is_some());
        // Of several that are as close, the first has precedence.
        let nearest = fitting.clone().rev().max_by_key(closeness)?;
        let is_rival =
            |it: &Form| it.modifiers == nearest.modifiers && it.trick.name != nearest.trick.name;
        (!nearest.is_alias || !fitting.any(is_rival)).then_some(nearest)
    }

    /// A base such as "900" or "cork720", which is taught from the largest spin up to it.
    fn other_spin(&self, modifiers: Modifiers, base: &str, sport: Sport) -> Option<Part<'_>> {
        let (kind, degrees) = split_spin(base)?;
        let mut spins = self.spins_by_kind.get(kind)?.iter().filter(|(size, _)| *size <= degrees);
        let frontside = modifiers.with([Modifier::Frontside]);
        let nearest = spins.find_map(|(_, base)| {
            self.nearest_form(modifiers, base, sport)
                .or_else(|| self.nearest_form(frontside, base, sport))
        })?;
        Some(Part {
            modifiers,
            base_key: format!("{kind}{degrees}"),
            base_name: format!("{} {degrees}", capitalized(kind)).trim_start().to_owned(),
            written_side: modifiers.side,
            nearest: &nearest.trick,
            nearest_has_side: nearest.modifiers.side.is_some(),
            added: modifiers.without(nearest.modifiers),
            is_other_spin: true,
        })
    }
}

/// Reads "cork720" as a kind of spin and its degrees.
fn split_spin(base: &str) -> Option<(&str, u32)> {
    let (kind, digits) = base.split_at(base.find(|it: char| it.is_ascii_digit())?);
    let degrees: u32 = digits.parse().ok()?;
    let is_spin = degrees.is_multiple_of(HALF_TURN) && (HALF_TURN..=MAX_SPIN).contains(&degrees);
    is_spin.then_some((kind, degrees))
}

/// A spin may go by its hundreds, as in "back 3". On a skateboard a 5 may as well be a 5-0.
fn spin_in_full(hundreds: &str, sport: Sport) -> Option<&'static str> {
    const SPINS: [&str; 8] = ["180", "360", "540", "720", "900", "1080", "1260", "1440"];
    let spin = SPINS.into_iter().find(|it| it.get(..it.len() - 2) == Some(hundreds))?;
    (spin != "540" || sport != Sport::Skateboarding).then_some(spin)
}

/// The end of `name` that has the words of `base`, as the catalogue spells it.
fn name_of_base(name: &str, base: &[String]) -> String {
    let mut endings = name.match_indices(' ').filter_map(|(space, _)| name.get(space + 1..));
    let is_base = |ending: &&str| normal_words(ending).is_some_and(|words| words == base);
    match endings.find(is_base) {
        Some(ending) => ending.to_owned(),
        None if is_base(&name) => name.to_owned(),
        None => capitalized(&base.join(" ")),
    }
}

pub fn capitalized(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
