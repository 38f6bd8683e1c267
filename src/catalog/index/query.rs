//! What an index can be asked: clauses that match and score, and a filter that only narrows.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;

use super::{IndexField, Indexed, IndexedRecord, dictionary::DictionaryEntry, segment::Segment};

/// A record's score is the sum of its scores in all the clauses that it matches. A query with no
/// required and no sufficient clause matches every record.
#[derive(Default)]
pub struct IndexQuery {
    /// A record matches if it matches all of these.
    pub required: Vec<QueryClause>,
    /// A record also matches if it matches any of these.
    pub sufficient: Vec<QueryClause>,
    /// These only add to the score.
    pub optional: Vec<QueryClause>,
}

/// The ways in which one part of a query can match. A record scores by the best of them.
#[derive(Default)]
pub struct QueryClause {
    pub alternatives: Vec<Alternative>,
}

/// The fields to look in, each with the score of a match there.
pub type FieldScores = &'static [(IndexField, u32)];

pub struct Alternative {
    pub pattern: Pattern,
    pub fields: FieldScores,
    /// Scales the field's score.
    pub percent: u32,
}

pub enum Pattern {
    Term(String),
    /// All of these terms, in the same field.
    AllTerms(Vec<String>),
    Prefix(String),
    /// Any term that this could be a misspelling of. The less likely it is, the less it scores.
    Misspelled(String),
}

/// A test that a record must pass.
pub type RecordTest<'a, R> = &'a (dyn Fn(&IndexedRecord<R>) -> bool + Sync);

/// Narrows a search without changing any score.
pub struct Filter<'a, R> {
    /// A record must have at least one facet of each list.
    pub facets: Vec<Vec<String>>,
    /// If given, only the records with these ids pass.
    pub ids: Option<&'a [String]>,
    /// For what no facet can express. It costs a call for each match.
    pub test: Option<RecordTest<'a, R>>,
}

impl<R> Default for Filter<'_, R> {
    fn default() -> Self {
        Self { facets: Vec::new(), ids: None, test: None }
    }
}

impl<R> Clone for Filter<'_, R> {
    fn clone(&self) -> Self {
        Self { facets: self.facets.clone(), ..*self }
    }
}

impl<R: Indexed> Filter<'_, R> {
    /// Requires each of `facets`.
    pub fn with_facets(facets: impl IntoIterator<Item = String>) -> Self {
        Self { facets: facets.into_iter().map(|facet| vec![facet]).collect(), ..Self::default() }
    }

    /// Takes the records that do not pass out of `set`.
    pub(super) fn apply(&self, segment: &Segment<R>, set: &mut FixedBitSet) {
        for any_of in &self.facets {
            let mut passing = segment.none();
            for facet in any_of {
                passing.union_with(&segment.with_term(IndexField::Facet, facet));
            }
            set.intersect_with(&passing);
        }
        if let Some(ids) = self.ids {
            let mut passing = segment.none();
            passing.extend(ids.iter().filter_map(|id| segment.number_of(id)));
            set.intersect_with(&passing);
        }
        if let Some(test) = self.test {
            let passes = |number: &usize| segment.records().get(*number).is_some_and(test);
            let mut passing = segment.none();
            passing.extend(set.ones().filter(passes));
            *set = passing;
        }
    }
}

/// Sets of records, by the score that the records of each set have.
pub(super) type SetsByScore = BTreeMap<u32, FixedBitSet>;

impl QueryClause {
    /// The records that match. One that matches in several ways is in several of the sets.
    pub(super) fn evaluate<R: Indexed>(&self, segment: &Segment<R>) -> SetsByScore {
        let mut sets = SetsByScore::new();
        for alternative in &self.alternatives {
            alternative.add_matches(segment, &mut sets);
        }
        sets
    }
}

impl Alternative {
    fn add_matches<R: Indexed>(&self, segment: &Segment<R>, sets: &mut SetsByScore) {
        let dictionary = &segment.dictionary;
        let mut add = |entry: &DictionaryEntry, likelihood: u32| {
            if let Some((_, score)) = self.fields.iter().find(|(field, _)| *field == entry.field) {
                let score = score * (self.percent * likelihood / 100);
                entry.add_records_to(sets.entry(score).or_insert_with(|| segment.none()));
            }
        };
        match &self.pattern {
            Pattern::Term(term) => dictionary.entries(term).for_each(|entry| add(entry, 100)),
            Pattern::Prefix(prefix) => {
                dictionary.entries_starting_with(prefix).for_each(|entry| add(entry, 100));
            }
            Pattern::Misspelled(word) => {
                for (entry, likelihood) in dictionary.entries_like(word) {
                    add(entry, likelihood);
                }
            }
            // Nearly always some term is in no field at all, which one look-up each can tell.
            Pattern::AllTerms(terms) if !terms.iter().all(|term| dictionary.contains(term)) => {}
            Pattern::AllTerms(terms) => {
                for (field, score) in self.fields {
                    let mut with_all = segment.all();
                    for term in terms {
                        with_all.intersect_with(&segment.with_term(*field, term));
                    }
                    let set = sets.entry(score * self.percent).or_insert_with(|| segment.none());
                    set.union_with(&with_all);
                }
            }
        }
    }
}
