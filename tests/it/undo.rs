//! Taking a change back.

use bson::doc;

use crate::support::*;

on_both_stores!(
    undoing_each_write_restores_the_documents_exactly,
    an_undo_keeps_what_was_done_since_or_else_refuses,
    an_undo_makes_no_twin_but_brings_back_one_that_was_there,
    a_long_note_that_was_edited_at_its_end_prevents_undoing_its_trick,
    a_large_deletion_is_kept_in_small_documents_and_comes_back_whole_or_not_at_all,
);

fn undo(change: &Value) -> Value {
    json!({ "change_id": change["changeId"] })
}

async fn undoing_each_write_restores_the_documents_exactly(world: &World) {
    let spot = world.put("spots", doc! { "name": "Ledge", "approvalStatus": "approved" }).await;
    let server = world.server().await;
    let rider = server.rider("ana");
    let list = rider
        .call("create_tricklist", json!({ "title": "L", "tricks": ["A", "B", "C", "D"] }))
        .await;
    world.set("tricklists", list["listId"].as_str().unwrap(), doc! { "colour": "red" }).await;
    let odd = doc! { "link": { "deep": [1, 2.5, bson::Bson::Null] }, "checked": true, "notes": bson::Bson::Null };
    world.set("tricks", list["tricks"][1]["id"].as_str().unwrap(), odd).await;
    let state = async || {
        [
            world.documents("tricklists").await,
            world.documents("tricks").await,
            world.documents("spotlists").await,
            world.documents("mcp_sessions").await,
            world.documents("mcp_diary_index").await,
        ]
    };

    let before = state().await;
    for (tool, arguments) in [
        ("create_tricklist", json!({ "title": "M", "tricks": ["A"] })),
        ("add_trick_to_list", json!({ "trick_names": ["E", "F"], "list_name": "L" })),
        ("add_trick_to_list", json!({ "trick_name": "E" })),
        (
            "update_trick_status",
            json!({ "trick_name": "B", "status": "Learning", "notes": "n", "spot_id": spot }),
        ),
        (
            "update_trick_status",
            json!({ "trick_name": "A", "status": "Complete", "landed_on": "2026-01-01" }),
        ),
        (
            "update_tricklist",
            json!({ "list_name": "L", "title": "N", "is_public": true, "remove_tricks": ["D", "B"] }),
        ),
        ("delete_tricklist", json!({ "list_name": "L" })),
        ("update_tricklist", json!({ "list_name": "L", "person": "Mia" })),
        ("log_session", json!({ "spot": spot, "tricks": [{ "name": "New", "landed": 1 }] })),
        ("save_spot", json!({ "spot_id": spot })),
    ] {
        let change = rider.call(tool, arguments).await;
        assert_ne!(state().await, before);
        for undone in [true, false] {
            let reply = rider.call("undo_change", undo(&change)).await;
            assert_eq!([&reply["undone"], &reply["changeId"]], [&json!(undone), &Value::Null]);
            assert_eq!(state().await, before, "{tool}");
        }
    }
}

async fn an_undo_keeps_what_was_done_since_or_else_refuses(world: &World) {
    let server = world.server().await;
    let rider = server.rider("ana");
    let add = async |name| rider.call("add_trick_to_list", json!({ "trick_name": name })).await;
    let (made, second, third) = (add("A").await, add("B").await, add("C").await);
    rider.call("undo_change", undo(&second)).await;
    assert_eq!(rider.book().await, ["My Tricks: A, C"]);
    rider.fail("conflict", "undo_change", undo(&made)).await;

    world.set("tricks", third["trickId"].as_str().unwrap(), doc! { "notes": "from the app" }).await;
    rider.fail("conflict", "undo_change", undo(&third)).await;
    let status = async |status| {
        rider.call("update_trick_status", json!({ "trick_name": "A", "status": status })).await
    };
    let (learning, landed) = (status("Learning").await, status("Complete").await);
    rider.fail("conflict", "undo_change", undo(&learning)).await;
    rider.call("undo_change", undo(&landed)).await;
    rider.call("undo_change", undo(&learning)).await;
    assert_eq!(rider.book().await, ["My Tricks: A, C"]);

    let empty = rider.call("create_tricklist", json!({ "title": "Empty" })).await;
    world.put("tricks", doc! { "list_id": empty["listId"].as_str(), "name": "From the app" }).await;
    rider.fail("conflict", "undo_change", undo(&empty)).await;
    let removal = rider
        .call(
            "update_tricklist",
            json!({ "list_name": "Empty", "remove_tricks": ["From the app"] }),
        )
        .await;
    rider.call("delete_tricklist", json!({ "list_name": "Empty" })).await;
    rider.fail("conflict", "undo_change", undo(&removal)).await;
}

async fn an_undo_makes_no_twin_but_brings_back_one_that_was_there(world: &World) {
    let server = world.server().await;
    let rider = server.rider("ana");
    let create =
        async || rider.call("create_tricklist", json!({ "title": "L", "tricks": ["A"] })).await;
    for (tool, arguments) in [
        ("update_tricklist", json!({ "list_name": "L", "remove_tricks": ["A"] })),
        ("update_tricklist", json!({ "list_name": "L", "title": "M" })),
        ("delete_tricklist", json!({ "list_name": "L" })),
    ] {
        create().await;
        let change = rider.call(tool, arguments).await;
        create().await;
        rider.fail("conflict", "undo_change", undo(&change)).await;
    }

    let twin = world
        .put("tricklists", doc! { "name": "L", "user": { "$ref": "users", "$id": "ana" } })
        .await;
    rider.fail("ambiguous", "delete_tricklist", json!({ "list_name": "L" })).await;
    let deletion = rider.call("delete_tricklist", json!({ "list_id": twin })).await;
    rider.call("undo_change", undo(&deletion)).await;
    let mut book = rider.book().await;
    book.sort();
    assert_eq!(book, ["L: ", "L: A", "M: A"]);
}

async fn a_long_note_that_was_edited_at_its_end_prevents_undoing_its_trick(world: &World) {
    let server = world.server().await;
    let rider = server.rider("ana");
    let notes = "Bend the knees. ".repeat(20) + "1";
    rider.call("add_trick_to_list", json!({ "trick_name": "First" })).await;
    let entries = json!({ "entries": [{ "name": "Wobble", "notes": notes }] });
    let added = rider.call("add_trick_to_list", entries).await;
    let trick_id = added["tricks"][0]["id"].as_str().unwrap();

    world.set("tricks", trick_id, doc! { "notes": notes.replace('1', "2") }).await;
    rider.fail("conflict", "undo_change", undo(&added)).await;
    world.set("tricks", trick_id, doc! { "notes": notes }).await;
    rider.call("undo_change", undo(&added)).await;
    assert_eq!(rider.book().await, ["My Tricks: First"]);
}

async fn a_large_deletion_is_kept_in_small_documents_and_comes_back_whole_or_not_at_all(
    world: &World,
) {
    let server = world.server().await;
    let rider = server.rider("ana");
    for batch in 0..3 {
        let entry = |nth| json!({ "name": format!("T{batch} {nth}"), "notes": "🛹".repeat(2_000) });
        let create = json!({ "title": "Long", "entries": Vec::from_iter((0..20).map(entry)) });
        rider.call_until_settled("create_tricklist", &create).await;
    }
    let stored = async || (world.documents("tricklists").await, world.documents("tricks").await);
    let delete = async |key| {
        let arguments = json!({ "list_name": "Long", "idempotency_key": key });
        rider.call_until_settled("delete_tricklist", &arguments).await
    };
    let before = stored().await;

    let deleted = delete("first").await;
    for receipt in world.documents("mcp_receipts").await {
        assert!(receipt.to_vec().unwrap().len() < 150_000);
    }
    let progress = rider.call("get_progress", json!({})).await;
    assert_eq!(progress["recentChanges"].as_array().unwrap().len(), 4);
    rider.call_until_settled("undo_change", &undo(&deleted)).await;
    assert_eq!(stored().await, before);

    let deleted = delete("second").await;
    let receipt = world.get("mcp_receipts", deleted["changeId"].as_str().unwrap()).await;
    let part_ids = receipt.get_document("undo").unwrap().get_array("partIds").unwrap();
    world.delete("mcp_receipts", part_ids[1].as_str().unwrap()).await;
    rider.fail("not_found", "undo_change", undo(&deleted)).await;
    assert_eq!(stored().await, (vec![], vec![]));

    world.run_ok(&["rider", "erase", "ana"]).await;
    assert!(!world.dump().await.contains('🛹'));
}
