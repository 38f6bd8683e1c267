//! Walks over prerequisites. Nothing stops the app from storing a cycle, so every walk keeps
//! track of where it has been.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
    sync::Arc,
};

use super::{
    terms,
    tricks::{Tricks, is_same_sport},
};
use crate::domain::{Sport, TrickStatus, records::Trick};

/// How far a rider has got with each catalogue trick on their lists, by the trick's id.
pub type Repertoire = HashMap<String, TrickStatus>;

pub fn has_landed(repertoire: &Repertoire, trick: &Trick) -> bool {
    repertoire.get(&trick.id) == Some(&TrickStatus::Complete)
}

pub struct Path<'a> {
    /// Each after its prerequisites, and the target last.
    pub steps: Vec<&'a Arc<Trick>>,
    pub next: Option<&'a Arc<Trick>>,
    pub truncated: bool,
}

pub struct Recommendation<'a> {
    pub trick: &'a Arc<Trick>,
    pub reason: String,
}

pub struct Likeness<'a> {
    pub trick: &'a Arc<Trick>,
    /// From 0 to 1.
    pub similarity: f64,
    pub reason: String,
}

impl Tricks {
    pub fn needs<'a>(&'a self, trick: &'a Trick) -> impl Iterator<Item = &'a Arc<Trick>> {
        self.follow(trick, &trick.prerequisites).map(|(needed, _)| needed)
    }

    /// The ids of `tricks` and of all that they need, to the given depth.
    fn foundations<'a>(
        &'a self,
        mut tricks: Vec<&'a Arc<Trick>>,
        depth: usize,
    ) -> HashSet<&'a str> {
        let mut seen: HashSet<_> = tricks.iter().map(|trick| trick.id.as_str()).collect();
        for _ in 0..depth.min(self.all().len()) {
            let needed = tricks.into_iter().flat_map(|trick| self.needs(trick));
            tricks = needed.filter(|trick| seen.insert(&trick.id)).collect();
        }
        seen
    }

    /// Whoever has landed a kickflip can ollie, whether or not they ticked it.
    fn mastered(&self, repertoire: &Repertoire) -> HashSet<&str> {
        let landed = self.all().iter().filter(|trick| has_landed(repertoire, trick));
        self.foundations(landed.collect(), usize::MAX)
    }

    pub fn path_to<'a>(
        &'a self,
        target: &'a Arc<Trick>,
        max_depth: usize,
        repertoire: &Repertoire,
    ) -> Path<'a> {
        let mut unvisited = self.foundations(vec![target], max_depth);
        let truncated = self.foundations(vec![target], max_depth + 1).len() > unvisited.len();
        unvisited.remove(target.id.as_str());
        let mut steps = Vec::new();
        let mut trail = vec![target];
        while let Some(&trick) = trail.last() {
            match self.needs(trick).find(|needed| unvisited.remove(needed.id.as_str())) {
                Some(needed) => trail.push(needed),
                None => steps.extend(trail.pop()),
            }
        }
        let mastered = self.mastered(repertoire);
        let next = steps.iter().copied().find(|step| !mastered.contains(step.id.as_str()));
        let next = next.or(Some(target)).filter(|_| !has_landed(repertoire, target));
        Path { steps, next, truncated }
    }

    /// What to learn after `base`, or else after all that the rider has landed in `sport`: first
    /// what is within reach and already begun, then what is nearest to their level.
    pub fn recommend<'a>(
        &'a self,
        base: Option<&'a Arc<Trick>>,
        sport: Option<Sport>,
        repertoire: &Repertoire,
    ) -> Vec<Recommendation<'a>> {
        let mut repertoire = repertoire.clone();
        repertoire.extend(base.map(|base| (base.id.clone(), TrickStatus::Complete)));
        let mastered = self.mastered(&repertoire);
        let in_sport = || self.all().iter().filter(|trick| trick.sport == sport);
        let sources: Vec<_> = match base {
            Some(base) => vec![base],
            None => in_sport().filter(|trick| mastered.contains(trick.id.as_str())).collect(),
        };
        let level = |trick: &Trick| trick.difficulty.map_or(1, |level| level as u8);
        let riders_level = sources.iter().map(|trick| level(trick)).max().unwrap_or(0);
        let mut builds_on: HashMap<&str, Vec<&Arc<Trick>>> = HashMap::new();
        for source in sources {
            for next in self.next_steps(source) {
                builds_on.entry(&next.id).or_default().push(source);
            }
        }

        let mut ranked = Vec::new();
        for trick in in_sport().filter(|trick| !mastered.contains(trick.id.as_str())) {
            let sources = builds_on.remove(trick.id.as_str()).unwrap_or_default();
            if base.is_some() && sources.is_empty() {
                continue;
            }
            let needed =
                self.follow(trick, &trick.prerequisites).filter(|(_, edge)| !edge.optional);
            let missing = needed.filter(|(needed, _)| !mastered.contains(needed.id.as_str()));
            let missing: Vec<_> = missing.map(|(needed, _)| needed).collect();
            let status = repertoire.get(&trick.id).copied();
            let rank = (
                missing.len(),
                Reverse(status),
                sources.is_empty(),
                level(trick).abs_diff(riders_level),
                !sources.iter().any(|source| has_landed(&repertoire, source)),
                Reverse(self.next_steps(trick).len()),
            );
            let reason = reason(trick, status, &sources, &missing);
            ranked.push((rank, Recommendation { trick, reason }));
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        // Unless they follow from `base`, tricks out of reach are offered only if none is within it.
        let only_ready = base.is_none() && ranked.first().is_some_and(|(rank, _)| rank.0 == 0);
        ranked.into_iter().filter(|(rank, _)| rank.0 == 0 || !only_ready).map(|it| it.1).collect()
    }

    /// Most alike first. Difficulty alone does not make two tricks alike.
    pub fn similar_to<'a>(&'a self, base: &'a Trick) -> Vec<Likeness<'a>> {
        let base_words = name_words(base);
        let base_needs: HashSet<_> = self.needs(base).map(|needed| &needed.name).collect();
        let points_at = |a: &Trick, b: &Trick| a.related.iter().any(|edge| edge.trick_id == b.id);
        let leads_to = |a: &Trick, b: &Trick| {
            b.prerequisites.iter().any(|edge| edge.trick_id == a.id)
                || a.next_steps.iter().any(|edge| edge.trick_id == b.id)
        };
        let mut alike = Vec::new();
        for trick in self.all().iter().filter(|it| it.id != base.id && is_same_sport(it, base)) {
            let needs: HashSet<_> = self.needs(trick).map(|needed| &needed.name).collect();
            let signs = [
                (
                    0.3 * f64::from(points_at(base, trick) || points_at(trick, base)),
                    "is listed as related",
                ),
                (0.25 * overlap(&base_words, &name_words(trick)), "is in the same family"),
                (0.2 * overlap(&base_needs, &needs), "shares a prerequisite"),
                (0.15 * f64::from(leads_to(base, trick)), "builds on it"),
                (0.15 * f64::from(leads_to(trick, base) && !leads_to(base, trick)), "leads to it"),
            ];
            let signs: Vec<_> = signs.into_iter().filter(|(weight, _)| *weight > 0.0).collect();
            let levels = base.difficulty.zip(trick.difficulty);
            let gap = levels.map_or(3, |(a, b)| (a as u8).abs_diff(b as u8));
            let similarity =
                signs.iter().map(|sign| sign.0).sum::<f64>() + f64::from(3 - gap) / 30.0;
            if !signs.is_empty() {
                let signs: Vec<_> = signs.iter().map(|sign| sign.1).collect();
                let reason = format!("{} {}.", trick.name, signs.join(" and "));
                alike.push(Likeness {
                    trick,
                    similarity: (similarity * 100.0).round() / 100.0,
                    reason,
                });
            }
        }
        alike.sort_by(|a, b| b.similarity.total_cmp(&a.similarity));
        alike
    }
}

fn reason(
    trick: &Trick,
    status: Option<TrickStatus>,
    sources: &[&Arc<Trick>],
    missing: &[&Arc<Trick>],
) -> String {
    let list = |tricks: &[&Arc<Trick>]| {
        tricks.iter().take(3).map(|trick| trick.name.as_str()).collect::<Vec<_>>().join(" and ")
    };
    let mut sentences = Vec::new();
    sentences.extend(status.map(|status| match status {
        TrickStatus::Learning => "Already being learned.".to_owned(),
        _ => "Already on a list.".to_owned(),
    }));
    if !sources.is_empty() {
        sentences.push(format!("Builds on {}.", list(sources)));
        let stated =
            sources.iter().flat_map(|it| &it.next_steps).filter(|it| it.trick_id == trick.id);
        let needed = trick.prerequisites.iter();
        let needed = needed.filter(|edge| sources.iter().any(|source| source.id == edge.trick_id));
        sentences.extend(stated.chain(needed).find_map(|edge| edge.reason.clone()));
    } else if missing.is_empty() {
        sentences.push("Needs nothing else first.".into());
    }
    if !missing.is_empty() {
        sentences.push(format!("Also needs {}.", list(missing)));
    }
    sentences.join(" ")
}

fn name_words(trick: &Trick) -> HashSet<String> {
    let words = terms::split(&trick.name);
    let parts = |word: &terms::Word| match word.compound_parts() {
        Some(parts) => parts.map(String::from).to_vec(),
        None => vec![word.term.clone()],
    };
    words.iter().flat_map(parts).collect()
}

fn overlap<T: Eq + std::hash::Hash>(a: &HashSet<T>, b: &HashSet<T>) -> f64 {
    a.intersection(b).count() as f64 / a.union(b).count().max(1) as f64
}
