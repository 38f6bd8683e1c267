//! `withdraw` hides what was imported, and nothing else, and can be reversed.

use bson::doc;

use super::{assert_says, import, named, sample};
use crate::support::{Client, World, column, eventually, json};

on_both_stores!(
    withdrawn_spots_are_hidden_and_come_back_as_they_were,
    the_right_file_brings_back_its_own_records_and_not_the_junk,
    every_kind_can_be_withdrawn,
);

async fn until_spots_are(client: &Client, expected: &[&str]) {
    eventually(&format!("{expected:?}"), async || {
        let found = client.call("search_spots", json!({ "query": "zorb" })).await;
        let mut names = column(&found["results"], "name");
        names.sort();
        (names == expected).then_some(())
    })
    .await;
}

async fn withdrawn_spots_are_hidden_and_come_back_as_they_were(world: &World) {
    world.seed().await;
    let spot = doc! { "name": "Zorb App", "latitude": 1.0, "longitude": 1.0, "approvalStatus": "approved" };
    world.put("spots", spot).await;
    import(world, "a.csv", "name,lat,lon\nZorb Loose,2,2\nZorb Roof,3,3\n", "spots").await;
    import(world, "b.csv", "name,lat,lon\nZorb Club,4,4\n", "spots --source club").await;
    let before = world.documents("spots").await;
    let server = world.server().await;

    let mistyped = world.run(&["withdraw", "spots", "--source", "klub"], &[]).await;
    assert_says(&mistyped.stderr, &["2 with no source, 1 with --source \"club\""]);
    let starter = ["withdraw", "spots", "--source", "starter (model-written)"];
    assert!(!world.run(&starter, &[]).await.ok);
    assert!(!world.run(&["withdraw", "spots", "--since", "2091-01-01"], &[]).await.ok);
    assert_says(&world.run_ok(&["withdraw", "spots", "--dry-run"]).await, &["2 spots withdrawn"]);
    assert_eq!(world.documents("spots").await, before);

    assert_says(&world.run_ok(&["withdraw", "spots"]).await, &["2 spots withdrawn"]);
    until_spots_are(&server.nobody(), &["Zorb App", "Zorb Club"]).await;
    assert_says(&world.run_ok(&["withdraw", "spots"]).await, &["0 spots withdrawn"]);
    world.run_ok(&["withdraw", "spots", "--undo"]).await;
    assert_eq!(world.documents("spots").await, before);

    // The app hides a withdrawn spot too, and what its moderators decide meanwhile stands.
    world.run_ok(&["withdraw", "spots", "--name", "zorb roof", "--since", "2020-01-01"]).await;
    let (roof, withdrawn) = named(world, "spots", "Zorb Roof").await;
    assert_eq!(withdrawn.get_str("approvalStatus").unwrap(), "private");
    world.set("spots", &roof, doc! { "approvalStatus": "rejected" }).await;
    world.run_ok(&["withdraw", "spots", "--undo"]).await;
    world.run_ok(&["withdraw", "spots", "--source", "club"]).await;
    until_spots_are(&server.nobody(), &["Zorb App", "Zorb Loose"]).await;
}

async fn the_right_file_brings_back_its_own_records_and_not_the_junk(world: &World) {
    import(world, "a.csv", "name,lat,lon\nZorb Bowl,1,1\nZorb Junk,2,2\n", "spots").await;
    import(world, "b.csv", "name,lat,lon\nZorb Rail,3,3\n", "spots --source old").await;
    world.run_ok(&["withdraw", "spots"]).await;
    world.run_ok(&["withdraw", "spots", "--source", "old"]).await;

    let right = "name,lat,lon\nZorb Bowl,1,1\nZorb Rail,3,3\n";
    let summary = import(world, "c.csv", right, "spots").await;
    assert_says(&summary, &["1 spot added", "1 left withdrawn", "--restore"]);
    assert_says(&import(world, "c.csv", right, "spots --restore").await, &["1 brought back"]);
    until_spots_are(&world.server().await.nobody(), &["Zorb Bowl", "Zorb Rail"]).await;
}

async fn every_kind_can_be_withdrawn(world: &World) {
    let cases = [
        ("tricks", "tricks.csv", "search_trickipedia", "moon flip"),
        ("events", "events.csv", "search_events", "harbour jam"),
        ("films", "films.json", "search_films", "sample films"),
        ("knowledge", "knowledge.jsonl", "lookup_boardsport_knowledge", "zorble"),
    ];
    for (kind, file, ..) in cases {
        world
            .run_ok(&["import", kind, &sample(file), "--sport", "skate", "--credit", "Club"])
            .await;
        world.run_ok(&["withdraw", kind]).await;
    }
    let server = world.server().await;
    for (kind, _, tool, query) in cases {
        let is_shown = async || {
            let argument = if kind == "tricks" { "search" } else { "query" };
            let found = server.nobody().call(tool, json!({ argument: query })).await;
            column(&found["results"], "credit").contains(&"Club")
        };
        assert!(!is_shown().await, "{kind}");
        world.run_ok(&["withdraw", kind, "--undo"]).await;
        eventually(kind, async || is_shown().await.then_some(())).await;
    }
}
