//! Saving something about a rider. The reply names fields and never repeats their text, because
//! it is kept in a receipt that outlives forgetting.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Memory, fact_id};
use crate::{
    domain::{Failure, Result, Sport, Stance, limits::FACTS_PER_RIDER},
    rider::{Attempt, Outcome, Rider, Write, write::Decision},
    store::{Session, owned::Profile},
};

#[derive(Serialize)]
pub struct Remember {
    pub user_name: Option<String>,
    pub sports: Vec<Sport>,
    pub stance: Option<Stance>,
    pub fact: Option<String>,
    pub count_interaction: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Remembered {
    /// The fields that were given, all of which are now remembered.
    saved: Vec<&'static str>,
    /// False if the fact, or with no fact all that was given, was known already.
    created: bool,
}

impl Rider {
    pub async fn remember(
        &self,
        what: &Remember,
        attempt: Attempt<'_>,
    ) -> Result<Outcome<Remembered>> {
        let outcome = self.write(what, attempt).await?;
        if what.fact.is_some() {
            self.catch_up_vectors(Vec::new());
        }
        Ok(outcome)
    }
}

impl Write for Remember {
    const TOOL: &str = "remember_user_info";
    const UNDOABLE: bool = false;
    type Read = Memory;
    type Reply = Remembered;

    async fn read(&self, session: &mut Session, rider: &Rider) -> Result<Memory> {
        Memory::read(session, rider).await
    }

    fn decide(
        &self,
        mut memory: Memory,
        rider: &Rider,
        now: Timestamp,
    ) -> Result<Decision<Remembered>> {
        let (facts, mut sports) = (memory.facts(&rider.id), memory.known_sports());
        let new_fact = self.fact.as_ref().filter(|text| {
            let id = fact_id(&rider.id, text);
            facts.iter().all(|fact| fact.id != id)
        });
        if new_fact.is_some() && facts.len() >= FACTS_PER_RIDER {
            return Err(Failure::over_limit(format!(
                "A rider can have {FACTS_PER_RIDER} facts. Remove one with forget_user_info first."
            )));
        }
        if memory.0.is_empty() {
            memory.0.push(Profile::new(&rider.id, &rider.shared.companion_id, now));
        }
        let before = memory.basics();
        if let Some(profile) = memory.0.first_mut() {
            self.user_name.as_deref().inspect(|name| profile.set_user_name(Some(name)));
            self.stance.inspect(|stance| profile.set_stance(Some(*stance)));
            new_fact.inspect(|fact| profile.add_fact(fact));
            for sport in &self.sports {
                if !sports.contains(sport) {
                    profile.add_sport(*sport);
                    sports.push(*sport);
                }
            }
            if self.count_interaction {
                profile.count_interaction();
            }
        }

        let given = [
            self.user_name.is_some().then_some("user_name"),
            (!self.sports.is_empty()).then_some("sports"),
            self.stance.is_some().then_some("stance"),
            self.fact.is_some().then_some("fact"),
        ];
        let saved: Vec<_> = given.into_iter().flatten().collect();
        let basics_changed = memory.basics() != before;
        let created = if self.fact.is_some() { new_fact.is_some() } else { basics_changed };
        let message = match saved.join(", ") {
            fields if fields.is_empty() => "Counted one interaction.".into(),
            fields if created || basics_changed => format!("Remembered: {fields}."),
            fields => format!("Already remembered: {fields}."),
        };
        Ok(Decision {
            message,
            reply: Remembered { saved, created },
            edits: memory.into_changes().collect(),
        })
    }
}
