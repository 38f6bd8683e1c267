//! Decides whether two names are the same trick.
//!
//! They are if they fold to the same key, or if the catalogue reads both as one trick or variant:
//! "Tre Flip" and "360 Flip", or "back smith" and "bs smith grind". The same name in two sports is
//! two tricks.

use super::ListItem;
use crate::{
    catalog::tricks::{Reading, TrickCatalog},
    domain::{Digest, Sport, text::trick_key},
    records::rider::{StoredTrick, TrickWords},
};

/// A call may hold thousands of keys, so a longer one is kept as a hash.
const MAX_KEY_BYTES: usize = 48;

/// What a trick's name stands for, as far as that is known.
#[derive(Clone)]
pub struct TrickIdentity<'a> {
    /// It is the same for two names exactly when their [`trick_key`] is.
    key: String,
    /// The sport that was given or recorded. It is never a guess.
    pub sport: Option<Sport>,
    /// The tricks and variants that the name could be. "Ollie" with no sport has several.
    pub catalog_matches: Vec<Reading<'a>>,
}

impl<'a> TrickIdentity<'a> {
    pub fn of_name(catalog_tricks: &'a TrickCatalog, name: &str, sport: Option<Sport>) -> Self {
        let key = trick_key(name);
        let catalog_matches = catalog_tricks.readings_with_key(name, &key, sport);
        Self { key: shortened(key), sport, catalog_matches }
    }

    /// An item that is linked to a trick of the catalogue is that trick, whatever it is called.
    pub fn of_item(catalog_tricks: &'a TrickCatalog, item: &ListItem) -> Self {
        Self::of_words(catalog_tricks, &item.words())
    }

    pub fn of_words(catalog_tricks: &'a TrickCatalog, words: &TrickWords) -> Self {
        Self::of_record(catalog_tricks, &words.name, words.sport, words.trickipedia_id.as_deref())
    }

    pub fn of_stored(catalog_tricks: &'a TrickCatalog, trick: &StoredTrick) -> Self {
        Self::of_record(catalog_tricks, &trick.name, trick.sport, trick.trickipedia_id.as_deref())
    }

    fn of_record(
        catalog_tricks: &'a TrickCatalog,
        name: &str,
        sport: Option<Sport>,
        trickipedia_id: Option<&str>,
    ) -> Self {
        match trickipedia_id.and_then(|id| catalog_tricks.get(id)) {
            Some(linked) => Self {
                key: shortened(trick_key(name)),
                sport: linked.sport.or(sport),
                catalog_matches: vec![Reading::Trick(linked)],
            },
            None => Self::of_name(catalog_tricks, name, sport),
        }
    }

    /// What to store so that [`Self::of_stored`] finds this trick again.
    pub fn to_stored(&self, name: &str) -> StoredTrick {
        let trickipedia_id = match self.catalog_matches.as_slice() {
            [only] => only.catalog_trick().map(|trick| trick.id.clone()),
            _ => None,
        };
        StoredTrick { name: name.to_owned(), sport: self.evident_sport(), trickipedia_id }
    }

    /// This is not transitive: an Ollie with no sport is the same as the Ollie of each sport.
    pub fn is_same_as(&self, other: &Self) -> bool {
        if let (Some(sport), Some(other_sport)) = (self.sport, other.sport)
            && sport != other_sport
        {
            return false;
        }
        self.key == other.key || self.catalog_matches.iter().any(|trick| other.may_be(trick))
    }

    /// Whether the two are alike in every part, so that one can stand for both in a comparison.
    pub fn is_identical_to(&self, other: &Self) -> bool {
        self.sport == other.sport && self.lookup_keys().eq(other.lookup_keys())
    }

    /// Two identities that are the same trick share at least one of these.
    pub fn lookup_keys(&self) -> impl Iterator<Item = &str> {
        let catalog_ids = self.catalog_matches.iter().map(Reading::id);
        catalog_ids.chain([self.key.as_str()])
    }

    /// The recorded sport, or else the only one in which the catalogue has the name.
    pub fn evident_sport(&self) -> Option<Sport> {
        if self.sport.is_some() {
            return self.sport;
        }
        let first_sport = self.catalog_matches.first()?.sport();
        let all_agree = self.catalog_matches.iter().all(|trick| trick.sport() == first_sport);
        if all_agree { first_sport } else { None }
    }

    pub fn may_be_in(&self, sport: Sport) -> bool {
        let sport = Some(sport);
        self.sport == sport || self.catalog_matches.iter().any(|trick| trick.sport() == sport)
    }

    fn may_be(&self, trick: &Reading) -> bool {
        self.catalog_matches.iter().any(|matched| matched.id() == trick.id())
    }
}

/// No key has both a space and a letter or digit, so no name can pass for another's hash.
fn shortened(key: String) -> String {
    if key.len() > MAX_KEY_BYTES { Digest::of(&[&key]).hex(12) + " " } else { key }
}
