//! The whole catalogue at one moment. An update makes a new one that shares what did not change.

use std::{collections::HashSet, sync::Arc};

use tokio::task::block_in_place;

use super::{
    clip,
    events::DatedEvent,
    films::SearchableFilm,
    index::{Indexed, SearchIndex},
    knowledge::KnowledgeEntry,
    spots::SpotCatalog,
    tricks::TrickCatalog,
    twins::SpotChanges,
};
use crate::{
    domain::{Result, gazetteer},
    embedding::Embedder,
    records::catalog::{CatalogRecord, load_public, load_public_by_id},
    starter,
    store::{ChangedDocument, Store},
};

pub struct Snapshot {
    pub tricks: Arc<TrickCatalog>,
    pub spots: SpotCatalog,
    pub events: SearchIndex<DatedEvent>,
    pub films: SearchIndex<SearchableFilm>,
    pub knowledge: SearchIndex<KnowledgeEntry>,
}

impl Snapshot {
    pub(super) fn empty() -> Self {
        Self {
            tricks: Arc::new(TrickCatalog::new(SearchIndex::default())),
            spots: SpotCatalog::default(),
            events: SearchIndex::default(),
            films: SearchIndex::default(),
            knowledge: SearchIndex::default(),
        }
    }

    /// Reads every public record. The starter's knowledge is not in the store, but built in.
    pub async fn load(store: &Store) -> Result<Self> {
        let mut built_in = Vec::new();
        for (knowledge, position) in starter::knowledge()?.into_iter().zip(0..) {
            built_in.push(KnowledgeEntry::built_in(knowledge, position));
        }
        let mut snapshot = Self::empty();
        block_in_place(|| {
            gazetteer::load();
            snapshot.knowledge = snapshot.knowledge.updated(&[], built_in);
        });
        snapshot.refreshed(ChangeReader { store, changes: None }).await
    }

    /// Reads only the records that have changed.
    pub(super) async fn updated(
        &self,
        store: &Store,
        changes: &HashSet<ChangedDocument>,
    ) -> Result<Self> {
        self.refreshed(ChangeReader { store, changes: Some(changes) }).await
    }

    async fn refreshed(&self, reader: ChangeReader<'_>) -> Result<Self> {
        let tricks = match reader.changed_index(self.tricks.index(), clip::trick).await? {
            Some(index) => Arc::new(block_in_place(|| TrickCatalog::new(index))),
            None => self.tricks.clone(),
        };
        let event = |event| DatedEvent::new(clip::event(event));
        let film = |film| SearchableFilm::new(clip::film(film));
        let knowledge = |knowledge| KnowledgeEntry::imported(clip::knowledge(knowledge));
        Ok(Self {
            tricks,
            spots: self.refreshed_spots(&reader).await?,
            events: reader.refresh(&self.events, event).await?,
            films: reader.refresh(&self.films, film).await?,
            knowledge: reader.refresh(&self.knowledge, knowledge).await?,
        })
    }

    async fn refreshed_spots(&self, reader: &ChangeReader<'_>) -> Result<SpotCatalog> {
        let mut index = self.spots.index.clone();
        let mut twins = self.spots.twins.clone();
        if let Some(ChangedRecords { ids, records }) = reader.read_changed().await? {
            block_in_place(|| {
                let added = records.into_iter().map(clip::spot).collect();
                let stored = SpotChanges { removed_ids: ids, added };
                let shown = Arc::make_mut(&mut twins).apply(&index, stored);
                index = index.updated(&shown.removed_ids, shown.added);
            });
        }
        let history = reader.refresh(&self.spots.history, clip::spot_trick).await?;
        Ok(SpotCatalog { index, history, twins })
    }

    /// Knowledge comes first, because it is always searched by meaning and the others seldom are.
    pub(super) async fn embed_all(&self, embedder: &Embedder) {
        self.knowledge.embed_all(embedder).await;
        self.tricks.index().embed_all(embedder).await;
        self.films.embed_all(embedder).await;
    }

    /// The number of records of each kind.
    pub fn counts(&self) -> [(&'static str, usize); 5] {
        [
            ("spots", self.spots.index.count()),
            ("tricks", self.tricks.all().len()),
            ("events", self.events.count()),
            ("films", self.films.count()),
            ("knowledge", self.knowledge.count()),
        ]
    }
}

/// Brings indexes up to date from the store.
struct ChangeReader<'a> {
    store: &'a Store,
    /// With `None`, every record is read.
    changes: Option<&'a HashSet<ChangedDocument>>,
}

/// The ids of the records that have changed, and those of them that are now public.
struct ChangedRecords<S> {
    ids: Vec<String>,
    records: Vec<S>,
}

impl ChangeReader<'_> {
    async fn refresh<S: CatalogRecord, R: Indexed>(
        &self,
        index: &SearchIndex<R>,
        prepare: fn(S) -> R,
    ) -> Result<SearchIndex<R>> {
        Ok(self.changed_index(index, prepare).await?.unwrap_or_else(|| index.clone()))
    }

    /// Returns `None` if no record of this kind has changed. `prepare` makes a stored record into
    /// the form that is indexed.
    async fn changed_index<S: CatalogRecord, R: Indexed>(
        &self,
        index: &SearchIndex<R>,
        prepare: fn(S) -> R,
    ) -> Result<Option<SearchIndex<R>>> {
        let Some(ChangedRecords { ids, records }) = self.read_changed().await? else {
            return Ok(None);
        };
        let update = || index.updated(&ids, records.into_iter().map(prepare).collect());
        Ok(Some(block_in_place(update)))
    }

    async fn read_changed<S: CatalogRecord>(&self) -> Result<Option<ChangedRecords<S>>> {
        let mut changed_ids = Vec::new();
        for change in self.changes.into_iter().flatten() {
            if change.collection == S::COLLECTION.name() {
                changed_ids.push(change.id.clone());
            }
        }
        // A changed record that is no longer public does not come back, and so leaves the index.
        let records = match self.changes {
            None => load_public(self.store).await?,
            Some(_) if changed_ids.is_empty() => return Ok(None),
            Some(_) => load_public_by_id(self.store, &changed_ids).await?,
        };
        Ok(Some(ChangedRecords { ids: changed_ids, records }))
    }
}
