//! What `rider erase` must still do after the obvious documents are gone.

use bson::{DateTime, doc};

use crate::support::*;

on_both_stores!(
    a_retry_from_before_an_erasure_brings_nothing_back,
    entries_that_the_app_left_behind_go_with_the_rider_whose_receipts_name_them,
);

async fn a_retry_from_before_an_erasure_brings_nothing_back(world: &World) {
    let server = world.server().await;
    let rider = server.rider("zebediah");
    let remember = json!({ "fact": "Afraid of okapis", "idempotency_key": "a" });
    let create = json!({ "title": "Okapi goals", "idempotency_key": "b" });
    rider.call("remember_user_info", remember.clone()).await;
    let created = rider.call("create_tricklist", create.clone()).await;
    world.run_ok(&["rider", "erase", "zebediah"]).await;

    let left = world.dump().await.to_lowercase();
    assert!(!left.contains("okapi") && !left.contains("zebediah"));
    rider.fail("idempotency_conflict", "remember_user_info", remember.clone()).await;
    rider.fail("idempotency_conflict", "create_tricklist", create.clone()).await;
    rider.fail("not_found", "undo_change", json!({ "change_id": created["changeId"] })).await;
    assert_eq!(rider.call("recall_user_info", json!({})).await["total"], 0);
    assert_eq!(rider.book().await, [""; 0]);
    assert_eq!(server.rider("ben").call("create_tricklist", create.clone()).await["created"], true);

    // After its 7 days a key is free again, as any other is.
    let long_ago = DateTime::from_millis(DateTime::now().timestamp_millis() - 8 * 86_400_000);
    let stub = doc! { "_id": world.get("mcp_receipts", created["changeId"].as_str().unwrap()).await.get("_id"), "rider": "null", "createdAt": long_ago };
    world.put("mcp_receipts", stub).await;
    assert_eq!(rider.call("create_tricklist", create).await["created"], true);
}

async fn entries_that_the_app_left_behind_go_with_the_rider_whose_receipts_name_them(
    world: &World,
) {
    let server = world.server().await;
    let create = json!({ "title": "Old", "tricks": ["Okapi flip", "Given away"] });
    let anas = server.rider("ana").call("create_tricklist", create).await;
    let bens = server.rider("ben").call("create_tricklist", json!({ "title": "New" })).await;

    world.delete("tricklists", anas["listId"].as_str().unwrap()).await;
    let given_id = anas["tricks"][1]["id"].as_str().unwrap();
    let mut given = world.get("tricks", given_id).await;
    given.insert("list_id", bens["listId"].as_str().unwrap());
    world.delete("tricks", given_id).await;
    world.put("tricks", given).await;
    world.put("tricks", doc! { "name": "Nobody's", "list_id": "5f0000000000000000000000" }).await;

    assert!(world.run_ok(&["rider", "export", "ana"]).await.contains("Okapi flip"));
    world.run_ok(&["rider", "erase", "ana"]).await;
    let entries = world.documents("tricks").await;
    let mut names: Vec<_> = entries.iter().map(|entry| entry.get_str("name").unwrap()).collect();
    names.sort();
    assert_eq!(names, ["Given away", "Nobody's"]);
}
