//! Stores that an earlier release wrote must open whole. tests/fixtures/format-1 describes them.

use bson::{Bson, DateTime, Document, doc};

use crate::{
    import::assert_says,
    moving::import_samples,
    support::{Value, World, column, in_project, json},
};

fn fixture(name: &str) -> String {
    std::fs::read_to_string(in_project("tests/fixtures/format-1").join(name)).unwrap()
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_format_1_sqlite_file_opens_whole() {
    let world = World::untouched();
    world.file().execute_batch(&fixture("sqlite.sql")).unwrap();
    opens_whole(&world).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_format_1_mongodb_database_opens_whole() {
    let Some(world) = World::mongodb().await else { return };
    for line in fixture("mongodb.jsonl").lines() {
        let (collection, document): (String, Value) = serde_json::from_str(line).unwrap();
        let Ok(Bson::Document(document)) = document.try_into() else { panic!("{line}") };
        let collection = world.mongo.as_ref().unwrap().1.collection::<Document>(&collection);
        collection.insert_one(document).await.unwrap();
    }
    opens_whole(&world).await;
}

async fn opens_whole(world: &World) {
    let mut deletion = String::new();
    for receipt in world.documents("mcp_receipts").await {
        let id = receipt.get_object_id("_id").unwrap().to_hex();
        world.set("mcp_receipts", &id, doc! { "createdAt": DateTime::now() }).await;
        if receipt.get_str("tool").unwrap() == "delete_tricklist" {
            deletion = id;
        }
    }
    let server = world.server().await;
    let ana = server.rider("ana");
    assert_eq!(ana.book().await, ["Summer: Ollie (Complete), Kickflip (Learning), Café slide"]);
    let lists = ana.call("get_user_tricklists", json!({})).await;
    assert_eq!(lists["lists"][0]["tricks"][0]["notes"], "First try");
    let progress = ana.call("get_progress", json!({})).await;
    assert_says(progress["landed"][0]["landedAt"].as_str().unwrap(), &["2026-06-01"]);
    let memory = ana.call("recall_user_info", json!({})).await;
    assert_eq!([&memory["userName"], &memory["stance"]], ["Ana", "goofy"]);
    assert_eq!(column(&memory["facts"], "text"), ["Sprained an ankle in May"]);
    for (tool, arguments, field, expected) in [
        ("search_spots", json!({ "saved": true }), "name", "Harbour Bowl"),
        ("search_spots", json!({ "city": "Malmö" }), "credit", "The club"),
        ("search_trickipedia", json!({ "search": "moonie" }), "name", "Moon Flip"),
        ("search_events", json!({ "sport": "bmx" }), "title", "Harbour Jam"),
        ("search_films", json!({ "year": 2019 }), "title", "Wet Concrete"),
        ("lookup_boardsport_knowledge", json!({ "query": "zorble" }), "title", "Zorble"),
    ] {
        assert_eq!(ana.call(tool, arguments).await["results"][0][field], expected, "{tool}");
    }
    let path = ana.call("learning_path", json!({ "target_trick": "Moon Flip" })).await;
    assert_eq!(column(&path["path"], "name"), ["Ollie", "Kickflip", "Moon Flip"]);

    let mut first = json!({ "title": "Summer", "tricks": ["Ollie", "Kickflip", "Café slide"], "idempotency_key": "first" });
    let replay = ana.call("create_tricklist", first.clone()).await;
    assert_eq!((&replay["replayed"], &replay["listId"]), (&json!(true), &lists["lists"][0]["id"]));
    first["title"] = "Autumn".into();
    ana.fail("idempotency_conflict", "create_tricklist", first).await;
    ana.call("undo_change", json!({ "change_id": deletion })).await;
    assert!(ana.book().await.contains(&"Winter: Method".to_owned()));

    // An import still knows the records that it made.
    for summary in import_samples(world).await {
        // One spot was stored with no city, and now gets its town.
        let updated = if summary.contains(" spots added") { 1 } else { 0 };
        assert_says(&summary, &[&format!("s added, {updated} updated, ")]);
        assert!(summary.contains("\n0 ") && !summary.contains("already there"), "{summary}");
    }
}
