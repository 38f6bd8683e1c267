//! The result of a query: the matching records, grouped by score.

use std::cmp::Reverse;

use fixedbitset::FixedBitSet;

use super::{
    Filter, IndexQuery, Indexed, IndexedRecord, QueryClause, query::SetsByScore, segment::Segment,
};
use crate::domain::{
    Direction,
    page::{Page, Pager, Rank},
};

pub struct Matches<'a, R> {
    /// The highest score comes first, and no group is empty.
    groups: Vec<ScoreGroup<'a, R>>,
}

/// The records of one segment that have the same score.
struct ScoreGroup<'a, R> {
    score: u32,
    segment: &'a Segment<R>,
    numbers: FixedBitSet,
}

impl<R> Default for Matches<'_, R> {
    fn default() -> Self {
        Self { groups: Vec::new() }
    }
}

impl<'a, R: Indexed> Matches<'a, R> {
    /// Adds those of a segment's `candidates` that match.
    pub(super) fn add_segment(
        &mut self,
        segment: &'a Segment<R>,
        mut candidates: FixedBitSet,
        query: &IndexQuery,
        filter: &Filter<R>,
    ) {
        let evaluate = |clauses: &[QueryClause]| -> Vec<SetsByScore> {
            clauses.iter().map(|clause| clause.evaluate(segment)).collect()
        };
        let required = evaluate(&query.required);
        let sufficient = evaluate(&query.sufficient);

        let is_any_of = required.is_empty() && !sufficient.is_empty();
        let mut matching = if is_any_of { segment.none() } else { segment.all() };
        for clause in &required {
            matching.intersect_with(&union(clause, segment));
        }
        for clause in &sufficient {
            matching.union_with(&union(clause, segment));
        }
        candidates.intersect_with(&matching);
        filter.apply(segment, &mut candidates);
        if candidates.is_clear() {
            return;
        }

        let mut groups = SetsByScore::from([(0, candidates)]);
        for clause in required.iter().chain(&sufficient).chain(&evaluate(&query.optional)) {
            groups = add_scores(groups, clause);
        }
        for (score, numbers) in groups {
            self.groups.push(ScoreGroup { score, segment, numbers });
        }
        self.groups.sort_by_key(|group| Reverse(group.score));
    }

    pub fn is_empty(&self) -> bool {
        self.groups.is_empty()
    }

    pub fn count(&self) -> usize {
        self.groups.iter().map(|group| group.numbers.count_ones(..)).sum()
    }

    /// The highest score, or 0 if nothing matched.
    pub fn best_score(&self) -> u32 {
        self.groups.first().map_or(0, |group| group.score)
    }

    /// The record that [`Self::page_by_score`] puts first.
    pub fn best(&self) -> Option<&'a IndexedRecord<R>> {
        let best_groups = self.groups.iter().take_while(|group| group.score == self.best_score());
        let leaders = best_groups.filter_map(|it| it.segment.records_in(&it.numbers).next());
        leaders.min_by_key(|indexed| indexed.rank(0))
    }

    /// The records that [`Self::page_by_score`] would put on a first page of this length.
    pub fn first(&self, limit: usize) -> Vec<&'a R> {
        let mut ranked = Vec::new();
        for group in &self.groups {
            for indexed in group.segment.records_in(&group.numbers).take(limit) {
                ranked.push((indexed.rank(group.score), &*indexed.record));
            }
        }
        ranked.sort_unstable_by_key(|(rank, _)| *rank);
        ranked.into_iter().take(limit).map(|(_, record)| record).collect()
    }

    /// Every match with its score, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = (&'a IndexedRecord<R>, u32)> {
        self.groups.iter().flat_map(|group| {
            group.segment.records_in(&group.numbers).map(|indexed| (indexed, group.score))
        })
    }

    /// One page, with the highest score first. It reads only the records up to the page's end.
    pub fn page_by_score(&self, mut pager: Pager<&'a R>) -> Page<&'a R> {
        for group in &self.groups {
            // A segment numbers its records in rank order, so the rest of the group ranks lower.
            for indexed in group.segment.records_in(&group.numbers) {
                let rank = indexed.rank(group.score);
                if pager.is_past_page(rank) {
                    break;
                }
                pager.offer(rank, &indexed.record);
            }
        }
        let mut page = pager.finish();
        page.total = self.count();
        page
    }

    /// One page, in the order that `rank_of` gives to each record, its score and its chord to the
    /// `centre`. The chord is 0 with no centre, and infinite for a record that has no place.
    ///
    /// With `is_nearest_first`, of two records with one score the further must rank lower. Most are
    /// then passed over on their distance alone. The nearest of all never is.
    pub fn page_by(
        &self,
        mut pager: Pager<&'a R>,
        centre: Option<Direction>,
        is_nearest_first: bool,
        mut rank_of: impl FnMut(&IndexedRecord<R>, u32, f64) -> Rank,
    ) -> Page<&'a R> {
        for group in &self.groups {
            let mut too_far = f64::INFINITY;
            for indexed in group.segment.records_in(&group.numbers) {
                let squared_chord = match (centre, indexed.direction) {
                    (Some(centre), Some(direction)) => direction.squared_chord_to(centre),
                    (Some(_), None) => f64::INFINITY,
                    (None, _) => 0.0,
                };
                if squared_chord > too_far {
                    continue;
                }
                let rank = rank_of(indexed, group.score, squared_chord.sqrt());
                pager.offer(rank, &indexed.record);
                if is_nearest_first && pager.is_past_page(rank) {
                    // Two squares that differ only by rounding may have the same root.
                    too_far = squared_chord * (1.0 + 1e-9);
                }
            }
        }
        let mut page = pager.finish();
        page.total = self.count();
        page
    }
}

fn union<R: Indexed>(sets: &SetsByScore, segment: &Segment<R>) -> FixedBitSet {
    let mut union = segment.none();
    for set in sets.values() {
        union.union_with(set);
    }
    union
}

/// Regroups the records after adding, to each, its best score in `clause`.
fn add_scores(groups: SetsByScore, clause: &SetsByScore) -> SetsByScore {
    let mut regrouped = SetsByScore::new();
    let mut add = |score: u32, set: FixedBitSet| {
        regrouped.entry(score).and_modify(|group| group.union_with(&set)).or_insert(set);
    };
    for (score, mut unscored) in groups {
        for (clause_score, clause_set) in clause.iter().rev() {
            if !unscored.is_disjoint(clause_set) {
                let mut scored = unscored.clone();
                scored.intersect_with(clause_set);
                unscored.difference_with(clause_set);
                add(score + clause_score, scored);
            }
        }
        if !unscored.is_clear() {
            add(score, unscored);
        }
    }
    regrouped
}
