//! `import` and `seed`.

mod checklists;
mod containers;
mod formats;
mod kinds;
mod misreads;
mod real_files;
mod repeating;
mod twins;
mod withdrawing;
mod world;

use bson::Document;

pub use world::serve_files;

use crate::support::{Ran, World, in_project};

pub fn sample(name: &str) -> String {
    in_project("tests/fixtures/import").join(name).display().to_string()
}

/// Saves `content` as `name`, and imports it. `flags` starts with the kind.
async fn attempt(world: &World, name: &str, content: impl AsRef<[u8]>, flags: &str) -> Ran {
    let file = world.folder.path().join(name);
    std::fs::write(&file, content).unwrap();
    let mut arguments = vec!["import"];
    arguments.extend(flags.split(' '));
    arguments.insert(2, file.to_str().unwrap());
    world.run(&arguments, &[]).await
}

/// The summary of an import that must succeed.
async fn import(world: &World, name: &str, content: impl AsRef<[u8]>, flags: &str) -> String {
    let ran = attempt(world, name, content, flags).await;
    assert!(ran.ok, "{name} {flags}: {}{}", ran.stdout, ran.stderr);
    ran.stdout
}

#[track_caller]
pub fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

/// Each spot as "name latitude longitude", sorted.
async fn spots(world: &World) -> Vec<String> {
    let line = |spot: &Document| {
        let [latitude, longitude] = ["latitude", "longitude"].map(|it| spot.get_f64(it).unwrap());
        format!("{} {latitude} {longitude}", spot.get_str("name").unwrap())
    };
    let mut spots: Vec<_> = world.documents("spots").await.iter().map(line).collect();
    spots.sort();
    spots
}

/// Each event as "start end title", sorted.
async fn events(world: &World) -> Vec<String> {
    let line = |event: &Document| {
        let [start, end] = ["startAt", "endAt"].map(|field| match event.get_datetime(field) {
            Ok(time) => time.try_to_rfc3339_string().unwrap(),
            Err(_) => "-".to_owned(),
        });
        format!("{start} {end} {}", event.get_str("title").unwrap())
    };
    let mut events: Vec<_> = world.documents("events").await.iter().map(line).collect();
    events.sort();
    events
}

async fn named(world: &World, collection: &str, name: &str) -> (String, Document) {
    let mut documents = world.documents(collection).await.into_iter();
    let found = documents.find(|it| it.get_str("name").is_ok_and(|it| it == name)).expect(name);
    (found.get_object_id("_id").unwrap().to_hex(), found)
}
