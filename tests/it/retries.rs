//! Exactly once: the table of outcomes for a write that is sent again.

use bson::doc;
use futures_util::future::join_all;

use crate::support::*;

on_both_stores!(
    fifty_copies_of_a_write_on_two_servers_leave_one_effect,
    a_key_replays_its_first_reply_even_after_the_record_is_gone,
    a_key_used_for_another_call_is_a_conflict_that_says_what_it_did,
    a_late_retry_does_not_overwrite_a_newer_write,
    a_failed_attempt_leaves_its_key_free,
    a_key_and_its_undo_last_seven_days,
);

async fn fifty_copies_of_a_write_on_two_servers_leave_one_effect(world: &World) {
    let servers = [world.server().await, world.server().await];
    let keys: [fn(usize) -> Option<usize>; 3] = [|_| Some(0), |_| None, Some];
    for (round, key) in keys.into_iter().enumerate() {
        let riders = servers.each_ref().map(|server| server.rider(&format!("rider {round}")));
        for (tool, arguments) in [
            ("create_tricklist", json!({ "title": "Winter", "tricks": ["Method"] })),
            ("add_trick_to_list", json!({ "trick_name": "Indy" })),
            ("remember_user_info", json!({ "fact": "Rides at dawn" })),
        ] {
            let copies = (0..50).map(async |copy| {
                let mut arguments = arguments.clone();
                arguments["idempotency_key"] = key(copy).map(|key| format!("{tool} {key}")).into();
                riders[copy % 2].call_until_settled(tool, &arguments).await
            });
            let replies = join_all(copies).await;
            let effects =
                replies.iter().filter(|it| it["created"] == true && it["replayed"] == false);
            assert!(effects.count() <= 1, "{tool} in round {round}");
            assert!(replies.iter().all(|reply| reply["listId"] == replies[0]["listId"]));
            if round == 0 {
                assert!(replies.iter().all(|it| it["created"] == true && it["changeId"] == replies[0]["changeId"]));
            }
        }
        assert_eq!(riders[1].book().await, ["Winter: Method", "My Tricks: Indy"]);
    }
    assert_eq!(world.documents("tricklists").await.len(), 3 * 2);
    assert_eq!(world.documents("tricks").await.len(), 3 * 2);
    let profiles = world.documents("companion_profiles").await;
    let facts = |it: &bson::Document| {
        it.get_document("memory").unwrap().get_array("knownFacts").unwrap().len()
    };
    assert_eq!(profiles.iter().map(facts).collect::<Vec<_>>(), [1, 1, 1]);
}

async fn a_key_replays_its_first_reply_even_after_the_record_is_gone(world: &World) {
    let (first, second) = (world.server().await, world.server().await);
    let create = json!({ "title": "Winter", "tricks": ["Method"], "idempotency_key": "k" });
    let mut reply = first.rider("ana").call("create_tricklist", create.clone()).await;
    first.rider("ana").call("delete_tricklist", json!({ "list_name": "Winter" })).await;

    // The same call once it is cleaned, with the key in the header, which wins.
    let respelled = json!({ "is_public": "false", "tricks": "[\"Method\"]", "title": " Winter ", "sport": null, "idempotency_key": "other" });
    reply["replayed"] = true.into();
    assert_eq!(
        second.rider("ana").with("idempotency-key", "k").call("create_tricklist", respelled).await,
        reply
    );
    assert_eq!(second.rider("ana").book().await, [""; 0]);
    assert_eq!(second.rider("bo").call("create_tricklist", create).await["replayed"], false);
}

async fn a_key_used_for_another_call_is_a_conflict_that_says_what_it_did(world: &World) {
    let server = world.server().await;
    let rider = server.rider("ana").with("idempotency-key", "k");
    rider.call("create_tricklist", json!({ "title": "Winter" })).await;
    for (tool, arguments) in [
        ("create_tricklist", json!({ "title": "Summer" })),
        ("add_trick_to_list", json!({ "trick_name": "Indy" })),
    ] {
        let error = rider.fail("idempotency_conflict", tool, arguments).await["error"].to_string();
        assert!(error.contains("create_tricklist") && error.contains("Winter"), "{error}");
    }
    assert_eq!(rider.book().await, ["Winter: "]);
}

async fn a_late_retry_does_not_overwrite_a_newer_write(world: &World) {
    let server = world.server().await;
    let rider = server.rider("ana");
    rider.call("add_trick_to_list", json!({ "trick_name": "Indy" })).await;
    // The first changes nothing, and must be remembered all the same.
    let writes = ["To Do", "Learning", "Complete"]
        .map(|it| json!({ "trick_name": "Indy", "status": it, "idempotency_key": it }));
    for write in &writes {
        rider.call("update_trick_status", write.clone()).await;
    }
    for write in &writes[..2] {
        assert_eq!(rider.call("update_trick_status", write.clone()).await["replayed"], true);
    }
    rider.call("add_trick_to_list", json!({ "trick_name": "Indy", "status": "Learning" })).await;
    assert_eq!(rider.book().await, ["My Tricks: Indy (Complete)"]);
}

async fn a_failed_attempt_leaves_its_key_free(world: &World) {
    let server = world.server().await;
    let rider = server.rider("ana").with("idempotency-key", "k");
    rider
        .fail(
            "not_found",
            "add_trick_to_list",
            json!({ "trick_name": "Indy", "list_name": "Winter" }),
        )
        .await;
    assert_eq!(
        rider.call("create_tricklist", json!({ "title": "Winter" })).await["replayed"],
        false
    );
}

async fn a_key_and_its_undo_last_seven_days(world: &World) {
    let server = world.server().await;
    let rider = server.rider("ana");
    let create = |title| json!({ "title": title, "idempotency_key": "k" });
    let change = rider.call("create_tricklist", create("Winter")).await["changeId"].clone();
    let age = async |hours: i64| {
        let then = bson::DateTime::from_millis(
            bson::DateTime::now().timestamp_millis() - hours * 3_600_000,
        );
        world.set("mcp_receipts", change.as_str().unwrap(), doc! { "createdAt": then }).await;
    };
    age(7 * 24 - 1).await;
    rider.fail("idempotency_conflict", "create_tricklist", create("Summer")).await;
    age(7 * 24 + 1).await;
    rider.fail("not_found", "undo_change", json!({ "change_id": change })).await;
    assert_eq!(rider.call("create_tricklist", create("Summer")).await["created"], true);
    assert_eq!(rider.call("create_tricklist", create("Summer")).await["replayed"], true);
}
