//! Searching the world's skateparks and ski areas.

use std::io::Read;

use serde::Deserialize;

use crate::{
    import::{assert_says, serve_files},
    support::*,
};

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn on_real_data_the_right_record_is_first_for_95_of_100_queries() {
    #[derive(Deserialize)]
    struct Set {
        queries: Vec<Labelled>,
    }
    #[derive(Deserialize)]
    struct Labelled {
        tool: String,
        text: String,
        sport: Option<String>,
        first: Vec<String>,
    }
    let (Some(parks), Some(resorts)) =
        (shared_data("skateparks.csv"), shared_data("ski-areas.csv"))
    else {
        return;
    };
    let world = World::untouched();
    world.seed().await;
    // The starter's spots would be second copies of the right answers.
    world.file().execute("DELETE FROM documents WHERE collection = 'spots'", []).unwrap();
    world.run_ok(&["import", "spots", &parks, "--sport", "skateboarding"]).await;
    world.run_ok(&["import", "spots", &resorts, "--sport", "skiing"]).await;
    let server = world.server().await;

    let set: Set = toml::from_str(include_str!("../../fixtures/search-queries.toml")).unwrap();
    let mut misses = Vec::new();
    for Labelled { tool, text, sport, first } in &set.queries {
        let field = if tool == "search_spots" { "query" } else { "search" };
        let found = server.nobody().call(tool, json!({ field: text, "sport": sport })).await;
        let name = &found["results"][0]["name"];
        misses.extend(
            first.iter().all(|right| name != right).then(|| format!("{text:?} gave {name}")),
        );
    }
    println!(
        "{} of {} right; missed: {misses:#?}",
        set.queries.len() - misses.len(),
        set.queries.len()
    );
    assert!(set.queries.len() == 100 && misses.len() <= 5);
}

#[derive(Clone, Copy, Deserialize)]
struct Point {
    lat: f64,
    lon: f64,
}

/// By the haversine formula, which the service does not use.
fn km_between(a: Point, b: Point) -> f64 {
    let haversine = |degrees: f64| (degrees.to_radians() / 2.0).sin().powi(2);
    let cosines = a.lat.to_radians().cos() * b.lat.to_radians().cos();
    12_742.0 * (haversine(a.lat - b.lat) + cosines * haversine(a.lon - b.lon)).sqrt().asin()
}

fn gazetteer_table(name: &str) -> String {
    let file = std::fs::File::open(in_project("data/places").join(name)).unwrap();
    let mut text = String::new();
    flate2::read::GzDecoder::new(file).read_to_string(&mut text).unwrap();
    text
}

/// Each town of over 15,000 people as "Town, Region", with where it is.
fn large_towns() -> Vec<(String, Point)> {
    let areas = gazetteer_table("areas.tsv.gz");
    let area_names: std::collections::HashMap<_, _> =
        areas.lines().map(|line| line.split('\t')).map(|mut it| (it.next(), it.next())).collect();
    let mut towns = Vec::new();
    for line in gazetteer_table("towns.tsv.gz").lines() {
        if let [name, area, lat, lon, population, _] = line.split('\t').collect::<Vec<_>>()[..]
            && population.parse::<u32>().unwrap() > 15_000
        {
            let point = Point { lat: lat.parse().unwrap(), lon: lon.parse().unwrap() };
            towns.push((format!("{name}, {}", area_names[&Some(area)].unwrap()), point));
        }
    }
    towns
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn skateparks_near_a_town_start_with_the_truly_nearest_for_95_in_100_towns() {
    const TOWNS: usize = 300;
    let (Some(file), Some(ski_areas)) =
        (shared_data("skateparks.csv"), shared_data("ski-areas.csv"))
    else {
        return;
    };
    let mut reader = csv::Reader::from_path(&file).unwrap();
    let parks: Vec<Point> = reader.deserialize().map(Result::unwrap).collect();
    let [parks_csv, ski_csv] = [file, ski_areas].map(|path| std::fs::read_to_string(path).unwrap());
    let host = serve_files(vec![("/parks.csv", parks_csv), ("/ski.csv", ski_csv)]).await;
    let (parks_url, ski_url) = (format!("{host}/parks.csv"), format!("{host}/ski.csv"));
    let world = World::untouched();
    let seed = ["seed", "--world", "--skateparks", &parks_url, "--ski-areas", &ski_url];
    assert_says(&world.run_ok(&seed).await, &["27480 spots added", "4729 spots added"]);
    let server = world.server().await;

    let mut misses = Vec::new();
    for (name, town) in fastrand::Rng::with_seed(14).choose_multiple(large_towns(), TOWNS) {
        let query = json!({ "query": format!("skateparks near {name}"), "limit": 1 });
        let found = server.nobody().call("search_spots", query).await;
        let degrees = |field| found["results"][0][field].as_f64().unwrap_or(f64::NAN);
        let km = km_between(town, Point { lat: degrees("latitude"), lon: degrees("longitude") });
        let least_km = parks.iter().map(|park| km_between(town, *park)).fold(f64::MAX, f64::min);
        if km.is_nan() || km > least_km + 0.001 {
            misses.push(format!("{name}: {km:.1} km from {}", found["place"]));
        }
    }
    println!("{} of {TOWNS} right; missed: {misses:#?}", TOWNS - misses.len());
    assert!(misses.len() * 20 <= TOWNS);
}
