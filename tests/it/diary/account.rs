//! The diary is exported, copied and erased with the rest of a rider's data.

use super::*;

const COLLECTIONS: [&str; 4] =
    ["mcp_spots", "mcp_sessions", "mcp_diary_index", "mcp_trick_history"];

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_diary_is_copied_to_another_store_and_exported_and_erased_there() {
    let Some(target) = World::mongodb().await else { return };
    let source = World::sqlite().await;
    let server = source.server().await;
    let rider = server.rider("zebediah");
    rider.call("add_spot", json!({ "name": "Okapi DIY", "near": "Denver" })).await;
    let session = json!({ "spot": "Okapi DIY", "tricks": [{ "name": "Okapi flip", "landed": 1 }] });
    let logged = rider.call("log_session", session.clone()).await;
    let question = json!({ "trick_name": "okapi flip" });
    let answer = rider.call("get_sessions", question.clone()).await;
    drop(server);

    let (uri, database) = target.mongo.as_ref().unwrap();
    source.run_ok(&["copy", "--to", uri, "--mongodb-database", database.name()]).await;
    let server = target.server().await;
    let rider = server.rider("zebediah");
    assert_eq!(rider.call("get_sessions", question).await, answer);
    assert_eq!(rider.call("log_session", session.clone()).await["created"], false);
    undo(&rider, &logged).await;
    rider.call("log_session", session).await;

    let export = target.run_ok(&["rider", "export", "zebediah"]).await;
    let export: Value = serde_json::from_str(&export).unwrap();
    assert_eq!(export["mcp_sessions"][0]["tricks"][0]["name"], "Okapi flip");
    for world in [&source, &target] {
        world.run_ok(&["rider", "erase", "zebediah"]).await;
        for collection in COLLECTIONS {
            assert!(export[collection][0].is_object(), "{collection}");
            assert_eq!(world.documents(collection).await, [], "{collection}");
        }
        assert!(!world.dump().await.to_lowercase().contains("okapi"));
    }
}
