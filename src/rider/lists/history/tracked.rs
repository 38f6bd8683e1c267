//! Gathers the rows on a rider's own lists, and the items of their history, by the trick that they
//! are about. It is done afresh in each call, so no stored key goes stale when matching improves.

use std::collections::BTreeSet;

use ahash::{HashMap, HashMapExt, HashSet, RandomState};

use super::RiderTricks;
use crate::{
    catalog::tricks::TrickCatalog,
    domain::{Sport, TrickStatus},
    records::rider::{Landing, StoredTrick, TrickFields, TrickWords},
    rider::lists::{ItemLocation, ListItem, TrickIdentity},
};

/// One trick, over all the places where the rider has it.
#[derive(Clone)]
pub struct TrackedTrick<'a> {
    /// The id and name of its first row, or else of its first item of history.
    pub id: String,
    pub name: String,
    pub identity: TrickIdentity<'a>,
    pub rows: Vec<TrackedRow>,
    /// Positions in the history.
    pub(super) history: Vec<usize>,
}

#[derive(Clone)]
pub struct TrackedRow {
    pub id: String,
    pub list_id: String,
    pub is_public: bool,
    pub location: ItemLocation,
}

impl TrackedRow {
    pub fn of(item: &ListItem) -> Self {
        Self {
            id: item.id.to_string(),
            list_id: item.list.id().to_owned(),
            is_public: item.list.is_public(),
            location: item.location,
        }
    }
}

impl TrackedTrick<'_> {
    pub(super) fn to_stored(&self) -> StoredTrick {
        self.identity.to_stored(&self.name)
    }
}

/// Removing a row from a list makes this invalid.
#[derive(Default)]
pub struct TrackedTricks<'a> {
    tricks: Vec<TrackedTrick<'a>>,
    /// Comparing each trick with all the others would take quadratic time. A key's hash stands for
    /// it, which saves a copy of each name. Whatever is found here is compared in full.
    positions_by_hash: HashMap<u64, Vec<usize>>,
    hasher: RandomState,
}

impl<'a> TrackedTricks<'a> {
    /// The tricks of these rows, with none of their history.
    pub fn of_rows<'i>(
        catalog_tricks: &'a TrickCatalog,
        items: impl IntoIterator<Item = ListItem<'i>>,
    ) -> Self {
        let mut tracked = Self::default();
        for item in items {
            let identity = TrickIdentity::of_item(catalog_tricks, &item);
            tracked.find_or_add(&item.id, &item.name, identity).rows.push(TrackedRow::of(&item));
        }
        tracked
    }

    /// It has room for more, because a write would otherwise copy them all to add one.
    fn with_capacity(count: usize) -> Self {
        let positions_by_hash = HashMap::with_capacity(count);
        Self { tricks: Vec::with_capacity(count * 3 / 2), positions_by_hash, ..Self::default() }
    }

    pub fn iter(&self) -> impl Iterator<Item = &TrackedTrick<'a>> {
        self.tricks.iter()
    }

    pub fn into_tricks(self) -> Vec<TrackedTrick<'a>> {
        self.tricks
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut TrackedTrick<'a>> {
        self.tricks.iter_mut()
    }

    /// There are several if the identity has no sport, and the rider has the trick in two.
    pub fn matching(&self, identity: &TrickIdentity) -> Vec<&TrackedTrick<'a>> {
        let positions: BTreeSet<usize> = self.positions_of(identity).collect();
        positions.into_iter().filter_map(|position| self.tricks.get(position)).collect()
    }

    /// Every row that is this trick is among these, and perhaps a few that are not.
    pub fn rows_that_may_be(&self, identity: &TrickIdentity) -> HashSet<ItemLocation> {
        let tricks = self.sharing_a_key(identity).filter_map(|position| self.tricks.get(position));
        tricks.flat_map(|trick| &trick.rows).map(|row| row.location).collect()
    }

    pub fn with_row_at(&mut self, location: ItemLocation) -> Option<&mut TrackedTrick<'a>> {
        self.tricks.iter_mut().find(|trick| trick.rows.iter().any(|row| row.location == location))
    }

    /// The trick that has this identity. If there is none yet, it gets `id` and `name`.
    #[expect(clippy::indexing_slicing, reason = "the position has just been found or made")]
    pub fn find_or_add(
        &mut self,
        id: &str,
        name: &str,
        identity: TrickIdentity<'a>,
    ) -> &mut TrackedTrick<'a> {
        let position = self.position_for(id, name, identity);
        &mut self.tricks[position]
    }

    #[expect(clippy::indexing_slicing, reason = "the position has just been found")]
    fn position_for(&mut self, id: &str, name: &str, identity: TrickIdentity<'a>) -> usize {
        let Some(position) = self.positions_of(&identity).min() else {
            let position = self.tricks.len();
            self.index(&identity, position);
            let (id, name) = (id.to_owned(), name.to_owned());
            // Most tricks are on one list, and a growing vector would make room for four.
            let rows = Vec::with_capacity(1);
            self.tricks.push(TrackedTrick { id, name, identity, rows, history: Vec::new() });
            return position;
        };
        self.index(&identity, position);
        // From here on, an Ollie that had no sport no longer takes in the Ollie of every sport.
        if self.tricks[position].identity.sport.is_none() && identity.sport.is_some() {
            self.tricks[position].identity = identity;
        }
        position
    }

    /// The sports that the tricks evidently belong to, each once.
    pub fn sports(&self) -> Vec<Sport> {
        let mut sports: Vec<_> = self.iter().filter_map(|it| it.identity.evident_sport()).collect();
        sports.sort_unstable();
        sports.dedup();
        sports
    }

    /// They come in no order, and some more than once.
    fn positions_of(&self, identity: &TrickIdentity) -> impl Iterator<Item = usize> {
        self.sharing_a_key(identity).filter(|position| {
            self.tricks.get(*position).is_some_and(|trick| trick.identity.is_same_as(identity))
        })
    }

    fn sport_at(&self, position: usize) -> Option<Sport> {
        self.tricks.get(position)?.identity.sport
    }

    fn sharing_a_key(&self, identity: &TrickIdentity) -> impl Iterator<Item = usize> {
        let hashes = identity.lookup_keys().map(|key| self.hasher.hash_one(key));
        hashes.filter_map(|hash| self.positions_by_hash.get(&hash)).flatten().copied()
    }

    fn index(&mut self, identity: &TrickIdentity, position: usize) {
        for key in identity.lookup_keys() {
            let positions = self.positions_by_hash.entry(self.hasher.hash_one(key)).or_default();
            if !positions.contains(&position) {
                positions.push(position);
            }
        }
    }
}

impl RiderTricks {
    pub fn track<'a>(&self, catalog_tricks: &'a TrickCatalog) -> TrackedTricks<'a> {
        let count = self.lists.loaded_count().max(self.history.len());
        let mut tracked = TrackedTricks::with_capacity(count);
        // An item of history mostly repeats its row's words, which then need not be read again.
        // A trick that has got a sport since may no longer take them in.
        let mut seen: HashMap<TrickWords, (usize, Option<Sport>)> = HashMap::with_capacity(count);
        let mut position_for = |tracked: &mut TrackedTricks<'a>, id: &str, words| {
            if let Some(&(position, sport)) = seen.get(&words)
                && tracked.sport_at(position) == sport
            {
                return position;
            }
            let identity = TrickIdentity::of_words(catalog_tricks, &words);
            let position = tracked.position_for(id, &words.name, identity);
            seen.insert(words, (position, tracked.sport_at(position)));
            position
        };

        for item in self.lists.own_items() {
            let position = position_for(&mut tracked, &item.id, item.words());
            if let Some(trick) = tracked.tricks.get_mut(position) {
                trick.rows.push(TrackedRow::of(&item));
            }
        }
        for (index, item) in self.history.iter().enumerate().filter(|(_, item)| item.exists()) {
            let position = position_for(&mut tracked, item.id(), item.words());
            if let Some(trick) = tracked.tricks.get_mut(position) {
                trick.history.push(index);
            }
        }
        tracked
    }

    /// Each of the trick's rows, with its fields as they are now.
    pub fn rows_of<'s>(
        &'s self,
        trick: &'s TrackedTrick,
    ) -> impl Iterator<Item = (&'s TrackedRow, TrickFields<'s>)> {
        trick.rows.iter().filter_map(|row| Some((row, self.lists.fields_at(row.location)?)))
    }

    /// The furthest status of the trick's rows, or `None` if it is on no list.
    pub fn listed_status(&self, trick: &TrackedTrick) -> Option<TrickStatus> {
        self.rows_of(trick).map(|(_, fields)| fields.status()).max()
    }

    /// Earliest first, each with its position in the history. On one day, what the rider stated
    /// comes before a session.
    pub fn landings_of(&self, trick: &TrackedTrick) -> Vec<(usize, Landing)> {
        let landing_at =
            |&position: &usize| Some((position, self.history.get(position)?.landing()?));
        let mut landings: Vec<(usize, Landing)> =
            trick.history.iter().filter_map(landing_at).collect();
        landings.sort_by_key(|(_, landing)| (landing.date.first_day(), !landing.is_stated()));
        landings
    }

    pub fn first_landing(&self, trick: &TrackedTrick) -> Option<Landing> {
        let mut landings = self.landings_of(trick).into_iter().map(|(_, landing)| landing);
        let mut first = landings.next()?;
        // A tick seldom says where, and that day's session usually does.
        if first.spot.is_none() && first.date.instant().is_some() {
            let mut same_day = landings.filter(|it| it.date.first_day() == first.date.first_day());
            first.spot = same_day.find_map(|landing| landing.spot);
        }
        Some(first)
    }
}
