//! Reads the starter catalogue in data/, which is built into the binary.
//!
//! Tricks, spots and films are seeded into the store, where the app may edit them. Knowledge is
//! served straight from here.

use serde::{Deserialize, de::DeserializeOwned};

use crate::domain::{
    Coordinates, Difficulty, Digest, Failure, Result, Sport, Terrain, Topic, Vocabulary,
    records::{Edge, Film, Knowledge, Place, Spot, Trick},
    text::{frozen_key, slug},
};

const TRICKS: [&str; 10] = [
    include_str!("../data/tricks/skateboarding.toml"),
    include_str!("../data/tricks/snowboarding.toml"),
    include_str!("../data/tricks/skiing.toml"),
    include_str!("../data/tricks/surfing.toml"),
    include_str!("../data/tricks/bmx.toml"),
    include_str!("../data/tricks/wakeboarding.toml"),
    include_str!("../data/tricks/mtb.toml"),
    include_str!("../data/tricks/scooter.toml"),
    include_str!("../data/tricks/rollerblading.toml"),
    include_str!("../data/tricks/longboarding.toml"),
];
const SPOTS: &str = include_str!("../data/spots.toml");
const FILMS: &str = include_str!("../data/films.toml");
const KNOWLEDGE: &str = include_str!("../data/knowledge.toml");

/// Names the tricks, spots and films that this build would seed. Any change to them changes it.
pub fn edition() -> String {
    let parts = [TRICKS.as_slice(), &[SPOTS, FILMS, env!("CARGO_PKG_VERSION")]].concat();
    Digest::of(&parts).hex(6)
}

#[derive(Deserialize)]
struct StarterFile<T> {
    /// Only a file of tricks has one, which is the sport of them all.
    sport: Option<Sport>,
    #[serde(alias = "tricks", alias = "spots", alias = "films", alias = "knowledge")]
    records: Vec<T>,
}

fn parse<T: DeserializeOwned>(text: &str) -> Result<StarterFile<T>> {
    toml::from_str(text).map_err(Failure::internal)
}

/// An id is the same in every store and every release, so that seeding again finds what it made
/// before. A record that is renamed in data/ therefore becomes a new record.
fn starter_id(group: &str, name: &str) -> String {
    Digest::of(&["starter", group, &frozen_key(name)]).hex(12)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StarterTrick {
    name: String,
    #[serde(default)]
    aliases: Vec<String>,
    difficulty: Difficulty,
    terrain: Vec<Terrain>,
    /// The names of tricks in the same file.
    prerequisites: Vec<String>,
    description: String,
    steps: Vec<String>,
    common_mistakes: Vec<String>,
    safety: Vec<String>,
}

pub fn tricks() -> Result<Vec<Trick>> {
    Ok(tricks_with_terrain()?.into_iter().map(|(trick, _)| trick).collect())
}

/// The terrain is no part of a trick's record, because it is never stored.
pub fn tricks_with_terrain() -> Result<Vec<(Trick, Vec<Terrain>)>> {
    let mut tricks = Vec::new();
    for text in TRICKS {
        let StarterFile::<StarterTrick> { sport, records } = parse(text)?;
        let id_of = |name: &str| starter_id(sport.map_or("", Sport::name), name);
        for trick in records {
            let prerequisites = trick.prerequisites.iter().map(|name| Edge::to(id_of(name)));
            let record = Trick {
                id: id_of(&trick.name),
                slug: Some(slug(&trick.name)),
                prerequisites: prerequisites.collect(),
                name: trick.name,
                aliases: trick.aliases,
                sport,
                category: sport.map(|sport| sport.category().into()),
                difficulty: Some(trick.difficulty),
                description: Some(trick.description),
                steps: trick.steps,
                common_mistakes: trick.common_mistakes,
                safety: trick.safety,
                ..Trick::default()
            };
            tricks.push((record, trick.terrain));
        }
    }
    Ok(tricks)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StarterSpot {
    name: String,
    #[serde(default)]
    aliases: Vec<String>,
    city: Option<String>,
    state: Option<String>,
    country: String,
    latitude: f64,
    longitude: f64,
    sports: Vec<Sport>,
    category: String,
    /// The islands, lakes and ranges that the spot belongs to, which the gazetteer lacks.
    #[serde(default)]
    tags: Vec<String>,
    description: String,
}

pub fn spots() -> Result<Vec<Spot>> {
    let mut spots = Vec::new();
    for spot in parse::<StarterSpot>(SPOTS)?.records {
        spots.push(Spot {
            id: starter_id("spots", &spot.name),
            name: spot.name,
            aliases: spot.aliases,
            place: Place {
                city: spot.city,
                state: spot.state,
                country: Some(spot.country),
                coordinates: Coordinates::parse(spot.latitude, spot.longitude),
            },
            category: Some(spot.category),
            sports: spot.sports,
            tags: spot.tags,
            description: Some(spot.description),
            ..Spot::default()
        });
    }
    Ok(spots)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StarterFilm {
    title: String,
    produced_by: Option<String>,
    release_year: Option<i32>,
    sports: Vec<Sport>,
    #[serde(default)]
    riders: Vec<String>,
    description: String,
    #[serde(default)]
    tags: Vec<String>,
}

pub fn films() -> Result<Vec<Film>> {
    let mut films = Vec::new();
    for film in parse::<StarterFilm>(FILMS)?.records {
        films.push(Film {
            id: starter_id("films", &film.title),
            slug: Some(slug(&film.title)),
            title: film.title,
            description: Some(film.description),
            produced_by: film.produced_by,
            release_year: film.release_year,
            sports: film.sports,
            riders: film.riders,
            tags: film.tags,
            ..Film::default()
        });
    }
    Ok(films)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StarterKnowledge {
    sport: Sport,
    topic: Topic,
    title: String,
    text: String,
    url: Option<String>,
}

pub fn knowledge() -> Result<Vec<Knowledge>> {
    let mut entries = Vec::new();
    for StarterKnowledge { sport, topic, title, text, url } in parse(KNOWLEDGE)?.records {
        let id = starter_id(&format!("{} {}", sport.name(), topic.name()), &title);
        entries.push(Knowledge { id, sport, topic, title, text, url, credit: None });
    }
    Ok(entries)
}

#[cfg(test)]
mod tests {
    use std::collections::{HashMap, HashSet};

    use super::*;
    use crate::domain::text::trick_key;

    #[test]
    fn every_trick_can_be_reached_by_learning_its_prerequisites_first() {
        let tricks = tricks().unwrap();
        assert!(tricks.len() >= 300);
        // A cycle or a dangling edge leaves its tricks unlearned.
        let mut learned = HashSet::new();
        while let Some(ready) = tricks.iter().find(|trick| {
            !learned.contains(&trick.id)
                && trick.prerequisites.iter().all(|edge| learned.contains(&edge.trick_id))
        }) {
            learned.insert(ready.id.clone());
        }
        let stuck = tricks.iter().filter(|trick| !learned.contains(&trick.id));
        assert_eq!(stuck.map(|trick| &trick.name).collect::<Vec<_>>(), [""; 0]);
    }

    #[test]
    fn no_name_or_alias_names_two_tricks_of_one_sport() {
        let tricks = tricks().unwrap();
        let mut owners = HashMap::new();
        for (position, trick) in tricks.iter().enumerate() {
            for name in trick.names() {
                let owner = *owners.entry((trick.sport, trick_key(name))).or_insert(position);
                assert_eq!(owner, position, "{name} names two tricks");
            }
        }
    }

    #[test]
    fn every_trick_has_its_own_text() {
        let tricks = tricks().unwrap();
        let descriptions: HashSet<_> = tricks.iter().map(|trick| &trick.description).collect();
        let steps: HashSet<_> = tricks.iter().map(|trick| &trick.steps).collect();
        assert_eq!([descriptions.len(), steps.len()], [tricks.len(); 2]);
        for trick in &tricks {
            let parts = [&trick.steps, &trick.common_mistakes, &trick.safety];
            assert!(parts.iter().all(|part| !part.is_empty()), "{} lacks a part", trick.name);
        }
    }

    #[test]
    fn every_trick_has_a_terrain() {
        for (trick, terrain) in tricks_with_terrain().unwrap() {
            assert!(!terrain.is_empty(), "{}", trick.name);
        }
    }

    #[test]
    fn every_sport_has_tricks_and_knowledge_on_every_topic() {
        let (tricks, knowledge) = (tricks().unwrap(), knowledge().unwrap());
        for sport in Sport::all() {
            assert!(tricks.iter().any(|trick| trick.sport == Some(sport)));
            for topic in Topic::all().filter(|topic| *topic != Topic::All) {
                let covered = knowledge.iter().any(|it| (it.sport, it.topic) == (sport, topic));
                assert!(covered, "nothing on {sport:?} {topic:?}");
            }
        }
    }

    #[test]
    fn no_two_records_share_an_id_and_every_spot_is_on_the_globe() {
        let spots = spots().unwrap();
        assert!(spots.iter().all(|spot| spot.place.coordinates.is_some()));
        let mut ids: Vec<_> = spots.into_iter().map(|spot| spot.id).collect();
        ids.extend(films().unwrap().into_iter().map(|film| film.id));
        ids.extend(knowledge().unwrap().into_iter().map(|entry| entry.id));
        assert_eq!(ids.iter().collect::<HashSet<_>>().len(), ids.len());
    }
}
