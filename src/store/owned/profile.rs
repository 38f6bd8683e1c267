//! `companion_profiles`: what one companion knows of one rider.

use bson::{Bson, doc, oid::ObjectId};
use jiff::Timestamp;

use crate::{
    domain::{RiderId, Sport, Stage, Stance, Vocabulary},
    store::{
        Collection, Fields, Kind, Record,
        fields::{date, edit_items, slot, text_of},
    },
};

const FACTS: &str = "memory.knownFacts";
const SPORTS: &str = "traits.sports";

pub enum Profiles {}
pub type Profile = Record<Profiles>;

impl Kind for Profiles {
    const COLLECTION: Collection = Collection::Profiles;
}

impl Profile {
    pub fn new(rider: &RiderId, companion_id: &str, now: Timestamp) -> Self {
        Self::inserted(doc! {
            "_id": ObjectId::new(),
            "userId": rider.as_str(),
            "companionId": companion_id,
            "memory": { "knownFacts": [] },
            "traits": { "sports": [] },
            "interactionCount": 0,
            "relationshipStage": Stage::Stranger.name(),
            "createdAt": date(now),
        })
    }

    pub fn is_with(&self, companion_id: &str) -> bool {
        self.document().id("companionId").as_deref() == Some(companion_id)
    }

    pub fn user_name(&self) -> Option<String> {
        self.document().string("memory.userName")
    }

    pub fn set_user_name(&mut self, name: Option<&str>) {
        self.set("memory", "userName", name);
    }

    pub fn stance(&self) -> Option<Stance> {
        Stance::parse(&self.document().text("traits.stance")?)
    }

    pub fn set_stance(&mut self, stance: Option<Stance>) {
        self.set("traits", "stance", stance.map(Stance::name));
    }

    /// As they are stored: the app may know sports that we do not.
    pub fn sports(&self) -> Vec<String> {
        self.document().strings(SPORTS)
    }

    pub fn add_sport(&mut self, sport: Sport) {
        edit_items(self.edit(), SPORTS, |sports| sports.push(sport.name().into()));
    }

    pub fn clear_sports(&mut self) {
        self.remove_from(SPORTS, |_| true);
    }

    pub fn facts(&self) -> Vec<String> {
        self.document().strings(FACTS)
    }

    pub fn add_fact(&mut self, fact: &str) {
        edit_items(self.edit(), FACTS, |facts| facts.push(fact.into()));
    }

    pub fn remove_fact(&mut self, is_it: impl Fn(&str) -> bool) {
        self.remove_from(FACTS, |fact| text_of(fact).is_some_and(|fact| is_it(&fact)));
    }

    pub fn clear_facts(&mut self) {
        self.remove_from(FACTS, |_| true);
    }

    pub fn interactions(&self) -> i32 {
        self.document().integer("interactionCount").unwrap_or(0)
    }

    pub fn count_interaction(&mut self) {
        let count = self.interactions().saturating_add(1);
        self.edit().insert("interactionCount", count);
        self.edit().insert("relationshipStage", Stage::after(count).name());
    }

    fn set(&mut self, group: &str, field: &str, value: Option<&str>) {
        if let Some(value) = value {
            *slot(self.edit(), &format!("{group}.{field}")) = value.into();
        } else if let Ok(group) = self.edit().get_document_mut(group) {
            group.remove(field);
        }
    }

    fn remove_from(&mut self, path: &str, unwanted: impl Fn(&Bson) -> bool) {
        if self.document().items(path).iter().any(&unwanted) {
            edit_items(self.edit(), path, |items| items.retain(|item| !unwanted(item)));
        }
    }
}
