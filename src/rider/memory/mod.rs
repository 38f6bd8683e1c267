//! What is remembered of a rider. The profile's text is the truth; vectors are derived from it.

mod forget;
mod recall;
mod remember;
mod vectors;

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Serialize;

pub use forget::{Forget, Forgotten, ProfileField};
pub use recall::Recalled;
pub use remember::{Remember, Remembered};

use super::Rider;
use crate::{
    domain::{Digest, Result, RiderId, Sport, Stage, Stance, Vocabulary, text::wording},
    store::{Change, Record, Session, owned::Profile},
};

/// The app allows a rider several profiles with one companion. They are read as one.
pub struct Memory(Vec<Profile>);

#[derive(Clone, Serialize, JsonSchema)]
pub struct Fact {
    id: String,
    text: String,
}

/// From the text, so that a fact which the app added has an id too.
fn fact_id(rider: &RiderId, text: &str) -> String {
    Digest::of(&[rider.as_str(), &wording(text)]).hex(8)
}

#[derive(PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Basics {
    user_name: Option<String>,
    sports: Vec<String>,
    stance: Option<Stance>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    #[serde(flatten)]
    basics: Basics,
    fact_count: usize,
    interaction_count: i32,
    relationship_stage: Stage,
}

impl Memory {
    pub(super) async fn read(session: &mut Session, rider: &Rider) -> Result<Self> {
        let mut profiles: Vec<Profile> = session.owned(&rider.id).await?;
        profiles.retain(|profile| profile.is_with(&rider.shared.companion_id));
        Ok(Self(profiles))
    }

    pub(super) fn known_sports(&self) -> Vec<Sport> {
        self.0.iter().flat_map(Profile::sports).filter_map(|sport| Sport::parse(&sport)).collect()
    }

    fn basics(&self) -> Basics {
        let mut sports = Vec::new();
        for stored in self.0.iter().flat_map(Profile::sports) {
            let sport = Sport::parse(&stored).map_or(stored, |sport| sport.name().into());
            if !sports.contains(&sport) {
                sports.push(sport);
            }
        }
        Basics {
            user_name: self.0.iter().find_map(Profile::user_name),
            sports,
            stance: self.0.iter().find_map(Profile::stance),
        }
    }

    /// Oldest first, each once.
    fn facts(&self, rider: &RiderId) -> Vec<Fact> {
        let mut seen = HashSet::new();
        let texts = self.0.iter().flat_map(Profile::facts);
        let facts = texts.map(|text| Fact { id: fact_id(rider, &text), text });
        facts.filter(|fact| seen.insert(fact.id.clone())).collect()
    }

    fn into_changes(self) -> impl Iterator<Item = Change> {
        self.0.into_iter().filter_map(Record::into_change)
    }
}

impl Rider {
    pub async fn summary(&self) -> Result<Summary> {
        let memory = Memory::read(&mut self.shared.store.session().await?, self).await?;
        let interaction_count = memory.0.first().map_or(0, Profile::interactions);
        Ok(Summary {
            basics: memory.basics(),
            fact_count: memory.facts(&self.id).len(),
            interaction_count,
            relationship_stage: Stage::after(interaction_count),
        })
    }
}
