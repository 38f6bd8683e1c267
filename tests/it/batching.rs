//! Concurrent calls share queries and transactions, and none can tell.

use bson::{Document, doc, oid::ObjectId};
use futures_util::future::join_all;

use crate::support::*;

on_both_stores!(
    riders_who_share_batches_each_read_their_own_last_write_and_nothing_else,
    two_riders_who_edit_one_document_in_a_batch_both_keep_their_edit,
);

const RIDERS: usize = 12;

/// How many calls have shared a batch of this kind with an earlier call.
async fn shared_calls(server: &Server, kind: &str) -> f64 {
    let count = async |name| {
        let series = format!("trickbook_store_{name}_total{{kind=\"{kind}\"}}");
        server.metric(&series).await.unwrap_or(0.0)
    };
    // In this order, a batch that ends in between can only raise both.
    let calls = count("batched_calls").await;
    calls - count("batches").await
}

/// Every rider adds a trick at once, and then reads it back.
async fn all_add_and_read(server: &Server, round: usize) {
    let add_and_read = async |number: usize| {
        let rider = server.rider(&format!("rider {number}"));
        let name = format!("Move {number} x {round}");
        let add = json!({ "trick_name": name, "idempotency_key": round });
        let added = rider.call_until_settled("add_trick_to_list", &add).await;
        assert_eq!(added["trickName"], name);
        let expected: Vec<_> = (0..=round).map(|it| format!("Move {number} x {it}")).collect();
        assert_eq!(rider.book().await, [format!("My Tricks: {}", expected.join(", "))]);
    };
    join_all((0..RIDERS).map(add_and_read)).await;
}

async fn riders_who_share_batches_each_read_their_own_last_write_and_nothing_else(world: &World) {
    let server = world.server().await;
    let mut round = 0;
    eventually("batches to form", async || {
        let fails = async {
            let missing = json!({ "list_name": "No such list" });
            server.rider("mistaken").fail("not_found", "delete_tricklist", missing).await
        };
        tokio::join!(all_add_and_read(&server, round), fails);
        round += 1;
        let reads_shared = world.mongo.is_none() || shared_calls(&server, "read").await > 10.0;
        (reads_shared && shared_calls(&server, "write").await > 20.0).then_some(())
    })
    .await;
    assert_eq!(world.documents("tricks").await.len(), RIDERS * round);
    assert_eq!(world.documents("mcp_receipts").await.len(), RIDERS * round);
}

/// An entry that names no list belongs to every list whose array holds it.
async fn two_riders_who_edit_one_document_in_a_batch_both_keep_their_edit(world: &World) {
    let entry_id = world.put("tricks", doc! { "name": "Wobble", "checked": "To Do" }).await;
    for rider in ["ana", "ben"] {
        let entries = vec![doc! { "_id": ObjectId::parse_str(&entry_id).unwrap() }];
        let user = doc! { "$ref": "users", "$id": rider };
        world.put("tricklists", doc! { "name": "Old", "user": user, "tricks": entries }).await;
    }
    let server = world.server().await;
    let (ana, ben) = (server.rider("ana"), server.rider("ben"));

    for (round, status) in ["Learning", "To Do"].into_iter().cycle().take(8).enumerate() {
        let notes = format!("Note {round}");
        let set_notes = json!({ "trick_id": entry_id, "notes": notes });
        let set_status = json!({ "trick_id": entry_id, "status": status });
        tokio::join!(
            all_add_and_read(&server, round),
            ana.call_until_settled("update_trick_status", &set_notes),
            ben.call_until_settled("update_trick_status", &set_status),
        );
        let entry = world.get("tricks", &entry_id).await;
        assert_eq!([&entry["notes"], &entry["checked"]], [&notes.into(), &status.into()]);
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn mongodb_refusing_or_blocking_one_riders_write_fails_no_other_in_its_batch() {
    let Some(world) = World::mongodb().await else { return };
    let database = &world.mongo.as_ref().unwrap().1;
    let server = world.server().await;
    let validator = doc! { "name": { "$ne": "Forbidden" } };
    database.run_command(doc! { "collMod": "tricks", "validator": validator }).await.unwrap();

    // The app holds this rider's list in a transaction of its own.
    let blocked = server.rider("blocked");
    blocked.call("add_trick_to_list", json!({ "trick_name": "First" })).await;
    let mut app = database.client().start_session().await.unwrap();
    app.start_transaction().await.unwrap();
    let lists = database.collection::<Document>("tricklists");
    let hold = lists.update_one(doc! { "user.$id": "blocked" }, doc! { "$set": { "held": true } });
    hold.session(&mut app).await.unwrap();

    let refused = server.rider("refused");
    let others = async {
        for round in 0..5 {
            let forbidden = json!({ "trick_name": "Forbidden" });
            tokio::join!(
                all_add_and_read(&server, round),
                refused.fail("internal", "add_trick_to_list", forbidden),
            );
        }
    };
    let second = json!({ "trick_name": "Second" });
    tokio::join!(others, blocked.fail("unavailable", "add_trick_to_list", second));
    app.abort_transaction().await.unwrap();
    assert_eq!(blocked.book().await, ["My Tricks: First"]);
    assert_eq!(refused.book().await, [""; 0]);
    database.drop().await.unwrap();
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn mongodb_never_commits_a_batch_whose_members_were_told_that_nothing_changed() {
    let Some(mongod) = Mongod::replica_set().await else { return };
    let world = World::on(&mongod.uri()).await;
    let server = world.server().await;
    let fail_point = async |mode: &str, data: Document| {
        let command = doc! { "configureFailPoint": "failCommand", "mode": mode, "data": data };
        mongod.admin().await.run_command(command).await.unwrap();
    };
    let mut round = 0;
    eventually("batches to form", async || {
        all_add_and_read(&server, round).await;
        round += 1;
        (shared_calls(&server, "write").await > 0.0).then_some(())
    })
    .await;

    // The batch has two inserts to make, and the second ends after its members' deadline.
    let slow = doc! { "failCommands": ["insert"], "blockConnection": true, "blockTimeMS": 2_300 };
    fail_point("alwaysOn", slow).await;
    let too_late = async |number: usize| {
        let rider = server.rider(&format!("rider {number}"));
        rider.fail("unavailable", "add_trick_to_list", json!({ "trick_name": "Too late" })).await
    };
    join_all((0..RIDERS).map(too_late)).await;
    fail_point("off", doc! {}).await;
    // These wait for the slow transactions' locks, and then find no trace of them.
    all_add_and_read(&server, round).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn mongodb_gets_no_shared_transaction_where_a_dead_one_could_not_be_ended() {
    let Some(mongod) = Mongod::replica_set().await else { return };
    let refusal = doc! { "failCommands": ["killSessions"], "errorCode": 8000 };
    let command = doc! { "configureFailPoint": "failCommand", "mode": "alwaysOn", "data": refusal };
    mongod.admin().await.run_command(command).await.unwrap();
    let world = World::on(&mongod.uri()).await;
    let server = world.server().await;

    let mut round = 0;
    eventually("reads to be shared, and the warning", async || {
        all_add_and_read(&server, round).await;
        round += 1;
        let has_warned = server.log().contains("cannot end abandoned transactions");
        (has_warned && shared_calls(&server, "read").await > 0.0).then_some(())
    })
    .await;
    assert_eq!(shared_calls(&server, "write").await, 0.0);

    let locks = world.documents("mcp_locks").await;
    let retry = json!({ "trick_name": "Move 0 x 0", "idempotency_key": 0 });
    assert_eq!(server.rider("rider 0").call("add_trick_to_list", retry).await["replayed"], true);
    assert_eq!(world.documents("mcp_locks").await, locks, "a replay writes nothing");
}
