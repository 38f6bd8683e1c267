//! `copy`, `rider export` and `rider erase`.

use bson::{Document, doc, oid::ObjectId};

use crate::{
    import::{assert_says, sample},
    support::{Client, Value, World, column, json},
};

on_both_stores!(a_rider_is_exported_whole_and_erased_alone);

const RIDERS: [&str; 10] = [
    "tricklists",
    "tricks",
    "spotlists",
    "companion_profiles",
    "mcp_trick_history",
    "mcp_sessions",
    "mcp_diary_index",
    "mcp_receipts",
    "mcp_vectors",
    "mcp_locks",
];

fn new_list(word: &str) -> Value {
    json!({ "title": format!("{word} goals"), "tricks": ["Ollie", word], "idempotency_key": "list" })
}

/// Leaves `word` in every kind of record that a rider's calls make. Returns the list's creation.
async fn ride(rider: &Client, word: &str) -> Value {
    let created = rider.call("create_tricklist", new_list(word)).await;
    rider
        .call(
            "update_trick_status",
            json!({ "trick_name": word, "status": "Complete", "notes": word }),
        )
        .await;
    rider
        .call("remember_user_info", json!({ "user_name": word, "fact": format!("Likes {word}") }))
        .await;
    let spots = rider.call("search_spots", json!({ "query": "Harbour Bowl" })).await;
    rider.call("save_spot", json!({ "spot_id": spots["results"][0]["id"] })).await;
    let session = json!({ "spot": word, "tricks": [{ "name": word, "landed": 1, "attempts": 2 }] });
    rider.call("log_session", session).await;
    created
}

/// What every tool that reads says.
async fn answers(rider: &Client) -> Vec<Value> {
    let spot = rider.call("search_spots", json!({ "saved": true })).await;
    let trick = json!({ "trick_name": "Kickflip", "sport": "skate" });
    let calls = [
        ("search_spots", json!({ "city": "Portland" })),
        ("get_spot", json!({ "id": spot["results"][0]["id"] })),
        ("tricks_at_spot", json!({ "spot_name": "Harbour Bowl" })),
        ("search_trickipedia", json!({ "search": "flip" })),
        ("get_trick", json!({ "id_or_slug": "Lunar" })),
        ("similar_tricks", trick.clone()),
        ("learning_path", json!({ "target_trick": "Moon Flip" })),
        ("recommend_next_trick", trick),
        ("search_events", json!({ "query": "jam" })),
        ("get_event", json!({ "slug_or_id": "harbour-jam" })),
        ("search_films", json!({ "query": "concrete" })),
        ("films_featuring_trick", json!({ "trick_name": "Kickflip" })),
        ("lookup_boardsport_knowledge", json!({ "query": "zorble" })),
        ("get_user_tricklists", json!({})),
        ("get_progress", json!({})),
        ("get_sessions", json!({})),
        ("plan_session", json!({ "sport": "skate" })),
        ("recall_user_info", json!({})),
    ];
    let tools = rider.tools().await;
    for tool in tools.iter().filter(|tool| tool["annotations"]["readOnlyHint"] == true) {
        assert!(
            calls.iter().any(|call| tool["name"] == call.0),
            "{} is not compared",
            tool["name"]
        );
    }
    let mut answers = vec![spot];
    for (tool, arguments) in calls {
        answers.push(rider.call(tool, arguments).await);
    }
    answers
}

/// Imports a sample of each kind, and returns the summaries.
pub async fn import_samples(world: &World) -> Vec<String> {
    let mut summaries = Vec::new();
    for file in ["spots.csv", "tricks.csv", "events.csv", "films.json", "knowledge.jsonl"] {
        let (kind, path) = (file.split('.').next().unwrap(), sample(file));
        let flags = ["--sport", "skate", "--source", "club", "--credit", "The club"];
        summaries.push(world.run_ok(&[&["import", kind, &path][..], &flags].concat()).await);
    }
    summaries
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn after_a_copy_every_read_answers_as_before_and_old_keys_replay() {
    let (old, Some(new)) = (World::untouched(), World::mongodb().await) else { return };
    let (uri, database) = new.mongo.as_ref().unwrap();
    let copy = ["copy", "--to", uri, "--mongodb-database", database.name(), "--overwrite"];
    assert_says(&old.run(&copy, &[]).await.stderr, &["there is no SQLite file"]);
    import_samples(&old).await;
    let server = old.server().await;
    let created = ride(&server.rider("ana"), "Zebra").await;
    let before = answers(&server.rider("ana")).await;
    drop(server);

    assert_says(&old.run_ok(&copy[..5]).await, &["tricks: 2 written, 2 verified", "verified it"]);
    assert_says(&old.run_ok(&copy[..5]).await, &["tricks: 0 written, 2 verified"]);
    let server = new.server().await;
    let ana = server.rider("ana");
    for (now, before) in answers(&ana).await.iter().zip(&before) {
        assert_eq!(now, before);
    }
    let replay = ana.call("create_tricklist", new_list("Zebra")).await;
    assert_eq!((&replay["replayed"], &replay["listId"]), (&json!(true), &created["listId"]));

    ana.call("update_tricklist", json!({ "list_id": created["listId"], "title": "Newer" })).await;
    let refused = old.run(&copy[..5], &[]).await;
    assert!(!refused.ok);
    assert_says(&refused.stdout, &[&format!("{} differs", created["listId"])]);
    assert_eq!(ana.book().await, ["Newer: Ollie, Zebra (Complete)"]);
    old.run_ok(&copy).await;
    assert_eq!(ana.book().await, ["Zebra goals: Ollie, Zebra (Complete)"]);
}

async fn a_rider_is_exported_whole_and_erased_alone(world: &World) {
    // The app stores such an id now as text, now as an ObjectId.
    let id = ObjectId::new();
    let rider = id.to_hex();
    import_samples(world).await;
    let server = world.server().await;
    let bens = ride(&server.rider("ben"), "Walrus").await;
    let named = doc! { "userId": &rider, "name": "Road trip" };
    let named = world.put("spotlists", named).await;
    let all = async || {
        let mut all: Vec<Vec<Document>> = Vec::new();
        for collection in RIDERS {
            let mut documents = world.documents(collection).await;
            // Of a receipt, erasure leaves only an id and a date that belong to nobody.
            documents.retain(|it| it.len() > 3 || it.get("rider") != Some(&"null".into()));
            all.push(documents);
        }
        all
    };
    let before = all().await;

    ride(&server.rider(&rider), "Zebra").await;
    let stray = world.put("tricks", doc! { "name": "Zebra stray" }).await;
    let entry = |id: &str| doc! { "_id": ObjectId::parse_str(id).unwrap() };
    let bens_row = world
        .get("tricklists", bens["listId"].as_str().unwrap())
        .await
        .get_array("tricks")
        .unwrap()[0]
        .clone();
    let user = doc! { "$ref": "users", "$id": id };
    world
        .put(
            "tricklists",
            doc! { "name": "Zebra old", "user": user, "tricks": [entry(&stray), bens_row] },
        )
        .await;
    world
        .put(
            "companion_profiles",
            doc! { "userId": &rider, "companionId": "other", "memory": { "userName": "Zebra" } },
        )
        .await;
    world.put("mcp_vectors", doc! { "_id": &rider, "facts": {} }).await;

    let export: Value =
        serde_json::from_str(&world.run_ok(&["rider", "export", &rider]).await).unwrap();
    let counts: Vec<_> =
        RIDERS[..9].iter().map(|it| export[it].as_array().unwrap().len()).collect();
    assert_eq!(counts, [2, 3, 2, 2, 2, 1, 2, 4, 1]);
    assert!(column(&export["spotlists"], "name").contains(&"Road trip"));
    assert!(!export.to_string().contains("Walrus"));

    assert_says(
        &world.run_ok(&["rider", "erase", &rider]).await,
        &["3 from tricks", "Left 1 named spot list"],
    );
    assert_eq!(all().await, before);
    assert!(!world.dump().await.contains("Zebra"));
    assert_eq!(world.get("spotlists", &named).await.get_str("name").unwrap(), "Road trip");
    assert_eq!(server.rider(&rider).book().await, [""; 0]);
    assert_says(&world.run_ok(&["rider", "erase", &rider]).await, &["nothing to erase"]);
}
