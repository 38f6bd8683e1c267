//! Facts are picked out of the rider's own words, after the reply.

use super::rig::*;
use crate::support::{Value, eventually, json};

fn picks(facts: Value) -> Answer {
    says(&format!("```json\n{}\n```", json!({ "facts": facts })))
}

#[tokio::test]
async fn the_fast_model_sees_only_the_riders_words_and_its_facts_are_saved_once() {
    let rig = Rig::new().await;
    rig.server
        .rider("ana")
        .call("remember_user_info", json!({ "fact": "Has a twin sister" }))
        .await;
    rig.model.will([says("You sound like a marmot.")]);
    let facts = || picks(json!([{ "text": "Works night shifts" }, "Is a marmot", "Has a sister"]));
    rig.model.will_extract([facts(), facts()]);
    let input = "my sister and I work night shifts\nas I said, night shifts\n/help\nok\n";
    rig.chat(input, &[("COMPANION_FAST_MODEL", "quick")]).await;

    assert_eq!(rig.facts("ana").await, ["Works night shifts", "Has a twin sister"]);
    let requests = rig.model.extraction_requests();
    assert_eq!((requests.len(), &requests[0]["model"]), (2, &json!("quick")));
    assert_has(&requests[0], "my sister and I work night shifts");
    assert_lacks(json!(requests), "marmot");
    assert_lacks(json!(requests), "twin");
}

#[tokio::test]
async fn it_can_be_turned_off_and_a_failure_costs_nothing() {
    let rig = Rig::new().await;
    rig.chat("I work night shifts\n", &[("COMPANION_EXTRACT_FACTS", "false")]).await;
    assert!(rig.model.extraction_requests().is_empty());
    rig.model.will_extract([Answer::Status(400), says("no JSON [here")]);
    assert_eq!(rig.chat("I work nights\nI work days\n", &[]).await.stdout, "ok\nok\n");
    assert_eq!(rig.model.extraction_requests().len(), 2);
    assert!(rig.facts("ana").await.is_empty());
}

#[tokio::test]
async fn a_hung_extraction_delays_no_reply_and_is_finished_after_a_kill() {
    let (rig, api) = (Rig::new().await, BotApi::start().await);
    let patient = [("COMPANION_TIMEOUT_SECONDS", "600")];
    let first = rig.bot(&api, "2", &patient).await;
    rig.model.will_extract([Answer::Silence, picks(json!(["Works night shifts"]))]);
    api.writes(2, "I work night shifts");
    eventually("extraction", async || rig.model.extraction_requests().pop()).await;
    api.writes(2, "hello");
    api.replies(2, 2).await;
    first.kill().await;

    let _second = rig.bot(&api, "2", &patient).await;
    let saved = eventually("the fact", async || rig.facts("tg-2").await.pop()).await;
    assert_eq!(saved, "Works night shifts");
}

#[tokio::test]
async fn nothing_that_was_forgotten_comes_back() {
    let rig = Rig::new().await;
    let ana = rig.server.rider("ana");
    let fact = || picks(json!(["Works night shifts"]));
    rig.model.will_extract([fact(), fact()]);
    rig.chat("graveyard shifts again for me\n", &[]).await;
    let id = ana.call("recall_user_info", json!({})).await["facts"][0]["id"].clone();

    rig.model.will([calls([("forget_user_info", json!({ "fact_id": id }))])]);
    rig.chat("forget my shifts\nplease never mention shifts\n", &[]).await;
    assert!(rig.facts("ana").await.is_empty());
    assert_eq!(rig.model.extraction_requests().len(), 2);
    // The turn that the fact came from goes with it, though it does not quote it.
    assert_lacks(rig.world.dump().await, "graveyard");
}

#[tokio::test]
async fn a_fact_that_was_on_its_way_does_not_outlive_forgetting_everything() {
    let rig = Rig::new().await;
    rig.model.will_extract([Answer::Silence, picks(json!(["Works night shifts"]))]);
    let first = rig.start(&["chat", "--user", "ana"], "I work night shifts\n", &[]).await;
    eventually("extraction", async || rig.model.extraction_requests().pop()).await;
    first.kill().await;
    rig.server.rider("ana").call("forget_user_info", json!({ "everything": true })).await;
    rig.chat("", &[]).await;
    assert!(rig.facts("ana").await.is_empty());
    assert_eq!(rig.model.extraction_requests().len(), 1);
}

#[tokio::test]
async fn it_replaces_only_its_own_facts_and_never_an_injury() {
    let rig = Rig::new().await;
    rig.server.rider("ana").call("remember_user_info", json!({ "fact": "Rides a fish" })).await;
    rig.model.will_extract([picks(json!(["Lives in Portland", "Sprained an ankle"]))]);
    rig.chat("I live in Portland, and I sprained my ankle\n", &[]).await;

    let replacing = |text, number| json!({ "text": text, "replaces": number });
    rig.model.will_extract([picks(json!([
        replacing("Lives in Denver", 1),
        replacing("Ankle feels strong", 2),
        replacing("Rides a longboard", 3),
    ]))]);
    rig.chat("now in Denver with a longboard, and my ankle is strong\n", &[]).await;
    let request = rig.model.extraction_requests().pop().unwrap();
    let shown: Value = serde_json::from_str(said(&request)[0]).unwrap();
    assert_eq!(shown["savedFacts"], json!([{ "number": 1, "text": "Lives in Portland" }]));
    let mut facts = rig.facts("ana").await;
    facts.sort();
    let expected = [
        "Ankle feels strong",
        "Lives in Denver",
        "Rides a fish",
        "Rides a longboard",
        "Sprained an ankle",
    ];
    assert_eq!(facts, expected);
}

#[tokio::test]
async fn on_ollama_an_extraction_gives_way_to_the_next_reply_and_begins_again() {
    let (rig, api) = (Rig::new().await, BotApi::start().await);
    rig.model.serves("/api/ps", json!({ "models": [] }));
    let _running = rig.bot(&api, "2", &[("COMPANION_TIMEOUT_SECONDS", "600")]).await;
    rig.model.will_extract([Answer::Silence, picks(json!(["Works night shifts"]))]);
    api.writes(2, "I work night shifts");
    eventually("extraction", async || rig.model.extraction_requests().pop()).await;
    api.writes(2, "hello");
    let saved = eventually("the fact", async || rig.facts("tg-2").await.pop()).await;
    assert_eq!(saved, "Works night shifts");
}
