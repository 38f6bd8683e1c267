//! Unmodified public data sets, imported beside the starter catalogue while a server runs.

use super::assert_says;
use crate::support::{Client, Value, World, column, eventually, json, shared_data};

on_both_stores!(real_spots_show_without_a_restart, real_tricks_keep_their_names_and_edges);

/// The name of the result at this point, once the server has one.
async fn found_at(
    client: &Client,
    search: Value,
    latitude: f64,
    longitude: f64,
    within: f64,
) -> Value {
    let is_near = |value: &Value, wanted: f64| (value.as_f64().unwrap() - wanted).abs() <= within;
    eventually(&search.to_string(), async || {
        let found = client.call("search_spots", search.clone()).await;
        let mut results = found["results"].as_array()?.iter();
        let there = |it: &&Value| {
            is_near(&it["latitude"], latitude) && is_near(&it["longitude"], longitude)
        };
        Some(results.find(there)?["name"].clone())
    })
    .await
}

async fn real_spots_show_without_a_restart(world: &World) {
    let server = world.seed().await.server().await;
    for (file, sport, says) in [
        ("surf-great-lakes.csv", "surf", &["20 spots added", "(E) to "][..]),
        ("ski-areas.csv", "ski,snowboard", &["11642 spots added"]),
        ("skateparks.csv", "skate", &["27480 spots added", "both are kept"]),
        // World Skate Center is in both files, at the very same point.
        ("overpass-export.geojson", "skate", &["6 spots added, 1 updated"]),
    ] {
        let Some(path) = shared_data(file) else { return };
        assert_says(&world.run_ok(&["import", "spots", &path, "--sport", sport]).await, says);
    }
    let client = server.nobody();
    for (query, name, latitude, longitude) in [
        ("Burnside Skatepark", "Burnside Skatepark", 45.5229649, -122.6634375),
        ("stapelbaddsparken", "Stapelbäddsparken", 55.6133603, 12.9840181),
        ("Whistler Blackcomb", "Whistler Blackcomb", 50.088956, -122.941183),
        ("niseko", "ニセコユナイテッド, Niseko United", 42.862987, 140.677256),
        ("World Skate Center", "World Skate Center", 51.6964225, 5.2984799),
    ] {
        assert_eq!(
            found_at(&client, json!({ "query": query }), latitude, longitude, 0.0).await,
            name
        );
    }
    let polygon =
        json!({ "query": "unnamed", "latitude": 51.72015, "longitude": 5.30933, "radius_km": 0.1 });
    assert_eq!(found_at(&client, polygon, 51.72015, 5.30933, 0.0001).await, "Unnamed skatepark");

    let path = shared_data("ski-areas.csv").unwrap();
    let again =
        ["import", "spots", &path, "--sport", "ski,snowboard", "--where", "status=operating"];
    assert_says(&world.run_ok(&again).await, &["0 spots added, 0 updated, 10439 unchanged"]);
}

async fn real_tricks_keep_their_names_and_edges(world: &World) {
    let Some(path) = shared_data("skate-tricks.json") else { return };
    for is_seeded in [false, true] {
        if is_seeded {
            for trick in world.documents("trickipedia").await {
                world.delete("trickipedia", &trick.get_object_id("_id").unwrap().to_hex()).await;
            }
            world.seed().await;
        }
        let summary = world.run_ok(&["import", "tricks", &path, "--sport", "skate"]).await;
        assert_eq!(summary.contains("110 tricks added"), !is_seeded, "{summary}");
        assert!(!summary.contains("the prerequisite"), "{summary}");
        let server = world.server().await;
        for name in ["360 Flip", "Tre Flip"] {
            let path = server
                .nobody()
                .call("learning_path", json!({ "target_trick": name, "sport": "skate" }))
                .await;
            let path = column(&path["path"], "name").join(", ").to_lowercase();
            assert!(path.ends_with("360 flip"), "{path}");
            assert_says(&path, &["ollie", "kickflip", "pop shove-it"]);
        }
    }
}
