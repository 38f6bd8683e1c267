//! What a search text matches, and how well, as a tantivy query.
//!
//! A word scores by where it is found and not by how rare it is. So a record's score does not
//! depend on the other records, and a cursor holds across replicas and updates.

use tantivy::{
    Searcher, Term,
    query::{
        BooleanQuery, ConstScoreQuery, DisjunctionMaxQuery, FuzzyTermQuery, Occur, Query, TermQuery,
    },
    schema::{Field, IndexRecordOption},
};

use super::terms::{self, Word};
use crate::domain::text::{is_filler, name_key};

pub const NAME: Field = Field::from_field_id(0);
pub const ALIAS: Field = Field::from_field_id(1);
/// Short descriptive words: tags, sports, places.
pub const LABEL: Field = Field::from_field_id(2);
pub const TEXT: Field = Field::from_field_id(3);
pub const WHOLE_NAME: Field = Field::from_field_id(4);
pub const WHOLE_ALIAS: Field = Field::from_field_id(5);
pub const FACET: Field = Field::from_field_id(6);
pub const ID: Field = Field::from_field_id(7);

/// A word in a name.
pub const WORD_SCORE: f32 = 16.0;
const WORD_SCORES: [(Field, f32); 4] =
    [(NAME, WORD_SCORE), (ALIAS, 12.0), (LABEL, 6.0), (TEXT, 2.0)];
/// More than any words can add up to.
pub const WHOLE_ALIAS_SCORE: f32 = 10_000.0;
const WHOLE_NAME_SCORE: f32 = 30_000.0;
/// Each word costs memory, and no name is longer.
const MOST_WORDS: usize = 48;
/// Forgiving typos builds an automaton for each word, so it is kept to short texts.
const MOST_FORGIVEN_WORDS: usize = 6;

#[derive(Clone, Copy, PartialEq)]
pub enum Strictness {
    EveryWord,
    ForgiveTypos,
    AnyWord,
}

pub fn exact(field: Field, text: &str, score: f32) -> Box<dyn Query> {
    let term = TermQuery::new(Term::from_field_text(field, text), IndexRecordOption::Basic);
    Box::new(ConstScoreQuery::new(Box::new(term), score))
}

/// Terms that no record has are left out, as each union that is spared saves a buffer of 32 KiB.
pub fn query(text: &str, strictness: Strictness, index: &Searcher) -> Box<dyn Query> {
    let indexed = |field, text: &str, score| {
        let found = index.doc_freq(&Term::from_field_text(field, text));
        found.map_or(true, |count| count > 0).then(|| exact(field, text, score))
    };
    let mut words = terms::split(text);
    words.truncate(MOST_WORDS);
    let forgive = strictness == Strictness::ForgiveTypos && words.len() <= MOST_FORGIVEN_WORDS;
    let has_subject = words.iter().any(|word| !is_filler(&word.written));
    let is_subject = |word: &Word| !has_subject || !is_filler(&word.written);

    let mut clauses = Vec::new();
    for (position, word) in words.iter().enumerate() {
        if !is_subject(word) {
            // A filler only settles a tie between names.
            let tie = indexed(NAME, &word.term, 1.0).filter(|_| strictness != Strictness::AnyWord);
            clauses.extend(tie.map(|tie| (Occur::Should, tie)));
            continue;
        }
        let before = position.checked_sub(1).and_then(|it| words.get(it)?.joined(word));
        let after = words.get(position + 1).and_then(|next| word.joined(next));
        let joined: Vec<_> = before.into_iter().chain(after).collect();
        let mut ways = Vec::new();
        for term in std::iter::once(&word.term).chain(&joined) {
            ways.extend(
                WORD_SCORES.iter().filter_map(|&(field, score)| indexed(field, term, score)),
            );
        }
        if forgive && word.is_spelled() {
            ways.extend(misspellings(&word.term, &joined));
        }
        let occur = if strictness == Strictness::AnyWord { Occur::Should } else { Occur::Must };
        clauses.push((occur, Box::new(DisjunctionMaxQuery::new(ways)) as Box<dyn Query>));
    }

    // "how do I learn a tre flip" names the trick as surely as "tre flip" does.
    let subject = words.iter().skip_while(|word| !is_subject(word));
    let subject: Vec<_> = subject.map(|word| word.written.as_str()).collect();
    let mut keys = vec![name_key(text)];
    keys.extend((subject.len() < words.len()).then(|| subject.concat()));
    let mut any: Vec<Box<dyn Query>> = vec![Box::new(BooleanQuery::new(clauses))];
    for (key, share) in keys.iter().zip([1.0, 0.9]) {
        any.extend(indexed(WHOLE_NAME, key, WHOLE_NAME_SCORE * share));
        any.extend(indexed(WHOLE_ALIAS, key, WHOLE_ALIAS_SCORE * (0.5 + share)));
    }
    Box::new(BooleanQuery::union(any))
}

fn misspellings(word: &str, joined: &[String]) -> Vec<Box<dyn Query>> {
    let letters = word.chars().count();
    let mut ways: Vec<Box<dyn Query>> = Vec::new();
    for (field, score) in WORD_SCORES.into_iter().filter(|(field, _)| *field != TEXT) {
        let term = |text| Term::from_field_text(field, text);
        let mut allow = |query: FuzzyTermQuery, share: f32| {
            ways.push(Box::new(ConstScoreQuery::new(Box::new(query), score * share)));
        };
        if letters >= 3 {
            allow(FuzzyTermQuery::new_prefix(term(word), 0, true), 0.5);
        }
        if letters >= 4 {
            allow(FuzzyTermQuery::new(term(word), 1, true), 0.5);
        }
        if letters >= 8 {
            allow(FuzzyTermQuery::new(term(word), 2, true), 0.25);
        }
        for joined in joined.iter().filter(|joined| joined.len() >= 6 && letters > 1) {
            allow(FuzzyTermQuery::new(term(joined), 1, true), 0.5);
        }
    }
    ways
}
