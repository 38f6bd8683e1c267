//! Several replicas of a bot, with their threads in MongoDB.

use super::rig::*;
use crate::support::{Value, World, eventually, json};

const PEOPLE: std::ops::Range<i64> = 100..120;
const MESSAGES: usize = 4;
const OPEN: (&str, &str) = ("TELEGRAM_OPEN", "true");

/// A database of the companion's own, and the URI that names it.
pub struct ThreadDatabase {
    world: World,
    uri: String,
}

impl ThreadDatabase {
    pub async fn new() -> Option<Self> {
        let world = World::mongodb().await?;
        let (uri, database) = world.mongo.as_ref()?;
        let (address, options) = uri.split_once('?').unwrap_or((uri, ""));
        let uri = format!("{}/{}?{options}", address.trim_end_matches('/'), database.name());
        Some(Self { world, uri })
    }

    pub fn setting(&self) -> (&str, &str) {
        ("COMPANION_MONGODB_URI", &self.uri)
    }
}

/// It makes a list named after the message, and then says the message back.
fn lists_and_echoes(request: &Value) -> Answer {
    let messages = request["messages"].as_array().unwrap();
    let text = &messages.iter().rfind(|message| message["role"] == "user").unwrap()["content"];
    match messages.last().unwrap()["role"].as_str() {
        Some("user") => calls([("create_tricklist", json!({ "title": text }))]),
        _ => says(text.as_str().unwrap()),
    }
}

fn message(number: usize) -> String {
    format!("List {number}")
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn with_repeated_kills_every_message_is_answered_in_order_and_written_once() {
    let Some(database) = ThreadDatabase::new().await else { return };
    let (rig, api) = (Rig::new().await, BotApi::start().await);
    let relay = Relay::to(&rig.server.url).await;
    rig.model.improvises(lists_and_echoes);
    let settings =
        [database.setting(), OPEN, ("MCP_URL", &relay.url), ("COMPANION_EXTRACT_FACTS", "false")];
    let mut replicas =
        vec![rig.bot(&api, "1", &settings).await, rig.bot(&api, "1", &settings).await];

    for number in 0..MESSAGES {
        let asked_before = rig.model.requests().len();
        PEOPLE.for_each(|person| api.writes(person, &message(number)));
        rig.model.until_asked(asked_before + 12).await;
        replicas.remove(0).kill().await;
        replicas.push(rig.bot(&api, "1", &settings).await);
    }

    let expected = Vec::from_iter((0..MESSAGES).map(message));
    for person in PEOPLE {
        let has_last =
            async || Some(api.sent_to(person)).filter(|sent| sent.last() == expected.last());
        let mut replies = eventually("the last reply", has_last).await;
        // Telegram takes no key, so a reply is repeated if the kill came right after sending it.
        replies.dedup();
        assert_eq!(replies, expected);
        let rider = format!("tg-{person}");
        assert_eq!(rig.server.rider(&rider).book().await.len(), MESSAGES);
        assert_eq!(rig.interactions(&rider).await, MESSAGES);
    }
    // Making a list twice would look the same in the book, but would need a second key.
    let writes = relay.calls_to("create_tricklist");
    let keys: std::collections::HashSet<_> =
        writes.iter().map(|it| &it["idempotency_key"]).collect();
    assert_eq!(keys.len(), PEOPLE.count() * MESSAGES);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_replica_that_was_paused_past_its_lease_changes_nothing() {
    let Some(database) = ThreadDatabase::new().await else { return };
    let (rig, api) = (Rig::new().await, BotApi::start().await);
    let settings = [database.setting(), ("COMPANION_TIMEOUT_SECONDS", "5")];
    rig.model.will([Answer::Silence, says("From the second.")]);
    let paused = rig.bot(&api, "2", &settings).await;
    api.writes(2, "hi");
    rig.model.until_asked(1).await;
    paused.signal("STOP");

    let _second = rig.bot(&api, "2", &settings).await;
    api.replies(2, 1).await;
    paused.signal("CONT");
    paused.until_logged("a thread's work stopped").await;
    api.writes(2, "again");
    assert_eq!(api.replies(2, 2).await, ["From the second.", "ok"]);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_question_that_one_replica_asked_is_answered_to_another() {
    let Some(database) = ThreadDatabase::new().await else { return };
    let (rig, api) = (Rig::new().await, BotApi::start().await);
    let club = json!({ "url": rig.server.url, "headers": { "x-user-id": "club" } });
    let config = rig.mcp_json(json!({ "club": club }));
    let settings =
        [database.setting(), ("COMPANION_MCP_CONFIG", &config), ("TELEGRAM_TOOL_USERS", "2")];
    rig.model.will([calls([("club__create_tricklist", json!({ "title": "Shared" }))])]);
    let first = rig.bot(&api, "2", &settings).await;
    api.writes(2, "make it");
    api.replies(2, 1).await;
    first.signal("TERM");
    assert!(first.finish().await.ok);

    api.writes(2, "yes");
    let _second = rig.bot(&api, "2", &settings).await;
    eventually("the reply", async || api.sent_to(2).pop().filter(|last| last == "ok")).await;
    assert_eq!(rig.server.rider("club").book().await, ["Shared: "]);
    assert_eq!(rig.model.requests().len(), 2);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn threads_move_from_the_file_and_are_exported_forgotten_and_erased_there() {
    let Some(database) = ThreadDatabase::new().await else { return };
    let (rig, settings) = (Rig::new().await, [database.setting()]);
    let everything = async || database.world.dump().await + &rig.world.dump().await;
    rig.chat("Quokka words\n", &[]).await;
    rig.chat("Wombat words\n", &settings).await;
    assert_eq!(said(&rig.model.last()), ["Quokka words", "ok", "Wombat words"]);
    assert_lacks(rig.world.dump().await, "Quokka");
    assert_has(rig.world.run(&["rider", "export", "ana"], &settings).await.stdout, "Quokka words");

    rig.server.rider("ana").call("forget_user_info", json!({ "everything": true })).await;
    rig.chat("Numbat words\n", &settings).await;
    assert_lacks(everything().await, "Wombat");
    assert_has(rig.world.run(&["rider", "erase", "ana"], &settings).await.stdout, "1 thread");
    assert_lacks(everything().await, "Numbat");
    assert_lacks(database.world.dump().await, "\"ana\"");
}
