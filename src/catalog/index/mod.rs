//! An in-memory search index over records of one kind.
//!
//! Records are numbered in their default order, and each term lists the numbers of the records that
//! have it. A query is then a few operations on bit sets: counting its matches and finding the best
//! of them cost about the same for ten matches as for ten thousand.
//!
//! An index never changes. An update makes a new one that shares the large segment with the old,
//! and rebuilds only a small segment of recent changes.

mod dictionary;
mod fields;
mod matches;
mod query;
mod segment;
mod spelling;

use std::{collections::HashSet, sync::Arc};

use fixedbitset::FixedBitSet;

pub use fields::{IndexField, Indexed, IndexedFields, IndexedRecord, Standing};
pub use matches::Matches;
pub use query::{Alternative, FieldScores, Filter, IndexQuery, Pattern, QueryClause};

use segment::Segment;

/// The segments are merged once the changes amount to one part in this many of the large one.
const MERGE_RATIO: usize = 16;

pub struct SearchIndex<R> {
    base: Arc<Segment<R>>,
    /// The records of `base` that have not been changed or deleted since it was built.
    current_in_base: Arc<FixedBitSet>,
    recent: Arc<Segment<R>>,
    /// Records that one caller searches along with the others. See [`Self::including`].
    private: Option<Arc<Segment<R>>>,
}

impl<R> Clone for SearchIndex<R> {
    fn clone(&self) -> Self {
        Self {
            base: self.base.clone(),
            current_in_base: self.current_in_base.clone(),
            recent: self.recent.clone(),
            private: self.private.clone(),
        }
    }
}

impl<R: Indexed> Default for SearchIndex<R> {
    fn default() -> Self {
        Self::merged(Vec::new())
    }
}

impl<R: Indexed> SearchIndex<R> {
    fn merged(records: Vec<IndexedRecord<R>>) -> Self {
        let base = Segment::new(records);
        Self {
            current_in_base: Arc::new(base.all()),
            base: Arc::new(base),
            recent: Arc::new(Segment::new(Vec::new())),
            private: None,
        }
    }

    /// An index without the records in `removed_ids` and with `added`. This one answers as before.
    pub fn updated(&self, removed_ids: &[String], added: Vec<R>) -> Self {
        let mut current_in_base = FixedBitSet::clone(&self.current_in_base);
        for number in removed_ids.iter().filter_map(|id| self.base.number_of(id)) {
            current_in_base.remove(number);
        }
        let removed_ids: HashSet<&str> = removed_ids.iter().map(String::as_str).collect();
        let mut recent = self.recent.records().to_vec();
        recent.retain(|indexed| !removed_ids.contains(indexed.record.id()));
        recent.extend(added.into_iter().map(IndexedRecord::new));

        let change_count = recent.len() + current_in_base.count_zeroes(..);
        if change_count * MERGE_RATIO > current_in_base.len() {
            recent.extend(self.base.records_in(&current_in_base).cloned());
            return Self::merged(recent);
        }
        Self {
            base: self.base.clone(),
            current_in_base: Arc::new(current_in_base),
            recent: Arc::new(Segment::new(recent)),
            private: None,
        }
    }

    /// This index, with more records for [`Self::matches`] to find. It costs only what they do.
    pub fn including(&self, records: Vec<R>) -> Self {
        let segment = Segment::new(records.into_iter().map(IndexedRecord::new).collect());
        Self { private: Some(Arc::new(segment)), ..self.clone() }
    }

    pub fn count(&self) -> usize {
        self.current_in_base.count_ones(..) + self.recent.records().len()
    }

    /// Every record, in no particular order.
    pub fn records(&self) -> impl Iterator<Item = &IndexedRecord<R>> {
        self.base.records_in(&self.current_in_base).chain(self.recent.records())
    }

    pub fn get(&self, id: &str) -> Option<&Arc<R>> {
        let in_base = || {
            let number = self.base.number_of(id)?;
            self.base.records().get(number).filter(|_| self.current_in_base.contains(number))
        };
        let in_recent = || self.recent.records().get(self.recent.number_of(id)?);
        in_base().or_else(in_recent).map(|indexed| &indexed.record)
    }

    /// The first `limit` records that have exactly this term, in their default order.
    pub fn with_term(&self, field: IndexField, term: &str, limit: usize) -> Vec<&Arc<R>> {
        let mut in_base = self.base.with_term(field, term);
        in_base.intersect_with(&self.current_in_base);
        let in_recent = self.recent.with_term(field, term);

        let mut found: Vec<_> = self.base.records_in(&in_base).take(limit).collect();
        found.extend(self.recent.records_in(&in_recent).take(limit));
        found.sort_by_key(|indexed| indexed.rank(0));
        found.into_iter().take(limit).map(|indexed| &indexed.record).collect()
    }

    /// The records that match `query` and pass `filter`, each with its score.
    pub fn matches(&self, query: &IndexQuery, filter: &Filter<R>) -> Matches<'_, R> {
        let mut matches = Matches::default();
        matches.add_segment(&self.base, FixedBitSet::clone(&self.current_in_base), query, filter);
        for small in self.private.iter().chain([&self.recent]) {
            if !small.records().is_empty() {
                matches.add_segment(small, small.all(), query, filter);
            }
        }
        matches
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::{
        catalog::query::SearchText,
        domain::{
            page::{Pager, Paging},
            records::Spot,
        },
    };

    const NAMES: [&str; 4] = ["Mill Bowl", "Mill Ledge", "Quarry Bowl", "Old Quarry Mill"];

    fn spot(id: &str, name: &str) -> Spot {
        Spot { id: id.into(), name: name.into(), ..Spot::default() }
    }

    /// Every match, read three at a time through the cursor.
    fn ids_found(index: &SearchIndex<Spot>, text: &str) -> Vec<String> {
        let text = SearchText::parse(text);
        let mut paging = Paging { limit: Some(3), cursor: None };
        let mut ids = Vec::new();
        loop {
            let found = index.find(&text, &Filter::default());
            let page = found.matches.page_by_score(Pager::new(&paging, &()).unwrap());
            ids.extend(page.rows.values().map(|spot| spot.id.clone()));
            paging.cursor = page.rows.keys().last().map(|rank| page.cursor_after(*rank));
            if !page.has_more {
                assert_eq!(ids.len(), page.total);
                return ids;
            }
        }
    }

    #[test]
    fn an_index_that_was_updated_answers_like_one_built_afresh() {
        let mut random = fastrand::Rng::with_seed(7);
        let mut names = BTreeMap::new();
        let mut index = SearchIndex::default();
        for step in 0..400 {
            let id = random.usize(..120).to_string();
            let name = random.choice(NAMES).filter(|_| random.u8(..5) > 0);
            let added = Vec::from_iter(name.map(|name| spot(&id, name)));
            index = index.updated(std::slice::from_ref(&id), added);
            assert_eq!(index.get(&id).map(|spot| spot.name.as_str()), name);
            names.insert(id, name);

            if step % 20 == 19 {
                let spots = names.iter().filter_map(|(id, name)| Some(spot(id, (*name)?)));
                let fresh = SearchIndex::default().updated(&[], spots.collect());
                assert_eq!(index.count(), fresh.count());
                for text in ["mill", "quarry bowl", "quary"] {
                    assert_eq!(ids_found(&index, text), ids_found(&fresh, text));
                }
            }
        }
        assert!(ids_found(&index, "mill").len() > 50);
    }
}
