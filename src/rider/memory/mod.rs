//! What is remembered of a rider: their name, sports, stance, home and time zone, and facts in
//! their own words.
//!
//! The text in the rider's profile is the truth, and the app may change it too. Fact ids and
//! vectors are derived from it, and a fact's date and kind count only while its text is there.

mod cautions;
mod forget;
mod keywords;
mod recall;
mod remember;
mod vectors;

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;

pub use cautions::{Caution, first_names};
pub use forget::{Forget, Forgotten};
pub use recall::{FactRank, RankedFact};
pub use remember::{FactOutcome, NewFact, Remember, Remembered};

use super::{
    Rider,
    write::{DecisionContext, Edits},
};
use crate::{
    domain::{
        Day, Digest, Result, RiderId, Sport, Stance, Vocabulary, Zone, forgetting::ForgettingLog,
        text::wording,
    },
    records::{
        Record,
        rider::{FactDetails, Profile, RiderSession, Vectors},
    },
};
use cautions::cautions_among;

/// Folding and hashing more facts than this takes long enough to hold up other calls.
const MAX_FACTS_OF_LIGHT_CALL: usize = 100;

/// A rider's profiles with our companion. The app allows several, and they are read as one.
#[derive(Default)]
pub struct Memory {
    /// Oldest first.
    profiles: Vec<Profile>,
}

/// What a write that removes a fact has to edit, since the fact's vector must go with it.
pub struct MemoryAndVectors {
    memory: Memory,
    vectors: Vec<Vectors>,
}

#[derive(Clone, Default)]
pub struct Fact {
    pub id: String,
    pub text: String,
    pub details: FactDetails,
}

/// The id is a hash of the text, so that a fact which the app added has one too.
pub fn fact_id(rider: &RiderId, text: &str) -> String {
    Digest::of(&[rider.as_str(), &wording(text)]).hex(8)
}

/// All that is remembered besides facts.
#[derive(PartialEq)]
pub struct ProfileBasics {
    pub user_name: Option<String>,
    /// These are text, because the app may know sports that we do not.
    pub sports: Vec<String>,
    pub stance: Option<Stance>,
    /// The gazetteer's label for the place.
    pub home: Option<String>,
    pub zone: Option<Zone>,
}

pub struct ProfileSummary {
    pub basics: ProfileBasics,
    pub cautions: Vec<Caution>,
    pub fact_count: usize,
    pub interaction_count: i32,
}

/// What a chat host needs in order to keep a rider's conversations, and to forget along with us.
pub struct RiderIdentity {
    pub rider_id: RiderId,
    /// `None` until something is remembered. It changes only when the rider is erased.
    pub memory_id: Option<String>,
    pub forgotten: ForgettingLog,
}

impl Memory {
    pub(super) async fn read(session: &RiderSession, rider: &Rider) -> Result<Self> {
        let mut profiles: Vec<Profile> = session.all().await?;
        profiles.retain(|profile| profile.is_with(&rider.shared.companion_id));
        Ok(Self { profiles })
    }

    /// Like [`Self::read`], for a call that goes on to work through every fact.
    pub(super) async fn read_for_facts(session: &RiderSession, rider: &Rider) -> Result<Self> {
        let memory = Self::read(session, rider).await?;
        let fact_count: usize = memory.profiles.iter().map(|profile| profile.facts().count()).sum();
        if fact_count > MAX_FACTS_OF_LIGHT_CALL {
            rider.workload.mark_heavy().await;
        }
        Ok(memory)
    }

    pub(super) fn known_sports(&self) -> Vec<Sport> {
        let stored = self.profiles.iter().flat_map(Profile::sports);
        stored.filter_map(|sport| Sport::parse(&sport)).collect()
    }

    /// The zone that the rider named, or else their home's.
    pub(super) fn zone(&self) -> Option<Zone> {
        let stated = self.profiles.iter().find_map(Profile::stated_zone);
        stated.or_else(|| self.profiles.iter().find_map(Profile::home)?.zone)
    }

    /// The day in the rider's zone, or in UTC if that is not known.
    fn day_of(&self, instant: Timestamp) -> Day {
        self.zone().unwrap_or_default().day_of(instant)
    }

    pub(super) fn today(&self) -> Day {
        self.day_of(Timestamp::now())
    }

    fn basics(&self) -> ProfileBasics {
        let mut sports = Vec::new();
        for stored in self.profiles.iter().flat_map(Profile::sports) {
            let sport = Sport::parse(&stored).map_or(stored, |sport| sport.name().into());
            if !sports.contains(&sport) {
                sports.push(sport);
            }
        }
        ProfileBasics {
            user_name: self.profiles.iter().find_map(Profile::user_name),
            sports,
            stance: self.profiles.iter().find_map(Profile::stance),
            home: self.profiles.iter().find_map(Profile::home).map(|home| home.label),
            zone: self.zone(),
        }
    }

    /// Oldest first, and each once.
    fn facts(&self, rider: &RiderId) -> Vec<Fact> {
        let mut facts = Vec::new();
        let mut seen_ids = HashSet::new();
        // Of two profiles that have details of one fact, the older is collected last and wins.
        let all_details: HashMap<_, _> =
            self.profiles.iter().rev().flat_map(Profile::fact_details).collect();
        for text in self.profiles.iter().flat_map(Profile::facts) {
            let id = fact_id(rider, &text);
            if seen_ids.insert(id.clone()) {
                let details = all_details.get(id.as_str()).copied().unwrap_or_default();
                facts.push(Fact { id, text: text.into_owned(), details });
            }
        }
        facts
    }

    /// The profile that new things are saved in. It is created if the rider has none.
    #[expect(clippy::indexing_slicing, reason = "there is at least one profile by then")]
    fn main_profile(&mut self, context: &DecisionContext) -> &mut Profile {
        if self.profiles.is_empty() {
            self.profiles.push(Profile::new(context.rider_id, context.companion_id, context.now));
        }
        &mut self.profiles[0]
    }
}

impl MemoryAndVectors {
    /// Removes a fact's text, in every spelling and from every profile.
    fn remove_text(&mut self, rider: &RiderId, id: &str) {
        for profile in &mut self.memory.profiles {
            profile.remove_fact(|text| fact_id(rider, text) == id);
        }
    }

    /// Removes the details and vectors of all other facts, including those that the app removed.
    fn retain_derived_data(&mut self, kept_ids: &HashSet<&str>) {
        for profile in &mut self.memory.profiles {
            profile.retain_fact_details(|id| kept_ids.contains(id));
        }
        for stored in &mut self.vectors {
            stored.keep_only(|id| kept_ids.contains(id));
        }
    }
}

impl From<MemoryAndVectors> for Edits {
    fn from(records: MemoryAndVectors) -> Self {
        let profiles = records.memory.profiles.into_iter().filter_map(Record::into_change);
        let vectors = records.vectors.into_iter().filter_map(Record::into_change);
        profiles.chain(vectors).collect()
    }
}

impl Rider {
    /// This reads one small record, and does no work on the facts.
    pub async fn basics(&self) -> Result<ProfileBasics> {
        let session = self.session();
        Ok(Memory::read(&session, self).await?.basics())
    }

    pub async fn profile_summary(&self) -> Result<ProfileSummary> {
        let session = self.session();
        let memory = Memory::read_for_facts(&session, self).await?;
        let facts = memory.facts(&self.id);
        Ok(ProfileSummary {
            basics: memory.basics(),
            cautions: cautions_among(&facts, memory.today()),
            fact_count: facts.len(),
            interaction_count: memory.profiles.first().map_or(0, Profile::interactions),
        })
    }

    pub async fn identity(&self) -> Result<RiderIdentity> {
        let session = self.session();
        let memory = Memory::read(&session, self).await?;
        let main_profile = memory.profiles.first();
        Ok(RiderIdentity {
            rider_id: self.id.clone(),
            memory_id: main_profile.map(|profile| profile.id().to_owned()),
            forgotten: main_profile.map(Profile::forgetting_log).unwrap_or_default(),
        })
    }
}
