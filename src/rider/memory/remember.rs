//! Saves something about a rider.
//!
//! The write cannot be undone, and its output repeats none of the text. Both would put the text in
//! a receipt, which outlives forgetting.

use std::collections::HashSet;

use super::{Fact, Memory, MemoryAndVectors, fact_id};
use crate::{
    domain::{
        Day, FactKind, Sport, Stance, Zone,
        gazetteer::KnownPlace,
        limits::{FACTS_BYTES_PER_RIDER, FACTS_PER_RIDER},
    },
    records::rider::{FactDetails, Home, Profile, RiderSession},
    rider::{Rider, RiderError, RiderResult, RiderWrite, write::DecisionContext},
};

#[derive(Default)]
pub struct Remember {
    pub user_name: Option<String>,
    /// These are added to the sports that are known already.
    pub sports: Vec<Sport>,
    pub stance: Option<Stance>,
    pub home: Option<KnownPlace>,
    pub zone: Option<Zone>,
    pub fact: Option<NewFact>,
    /// Counts one chat message towards the relationship stage.
    pub count_interaction: bool,
}

#[derive(Default)]
pub struct NewFact {
    pub text: String,
    pub kind: Option<FactKind>,
    pub until: Option<Day>,
    /// The id of a fact that this one makes untrue. That fact is removed. The rider has not asked
    /// to have it forgotten, so hosts are not told to drop it from their conversations.
    pub replaces: Option<String>,
}

pub struct Remembered {
    /// `None` if no fact was given.
    pub fact: Option<FactOutcome>,
    pub replaced_another: bool,
    /// Whether anything besides facts changed.
    pub basics_changed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FactOutcome {
    Added,
    /// Its text was known, but its kind or end changed.
    Updated,
    AlreadyKnown,
}

impl RiderWrite for Remember {
    const UNDOABLE: bool = false;
    type Records = MemoryAndVectors;
    type Output = Remembered;

    async fn read(&self, session: &RiderSession, rider: &Rider) -> RiderResult<MemoryAndVectors> {
        let memory = Memory::read_for_facts(session, rider).await?;
        let vectors = if self.replaces_a_fact() { session.all().await? } else { Vec::new() };
        Ok(MemoryAndVectors { memory, vectors })
    }

    fn decide(
        &self,
        records: &mut MemoryAndVectors,
        context: &DecisionContext,
    ) -> RiderResult<Remembered> {
        let basics_before = records.memory.basics();
        self.save_basics(&mut records.memory, context);
        let basics_changed = records.memory.basics() != basics_before;

        let mut remembered = Remembered { fact: None, replaced_another: false, basics_changed };
        if let Some(fact) = &self.fact {
            fact.save(records, context, &mut remembered)?;
        }
        if self.count_interaction {
            records.memory.main_profile(context).count_interaction();
        }
        Ok(remembered)
    }

    fn after_commit(&self, rider: &Rider) {
        if self.fact.is_some() {
            rider.update_vectors_in_background(Vec::new());
        }
    }

    /// What has been replaced can no longer be forgotten by its id, so it must not linger.
    fn needs_wipe(&self) -> bool {
        self.replaces_a_fact()
    }
}

impl Remember {
    fn replaces_a_fact(&self) -> bool {
        self.fact.as_ref().is_some_and(|fact| fact.replaces.is_some())
    }

    fn save_basics(&self, memory: &mut Memory, context: &DecisionContext) {
        let mut known_sports = memory.known_sports();
        let profile = memory.main_profile(context);
        if let Some(name) = &self.user_name {
            profile.set_user_name(Some(name));
        }
        if let Some(stance) = self.stance {
            profile.set_stance(Some(stance));
        }
        for &sport in &self.sports {
            if !known_sports.contains(&sport) {
                profile.add_sport(sport);
                known_sports.push(sport);
            }
        }
        if let Some(place) = &self.home {
            save_home(profile, place);
        }
        if let Some(zone) = &self.zone {
            profile.set_stated_zone(Some(zone));
        }
    }
}

fn save_home(profile: &mut Profile, place: &KnownPlace) {
    let home = Home { label: place.label(), zone: place.time_zone.and_then(Zone::parse) };
    // A zone that the rider named before they moved is out of date.
    let is_elsewhere = profile.home().is_none_or(|earlier| earlier.label != home.label);
    if is_elsewhere && home.zone.is_some() {
        profile.set_stated_zone(None);
    }
    profile.set_home(Some(&home));
}

impl NewFact {
    fn save(
        &self,
        records: &mut MemoryAndVectors,
        context: &DecisionContext,
        remembered: &mut Remembered,
    ) -> RiderResult<()> {
        let id = fact_id(context.rider_id, &self.text);
        let facts = records.memory.facts(context.rider_id);
        let known = facts.iter().find(|fact| fact.id == id);
        let replaced = facts.iter().find(|fact| self.replaces.as_ref() == Some(&fact.id));
        // If the new fact is known and the old one has gone, this is a retry without a key.
        if self.replaces.is_some() && replaced.is_none() && known.is_none() {
            return Err(RiderError::FactNotFound);
        }
        if known.is_none() && replaced.is_none() && facts.len() >= FACTS_PER_RIDER {
            return Err(RiderError::TooManyFacts);
        }
        let bytes_before: usize = facts.iter().map(|fact| fact.text.len()).sum();
        let bytes_after = bytes_before - replaced.map_or(0, |it| it.text.len()) + self.text.len();
        if known.is_none() && bytes_after > bytes_before.max(FACTS_BYTES_PER_RIDER) {
            return Err(RiderError::TooManyFacts);
        }

        let mut kept_ids: HashSet<&str> = facts.iter().map(|fact| fact.id.as_str()).collect();
        if let Some(replaced) = replaced {
            records.remove_text(context.rider_id, &replaced.id);
            kept_ids.remove(replaced.id.as_str());
        }
        let is_still_stored = kept_ids.contains(id.as_str());
        records.retain_derived_data(&kept_ids);

        let earlier = known.filter(|_| is_still_stored);
        let details = self.details(earlier, &records.memory, context);
        let details_changed = earlier.is_none_or(|earlier| earlier.details != details);
        let profile = records.memory.main_profile(context);
        if !is_still_stored {
            profile.add_fact(&self.text);
        }
        if details_changed {
            profile.set_fact_details(&id, details);
        }

        remembered.replaced_another = replaced.is_some_and(|replaced| replaced.id != id);
        remembered.fact = Some(match known {
            None => FactOutcome::Added,
            Some(_) if details_changed => FactOutcome::Updated,
            Some(_) => FactOutcome::AlreadyKnown,
        });
        Ok(())
    }

    /// A fact that is said again keeps what this call leaves out. If it had ended, it begins anew.
    fn details(
        &self,
        earlier: Option<&Fact>,
        memory: &Memory,
        context: &DecisionContext,
    ) -> FactDetails {
        let new = FactDetails { saved_at: Some(context.now), kind: self.kind, until: self.until };
        let Some(Fact { details: earlier, .. }) = earlier else { return new };
        let kind = self.kind.or(earlier.kind);
        let today = memory.day_of(context.now);
        if earlier.has_ended(today) && !new.has_ended(today) {
            return FactDetails { kind, ..new };
        }
        FactDetails { saved_at: earlier.saved_at, kind, until: self.until.or(earlier.until) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rider::test_data::TestRider;

    fn no_records() -> MemoryAndVectors {
        MemoryAndVectors { memory: Memory::default(), vectors: Vec::new() }
    }

    #[test]
    fn a_fact_is_new_unless_it_differs_only_in_case_and_spacing() {
        let rider = TestRider::new();
        let mut records = no_records();
        let facts = ["I can kickflip", "i can  KICKFLIP", "I can't kickflip"];
        let are_new = facts.map(|fact| {
            let fact = NewFact { text: fact.into(), ..NewFact::default() };
            let write = Remember { fact: Some(fact), ..Remember::default() };
            write.decide(&mut records, &rider.context()).unwrap().fact == Some(FactOutcome::Added)
        });
        assert_eq!(are_new, [true, false, true]);
    }

    #[test]
    fn sports_add_up_and_none_is_saved_twice() {
        let rider = TestRider::new();
        let mut records = no_records();
        let calls = [[Sport::Bmx, Sport::Bmx], [Sport::Surfing, Sport::Bmx], [Sport::Bmx; 2]];
        let changed = calls.map(|sports| {
            let write = Remember { sports: sports.into(), ..Remember::default() };
            write.decide(&mut records, &rider.context()).unwrap().basics_changed
        });
        assert_eq!(changed, [true, true, false]);
        assert_eq!(records.memory.known_sports(), [Sport::Bmx, Sport::Surfing]);
    }
}
