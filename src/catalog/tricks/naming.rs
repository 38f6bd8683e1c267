//! Finds the tricks that have exactly a given name. A near miss is offered, but never taken.

use std::{collections::HashMap, sync::Arc};

use rapidfuzz::distance::osa;

use super::{TrickCatalog, fits_sport, is_same_sport};
use crate::domain::{
    Candidate, Sport,
    records::Trick,
    text::{trick_key, words},
};

const MAX_TYPO_CANDIDATES: usize = 3;
/// The longest name of a trick that is looked for inside a sentence, in words.
const MAX_MENTION_WORDS: usize = 3;
/// A few other names help a question. Dozens would drown it.
const MAX_NAMES_PER_TRICK: usize = 3;
const MAX_SYNONYMS: usize = 24;

/// Maps the key of each name and alias to the tricks that it names.
///
/// Within one sport, a trick's own name beats another trick's alias, and the first of two tricks
/// with the same name stands for both.
pub(super) fn tricks_by_name(tricks: &[Arc<Trick>]) -> HashMap<String, Vec<Arc<Trick>>> {
    let names = tricks.iter().map(|trick| (&trick.name, trick));
    let aliases = tricks.iter().flat_map(|trick| trick.aliases.iter().map(move |it| (it, trick)));
    let mut by_name: HashMap<String, Vec<Arc<Trick>>> = HashMap::new();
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
    /// The tricks that have this name or alias.
    pub fn named(&self, name: &str, sport: Option<Sport>) -> Vec<&Arc<Trick>> {
        self.with_key(&trick_key(name), sport).collect()
    }

    /// Like [`Self::named`], for a name that has already been through `trick_key`.
    pub fn with_key<'a>(
        &'a self,
        key: &str,
        sport: Option<Sport>,
    ) -> impl Iterator<Item = &'a Arc<Trick>> + use<'a> {
        let tricks = self.by_name.get(key).into_iter().flatten();
        tricks.filter(move |trick| fits_sport(trick, sport))
    }

    /// The tricks that have this id, or else this name or alias, or else this slug.
    pub fn referred_to(&self, reference: &str, sport: Option<Sport>) -> Vec<&Arc<Trick>> {
        if let Some(trick) = self.get(reference) {
            return vec![trick];
        }
        let named = self.named(reference, sport);
        if !named.is_empty() {
            return named;
        }
        let in_sport = self.all.iter().filter(|trick| fits_sport(trick, sport));
        in_sport.filter(|trick| trick.slug.as_deref() == Some(reference)).collect()
    }

    /// The tricks whose name is one slip of the finger from `key`. It is cheap enough for any write.
    pub fn one_typo_from(&self, key: &str, sport: Option<Sport>) -> Vec<Candidate> {
        let mut tricks = Vec::new();
        for known in self.by_name.keys().filter(|known| is_one_typo_apart(known, key)) {
            tricks.extend(self.with_key(known, sport));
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
            if let Some(trick) = self.with_key(&key, None).next() {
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
