//! Picks a rider's current injuries out of their facts, however many facts came after them.

use std::collections::HashSet;

use super::{Fact, Memory};
use crate::{
    domain::{
        Day, FactKind, Result,
        injury::{BodyArea, Health, areas_named_in},
        text::words,
    },
    rider::Rider,
};

/// A current injury, which all advice has to mind.
#[derive(Clone)]
pub struct Caution {
    pub fact: Fact,
    pub areas: Vec<BodyArea>,
}

/// These may stand before the name of whoever a fact is about, as in "My student Mia broke her arm".
const BEFORE_NAME: [&str; 7] = ["my", "their", "student", "pupil", "son", "daughter", "kid"];

impl Caution {
    /// Whether it is the injury of someone who has one of these [`first_names`].
    pub fn is_about(&self, first_names: &HashSet<String>) -> bool {
        let mut words = words(&self.fact.text).into_iter();
        let subject = words.find(|word| !BEFORE_NAME.contains(&word.as_str())).unwrap_or_default();
        let owner = subject.strip_suffix('s').unwrap_or(&subject);
        first_names.contains(&subject) || first_names.contains(owner)
    }
}

/// The names by which [`Caution::is_about`] knows these people.
pub fn first_names<'a>(people: impl IntoIterator<Item = &'a String>) -> HashSet<String> {
    people.into_iter().filter_map(|person| words(person).into_iter().next()).collect()
}

/// Those that were saved as injuries come first, and then the newest. `facts` has the oldest first.
pub(super) fn cautions_among(facts: &[Fact], today: Day) -> Vec<Caution> {
    let mut cautions = Vec::new();
    for fact in facts.iter().rev().filter(|fact| !fact.details.has_ended(today)) {
        if let Some(areas) = injured_areas(fact) {
            cautions.push(Caution { fact: fact.clone(), areas });
        }
    }
    cautions.sort_by_key(|caution| caution.fact.details.kind.is_none());
    cautions
}

/// A kind that was given is believed. Without one, the words decide.
fn injured_areas(fact: &Fact) -> Option<Vec<BodyArea>> {
    let kind = fact.details.kind;
    if kind.is_some_and(|kind| kind != FactKind::Injury) {
        return None;
    }
    match Health::described_in(&fact.text) {
        Health::Injured(areas) => Some(areas),
        // Models file "my ankle has healed" under injuries too.
        Health::Healed if fact.details.until.is_none() => None,
        Health::Healed | Health::NotMentioned => kind.map(|_| areas_named_in(&fact.text)),
    }
}

impl Rider {
    pub async fn cautions(&self) -> Result<Vec<Caution>> {
        if let Some(known) = self.known_cautions.get() {
            return Ok(known.clone());
        }
        let session = self.session();
        let memory = Memory::read_for_facts(&session, self).await?;
        Ok(self.cautions_in(&memory))
    }

    pub(in crate::rider) fn cautions_in(&self, memory: &Memory) -> Vec<Caution> {
        let find = || cautions_among(&memory.facts(&self.id), memory.today());
        self.known_cautions.get_or_init(find).clone()
    }
}
