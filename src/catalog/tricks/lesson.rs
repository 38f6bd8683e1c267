//! Teaches a variant from the tricks that it is made of.

use std::{collections::HashSet, sync::Arc};

use super::{
    TrickCatalog,
    grammar::{Modifiers, Part, Reading, Variant},
};
use crate::domain::{
    Sport, Vocabulary,
    records::{Edge, Trick},
};

impl TrickCatalog {
    /// The catalogue's record, or for a variant one that is put together from its bases'.
    pub fn lesson(&self, reading: &Reading) -> Arc<Trick> {
        match reading {
            Reading::Trick(trick) => Arc::clone(trick),
            Reading::Variant(variant) => Arc::new(self.lesson_of(variant)),
        }
    }

    /// What the trick or variant builds on directly, and is not among the `mastered` ids.
    pub fn missing_for<'a>(
        &'a self,
        reading: &Reading<'a>,
        mastered: &HashSet<&str>,
    ) -> Vec<&'a Arc<Trick>> {
        let mut needed = match reading {
            Reading::Trick(trick) => self.required_for(trick).collect(),
            // One side of a trick is learned in place of that trick, not after it.
            Reading::Variant(variant) => match variant.sideless_trick() {
                Some(trick) => self.required_for(trick).collect(),
                None => self.foundations(variant),
            },
        };
        needed.retain(|trick| !mastered.contains(trick.id.as_str()));
        needed
    }

    /// The variant's bases, and then the simplest trick in each stance that it adds to them.
    pub(super) fn foundations<'a>(&'a self, variant: &Variant<'a>) -> Vec<&'a Arc<Trick>> {
        let stance_tricks = variant.parts().filter_map(|part| self.stance_trick(&part));
        let mut foundations: Vec<&Arc<Trick>> = Vec::new();
        for trick in variant.bases().chain(stance_tricks) {
            if foundations.iter().all(|earlier| earlier.id != trick.id) {
                foundations.push(trick);
            }
        }
        foundations
    }

    /// What teaches the stance that a part adds to its base: the ollie in that stance if the base
    /// needs an ollie, and otherwise just riding in it.
    pub(super) fn stance_trick(&self, part: &Part) -> Option<&Arc<Trick>> {
        let (stance, sport) = (part.added.stance()?, part.nearest.sport?);
        let (forms, plain) = (&self.names.forms, Modifiers::default());
        let needs_ollie = self.built_on_ollie.contains(&part.nearest.id);
        let popped = forms.exactly(stance.into(), "ollie", sport).filter(|_| needs_ollie);
        popped
            .or_else(|| forms.exactly(plain, stance.word(), sport))
            .or_else(|| forms.exactly(plain, &["riding", stance.word()].concat(), sport))
    }

    /// The ids of each sport's ollie, and of all that needs it.
    pub(super) fn find_built_on_ollie(&self) -> ahash::HashSet<String> {
        let ollie_of = |sport| self.names.forms.exactly(Modifiers::default(), "ollie", sport);
        let mut unvisited: Vec<&Arc<Trick>> = Sport::all().filter_map(ollie_of).collect();
        let mut ids = ahash::HashSet::default();
        while let Some(trick) = unvisited.pop() {
            if ids.insert(trick.id.clone()) {
                let needs_it =
                    |next: &&Arc<Trick>| self.prerequisites(next).any(|it| it.id == trick.id);
                unvisited.extend(self.next_steps(trick).iter().filter(needs_it));
            }
        }
        ids
    }

    fn lesson_of<'a>(&'a self, variant: &Variant<'a>) -> Trick {
        let foundations = self.foundations(variant);
        let is_base = |trick: &Trick| variant.bases().any(|base| base.id == trick.id);
        let bases: Vec<&Arc<Trick>> =
            foundations.iter().copied().filter(|it| is_base(it)).collect();
        let edge_to = |trick: &&Arc<Trick>| {
            let reason = if is_base(trick) { "Its base trick." } else { "It teaches the stance." };
            Edge { reason: Some(reason.into()), ..Edge::to(trick.id.clone()) }
        };
        let from_bases = |lines_of: fn(&Trick) -> &Vec<String>| {
            let mut lines = Vec::new();
            for base in &bases {
                let label =
                    if bases.len() > 1 { format!("{}: ", base.name) } else { String::new() };
                lines.extend(lines_of(base).iter().map(|line| format!("{label}{line}")));
            }
            lines
        };
        Trick {
            id: variant.id(),
            name: variant.name(),
            sport: Some(variant.sport),
            category: Some(variant.sport.category().into()),
            difficulty: variant.difficulty(),
            description: Some(describe(variant, &bases)),
            steps: from_bases(|base| &base.steps),
            tips: from_bases(|base| &base.tips),
            common_mistakes: from_bases(|base| &base.common_mistakes),
            safety: from_bases(|base| &base.safety),
            tutorials: bases.iter().flat_map(|base| base.tutorials.clone()).collect(),
            prerequisites: foundations.iter().map(edge_to).collect(),
            credit: bases.iter().find_map(|base| base.credit.clone()),
            ..Trick::default()
        }
    }
}

fn describe(variant: &Variant, bases: &[&Arc<Trick>]) -> String {
    let names: Vec<&str> = bases.iter().map(|base| base.name.as_str()).collect();
    let kind = if variant.parts().count() > 1 { "combination" } else { "variant" };
    let opening = format!("A {kind} of {}, whose steps these are.", names.join(" and "));

    let mut sentences = vec![opening.as_str()];
    for modifier in variant.parts().flat_map(|part| part.added.iter()) {
        if !sentences.contains(&modifier.explanation()) {
            sentences.push(modifier.explanation());
        }
    }
    if variant.parts().any(|part| part.is_other_spin) {
        sentences.push("That is the nearest spin in the catalogue, so adapt its turn.");
    }
    let described = bases.iter().filter_map(|it| Some((&it.name, it.description.as_ref()?)));
    let described: Vec<String> = described.map(|(name, text)| format!("{name}: {text}")).collect();
    sentences.extend(described.iter().map(String::as_str));
    sentences.join(" ")
}
