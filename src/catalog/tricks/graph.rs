//! Walks over the prerequisites of tricks.
//!
//! Nothing stops the app from storing a cycle, so every walk keeps track of where it has been.

use std::{collections::HashSet, sync::Arc};

use ahash::HashMap;

use super::{Repertoire, TrickCatalog, is_same_sport};
use crate::domain::records::{Edge, Trick};

pub struct LearningPath<'a> {
    /// Each trick comes after its prerequisites, and the target comes last.
    pub steps: Vec<&'a Arc<Trick>>,
    /// The step to work on now, unless the target has been landed.
    pub next: &'a Arc<Trick>,
    /// Whether the depth limit left earlier steps out.
    pub truncated: bool,
}

impl TrickCatalog {
    /// The tricks that `edges` lead to, each with its edge. An edge is passed over if its trick is
    /// missing, is of another sport, or is `trick` itself.
    pub fn follow<'a>(
        &'a self,
        trick: &'a Trick,
        edges: &'a [Edge],
    ) -> impl Iterator<Item = (&'a Arc<Trick>, &'a Edge)> {
        let ends = edges.iter().filter_map(|edge| Some((self.get(&edge.trick_id)?, edge)));
        ends.filter(move |(end, _)| end.id != trick.id && is_same_sport(end, trick))
    }

    pub fn prerequisites<'a>(&'a self, trick: &'a Trick) -> impl Iterator<Item = &'a Arc<Trick>> {
        self.follow(trick, &trick.prerequisites).map(|(prerequisite, _)| prerequisite)
    }

    /// The prerequisites that cannot be done without.
    pub(super) fn required_for<'a>(
        &'a self,
        trick: &'a Trick,
    ) -> impl Iterator<Item = &'a Arc<Trick>> {
        let edges = self.follow(trick, &trick.prerequisites);
        edges.filter(|(_, edge)| !edge.optional).map(|(prerequisite, _)| prerequisite)
    }

    /// The trick's stated next steps, and then the other tricks that have it as a prerequisite.
    pub fn next_steps(&self, trick: &Trick) -> &[Arc<Trick>] {
        self.next_steps.get(&trick.id).map_or(&[], Vec::as_slice)
    }

    pub(super) fn find_next_steps(&self) -> HashMap<String, Vec<Arc<Trick>>> {
        let mut next_steps: HashMap<String, Vec<Arc<Trick>>> = HashMap::default();
        let mut seen = HashSet::new();
        let mut add = |from: &Arc<Trick>, to: &Arc<Trick>| {
            if seen.insert((from.id.clone(), to.id.clone())) {
                next_steps.entry(from.id.clone()).or_default().push(to.clone());
            }
        };
        for trick in &self.all {
            for (next, _) in self.follow(trick, &trick.next_steps) {
                add(trick, next);
            }
        }
        for trick in &self.all {
            for prerequisite in self.prerequisites(trick) {
                add(prerequisite, trick);
            }
        }
        next_steps
    }

    pub fn path_to<'a>(
        &'a self,
        target: &'a Arc<Trick>,
        max_depth: usize,
        repertoire: &Repertoire,
    ) -> LearningPath<'a> {
        let mut unvisited = self.with_prerequisites(vec![target], max_depth);
        let truncated =
            self.with_prerequisites(vec![target], max_depth + 1).len() > unvisited.len();
        unvisited.remove(target.id.as_str());

        // This is a depth-first walk, which lists a trick once all that it needs has been listed.
        let mut steps = Vec::new();
        let mut stack = vec![target];
        while let Some(&trick) = stack.last() {
            let mut prerequisites = self.prerequisites(trick);
            match prerequisites.find(|prerequisite| unvisited.remove(prerequisite.id.as_str())) {
                Some(prerequisite) => stack.push(prerequisite),
                None => steps.extend(stack.pop()),
            }
        }

        let mastered = self.mastered(repertoire);
        let first_to_learn = steps.iter().copied().find(|it| !mastered.contains(it.id.as_str()));
        LearningPath { next: first_to_learn.unwrap_or(target), steps, truncated }
    }

    /// The ids of the tricks that a rider can do. Whoever has landed a kickflip can ollie, whether
    /// or not they ticked it.
    pub fn mastered(&self, repertoire: &Repertoire) -> HashSet<&str> {
        let landed = self.all.iter().filter(|trick| repertoire.has_shown(trick));
        self.with_prerequisites(landed.collect(), usize::MAX)
    }

    /// The ids of `tricks` and of all that they need, down to `max_depth` levels.
    fn with_prerequisites<'a>(
        &'a self,
        tricks: Vec<&'a Arc<Trick>>,
        max_depth: usize,
    ) -> HashSet<&'a str> {
        let mut seen: HashSet<&str> = tricks.iter().map(|trick| trick.id.as_str()).collect();
        let mut level = tricks;
        let mut depth = 0;
        while depth < max_depth && !level.is_empty() {
            let prerequisites = level.into_iter().flat_map(|trick| self.prerequisites(trick));
            level = prerequisites.filter(|trick| seen.insert(&trick.id)).collect();
            depth += 1;
        }
        seen
    }
}
