//! The JSON shapes of the catalogue's records that more than one tool shows.
//!
//! Each lists its fields by name, so a field that is added to a record is not shown by accident.

use jiff::Timestamp;

use crate::{
    catalog::places::point_of,
    domain::{
        Coordinates, Difficulty,
        records::{Edge, Event, Film, Spot, Trick, Tutorial},
    },
    mcp::{Site, links, tools::prelude::*},
};

/// An ollie leads to dozens of tricks, and a search shows five tricks at once.
const NEXT_STEPS_IN_SEARCH: usize = 5;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Provenance {
    #[serde(skip_serializing_if = "Option::is_none")]
    web_url: Option<String>,
    /// Who to credit when this record is shown.
    #[serde(skip_serializing_if = "Option::is_none")]
    credit: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SpotView {
    id: String,
    name: String,
    city: Option<String>,
    state: Option<String>,
    country: Option<String>,
    category: Option<String>,
    sport_types: Vec<Sport>,
    rating: Option<f64>,
    description: Option<String>,
    latitude: Option<f64>,
    longitude: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    distance_km: Option<f64>,
    map_url: String,
    /// It is one of the rider's own spots.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    private: bool,
    #[serde(flatten)]
    provenance: Provenance,
}

impl SpotView {
    pub fn new(spot: &Spot, from: Option<Coordinates>, site: &Site) -> Self {
        let at = spot.place.coordinates;
        let web_url = site.spot(spot).filter(|_| !spot.is_private);
        Self {
            id: spot.id.clone(),
            name: spot.name.clone(),
            city: spot.place.city.clone(),
            state: spot.place.state.clone(),
            country: spot.place.country.clone(),
            category: spot.category.clone(),
            sport_types: spot.sports.clone(),
            rating: spot.rating,
            description: spot.description.clone(),
            latitude: at.map(Coordinates::latitude),
            longitude: at.map(Coordinates::longitude),
            distance_km: distance_km(from, at),
            map_url: links::map_url(spot),
            private: spot.is_private,
            provenance: Provenance { web_url, credit: spot.credit.clone() },
        }
    }
}

/// It is rounded to ten metres.
fn distance_km(from: Option<Coordinates>, to: Option<Coordinates>) -> Option<f64> {
    Some((from?.km_to(to?) * 100.0).round() / 100.0)
}

#[derive(Serialize, JsonSchema)]
pub struct TrickLabel {
    id: String,
    name: String,
    /// The sport.
    category: Option<String>,
    difficulty: Option<Difficulty>,
}

impl TrickLabel {
    pub fn new(trick: &Trick) -> Self {
        Self {
            id: trick.id.clone(),
            name: trick.name.clone(),
            category: trick.category.clone(),
            difficulty: trick.difficulty,
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct TrickLink {
    id: String,
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

impl TrickLink {
    fn new(to: &Trick, edge: Option<&Edge>) -> Self {
        Self {
            id: to.id.clone(),
            name: to.name.clone(),
            reason: edge.and_then(|it| it.reason.clone()),
        }
    }

    /// Links to the tricks that `edges` lead to from `trick`.
    pub fn along(trick: &Trick, edges: &[Edge], call: &Call) -> Vec<Self> {
        let targets = call.catalog.tricks.follow(trick, edges);
        targets.map(|(target, edge)| Self::new(target, Some(edge))).collect()
    }
}

#[derive(Serialize, JsonSchema)]
struct TutorialView {
    title: Option<String>,
    platform: Option<String>,
    url: String,
}

impl TutorialView {
    fn new(tutorial: &Tutorial) -> Self {
        let Tutorial { title, platform, url } = tutorial.clone();
        Self { title, platform, url }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TrickView {
    #[serde(flatten)]
    label: TrickLabel,
    aliases: Vec<String>,
    description: Option<String>,
    steps: Vec<String>,
    tutorials: Vec<TutorialView>,
    prerequisites: Vec<TrickLink>,
    /// A search gives the first five; get_trick gives all.
    next_steps: Vec<TrickLink>,
    #[serde(flatten)]
    provenance: Provenance,
}

impl TrickView {
    pub fn new(trick: &Trick, call: &Call) -> Self {
        Self::with_next_steps(trick, NEXT_STEPS_IN_SEARCH, call)
    }

    pub fn whole(trick: &Trick, call: &Call) -> Self {
        Self::with_next_steps(trick, usize::MAX, call)
    }

    fn with_next_steps(trick: &Trick, max_next_steps: usize, call: &Call) -> Self {
        let next_steps = call.catalog.tricks.next_steps(trick).iter().take(max_next_steps);
        let edge_to = |next: &Trick| trick.next_steps.iter().find(|edge| edge.trick_id == next.id);
        Self {
            label: TrickLabel::new(trick),
            aliases: trick.aliases.clone(),
            description: trick.description.clone(),
            steps: trick.steps.clone(),
            tutorials: trick.tutorials.iter().map(TutorialView::new).collect(),
            prerequisites: TrickLink::along(trick, &trick.prerequisites, call),
            next_steps: next_steps.map(|next| TrickLink::new(next, edge_to(next))).collect(),
            provenance: Provenance {
                web_url: call.site().trick(trick),
                credit: trick.credit.clone(),
            },
        }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EventView {
    id: String,
    title: String,
    slug: Option<String>,
    #[schemars(with = "Option<String>")]
    starts_at: Option<Timestamp>,
    #[schemars(with = "Option<String>")]
    ends_at: Option<Timestamp>,
    timezone: Option<String>,
    sports: Vec<Sport>,
    location: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    distance_km: Option<f64>,
    registration_status: Option<String>,
    #[serde(flatten)]
    provenance: Provenance,
}

impl EventView {
    pub fn new(event: &Event, from: Option<Coordinates>, site: &Site) -> Self {
        let location = match (&event.venue, event.place.label()) {
            (Some(venue), Some(place)) => Some(format!("{venue}, {place}")),
            (venue, place) => venue.clone().or(place),
        };
        Self {
            id: event.id.clone(),
            title: event.title.clone(),
            slug: event.slug.clone(),
            starts_at: event.starts_at,
            ends_at: event.ends_at,
            timezone: event.timezone.clone(),
            sports: event.sports.clone(),
            location,
            distance_km: from.and_then(|_| distance_km(from, point_of(&event.place))),
            registration_status: event.registration_status.clone(),
            provenance: Provenance { web_url: site.event(event), credit: event.credit.clone() },
        }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FilmView {
    id: String,
    title: String,
    produced_by: Option<String>,
    riders: Vec<String>,
    release_year: Option<i32>,
    sport_types: Vec<Sport>,
    description: Option<String>,
    thumbnail_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    youtube_url: Option<String>,
    #[serde(flatten)]
    provenance: Provenance,
}

impl FilmView {
    pub fn new(film: &Film, site: &Site) -> Self {
        Self {
            id: film.id.clone(),
            title: film.title.clone(),
            produced_by: film.produced_by.clone(),
            riders: film.riders.clone(),
            release_year: film.release_year,
            sport_types: film.sports.clone(),
            description: film.description.clone(),
            thumbnail_url: film.thumbnail_url.clone(),
            youtube_url: film.youtube_url.clone(),
            provenance: Provenance { web_url: site.film(film), credit: film.credit.clone() },
        }
    }
}
