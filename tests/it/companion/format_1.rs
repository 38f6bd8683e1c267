//! Threads that release 0.1.0 wrote must open whole. tests/fixtures/format-1 describes them.

use bson::{DateTime, doc};

use super::{
    privacy::{SECRET, token_of},
    rig::*,
};
use crate::support::{World, in_project, json};

fn fixture(name: &str) -> String {
    std::fs::read_to_string(in_project("tests/fixtures/format-1").join(name)).unwrap()
}

/// The threads, and a service with the records that those conversations made.
async fn upgraded(settings: &[(&str, &str)]) -> Rig {
    let world = World::untouched();
    world.file().execute_batch(&fixture("sqlite.sql")).unwrap();
    world.file().execute("DELETE FROM documents WHERE collection != 'mcp_meta'", []).unwrap();
    world.file().execute_batch(&fixture("threads-store.sql")).unwrap();
    for receipt in world.documents("mcp_receipts").await {
        let id = receipt.get_object_id("_id").unwrap().to_hex();
        world.set("mcp_receipts", &id, doc! { "createdAt": DateTime::now() }).await;
    }
    let threads = rusqlite::Connection::open(world.folder.path().join("companion.sqlite")).unwrap();
    threads.execute_batch(&fixture("threads.sql")).unwrap();
    threads.execute("UPDATE arrivals SET at = unixepoch()", []).unwrap();
    Rig { server: world.server_with(settings).await, model: Model::start().await, world }
}

#[tokio::test]
async fn a_chat_keeps_its_summary_its_turns_and_its_unfinished_turn() {
    let rig = upgraded(&[]).await;
    assert_eq!(rig.chat("", &[]).await.stdout, "[resuming: make an autumn list]\nok\n");
    let request = rig.model.last();
    assert_has(&request, "Ana likes mini ramps.");
    assert_eq!(request["messages"][1]["content"], "I ride a fish 🐟");
    assert_has(result_of(&request, 0), "Remembered: fact.");
    assert_has(result_of(&request, 1), "Created the private list");
    assert_eq!(rig.server.rider("ana").book().await, ["Autumn: Ollie"]);
    assert_eq!(rig.interactions("ana").await, 3);
}

#[tokio::test]
async fn a_telegram_thread_goes_on_and_knows_what_had_arrived() {
    let (rig, api) = (upgraded(&[]).await, BotApi::start().await);
    api.number_updates_from(902);
    for text in ["are you there?", "still waiting", "and a new one"] {
        api.writes(2, text);
    }
    let _running = rig.bot(&api, "2", &[]).await;
    api.replies(2, 3).await;
    let request = rig.model.requests()[2].clone();
    let said = said(&request);
    let earlier = ["hello from Telegram", "Hello, Ben.", "are you there?", "ok", "still waiting"];
    assert_eq!(said[..5], earlier);
    assert_has(said[6], "and a new one");
}

#[tokio::test]
async fn a_thread_that_was_held_under_a_token_goes_to_that_tokens_rider_alone() {
    let rig = upgraded(&[("JWT_SECRET", SECRET)]).await;
    let chat = async |rider: &str, user: &str| {
        let token = token_of(rider);
        let settings = [("MCP_TOKEN", token.as_str())];
        rig.start(&["chat", "--user", user], "hi\n", &settings).await.finish().await
    };
    for user in ["local", "work"] {
        assert_eq!(chat("dee", user).await.stdout, "ok\n");
    }
    assert_lacks(json!(rig.model.requests()), "under a token");

    assert_has(chat("cy", "work").await.stdout, "[resuming: unfinished under a token]");
    chat("cy", "local").await;
    assert_has(rig.model.last(), "words under a token");
    assert_has(rig.model.last(), "unfinished under a token");
}

#[tokio::test]
async fn what_is_forgotten_after_the_upgrade_leaves_an_old_thread() {
    let rig = upgraded(&[]).await;
    let ana = rig.server.rider("ana");
    let id = ana.call("recall_user_info", json!({})).await["facts"][0]["id"].clone();
    ana.call("forget_user_info", json!({ "fact_id": id })).await;
    rig.chat("", &[]).await;
    assert_has(rig.model.last(), "make an autumn list");
    let dump = rig.world.dump().await;
    assert_lacks(&dump, "a fish");
    assert_lacks(&dump, "mini ramps");
}
