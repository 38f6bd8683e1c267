//! The catalogue's records: spots, tricks, events, films and knowledge.
//!
//! They hold only public fields, so any code that has one may show all of it. `credit` names whom
//! to credit when an imported record is shown.

use jiff::Timestamp;

use super::{Candidate, Coordinates, Difficulty, Sport, Topic};

/// Where a spot or an event is. Any part may be unknown.
#[derive(Clone, Debug, Default)]
pub struct Place {
    pub city: Option<String>,
    pub state: Option<String>,
    pub country: Option<String>,
    pub coordinates: Option<Coordinates>,
}

impl Place {
    /// "Portland, Oregon, United States", or `None` if no part is known.
    pub fn label(&self) -> Option<String> {
        let parts = [&self.city, &self.state, &self.country];
        let parts: Vec<_> = parts.into_iter().flatten().map(String::as_str).collect();
        (!parts.is_empty()).then(|| parts.join(", "))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Spot {
    pub id: String,
    pub name: String,
    /// Nicknames, former names and native spellings.
    pub aliases: Vec<String>,
    pub place: Place,
    pub category: Option<String>,
    pub park_type: Option<String>,
    pub sports: Vec<Sport>,
    pub tags: Vec<String>,
    pub rating: Option<f64>,
    pub description: Option<String>,
    pub website: Option<String>,
    pub image_url: Option<String>,
    pub credit: Option<String>,
    /// It is one of a rider's own, which are never in the catalogue itself.
    pub is_private: bool,
    pub origin: SpotOrigin,
}

/// Who made a spot's record.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum SpotOrigin {
    /// A person did, in the app or as their own spot.
    #[default]
    Person,
    Starter {
        is_point_edited: bool,
    },
    Imported,
}

impl SpotOrigin {
    pub fn is_starter(self) -> bool {
        matches!(self, Self::Starter { .. })
    }
}

impl Spot {
    pub fn candidate(&self) -> Candidate {
        let describe = |at: Coordinates| format!("{:.3}, {:.3}", at.latitude(), at.longitude());
        let detail = self.place.label().or_else(|| self.place.coordinates.map(describe));
        Candidate { detail, ..Candidate::new(&self.id, &self.name) }
    }
}

/// A trick that someone is known to have done at a spot.
#[derive(Clone, Debug)]
pub struct SpotTrick {
    pub id: String,
    pub spot_id: String,
    pub trick: String,
    pub skater: Option<String>,
    pub year: Option<i32>,
    pub source_url: Option<String>,
    pub video_url: Option<String>,
    pub verified: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Trick {
    pub id: String,
    pub name: String,
    pub aliases: Vec<String>,
    pub sport: Option<Sport>,
    /// The sport as it is stored, which may be one that we do not know.
    pub category: Option<String>,
    pub difficulty: Option<Difficulty>,
    pub slug: Option<String>,
    pub description: Option<String>,
    pub steps: Vec<String>,
    pub tips: Vec<String>,
    pub common_mistakes: Vec<String>,
    pub safety: Vec<String>,
    pub tutorials: Vec<Tutorial>,
    pub prerequisites: Vec<Edge>,
    pub next_steps: Vec<Edge>,
    pub related: Vec<Edge>,
    pub credit: Option<String>,
}

impl Trick {
    /// The name, and then the aliases.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.name).chain(&self.aliases).map(String::as_str)
    }

    pub fn candidate(&self) -> Candidate {
        Candidate { sport: self.sport, ..Candidate::new(&self.id, &self.name) }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Tutorial {
    pub url: String,
    pub title: Option<String>,
    pub platform: Option<String>,
}

/// A link from one trick to another: to a prerequisite, a next step or a related trick.
#[derive(Clone, Debug, Default)]
pub struct Edge {
    pub trick_id: String,
    pub reason: Option<String>,
    /// The prerequisite helps, but can be done without.
    pub optional: bool,
}

impl Edge {
    pub fn to(trick_id: String) -> Self {
        Self { trick_id, ..Self::default() }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Event {
    pub id: String,
    pub title: String,
    pub slug: Option<String>,
    pub description: Option<String>,
    pub sports: Vec<Sport>,
    pub starts_at: Option<Timestamp>,
    pub ends_at: Option<Timestamp>,
    pub timezone: Option<String>,
    pub series: Option<String>,
    pub organizer: Option<String>,
    pub venue: Option<String>,
    pub place: Place,
    pub registration_status: Option<String>,
    pub registration_url: Option<String>,
    pub credit: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Film {
    pub id: String,
    pub title: String,
    pub slug: Option<String>,
    pub description: Option<String>,
    pub produced_by: Option<String>,
    pub release_year: Option<i32>,
    pub sports: Vec<Sport>,
    pub riders: Vec<String>,
    pub tags: Vec<String>,
    pub thumbnail_url: Option<String>,
    pub youtube_url: Option<String>,
    pub credit: Option<String>,
}

/// A paragraph of background on a sport.
#[derive(Clone, Debug)]
pub struct Knowledge {
    pub id: String,
    pub sport: Sport,
    pub topic: Topic,
    pub title: String,
    pub text: String,
    pub url: Option<String>,
    pub credit: Option<String>,
}
