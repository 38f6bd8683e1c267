//! Decides whether two names are the same trick.
//!
//! They are if they fold to the same key, or if the catalogue reads both as one trick or variant:
//! "Tre Flip" and "360 Flip", or "back smith" and "bs smith grind". The same name in two sports is
//! two tricks.

use ahash::RandomState;

use super::ListItem;
use crate::{
    catalog::tricks::{Meanings, Reading, TrickCatalog},
    domain::{Digest, Sport, text::trick_key},
    records::rider::{StoredTrick, TrickWords},
};

/// What a trick's name stands for, as far as that is known. The default is no name's.
#[derive(Clone, Default)]
pub struct TrickIdentity {
    /// A call may hold thousands, so this is a digest of the name's [`trick_key`].
    key: [u8; 16],
    /// The sport that was given or recorded. It is never a guess.
    pub sport: Option<Sport>,
    /// The tricks and variants that the name could be. "Ollie" with no sport has several.
    pub meanings: Meanings,
}

impl TrickIdentity {
    pub fn of_name(catalog_tricks: &TrickCatalog, name: &str, sport: Option<Sport>) -> Self {
        Self::of_words(
            catalog_tricks,
            &TrickWords { name: name.into(), sport, trickipedia_id: None },
        )
    }

    pub fn of_item(catalog_tricks: &TrickCatalog, item: &ListItem) -> Self {
        Self::of_words(catalog_tricks, &item.words())
    }

    /// What is linked to a trick of the catalogue is that trick, whatever it is called.
    pub fn of_words(catalog_tricks: &TrickCatalog, words: &TrickWords) -> Self {
        let key = trick_key(&words.name);
        let linked = words.trickipedia_id.as_ref().and_then(|id| catalog_tricks.get(id));
        let meanings = match linked {
            Some(linked) => Meanings::from_iter([Reading::Trick(linked)]),
            None => catalog_tricks.meanings(&words.name, &key, words.sport),
        };
        let sport = linked.and_then(|trick| trick.sport).or(words.sport);
        Self { key: Digest::of(&[&key]).half(), sport, meanings }
    }

    /// What to store so that [`Self::of_words`] finds this trick again.
    pub fn to_stored(&self, name: &str) -> StoredTrick {
        let trickipedia_id = self.meanings.only_trick().map(|trick| trick.id.clone());
        StoredTrick { name: name.to_owned(), sport: self.evident_sport(), trickipedia_id }
    }

    /// This is not transitive: an Ollie with no sport is the same as the Ollie of each sport.
    pub fn is_same_as(&self, other: &Self) -> bool {
        if let (Some(sport), Some(other_sport)) = (self.sport, other.sport)
            && sport != other_sport
        {
            return false;
        }
        self.key == other.key || self.meanings.overlap(&other.meanings)
    }

    /// Whether the two are alike in every part, so that one can stand for both in a comparison.
    pub fn is_identical_to(&self, other: &Self) -> bool {
        (self.sport, self.key) == (other.sport, other.key)
            && self.meanings.are_identical_to(&other.meanings)
    }

    /// Two identities that are the same trick share at least one of these.
    pub fn hashes(&self, hasher: &RandomState) -> impl Iterator<Item = u64> {
        let of_meanings = self.meanings.iter().map(|meaning| hasher.hash_one(meaning));
        of_meanings.chain([hasher.hash_one(self.key)])
    }

    /// The recorded sport, or else the only one in which the catalogue has the name.
    pub fn evident_sport(&self) -> Option<Sport> {
        self.sport.or_else(|| self.meanings.only_sport())
    }

    pub fn may_be_in(&self, sport: Sport) -> bool {
        self.sport == Some(sport) || self.meanings.sports().contains(sport)
    }
}
