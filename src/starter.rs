//! The starter catalogue in data/, built into the binary.

use serde::{Deserialize, de::DeserializeOwned};

use crate::domain::{
    Coordinates, Difficulty, Digest, Failure, Result, Sport, Topic, Vocabulary,
    records::{Edge, Film, Knowledge, Place, Spot, Trick},
    text::{name_key, slug},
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

#[derive(Deserialize)]
struct File<T> {
    sport: Option<Sport>,
    #[serde(alias = "tricks", alias = "spots", alias = "films", alias = "knowledge")]
    records: Vec<T>,
}

fn parse<T: DeserializeOwned>(text: &str) -> Result<File<T>> {
    toml::from_str(text).map_err(Failure::internal)
}

/// The same in every store, so that seeding again finds what it made before.
fn id(group: &str, name: &str) -> String {
    Digest::of(&["starter", group, &name_key(name)]).hex(12)
}

pub fn tricks() -> Result<Vec<Trick>> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Written {
        name: String,
        #[serde(default)]
        aliases: Vec<String>,
        difficulty: Difficulty,
        prerequisites: Vec<String>,
        description: String,
        steps: Vec<String>,
        common_mistakes: Vec<String>,
        safety: Vec<String>,
    }
    let mut tricks = Vec::new();
    for text in TRICKS {
        let File::<Written> { sport, records } = parse(text)?;
        let id = |name: &str| id(sport.map_or("", Sport::name), name);
        tricks.extend(records.into_iter().map(|trick| Trick {
            id: id(&trick.name),
            slug: Some(slug(&trick.name)),
            name: trick.name,
            aliases: trick.aliases,
            sport,
            category: sport.map(|sport| sport.category().into()),
            difficulty: Some(trick.difficulty),
            description: Some(trick.description),
            steps: trick.steps,
            common_mistakes: trick.common_mistakes,
            safety: trick.safety,
            prerequisites: trick.prerequisites.iter().map(|name| Edge::to(id(name))).collect(),
            ..Trick::default()
        }));
    }
    Ok(tricks)
}

pub fn spots() -> Result<Vec<Spot>> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Written {
        name: String,
        city: Option<String>,
        state: Option<String>,
        country: String,
        latitude: f64,
        longitude: f64,
        sports: Vec<Sport>,
        category: String,
        description: String,
    }
    let spots = parse::<Written>(include_str!("../data/spots.toml"))?.records.into_iter();
    let read = |spot: Written| Spot {
        id: id("spots", &spot.name),
        name: spot.name,
        place: Place {
            city: spot.city,
            state: spot.state,
            country: Some(spot.country),
            coordinates: Coordinates::parse(spot.latitude, spot.longitude),
        },
        category: Some(spot.category),
        sports: spot.sports,
        description: Some(spot.description),
        ..Spot::default()
    };
    Ok(spots.map(read).collect())
}

pub fn films() -> Result<Vec<Film>> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Written {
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
    let films = parse::<Written>(include_str!("../data/films.toml"))?.records.into_iter();
    let read = |film: Written| Film {
        id: id("films", &film.title),
        slug: Some(slug(&film.title)),
        title: film.title,
        description: Some(film.description),
        produced_by: film.produced_by,
        release_year: film.release_year,
        sports: film.sports,
        riders: film.riders,
        tags: film.tags,
        ..Film::default()
    };
    Ok(films.map(read).collect())
}

pub fn knowledge() -> Result<Vec<Knowledge>> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Written {
        sport: Sport,
        topic: Topic,
        title: String,
        text: String,
        url: Option<String>,
    }
    let entries = parse::<Written>(include_str!("../data/knowledge.toml"))?.records.into_iter();
    let read = |Written { sport, topic, title, text, url }| {
        let id = id(&format!("{} {}", sport.name(), topic.name()), &title);
        Knowledge { id, sport, topic, title, text, url, credit: None }
    };
    Ok(entries.map(read).collect())
}

#[cfg(test)]
mod tests {
    use std::collections::{HashMap, HashSet};

    use super::*;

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
                let owner = *owners.entry((trick.sport, name_key(name))).or_insert(position);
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
