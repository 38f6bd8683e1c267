//! The whole catalogue at one moment. An update makes a new one that shares what did not change.

use std::{collections::HashSet, sync::Arc};

use tokio::task::block_in_place;

use super::{
    knowledge::Entry,
    shelf::{Indexed, Shelf},
    tricks::Tricks,
};
use crate::{
    domain::{
        Result,
        records::{Event, Film, Knowledge, Spot, SpotTrick},
    },
    starter,
    store::{Collection, Store, shapes::Shape},
};

pub struct Snapshot {
    pub spots: Shelf<Spot>,
    pub spot_tricks: Shelf<SpotTrick>,
    pub tricks: Arc<Tricks>,
    pub events: Shelf<Event>,
    pub films: Shelf<Film>,
    pub knowledge: Shelf<Entry>,
}

type Changed = HashSet<(Collection, String)>;

impl Snapshot {
    pub(super) fn empty() -> Result<Self> {
        Ok(Self {
            spots: Shelf::new()?,
            spot_tricks: Shelf::new()?,
            tricks: Arc::new(Tricks::new(Shelf::new()?)),
            events: Shelf::new()?,
            films: Shelf::new()?,
            knowledge: Shelf::new()?,
        })
    }

    pub(super) async fn load(store: &Store) -> Result<Self> {
        let mut empty = Self::empty()?;
        let built_in = starter::knowledge()?.into_iter().zip(0..).map(Entry::built_in).collect();
        empty.knowledge = block_in_place(|| empty.knowledge.updated(&[], built_in))?;
        empty.refreshed(store, None).await
    }

    pub(super) async fn updated(&self, store: &Store, changed: &Changed) -> Result<Self> {
        self.refreshed(store, Some(changed)).await
    }

    async fn refreshed(&self, store: &Store, changed: Option<&Changed>) -> Result<Self> {
        let source = Source { store, changed };
        let tricks = source.refresh(self.tricks.shelf(), |trick| trick).await?;
        let unchanged = tricks.is_same_as(self.tricks.shelf());
        Ok(Self {
            spots: source.refresh(&self.spots, |spot| spot).await?,
            spot_tricks: source.refresh(&self.spot_tricks, |entry| entry).await?,
            tricks: if unchanged { self.tricks.clone() } else { Arc::new(Tricks::new(tricks)) },
            events: source.refresh(&self.events, |event| event).await?,
            films: source.refresh(&self.films, |film| film).await?,
            knowledge: source.refresh::<Knowledge, _>(&self.knowledge, Entry::imported).await?,
        })
    }

    pub fn counts(&self) -> [(&'static str, usize); 5] {
        [
            ("spots", self.spots.count()),
            ("tricks", self.tricks.shelf().count()),
            ("events", self.events.count()),
            ("films", self.films.count()),
            ("knowledge", self.knowledge.count()),
        ]
    }
}

struct Source<'a> {
    store: &'a Store,
    /// `None` reads everything.
    changed: Option<&'a Changed>,
}

impl Source<'_> {
    async fn refresh<S: Shape, R: Indexed>(
        &self,
        shelf: &Shelf<R>,
        shelve: fn(S) -> R,
    ) -> Result<Shelf<R>> {
        let changed = self.changed.into_iter().flatten().filter(|it| it.0 == S::COLLECTION);
        let ids: Vec<_> = changed.map(|(_, id)| id.clone()).collect();
        let records = match self.changed {
            Some(_) => self.store.catalog_by_id(&ids).await?,
            None => self.store.catalog().await?,
        };
        block_in_place(|| shelf.updated(&ids, records.into_iter().map(shelve).collect()))
    }
}
