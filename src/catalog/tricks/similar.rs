//! Finds the tricks that are most like one trick, and says why.

use std::{collections::HashSet, hash::Hash, sync::Arc};

use super::{TrickCatalog, is_same_sport};
use crate::{catalog::words, domain::records::Trick};

/// What having the same difficulty adds. Each level of difference takes a third of it away.
const SAME_DIFFICULTY_WEIGHT: f64 = 0.1;

pub struct SimilarTrick<'a> {
    pub trick: &'a Arc<Trick>,
    /// From 0 to 1.
    pub similarity: f64,
    pub reason: String,
}

/// One way in which two tricks can be alike.
struct Resemblance {
    /// What it adds to the similarity when its `strength` is 1.
    weight: f64,
    /// From 0 to 1.
    strength: f64,
    /// It follows the similar trick's name in a sentence.
    wording: &'static str,
}

impl TrickCatalog {
    /// The most alike come first. Difficulty alone does not make two tricks alike.
    pub fn similar_to<'a>(&'a self, base: &'a Trick) -> Vec<SimilarTrick<'a>> {
        let base_words = name_words(base);
        let base_prerequisites = self.prerequisite_names(base);
        let mut similar = Vec::new();
        for trick in self.all.iter().filter(|it| it.id != base.id && is_same_sport(it, base)) {
            let is_related = lists_as_related(base, trick) || lists_as_related(trick, base);
            let comes_after = leads_to(base, trick);
            let comes_before = !comes_after && leads_to(trick, base);
            let shared_words = overlap(&base_words, &name_words(trick));
            let shared_prerequisites =
                overlap(&base_prerequisites, &self.prerequisite_names(trick));

            let resemblance = |weight, strength, wording| Resemblance { weight, strength, wording };
            let mut resemblances = vec![
                resemblance(0.3, f64::from(is_related), "is listed as related"),
                resemblance(0.25, shared_words, "is in the same family"),
                resemblance(0.2, shared_prerequisites, "shares a prerequisite"),
                resemblance(0.15, f64::from(comes_after), "builds on it"),
                resemblance(0.15, f64::from(comes_before), "leads to it"),
            ];
            resemblances.retain(|resemblance| resemblance.strength > 0.0);
            if resemblances.is_empty() {
                continue;
            }

            let sum: f64 = resemblances.iter().map(|it| it.weight * it.strength).sum();
            let similarity = sum + SAME_DIFFICULTY_WEIGHT * closeness_in_difficulty(base, trick);
            let wordings: Vec<_> = resemblances.iter().map(|it| it.wording).collect();
            similar.push(SimilarTrick {
                trick,
                similarity: (similarity * 100.0).round() / 100.0,
                reason: format!("{} {}.", trick.name, wordings.join(" and ")),
            });
        }
        similar.sort_by(|a, b| b.similarity.total_cmp(&a.similarity));
        similar
    }

    fn prerequisite_names<'a>(&'a self, trick: &'a Trick) -> HashSet<&'a str> {
        self.prerequisites(trick).map(|prerequisite| prerequisite.name.as_str()).collect()
    }
}

fn lists_as_related(trick: &Trick, other: &Trick) -> bool {
    trick.related.iter().any(|edge| edge.trick_id == other.id)
}

fn leads_to(earlier: &Trick, later: &Trick) -> bool {
    later.prerequisites.iter().any(|edge| edge.trick_id == earlier.id)
        || earlier.next_steps.iter().any(|edge| edge.trick_id == later.id)
}

/// It is 1 for the same difficulty, and 0 for opposite ends of the scale or an unknown one.
fn closeness_in_difficulty(a: &Trick, b: &Trick) -> f64 {
    let levels = a.difficulty.zip(b.difficulty);
    levels.map_or(0.0, |(a, b)| 1.0 - f64::from((a as u8).abs_diff(b as u8)) / 3.0)
}

/// The words of a name, with compounds split, so that a kickflip and a heelflip share "flip".
fn name_words(trick: &Trick) -> HashSet<String> {
    let mut found = HashSet::new();
    for word in words::split(&trick.name) {
        match word.compound_parts() {
            Some(parts) => found.extend(parts),
            None => found.extend([word.term]),
        }
    }
    found
}

/// The share of all the items that both sets have.
fn overlap<T: Eq + Hash>(a: &HashSet<T>, b: &HashSet<T>) -> f64 {
    a.intersection(b).count() as f64 / a.union(b).count().max(1) as f64
}
