//! A thread belongs to the real rider, and forgets what the service forgets.

use jsonwebtoken::{EncodingKey, Header};

use super::rig::*;
use crate::support::{Client, json};

pub const SECRET: &str = "a-secret-of-the-apps-own-long-enough";

pub fn token_of(rider: &str) -> String {
    let claims = json!({ "userId": rider, "exp": jiff::Timestamp::now().as_second() + 3_600 });
    let key = EncodingKey::from_secret(SECRET.as_bytes()).unwrap();
    jsonwebtoken::encode(&Header::default(), &claims, &key).unwrap()
}

fn remembers(fact: &str) -> Answer {
    calls([("remember_user_info", json!({ "fact": fact }))])
}

async fn forget_fact(rider: &Client, text: &str) {
    let recalled = rider.call("recall_user_info", json!({})).await;
    let fact = recalled["facts"].as_array().unwrap().iter().find(|fact| fact["text"] == text);
    rider.call("forget_user_info", json!({ "fact_id": fact.unwrap()["id"] })).await;
}

#[tokio::test]
async fn another_riders_token_neither_resumes_nor_reads_the_thread() {
    let rig = Rig::with(&[("JWT_SECRET", SECRET)]).await;
    let chat = async |rider: &str, input: &str| {
        rig.start(&["chat"], input, &[("MCP_TOKEN", &token_of(rider))]).await
    };
    rig.model.will([says("Hello."), Answer::Silence]);
    let interrupted = chat("ana", "Ana's first words\nI am pregnant\n").await;
    rig.model.until_asked(2).await;
    interrupted.kill().await;

    assert_eq!(chat("ben", "hi\n").await.finish().await.stdout, "ok\n");
    assert_eq!(said(&rig.model.last()).len(), 1);

    assert_has(chat("ana", "").await.finish().await.stdout, "[resuming: I am pregnant]");
    assert_has(rig.model.last(), "Ana's first words");
    assert_has(rig.world.run_ok(&["rider", "export", "ana"]).await, "Ana's first words");
}

#[tokio::test]
async fn a_token_that_the_service_does_not_vouch_for_opens_no_thread() {
    let rig = Rig::with(&[("JWT_SECRET", SECRET)]).await;
    rig.chat("Ana's words\n", &[("MCP_TOKEN", &token_of("ana"))]).await;
    let ran = rig.chat("A stranger's words\n", &[("MCP_TOKEN", "forged")]).await;
    assert_has(ran.stderr, "not kept");
    assert_lacks(rig.model.last(), "Ana's words");
    assert_lacks(rig.world.dump().await, "stranger's words");
}

#[tokio::test]
async fn forgetting_everything_elsewhere_clears_the_turns_the_summary_and_an_unfinished_turn() {
    let rig = Rig::new().await;
    rig.model.will([says(&"Quokka ".repeat(200)), says("Quokka summary"), says("Fine.")]);
    rig.chat("Quokka one\nQuokka two\n", &[("COMPANION_THREAD_CHARS", "1000")]).await;
    assert_has(rig.model.last(), "Quokka summary");
    rig.model.will([Answer::Silence]);
    let interrupted = rig.start(&["chat", "--user", "ana"], "Quokka three\n", &[]).await;
    rig.model.until_asked(4).await;
    interrupted.kill().await;

    rig.server.rider("ana").call("forget_user_info", json!({ "everything": true })).await;
    assert_lacks(rig.chat("hi\nagain\n", &[]).await.stdout, "Quokka");
    assert_lacks(json!(rig.model.requests()[4..]), "Quokka");
    assert_eq!(said(&rig.model.last()), ["hi", "ok", "again"]);
    assert_lacks(rig.world.dump().await, "Quokka");
}

#[tokio::test]
async fn forgetting_everything_in_the_chat_holds_from_the_very_next_prompt() {
    let rig = Rig::new().await;
    rig.model.will([
        remembers("Owns a quokka"),
        says("Noted."),
        calls([("recall_user_info", json!({}))]),
        calls([("forget_user_info", json!({ "everything": true }))]),
    ]);
    let ran = rig.chat("I own a quokka\nforget everything\nhi\n", &[]).await;
    assert_has(ran.stdout, "Your lists stay");
    assert_lacks(json!(rig.model.requests()[4..]), "quokka");
    assert_eq!(said(&rig.model.last()).len(), 1);
    assert_lacks(rig.world.dump().await, "quokka");
}

#[tokio::test]
async fn forgetting_one_fact_drops_the_turns_that_saved_recalled_or_quote_it() {
    let rig = Rig::new().await;
    rig.model.will([
        remembers("Has a \"sore\" left ankle"),
        says("Noted."),
        says("Bowls are fun."),
        calls([("recall_user_info", json!({}))]),
        says("Plenty."),
        says("Mind that left ankle while it is sore."),
    ]);
    rig.chat("ouch\nI like bowls\nwhat do you know?\nshall I ride?\nmy pin is 4412\n", &[]).await;
    let ana = rig.server.rider("ana");
    // The companion never sees this one while it is a fact.
    ana.call("remember_user_info", json!({ "fact": "My PIN is 4412." })).await;
    forget_fact(&ana, "My PIN is 4412.").await;
    forget_fact(&ana, "Has a \"sore\" left ankle").await;

    rig.chat("hi\n", &[]).await;
    let request = rig.model.last();
    assert_eq!(said(&request), ["I like bowls", "Bowls are fun.", "hi"]);
    let dump = rig.world.dump().await;
    assert_lacks(&dump, "ankle");
    assert_lacks(&dump, "is 4412");
}

#[tokio::test]
async fn forgetting_a_name_drops_the_turns_that_hold_it() {
    let rig = Rig::new().await;
    rig.model.will([
        calls([("remember_user_info", json!({ "user_name": "Zephyrine" }))]),
        says("Noted."),
        says("Hello, Zephyrine."),
    ]);
    rig.chat("call me that\nhello\nI like bowls\n", &[]).await;
    rig.server.rider("ana").call("forget_user_info", json!({ "fields": ["user_name"] })).await;
    rig.chat("hi\n", &[]).await;
    assert_has(rig.model.last(), "I like bowls");
    assert_lacks(rig.world.dump().await, "Zephyrine");
}

#[tokio::test]
async fn erasing_the_rider_on_another_machine_clears_the_thread() {
    let (rig, laptop) = (Rig::new().await, tempfile::tempdir().unwrap());
    let settings = [("MCP_DATA_DIR", laptop.path().to_str().unwrap())];
    rig.chat("Quokka words\n", &settings).await;
    rig.world.run_ok(&["rider", "erase", "ana"]).await;
    rig.chat("hi\n", &settings).await;
    assert_lacks(rig.model.last(), "Quokka");
}

#[tokio::test]
async fn while_the_service_cannot_say_what_was_forgotten_older_turns_are_withheld() {
    let rig = Rig::new().await;
    let (_held, port) = closed_port();
    rig.chat("Quokka words\n", &[]).await;
    rig.chat("one\ntwo\n", &[("MCP_URL", &format!("http://127.0.0.1:{port}"))]).await;
    assert_eq!(said(&rig.model.last()), ["one", "ok", "two"]);
    rig.chat("three\n", &[]).await;
    assert_has(rig.model.last(), "Quokka words");
}
