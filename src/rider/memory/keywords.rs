//! Scores facts by the words that they share with a query.

use std::{borrow::Cow, collections::HashSet};

use super::Fact;
use crate::domain::text::{is_filler, is_unspaced, stem, words};

/// The work grows with the query's words times the facts, so later words are ignored.
const MAX_QUERY_TERMS: usize = 48;

/// For each fact, the share of the query's words that it has, from 0 to 1. A word that few facts
/// have counts for more.
pub fn keyword_scores(query: &str, facts: &[Fact]) -> Vec<f32> {
    let query_terms = query_terms(query);
    let matches: Vec<_> = facts.iter().map(|fact| terms_found(&query_terms, &fact.text)).collect();

    let mut weights = Vec::new();
    for term in 0..query_terms.len() {
        let fact_count = matches.iter().filter(|found| found.get(term) == Some(&true)).count();
        weights.push((1.0 + facts.len() as f32 / fact_count.max(1) as f32).ln());
    }
    let full_score = weights.iter().sum::<f32>().max(f32::MIN_POSITIVE);

    let score = |found: Vec<bool>| {
        let earned = weights.iter().zip(found).filter(|(_, is_found)| *is_found);
        earned.map(|(weight, _)| weight).sum::<f32>() / full_score
    };
    matches.into_iter().map(score).collect()
}

/// The query's distinct words, without fillers and endings.
fn query_terms(query: &str) -> Vec<String> {
    let mut terms = Vec::new();
    for word in words(query).into_iter().filter(|word| !is_filler(word)) {
        let term = stem(&word).into_owned();
        if terms.len() < MAX_QUERY_TERMS && !terms.contains(&term) {
            terms.push(term);
        }
    }
    terms
}

/// For each of the query's terms, whether the text has it.
fn terms_found(query_terms: &[String], text: &str) -> Vec<bool> {
    let words = words(text);
    let terms: HashSet<Cow<str>, ahash::RandomState> =
        words.iter().map(|word| stem(word)).collect();
    // In a script with no spaces, a whole phrase comes as one word, so a part of it is enough.
    let phrases = words.iter().filter(|word| word.starts_with(is_unspaced));
    let phrases = phrases.map(String::as_str).collect::<Vec<_>>().join(" ");

    let is_found = |term: &String| {
        terms.contains(term.as_str()) || (term.starts_with(is_unspaced) && phrases.contains(term))
    };
    query_terms.iter().map(is_found).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scores(query: &str, texts: &[&str]) -> Vec<f32> {
        let fact = |text: &&str| Fact { text: text.to_string(), ..Fact::default() };
        keyword_scores(query, &Vec::from_iter(texts.iter().map(fact)))
    }

    #[test]
    fn a_rare_word_counts_for_more_than_a_common_one() {
        let facts = ["Fears a rail in the park", "Fears rails", "Likes the park", "Park days"];
        let scores = scores("the rails at my park", &facts);
        assert_eq!(scores[0], 1.0);
        assert!(scores[1] > scores[2] && scores[2] > 0.0);
    }

    #[test]
    fn part_of_a_phrase_with_no_spaces_is_found() {
        assert_eq!(scores("足首", &["右の足首を痛めた", "朝に滑る"]), [1.0, 0.0]);
    }

    #[test]
    fn a_query_of_fillers_matches_nothing() {
        assert_eq!(scores("what is the", &["The rail"]), [0.0]);
    }
}
