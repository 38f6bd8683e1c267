//! The rows on a rider's own lists, and the items of their history, by the trick that they are
//! about. They are gathered afresh in each call, so no stored key goes stale when matching improves.

use std::{borrow::Cow, collections::BTreeSet};

use ahash::{HashMap, HashMapExt, HashSet};
use compact_str::CompactString;
use smallvec::SmallVec;

use crate::{
    catalog::tricks::TrickCatalog,
    domain::{Sport, SportSet},
    records::rider::{StoredTrick, TrickWords},
    rider::lists::{IdentityIndex, ItemLocation, ListItem, TrickIdentity},
};

/// One trick, over all the places where the rider has it. A call may hold thousands, so what is
/// usual for one fits without a further allocation.
#[derive(Clone, Default)]
pub struct TrackedTrick {
    /// The id and name of its first row, or else of its first item of history.
    pub id: CompactString,
    pub name: CompactString,
    pub identity: TrickIdentity,
    pub rows: SmallVec<[TrackedRow; 1]>,
    /// Positions in the history.
    pub(super) history: SmallVec<[usize; 2]>,
    /// The hash of the words that `identity` was read from.
    words_hash: u64,
}

#[derive(Clone)]
pub struct TrackedRow {
    pub id: CompactString,
    pub list_id: CompactString,
    pub is_public: bool,
    pub location: ItemLocation,
}

impl TrackedRow {
    pub fn of(item: &ListItem) -> Self {
        Self {
            id: item.id.clone(),
            list_id: item.list.id().into(),
            is_public: item.list.is_public(),
            location: item.location,
        }
    }
}

impl TrackedTrick {
    pub(super) fn to_stored(&self) -> StoredTrick {
        self.identity.to_stored(&self.name)
    }
}

/// Removing a row from a list makes this invalid.
#[derive(Default)]
pub struct TrackedTricks {
    tricks: Vec<TrackedTrick>,
    index: IdentityIndex,
    /// The history and the diary mostly repeat a row's words, which then need not be read again.
    position_by_words_hash: HashMap<u64, usize>,
    other_spellings: HashMap<u64, OtherSpelling>,
}

/// Words that have joined a trick whose identity was read from other words.
struct OtherSpelling {
    words: TrickWords<'static>,
    position: usize,
    /// They are that trick only as long as its `words_hash` is this.
    joined: u64,
}

impl TrackedTricks {
    /// The tricks of these rows, with none of their history.
    pub fn of_rows<'i>(
        catalog_tricks: &TrickCatalog,
        items: impl IntoIterator<Item = ListItem<'i>>,
    ) -> Self {
        let mut tracked = Self::default();
        for item in items {
            tracked.add_row(catalog_tricks, &item);
        }
        tracked
    }

    /// It has room for more, because a write would otherwise copy them all to add one.
    pub(super) fn with_capacity(count: usize) -> Self {
        Self {
            tricks: Vec::with_capacity(count * 2),
            index: IdentityIndex::with_capacity(count),
            position_by_words_hash: HashMap::with_capacity(count),
            other_spellings: HashMap::new(),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &TrackedTrick> {
        self.tricks.iter()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut TrackedTrick> {
        self.tricks.iter_mut()
    }

    pub fn get(&self, position: usize) -> Option<&TrackedTrick> {
        self.tricks.get(position)
    }

    pub(super) fn get_mut(&mut self, position: usize) -> Option<&mut TrackedTrick> {
        self.tricks.get_mut(position)
    }

    /// There are several if the identity has no sport, and the rider has the trick in two.
    pub fn matching(&self, identity: &TrickIdentity) -> Vec<&TrackedTrick> {
        let positions: BTreeSet<usize> = self.positions_of(identity).collect();
        positions.into_iter().filter_map(|position| self.get(position)).collect()
    }

    /// Every row that is this trick is among these, and perhaps a few that are not.
    pub fn rows_that_may_be(&self, identity: &TrickIdentity) -> HashSet<ItemLocation> {
        let tricks = self.sharing_a_key(identity).filter_map(|position| self.get(position));
        tricks.flat_map(|trick| &trick.rows).map(|row| row.location).collect()
    }

    pub fn with_row_at(&mut self, location: ItemLocation) -> Option<&mut TrackedTrick> {
        self.tricks.iter_mut().find(|trick| trick.rows.iter().any(|row| row.location == location))
    }

    /// Like [`TrickIdentity::of_words`], and far cheaper for words that are known here.
    pub fn identify(
        &self,
        catalog_tricks: &TrickCatalog,
        words: &TrickWords,
    ) -> Cow<'_, TrickIdentity> {
        match self.read_from(words, self.index.hash_of(words)) {
            Some((_, trick)) => Cow::Borrowed(&trick.identity),
            None => Cow::Owned(TrickIdentity::of_words(catalog_tricks, words)),
        }
    }

    /// Returns the position of the row's trick.
    pub(super) fn add_row(&mut self, catalog_tricks: &TrickCatalog, item: &ListItem) -> usize {
        let position = self.position_for(catalog_tricks, &item.id, &item.words());
        if let Some(trick) = self.get_mut(position) {
            trick.rows.push(TrackedRow::of(item));
        }
        position
    }

    /// The trick that these words mean. If there is none yet, it gets `id`.
    #[expect(clippy::indexing_slicing, reason = "the position has just been found or made")]
    pub fn find_or_add(
        &mut self,
        catalog_tricks: &TrickCatalog,
        id: &str,
        words: &TrickWords,
    ) -> &mut TrackedTrick {
        let position = self.position_for(catalog_tricks, id, words);
        &mut self.tricks[position]
    }

    /// Like [`Self::find_or_add`]. The position is the trick's in [`Self::iter`], and stays so.
    pub fn position_for(
        &mut self,
        catalog_tricks: &TrickCatalog,
        id: &str,
        words: &TrickWords,
    ) -> usize {
        let words_hash = self.index.hash_of(words);
        if let Some((position, _)) = self.read_from(words, words_hash) {
            return position;
        }
        if let Some(other) = self.other_spellings.get(&words_hash)
            && other.words == *words
            && self.get(other.position).is_some_and(|trick| trick.words_hash == other.joined)
        {
            return other.position;
        }
        let identity = TrickIdentity::of_words(catalog_tricks, words);
        let position = self.positions_of(&identity).min().unwrap_or(self.tricks.len());
        self.index.insert(&identity, position);

        match self.tricks.get_mut(position) {
            None => self.tricks.push(TrackedTrick {
                id: id.into(),
                name: (*words.name).into(),
                identity,
                words_hash,
                ..TrackedTrick::default()
            }),
            // From here on, an Ollie that had no sport no longer takes in the Ollie of every sport.
            Some(trick) if trick.identity.sport.is_none() && identity.sport.is_some() => {
                trick.identity = identity;
                trick.words_hash = words_hash;
            }
            Some(trick) => {
                let (words, joined) = (words.to_static(), trick.words_hash);
                self.other_spellings.insert(words_hash, OtherSpelling { words, position, joined });
                return position;
            }
        }
        self.position_by_words_hash.insert(words_hash, position);
        position
    }

    /// The sports that the tricks evidently belong to, each once.
    pub fn sports(&self) -> Vec<Sport> {
        let sports = self.iter().filter_map(|trick| trick.identity.evident_sport());
        SportSet::from_iter(sports).iter().collect()
    }

    /// They come in no order, and some more than once.
    pub(super) fn positions_of(&self, identity: &TrickIdentity) -> impl Iterator<Item = usize> {
        self.sharing_a_key(identity).filter(|position| {
            self.get(*position).is_some_and(|trick| trick.identity.is_same_as(identity))
        })
    }

    /// The tricks that have taken in something which may be this identity.
    pub(super) fn sharing_a_key(&self, identity: &TrickIdentity) -> impl Iterator<Item = usize> {
        self.index.candidates(identity)
    }

    /// The trick whose identity was read from these very words.
    fn read_from(&self, words: &TrickWords, words_hash: u64) -> Option<(usize, &TrackedTrick)> {
        let position = *self.position_by_words_hash.get(&words_hash)?;
        let trick = self.get(position)?;
        (trick.words_hash == words_hash && trick.name == *words.name).then_some((position, trick))
    }
}
