//! Teaches a variant from the tricks that it is made of.

use std::{collections::HashSet, sync::Arc};

use super::{
    TrickCatalog,
    grammar::{Modifier, Modifiers, Reading, Variant},
};
use crate::domain::records::{Edge, Trick};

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
        let stance_tricks = variant
            .parts
            .iter()
            .filter_map(|part| self.simplest_in_stance(part.added.stance?, part.nearest));
        let mut foundations: Vec<&Arc<Trick>> = Vec::new();
        for trick in variant.bases().chain(stance_tricks) {
            if foundations.iter().all(|earlier| earlier.id != trick.id) {
                foundations.push(trick);
            }
        }
        foundations
    }

    /// The ollie in that stance if `base` needs an ollie, and otherwise just riding in it.
    fn simplest_in_stance(&self, stance: Modifier, base: &Arc<Trick>) -> Option<&Arc<Trick>> {
        let (forms, sport, plain) = (&self.names.forms, base.sport?, Modifiers::default());
        let needed = self.with_prerequisites(vec![base], usize::MAX);
        let ollie = forms.exactly(plain, "ollie", sport);
        let needs_ollie = ollie.is_some_and(|ollie| needed.contains(ollie.id.as_str()));
        let popped = forms.exactly(plain.with([stance]), "ollie", sport).filter(|_| needs_ollie);
        popped
            .or_else(|| forms.exactly(plain, stance.word(), sport))
            .or_else(|| forms.exactly(plain, &format!("riding{}", stance.word()), sport))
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
            id: variant.id.clone(),
            name: variant.name.clone(),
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
    let kind = if variant.parts.len() > 1 { "combination" } else { "variant" };
    let opening = format!("A {kind} of {}, whose steps these are.", names.join(" and "));

    let mut sentences = vec![opening.as_str()];
    for modifier in variant.parts.iter().flat_map(|part| part.added.iter()) {
        if !sentences.contains(&modifier.explanation()) {
            sentences.push(modifier.explanation());
        }
    }
    if variant.parts.iter().any(|part| part.is_other_spin) {
        sentences.push("That is the nearest spin in the catalogue, so adapt its turn.");
    }
    let described = bases.iter().filter_map(|it| Some((&it.name, it.description.as_ref()?)));
    let described: Vec<String> = described.map(|(name, text)| format!("{name}: {text}")).collect();
    sentences.extend(described.iter().map(String::as_str));
    sentences.join(" ")
}
