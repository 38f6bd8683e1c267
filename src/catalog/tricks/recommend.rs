//! Recommends what a rider should learn next, and says why.

use std::{borrow::Cow, cmp::Reverse, collections::HashMap, sync::Arc};

use super::{Meanings, Reading, Repertoire, TrickCatalog};
use crate::domain::{Sport, TrickStatus, records::Trick};

/// A reason names at most this many tricks in one sentence.
const MAX_NAMED_TRICKS: usize = 3;

pub struct Recommendation<'a> {
    pub trick: &'a Arc<Trick>,
    /// How far the rider has got with it, if it is on one of their lists.
    status: Option<TrickStatus>,
    /// The tricks that the rider can do and that lead to this one.
    builds_on: Vec<&'a Arc<Trick>>,
    /// The prerequisites that the rider still lacks.
    missing: Vec<&'a Arc<Trick>>,
}

/// The fields are compared in order, and lower is recommended first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct RecommendationOrder {
    missing_count: usize,
    status: Reverse<Option<TrickStatus>>,
    builds_on_nothing: bool,
    levels_from_rider: u8,
    /// A trick that the rider ticked is surer ground than one that we infer they can do.
    builds_only_on_inferred: bool,
    next_step_count: Reverse<usize>,
}

impl TrickCatalog {
    /// What to learn after `base`, or if that leads nowhere, after all that the rider has landed in
    /// `sport`. What is within reach and already begun comes first, and then what is nearest to
    /// the rider's level.
    pub fn recommend<'a>(
        &'a self,
        base: Option<&Reading<'a>>,
        sport: Option<Sport>,
        repertoire: &Repertoire,
    ) -> Vec<Recommendation<'a>> {
        let mut repertoire = Cow::Borrowed(repertoire);
        if let Some(base) = base {
            repertoire.to_mut().add(
                Meanings::from_iter([base.clone()]),
                TrickStatus::Complete,
                self,
            );
        }
        let mastered = self.mastered(&repertoire);
        let is_mastered = |trick: &Trick| mastered.contains(trick.id.as_str());
        let in_sport = self.all.iter().filter(|trick| trick.sport == sport);
        let (can_do, to_learn): (Vec<_>, Vec<_>) = in_sport.partition(|trick| is_mastered(trick));

        let starting_points = match base {
            Some(Reading::Trick(trick)) => vec![*trick],
            Some(Reading::Variant(variant)) => self.foundations(variant),
            None => can_do,
        };
        let rider_level = starting_points.iter().map(|trick| level_of(trick)).max().unwrap_or(0);
        let mut leading_to: HashMap<&str, Vec<&Arc<Trick>>> = HashMap::new();
        for start in starting_points {
            for next in self.next_steps(start) {
                leading_to.entry(&next.id).or_default().push(start);
            }
        }

        let mut recommendations = Vec::new();
        for trick in to_learn {
            let builds_on = leading_to.remove(trick.id.as_str()).unwrap_or_default();
            if base.is_some() && builds_on.is_empty() {
                continue;
            }
            let missing = self.required_for(trick).filter(|it| !is_mastered(it)).collect();
            let status = repertoire.status_of(trick);
            recommendations.push(Recommendation { trick, status, builds_on, missing });
        }

        if base.is_some() && recommendations.is_empty() {
            return self.recommend(None, sport, &repertoire);
        }
        // Unless they follow from `base`, tricks out of reach are offered only if none is within it.
        if base.is_none() && recommendations.iter().any(|it| it.missing.is_empty()) {
            recommendations.retain(|it| it.missing.is_empty());
        }
        recommendations.sort_by_cached_key(|it| RecommendationOrder {
            missing_count: it.missing.len(),
            status: Reverse(it.status),
            builds_on_nothing: it.builds_on.is_empty(),
            levels_from_rider: level_of(it.trick).abs_diff(rider_level),
            builds_only_on_inferred: !it.builds_on.iter().any(|it| repertoire.has_shown(it)),
            next_step_count: Reverse(self.next_steps(it.trick).len()),
        });
        recommendations
    }
}

/// A trick with no difficulty counts as intermediate.
fn level_of(trick: &Trick) -> u8 {
    trick.difficulty.map_or(1, |level| level as u8)
}

impl Recommendation<'_> {
    /// A few short sentences on why the trick is recommended.
    pub fn reason(&self) -> String {
        let mut sentences = Vec::new();
        match self.status {
            Some(TrickStatus::Learning) => sentences.push("Already being learned.".to_owned()),
            Some(_) => sentences.push("Already on a list.".to_owned()),
            None => {}
        }
        if !self.builds_on.is_empty() {
            sentences.push(format!("Builds on {}.", names_of(&self.builds_on)));
            sentences.extend(self.stated_reason());
        } else if self.missing.is_empty() {
            sentences.push("Needs nothing else first.".to_owned());
        }
        if !self.missing.is_empty() {
            sentences.push(format!("Also needs {}.", names_of(&self.missing)));
        }
        sentences.join(" ")
    }

    /// The reason on an edge between this trick and one that it builds on, in either direction.
    fn stated_reason(&self) -> Option<String> {
        let forward = self.builds_on.iter().flat_map(|start| &start.next_steps);
        let forward = forward.filter(|edge| edge.trick_id == self.trick.id);
        let is_start = |id: &str| self.builds_on.iter().any(|start| start.id == id);
        let backward = self.trick.prerequisites.iter().filter(|edge| is_start(&edge.trick_id));
        forward.chain(backward).find_map(|edge| edge.reason.clone())
    }
}

fn names_of(tricks: &[&Arc<Trick>]) -> String {
    let names = tricks.iter().take(MAX_NAMED_TRICKS).map(|trick| trick.name.as_str());
    names.collect::<Vec<_>>().join(" and ")
}
