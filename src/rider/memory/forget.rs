//! Removing something from memory, for good: the text, its vector, and no copy for an undo.

use std::collections::HashSet;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Memory, fact_id};
use crate::{
    domain::{Failure, Result, Vocabulary, spoken_as_text},
    rider::{Attempt, Outcome, Rider, Write, write::Decision},
    store::{Record, Session, owned::Vectors},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ProfileField {
    UserName,
    Sports,
    Stance,
}

impl Vocabulary for ProfileField {
    const TERMS: &'static [(Self, &'static str, &'static [&'static str])] = &[
        (Self::UserName, "user_name", &["name"]),
        (Self::Sports, "sports", &[]),
        (Self::Stance, "stance", &[]),
    ];
}

spoken_as_text!(ProfileField);

#[derive(Serialize)]
pub struct Forget {
    pub fact_id: Option<String>,
    pub fields: Vec<ProfileField>,
    pub everything: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Forgotten {
    /// The fields that are now empty.
    fields: Vec<ProfileField>,
    facts_forgotten: usize,
}

impl Rider {
    pub async fn forget(&self, what: &Forget, attempt: Attempt<'_>) -> Result<Outcome<Forgotten>> {
        let outcome = self.write(what, attempt).await?;
        self.shared.store.scrub();
        Ok(outcome)
    }
}

impl Write for Forget {
    const TOOL: &str = "forget_user_info";
    const UNDOABLE: bool = false;
    type Read = (Memory, Vec<Vectors>);
    type Reply = Forgotten;

    async fn read(&self, session: &mut Session, rider: &Rider) -> Result<Self::Read> {
        Ok((Memory::read(session, rider).await?, session.owned(&rider.id).await?))
    }

    fn decide(&self, read: Self::Read, rider: &Rider, _: Timestamp) -> Result<Decision<Forgotten>> {
        let (mut memory, mut vectors) = read;
        let before = memory.facts(&rider.id);
        if self.fact_id.as_ref().is_some_and(|id| before.iter().all(|fact| fact.id != *id)) {
            let message = "No fact has that fact_id. Take the id from recall_user_info.";
            return Err(Failure::not_found(message, Vec::new()));
        }
        let fields: Vec<_> = ProfileField::all()
            .filter(|field| self.everything || self.fields.contains(field))
            .collect();
        for profile in &mut memory.0 {
            if self.everything {
                profile.clear_facts();
            } else if let Some(id) = &self.fact_id {
                profile.remove_fact(|text| fact_id(&rider.id, text) == *id);
            }
            for field in &fields {
                match field {
                    ProfileField::UserName => profile.set_user_name(None),
                    ProfileField::Sports => profile.clear_sports(),
                    ProfileField::Stance => profile.set_stance(None),
                }
            }
        }
        let kept: HashSet<_> = memory.facts(&rider.id).into_iter().map(|fact| fact.id).collect();
        vectors.iter_mut().for_each(|vectors| vectors.keep_only(|id| kept.contains(id)));

        let vectors = vectors.into_iter().filter_map(Record::into_change);
        Ok(Decision {
            message: "Forgotten. This cannot be undone.".into(),
            reply: Forgotten { fields, facts_forgotten: before.len() - kept.len() },
            edits: memory.into_changes().chain(vectors).collect(),
        })
    }
}
