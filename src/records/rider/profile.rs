//! `companion_profiles`: what one companion knows of one rider.

use std::borrow::Cow;

use bson::{Bson, Document, doc, oid::ObjectId};
use jiff::Timestamp;

use super::session::OwnedByRider;
use crate::{
    domain::{
        Day, FactKind, RiderId, Sport, Stage, Stance, Vocabulary, Zone, forgetting::ForgettingLog,
    },
    records::{
        collections::Collection,
        edit::{edit_items, set_or_remove, value_at},
        record::{Record, RecordKind},
    },
    store::{DocumentRef, Fields, NestedFields, date_value, text_of},
};

const FACTS: &str = "memory.knownFacts";
const SPORTS: &str = "traits.sports";
// Our own fields are outside `memory`, which the app may replace whole.
const FORGOTTEN: &str = "mcpForgotten";
/// Each fact's details, under the fact's id.
const FACT_DETAILS: &str = "mcpFacts";
const HOME: &str = "mcpHome";
const ZONE: &str = "mcpTimezone";

/// What is known of a fact besides its text. The app's facts have none of it.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct FactDetails {
    pub saved_at: Option<Timestamp>,
    pub kind: Option<FactKind>,
    /// The last day on which the fact holds.
    pub until: Option<Day>,
}

impl FactDetails {
    pub fn has_ended(&self, today: Day) -> bool {
        self.until.is_some_and(|until| until < today)
    }
}

/// Where a rider lives.
#[derive(Clone, PartialEq)]
pub struct Home {
    /// The gazetteer's full name for the place, by which it finds the place again.
    pub label: String,
    /// A large country has none.
    pub zone: Option<Zone>,
}

pub enum ProfileKind {}
pub type Profile = Record<ProfileKind>;

impl RecordKind for ProfileKind {
    const COLLECTION: Collection = Collection::Profiles;
}

impl OwnedByRider for ProfileKind {}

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
            "createdAt": date_value(now),
        })
    }

    pub fn is_with(&self, companion_id: &str) -> bool {
        self.view().id("companionId").as_deref() == Some(companion_id)
    }

    pub fn user_name(&self) -> Option<String> {
        self.view().string("memory.userName")
    }

    pub fn set_user_name(&mut self, name: Option<&str>) {
        self.set("memory", "userName", name);
    }

    pub fn stance(&self) -> Option<Stance> {
        Stance::parse(&self.view().text("traits.stance")?)
    }

    pub fn set_stance(&mut self, stance: Option<Stance>) {
        self.set("traits", "stance", stance.map(Stance::name));
    }

    /// As they are stored: the app may know sports that we do not.
    pub fn sports(&self) -> Vec<String> {
        self.view().strings(SPORTS)
    }

    pub fn add_sport(&mut self, sport: Sport) {
        edit_items(self.edit(), SPORTS, |sports| sports.push(sport.name().into()));
    }

    pub fn clear_sports(&mut self) {
        self.remove_from(SPORTS, |_| true);
    }

    pub fn facts(&self) -> impl Iterator<Item = Cow<'_, str>> {
        self.buffer().texts(FACTS)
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

    /// Each comes with its fact's id.
    pub fn fact_details(&self) -> impl Iterator<Item = (&str, FactDetails)> {
        let read = |stored: DocumentRef| FactDetails {
            saved_at: stored.instant("savedAt"),
            kind: stored.text("kind").and_then(|kind| FactKind::parse(&kind)),
            until: stored.text("until").and_then(|day| Day::parse(&day)),
        };
        let all = self.view().named_documents(FACT_DETAILS).into_iter();
        all.map(move |(fact_id, stored)| (fact_id, read(stored)))
    }

    pub fn set_fact_details(&mut self, fact_id: &str, details: FactDetails) {
        let mut stored = Document::new();
        if let Some(saved_at) = details.saved_at {
            stored.insert("savedAt", date_value(saved_at));
        }
        if let Some(kind) = details.kind {
            stored.insert("kind", kind.name());
        }
        if let Some(Day(date)) = details.until {
            stored.insert("until", date.to_string());
        }
        *value_at(self.edit(), &format!("{FACT_DETAILS}.{fact_id}")) = stored.into();
    }

    pub fn retain_fact_details(&mut self, is_wanted: impl Fn(&str) -> bool) {
        let Some(Bson::Document(stored)) = self.view().value(FACT_DETAILS) else { return };
        if stored.keys().all(|id| is_wanted(id)) {
            return;
        }
        let kept: Document = stored.into_iter().filter(|(id, _)| is_wanted(id)).collect();
        self.edit().insert(FACT_DETAILS, kept);
    }

    pub fn home(&self) -> Option<Home> {
        let Bson::Document(stored) = self.view().value(HOME)? else { return None };
        let zone = stored.text("timezone").and_then(|name| Zone::parse(&name));
        Some(Home { label: stored.string("label")?, zone })
    }

    pub fn set_home(&mut self, home: Option<&Home>) {
        let stored = home.map(|home| {
            Bson::from(
                doc! { "label": &home.label, "timezone": home.zone.as_ref().map(Zone::name) },
            )
        });
        set_or_remove(self.edit(), HOME, stored.as_ref());
    }

    /// The zone that the rider named themselves, as opposed to their home's.
    pub fn stated_zone(&self) -> Option<Zone> {
        Zone::parse(&self.view().text(ZONE)?)
    }

    pub fn set_stated_zone(&mut self, zone: Option<&Zone>) {
        let name = zone.map(|zone| Bson::from(zone.name()));
        set_or_remove(self.edit(), ZONE, name.as_ref());
    }

    pub fn forgetting_log(&self) -> ForgettingLog {
        let stored = self.view().value(FORGOTTEN);
        stored.and_then(|log| bson::deserialize_from_bson(log).ok()).unwrap_or_default()
    }

    pub fn set_forgetting_log(&mut self, log: &ForgettingLog) {
        if let Ok(log) = bson::serialize_to_bson(log) {
            self.edit().insert(FORGOTTEN, log);
        }
    }

    pub fn interactions(&self) -> i32 {
        self.view().integer("interactionCount").unwrap_or(0)
    }

    pub fn count_interaction(&mut self) {
        let count = self.interactions().saturating_add(1);
        self.edit().insert("interactionCount", count);
        self.edit().insert("relationshipStage", Stage::after(count).name());
    }

    fn set(&mut self, group: &str, field: &str, value: Option<&str>) {
        if let Some(value) = value {
            *value_at(self.edit(), &format!("{group}.{field}")) = value.into();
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
