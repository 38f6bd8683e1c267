//! How the words of a query match a record, and what each match scores.
//!
//! A word scores by where it is found, and not by how rare it is. A record's score then does not
//! depend on the other records, so a cursor holds across replicas and updates.

use std::ops::Range;

use super::{LEXICON, QueryWord, SearchText, WordFields, WordRole};
use crate::catalog::{
    index::{Alternative, FieldScores, IndexField, IndexQuery, Indexed, Pattern, QueryClause},
    words::stemmed_key,
};

/// A score is a field's value times a percentage, so this is the score of a word in a name.
pub const NAME_WORD_SCORE: u32 = 16 * 100;
/// A record scores at least this if the query holds its whole name and no other specific word.
/// It is more than words can add up to.
pub const NAMED_SCORE: u32 = 1_000_000;
/// A record scores at least this if the query, exactly as it was typed, is its name or an alias.
pub const EXACT_NAME_SCORE: u32 = 20_000_000;

const EVERY_FIELD: FieldScores = &[
    (IndexField::Name, 16),
    (IndexField::Alias, 12),
    (IndexField::Label, 6),
    (IndexField::Place, 6),
    (IndexField::Description, 2),
];
const SHORT_FIELDS: FieldScores = EVERY_FIELD.split_at(4).0;
const LABELS: FieldScores = &[(IndexField::Label, 6)];
/// A filler only settles a tie between names.
const FILLER_IN_NAME: FieldScores = &[(IndexField::Name, 1)];

/// The query, exactly as it was typed, is the record's name.
const EXACT_NAME: FieldScores =
    &[(IndexField::WholeName, 400_000), (IndexField::WholeAlias, 200_000)];
/// A phrase that holds every specific word of the query is the record's name.
const COVERING_NAME: FieldScores = &[
    (IndexField::WholeName, 60_000),
    (IndexField::WholeAlias, 50_000),
    (IndexField::WholeStem, 50_000),
];
/// Some other phrase of the query is the record's name. This is the value for each of its words.
const PARTIAL_NAME: FieldScores =
    &[(IndexField::WholeName, 24), (IndexField::WholeAlias, 22), (IndexField::WholeStem, 22)];

const MAX_PHRASE_WORDS: usize = 7;
const MIN_PREFIX_LETTERS: usize = 3;
const PREFIX_PERCENT: u32 = 45;
const SYNONYM_PERCENT: u32 = 90;

impl SearchText {
    /// Matches the records that have every word but the fillers, or whose name is the text.
    pub(super) fn every_word_query<R: Indexed>(&self) -> IndexQuery {
        let mut query = IndexQuery::default();
        for (position, word) in self.words.iter().enumerate() {
            if self.must_match(word) {
                query.required.push(self.word_clause::<R>(position));
            } else if self.exact_key.is_some() {
                let pattern = Pattern::Term(word.word.term.clone());
                let alternative = Alternative { pattern, fields: FILLER_IN_NAME, percent: 100 };
                query.optional.push(QueryClause { alternatives: vec![alternative] });
            }
        }
        if self.may_hold_a_name() {
            let (whole_text, part_of_text) = self.name_clauses();
            query.sufficient.push(whole_text);
            query.optional.push(part_of_text);
        }
        query
    }

    /// Matches the records that have any word but the fillers.
    pub(super) fn any_word_query<R: Indexed>(&self) -> IndexQuery {
        let mut query = self.every_word_query::<R>();
        query.sufficient.append(&mut query.required);
        query
    }

    /// Matches the records that have the word at `position`.
    pub(super) fn one_word_query<R: Indexed>(&self, position: usize) -> IndexQuery {
        IndexQuery { required: vec![self.word_clause::<R>(position)], ..IndexQuery::default() }
    }

    /// Thousands of spots are called just "skatepark", and they are not what that query names.
    fn may_hold_a_name(&self) -> bool {
        let is_descriptive = self.words.iter().any(|word| word.role >= WordRole::Feature);
        let is_just_a_category = self.fields == WordFields::KindOnly
            && self.words.iter().all(|word| word.role == WordRole::Category);
        is_descriptive || (self.exact_key.is_some() && !is_just_a_category)
    }

    /// Fillers count only in a query that was typed with nothing else, such as "the best".
    fn must_match(&self, word: &QueryWord) -> bool {
        let is_filler = |word: &QueryWord| word.role == WordRole::Filler;
        !is_filler(word) || (self.exact_key.is_some() && self.words.iter().all(is_filler))
    }

    fn word_clause<R: Indexed>(&self, position: usize) -> QueryClause {
        let mut clause = QueryClause::default();
        let Some(QueryWord { word, role, forgives_typos, percent }) = self.words.get(position)
        else {
            return clause;
        };
        let fields = match self.fields {
            WordFields::KindOnly if *role == WordRole::Category => LABELS,
            WordFields::NotInDescriptions => SHORT_FIELDS,
            _ => EVERY_FIELD,
        };
        let mut add = |pattern, fields, share: u32| {
            clause.alternatives.push(Alternative {
                pattern,
                fields,
                percent: percent * share / 100,
            });
        };

        if word.is_unspaced() {
            add(Pattern::AllTerms(word.terms()), fields, 100);
        } else {
            add(Pattern::Term(word.term.clone()), fields, 100);
        }
        let joined_terms = self.joined_terms(position);
        for term in &joined_terms {
            add(Pattern::Term(term.clone()), fields, 100);
        }
        for term in joined_terms.iter().chain([&word.term]) {
            for synonym in LEXICON.synonyms_of(term) {
                add(Pattern::Term(synonym.clone()), fields, SYNONYM_PERCENT);
            }
        }
        if let Some(degrees) = spin_in_degrees(&word.term).filter(|_| R::NUMBERS_ARE_SPINS) {
            add(Pattern::Term(degrees.to_owned()), fields, SYNONYM_PERCENT);
        }

        if *forgives_typos && !word.is_number() {
            add(Pattern::Misspelled(word.written.clone()), SHORT_FIELDS, 100);
            if word.term != word.written {
                add(Pattern::Misspelled(word.term.clone()), SHORT_FIELDS, 90);
            }
            if word.written.chars().count() >= MIN_PREFIX_LETTERS {
                add(Pattern::Prefix(word.written.clone()), SHORT_FIELDS, PREFIX_PERCENT);
            }
            // With a very short word, the joined term is just its neighbour with a typo.
            for term in joined_terms.into_iter().filter(|_| word.written.len() > 2) {
                add(Pattern::Misspelled(term), SHORT_FIELDS, 100);
            }
        }
        clause
    }

    /// The word at `position` run together with each neighbour, so that "kick flip" finds "kickflip".
    fn joined_terms(&self, position: usize) -> Vec<String> {
        let around = self.words.iter().take(position + 2).skip(position.saturating_sub(1));
        let pairs = around.clone().zip(around.skip(1));
        pairs.filter_map(|(first, second)| first.word.joined_with(&second.word)).collect()
    }

    /// Two clauses that match whole names. The first is for phrases that hold every word which must
    /// match, so it is enough by itself. The second is for all shorter phrases.
    fn name_clauses(&self) -> (QueryClause, QueryClause) {
        let mut whole_text = QueryClause::default();
        let mut part_of_text = QueryClause::default();
        if let Some(key) = &self.exact_key {
            let pattern = Pattern::Term(key.clone());
            whole_text.alternatives.push(Alternative { pattern, fields: EXACT_NAME, percent: 100 });
        }
        for start in 0..self.words.len() {
            for end in start + 1..=self.words.len().min(start + MAX_PHRASE_WORDS) {
                let is_whole = self.all_outside(start..end, |word| !self.must_match(word));
                let clause = if is_whole { &mut whole_text } else { &mut part_of_text };
                clause.alternatives.extend(self.phrase_alternatives(start..end));
            }
        }
        (whole_text, part_of_text)
    }

    /// The ways in which the words at `positions` can be a record's whole name.
    fn phrase_alternatives(&self, positions: Range<usize>) -> Vec<Alternative> {
        let phrase = self.words.get(positions.clone()).unwrap_or_default();
        let is_whole_text = self.all_outside(positions.clone(), |word| !self.must_match(word));
        // "skate" must not name the trick Skating, but "powder turns" may name Powder Turns.
        let is_descriptive = phrase.iter().any(|word| word.role == WordRole::Feature);
        let can_be_name = phrase.iter().any(QueryWord::is_specific)
            || (phrase.len() > 1 && is_descriptive && is_whole_text);
        if !can_be_name {
            return Vec::new();
        }

        let key = stemmed_key(phrase.iter().map(|word| &word.word));
        let is_covering = self.all_outside(positions, |word| !word.is_specific());
        let (fields, percent) = if is_covering {
            // Of "drop" and "drop in", the longer phrase wins.
            (COVERING_NAME, 100 + 25 * (phrase.len() as u32 - 1))
        } else {
            (PARTIAL_NAME, phrase.iter().map(|word| word.percent).sum())
        };
        let mut alternatives = Vec::new();
        let starts_and_ends_with_content = [phrase.first(), phrase.last()]
            .into_iter()
            .all(|word| word.is_some_and(|word| word.role > WordRole::Filler));
        if is_covering && starts_and_ends_with_content && phrase.iter().any(|it| it.forgives_typos)
        {
            alternatives.push(Alternative {
                pattern: Pattern::Misspelled(key.clone()),
                fields,
                percent,
            });
        }
        alternatives.push(Alternative { pattern: Pattern::Term(key), fields, percent });
        alternatives
    }

    fn all_outside(&self, positions: Range<usize>, test: impl Fn(&QueryWord) -> bool) -> bool {
        let before = self.words.iter().take(positions.start);
        before.chain(self.words.iter().skip(positions.end)).all(test)
    }
}

/// Riders call a spin by its first digits: a "back three" is a backside 360.
fn spin_in_degrees(number: &str) -> Option<&'static str> {
    match number {
        "1" => Some("180"),
        "3" => Some("360"),
        "5" => Some("540"),
        "7" => Some("720"),
        "9" => Some("900"),
        "10" => Some("1080"),
        "12" => Some("1260"),
        "14" => Some("1440"),
        _ => None,
    }
}
