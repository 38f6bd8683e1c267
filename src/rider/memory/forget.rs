//! Removes something from a rider's memory for good: the text and its vector go, and no copy is
//! kept for an undo.

use std::collections::HashSet;

use super::{Fact, Memory, MemoryAndVectors};
use crate::{
    domain::{
        ProfileField, Vocabulary,
        forgetting::{FactMark, Mark},
    },
    records::rider::{Home, Profile, RiderSession},
    rider::{Rider, RiderError, RiderResult, RiderWrite, write::DecisionContext},
};

pub struct Forget {
    pub fact_id: Option<String>,
    pub fields: Vec<ProfileField>,
    /// Forgets every fact and every field.
    pub everything: bool,
}

pub struct Forgotten {
    /// The fields that are now empty.
    pub fields: Vec<ProfileField>,
    pub fact_count: usize,
}

impl RiderWrite for Forget {
    const UNDOABLE: bool = false;
    type Records = MemoryAndVectors;
    type Output = Forgotten;

    async fn read(&self, session: &RiderSession, rider: &Rider) -> RiderResult<MemoryAndVectors> {
        let memory = Memory::read_for_facts(session, rider).await?;
        let vectors = session.all().await?;
        Ok(MemoryAndVectors { memory, vectors })
    }

    fn decide(
        &self,
        records: &mut MemoryAndVectors,
        context: &DecisionContext,
    ) -> RiderResult<Forgotten> {
        let facts = records.memory.facts(context.rider_id);
        let named_fact = facts.iter().find(|fact| self.names(&fact.id));
        if self.fact_id.is_some() && named_fact.is_none() {
            return Err(RiderError::FactNotFound);
        }
        // A host may hold a conversation with a rider of whom nothing was ever saved here, so this
        // creates a profile if it has to.
        self.log_for_hosts(records.memory.main_profile(context), named_fact);

        let is_wanted = |field: &ProfileField| self.everything || self.fields.contains(field);
        let fields: Vec<_> = ProfileField::all().filter(is_wanted).collect();
        for profile in &mut records.memory.profiles {
            if self.everything {
                profile.clear_facts();
            }
            for &field in &fields {
                clear_field(profile, field);
            }
        }
        if let Some(fact) = named_fact {
            records.remove_text(context.rider_id, &fact.id);
        }

        let kept_facts = facts.iter().filter(|fact| !self.everything && !self.names(&fact.id));
        let kept_ids: HashSet<&str> = kept_facts.map(|fact| fact.id.as_str()).collect();
        records.retain_derived_data(&kept_ids);
        Ok(Forgotten { fields, fact_count: facts.len() - kept_ids.len() })
    }

    fn needs_wipe(&self) -> bool {
        true
    }
}

impl Forget {
    fn names(&self, fact_id: &str) -> bool {
        self.fact_id.as_deref() == Some(fact_id)
    }

    /// Records what was forgotten, without its text, for hosts that keep conversations.
    fn log_for_hosts(&self, profile: &mut Profile, named_fact: Option<&Fact>) {
        let mut log = profile.forgetting_log();
        if self.everything {
            log.add_everything();
        }
        if let Some(fact) = named_fact {
            log.add(Mark::Fact(FactMark::of(&fact.text)));
        }
        for field in ProfileField::all().filter(|field| self.fields.contains(field)) {
            log.add(Mark::Field { field: field.name().into() });
        }
        profile.set_forgetting_log(&log);
    }
}

fn clear_field(profile: &mut Profile, field: ProfileField) {
    match field {
        ProfileField::UserName => profile.set_user_name(None),
        ProfileField::Sports => profile.clear_sports(),
        ProfileField::Stance => profile.set_stance(None),
        ProfileField::Home => profile.set_home(None),
        ProfileField::Timezone => {
            profile.set_stated_zone(None);
            let home_without_zone = profile.home().map(|home| Home { zone: None, ..home });
            profile.set_home(home_without_zone.as_ref());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        domain::Vector,
        records::rider::Vectors,
        rider::{memory::fact_id, test_data::TestRider},
    };

    #[test]
    fn a_fact_goes_from_every_profile_in_every_spelling_and_takes_its_vector_along() {
        let rider = TestRider::new();
        let context = rider.context();
        let mut records = MemoryAndVectors { memory: Memory::default(), vectors: Vec::new() };
        let mut vectors = Vectors::new(context.rider_id);
        for text in ["Fears rails", "fears  RAILS", "Rides at dawn"] {
            let mut profile = Profile::new(context.rider_id, context.companion_id, context.now);
            profile.add_fact(text);
            records.memory.profiles.push(profile);
            vectors.set(&fact_id(context.rider_id, text), &Vector::quantize(&[1.0; 384]));
        }
        records.vectors.push(vectors);

        let id = fact_id(context.rider_id, "Fears rails");
        let forget = Forget { fact_id: Some(id.clone()), fields: Vec::new(), everything: false };
        assert_eq!(forget.decide(&mut records, &context).unwrap().fact_count, 1);

        let left = records.memory.facts(context.rider_id);
        assert_eq!(Vec::from_iter(left.iter().map(|fact| &fact.text)), ["Rides at dawn"]);
        assert!(records.vectors[0].get(&id).is_none());
        assert!(records.vectors[0].get(&left[0].id).is_some());
        assert!(matches!(forget.decide(&mut records, &context), Err(RiderError::FactNotFound)));
    }
}
