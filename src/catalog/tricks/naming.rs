//! Finds the tricks that a name means. A near miss is offered, but never taken.

use std::sync::Arc;

use ahash::HashMap;
use rapidfuzz::distance::osa;

use super::{
    TrickCatalog, fits_sport,
    grammar::{Forms, Meanings, Modifier, Reading},
    is_same_sport,
};
use crate::domain::{
    Candidate, Sport, SportSet, Vocabulary,
    records::Trick,
    text::{trick_key, words},
};

const MAX_TYPO_CANDIDATES: usize = 3;
/// The longest name of a trick that is looked for inside a sentence, in words.
const MAX_MENTION_WORDS: usize = 3;
/// A few other names help a question. Dozens would drown it.
const MAX_NAMES_PER_TRICK: usize = 3;
const MAX_SYNONYMS: usize = 24;

/// The names of a set of tricks, whole and split by the grammar.
pub(super) struct TrickNames {
    by_key: HashMap<String, Vec<Arc<Trick>>>,
    pub forms: Forms,
}

impl TrickNames {
    pub fn new(tricks: &[Arc<Trick>]) -> Self {
        Self { by_key: tricks_by_name(tricks), forms: Forms::new(tricks) }
    }

    fn with_key<'a>(
        &'a self,
        key: &str,
        sport: Option<Sport>,
    ) -> impl Iterator<Item = &'a Arc<Trick>> + use<'a> {
        let tricks = self.by_key.get(key).into_iter().flatten();
        tricks.filter(move |trick| fits_sport(trick, sport))
    }

    /// `key` is the name's `trick_key`.
    pub fn readings(&self, name: &str, key: &str, sport: Option<Sport>) -> Vec<Reading<'_>> {
        let (mut readings, other_sports) = self.look_up(key, sport);
        readings.extend(self.forms.read(name, other_sports));
        readings
    }

    /// The tricks that have this name or alias, and the sports that are left for the grammar.
    fn look_up(&self, key: &str, sport: Option<Sport>) -> (Vec<Reading<'_>>, SportSet) {
        let found: Vec<Reading> = self.with_key(key, sport).map(Reading::Trick).collect();
        // A plain trick costs only that look-up. But "front board" may be an alias in one sport,
        // and a variant in another.
        let is_plain = !Modifier::begins(key) && !key.starts_with(|it: char| it.is_ascii_digit());
        if !found.is_empty() && (sport.is_some() || is_plain) {
            return (found, SportSet::default());
        }
        let wanted = sport.map_or(SportSet::ALL, |sport| SportSet::of(&[sport]));
        let other_sports = wanted.without(found.iter().filter_map(Reading::sport).collect());
        (found, other_sports)
    }
}

/// Maps the key of each name and alias to the tricks that it names.
///
/// Within one sport, a trick's own name beats another trick's alias, and the first of two tricks
/// with the same name stands for both.
fn tricks_by_name(tricks: &[Arc<Trick>]) -> HashMap<String, Vec<Arc<Trick>>> {
    let names = tricks.iter().map(|trick| (&trick.name, trick));
    let aliases = tricks.iter().flat_map(|trick| trick.aliases.iter().map(move |it| (it, trick)));
    let mut by_name: HashMap<String, Vec<Arc<Trick>>> = HashMap::default();
    for (name, trick) in names.chain(aliases) {
        let key = trick_key(name);
        let takes_precedence = |earlier: &Arc<Trick>| {
            is_same_sport(earlier, trick) && {
                let earlier_key = trick_key(&earlier.name);
                earlier_key == key || earlier_key == trick_key(&trick.name)
            }
        };
        if !by_name.get(&key).is_some_and(|earlier| earlier.iter().any(takes_precedence)) {
            by_name.entry(key).or_default().push(trick.clone());
        }
    }
    by_name
}

impl TrickCatalog {
    /// The tricks and variants that this name means.
    pub fn readings(&self, name: &str, sport: Option<Sport>) -> Vec<Reading<'_>> {
        self.names.readings(name, &trick_key(name), sport)
    }

    /// Like [`Self::readings`], for a caller that keeps them. `key` is the name's `trick_key`.
    pub fn meanings(&self, name: &str, key: &str, sport: Option<Sport>) -> Meanings {
        let (found, other_sports) = self.names.look_up(key, sport);
        self.names.forms.meanings(name, other_sports, found)
    }

    pub fn reading_in<'a>(&'a self, meanings: &'a Meanings, sport: Sport) -> Option<Reading<'a>> {
        self.names.forms.reading_in(meanings, sport)
    }

    /// The name under which to store what was `written`. It keeps the side that was written.
    pub fn spelling(&self, reading: &Reading, written: &str) -> String {
        let trick = reading.catalog_trick().filter(|it| !it.name.eq_ignore_ascii_case(written));
        let with_side = trick.and_then(|trick| self.names.forms.name_with_side(trick, written));
        with_side.unwrap_or_else(|| reading.name().into_owned())
    }

    /// What has this id, or else this name, or else this slug.
    pub fn referred_to(&self, reference: &str, sport: Option<Sport>) -> Vec<Reading<'_>> {
        if let Some(trick) = self.get(reference) {
            return vec![Reading::Trick(trick)];
        }
        let mut readings = self.readings(reference, sport);
        if let Some((prefix, name)) = reference.split_once(':')
            && let Some(sport_of_variant) = Sport::parse(prefix)
        {
            readings = self.readings(name, Some(sport_of_variant));
        }
        if readings.iter().any(|reading| reading.catalog_trick().is_some()) {
            return readings;
        }
        let in_sport = self.all.iter().filter(|trick| fits_sport(trick, sport));
        let with_slug = in_sport.filter(|trick| trick.slug.as_deref() == Some(reference));
        let with_slug: Vec<Reading> = with_slug.map(Reading::Trick).collect();
        if with_slug.is_empty() { readings } else { with_slug }
    }

    /// The tricks whose name is one slip of the finger from `key`. It is cheap enough for any write.
    pub fn one_typo_from(&self, key: &str, sport: Option<Sport>) -> Vec<Candidate> {
        let mut tricks = Vec::new();
        for known in self.names.by_key.keys().filter(|known| is_one_typo_apart(known, key)) {
            tricks.extend(self.names.with_key(known, sport));
        }
        tricks.sort_by_key(|trick| (trick.sport, &trick.id));
        tricks.dedup_by_key(|trick| &trick.id);
        tricks.into_iter().take(MAX_TYPO_CANDIDATES).map(|trick| trick.candidate()).collect()
    }

    /// The other names of the tricks that `text` mentions. The embedding model knows no slang.
    pub fn synonyms_in(&self, text: &str) -> Vec<&str> {
        let words = words(text);
        let mut synonyms = Vec::new();
        for phrase in (1..=MAX_MENTION_WORDS).flat_map(|length| words.windows(length)) {
            let key = trick_key(&phrase.join(" "));
            if let Some(trick) = self.names.with_key(&key, None).next() {
                // The model reads English best, and names in other scripts would only distract it.
                let names = trick.names().filter(|name| name.is_ascii()).take(MAX_NAMES_PER_TRICK);
                synonyms.extend(names.filter(|name| trick_key(name) != key));
            }
        }
        synonyms.truncate(MAX_SYNONYMS);
        synonyms
    }
}

/// A different number or first letter makes a different trick, not a typo.
fn is_one_typo_apart(a: &str, b: &str) -> bool {
    let digits = |key: &str| key.chars().filter(char::is_ascii_digit).collect::<String>();
    a.len().abs_diff(b.len()) <= 1
        && a.chars().next() == b.chars().next()
        && osa::distance(a.chars(), b.chars()) == 1
        && digits(a) == digits(b)
}
