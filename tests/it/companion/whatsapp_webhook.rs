//! What WhatsApp's webhook takes, refuses and makes of deliveries.

use std::{collections::HashMap, fs};

use super::{replicas::ThreadDatabase, rig::*};
use crate::support::{Value, json, shared_data};

const ANA: i64 = 1;
const BEN: i64 = 2;
const UNREADABLE: &str = "I could not read that message";
/// No turn is then folded, so the model is asked only for replies.
const LARGE_WINDOW: (&str, &str) = ("COMPANION_CONTEXT_TOKENS", "100000");

fn delivery_of(messages: impl IntoIterator<Item = Value>) -> Value {
    delivery(json!({ "messages": Vec::from_iter(messages) }))
}

#[tokio::test]
async fn only_metas_handshake_and_signed_deliveries_are_taken() {
    let (rig, api) = (Rig::new().await, CloudApi::start().await);
    let running = api.bot(&rig, &[("RUST_LOG", "trace")]).await;
    let webhook = running.logged_value("webhook_url").await;
    for (mode, token, status) in [
        ("subscribe", VERIFY_TOKEN, 200),
        ("subscribe", "wrong", 403),
        ("subscribe", "", 403),
        ("unsubscribe", VERIFY_TOKEN, 403),
    ] {
        let query = [("hub.mode", mode), ("hub.verify_token", token), ("hub.challenge", "<b>7")];
        let url = url::Url::parse_with_params(&webhook, query).unwrap();
        let response = http().get(url).send().await.unwrap();
        assert_eq!(response.status(), status);
        assert_has(response.headers()["content-type"].to_str().unwrap(), "text/plain");
        assert_eq!(response.text().await.unwrap() == "<b>7", status == 200);
    }

    let body = delivery_of([api.message(ANA, text_content("Forged words"), 0)]).to_string();
    let (signature, large) = (api.signature(&body), " ".repeat(3 << 20) + &body);
    for (body, signature, status) in [
        (body.as_str(), String::new(), 401),
        (&body, "sha256=".into(), 401),
        (&body, signature[..signature.len() - 2].into(), 401),
        (&format!("{body} "), signature, 401),
        ("not JSON", api.signature(""), 401),
        ("not JSON", api.signature("not JSON"), 400),
        (&large, api.signature(&large), 413),
    ] {
        let request = http().post(&webhook).header("x-hub-signature-256", signature);
        assert_eq!(request.body(body.to_owned()).send().await.unwrap().status(), status);
    }
    assert_eq!(
        http().get(webhook.replace("webhook", "metrics")).send().await.unwrap().status(),
        404
    );

    api.writes(ANA, "Hush words");
    assert_eq!(api.replies(ANA, 1).await, ["ok"]);
    assert_eq!(said(&rig.model.last()), ["Hush words"]);
    running.until_page_has("/status", "10 requests refused").await;
    let log = running.kill().await.stderr;
    for private in ["Hush", "access-secret", "app-secret", VERIFY_TOKEN, &phone_number(ANA)] {
        assert_lacks(&log, private);
    }
}

#[tokio::test]
async fn it_does_not_start_without_each_of_its_settings() {
    let (rig, api) = (Rig::new().await, CloudApi::start().await);
    for (name, value) in [
        ("WHATSAPP_TOKEN", ""),
        ("WHATSAPP_APP_SECRET", " "),
        ("WHATSAPP_VERIFY_TOKEN", ""),
        ("WHATSAPP_PHONE_NUMBER_ID", "+44 7700 900000"),
        ("WHATSAPP_ALLOWED_USERS", "07700 900001"),
    ] {
        assert_has(api.unsubscribed_bot(&rig, &[(name, value)]).await.refusal().await, name);
    }
}

#[tokio::test]
async fn a_delivery_gets_200_only_once_it_is_stored() {
    let (rig, api) = (Rig::new().await, CloudApi::start().await);
    let first = api.bot(&rig, &[]).await;
    let webhook = first.logged_value("webhook_url").await;
    let store =
        rusqlite::Connection::open(rig.world.folder.path().join("companion.sqlite")).unwrap();
    // With one column too many, every insert fails.
    store.execute_batch("ALTER TABLE documents ADD COLUMN extra TEXT").unwrap();
    let delivery = delivery_of([api.message(ANA, text_content("keep this"), 0)]);
    assert_eq!(api.post(&webhook, &delivery).await, Some(503));
    first.until_page_has("/status", "failing to receive").await;

    store.execute_batch("ALTER TABLE documents DROP COLUMN extra").unwrap();
    assert_eq!(api.post(&webhook, &delivery).await, Some(200));
    first.kill().await;
    let _second = api.bot(&rig, &[]).await;
    assert_eq!(api.replies(ANA, 1).await[0], "ok");
    assert_eq!(said(&rig.model.last()), ["keep this"]);
}

#[tokio::test]
async fn messages_are_answered_in_the_order_of_sending_and_a_late_yes_allows_nothing() {
    let (rig, api) = (Rig::new().await, CloudApi::start().await);
    let club = json!({ "url": rig.server.url, "headers": { "x-user-id": "club" } });
    let config = rig.mcp_json(json!({ "club": club }));
    let _running = api.bot(&rig, &[("COMPANION_MCP_CONFIG", &config), LARGE_WINDOW]).await;
    let written = |text, age| api.message(ANA, text_content(text), age);
    rig.model.will([calls([("club__create_tricklist", json!({ "title": "Shared" }))])]);
    api.delivers(delivery_of([written("make it", 200)]));
    assert_has(&api.replies(ANA, 1).await[0], "Answer yes or no");

    for (text, age) in [("third", 300), ("yes", 500), ("second", 400), ("no", 0)] {
        api.delivers(delivery_of([written(text, age)]));
    }
    api.replies(ANA, 5).await;
    let request = rig.model.last();
    let messages = request["messages"].as_array().unwrap().iter();
    let asked =
        messages.filter(|it| it["role"] == "user").map(|it| it["content"].as_str().unwrap());
    assert_eq!(Vec::from_iter(asked), ["make it", "yes", "second", "third"]);
    assert!(rig.server.rider("club").book().await.is_empty());
}

#[tokio::test]
async fn people_are_known_by_user_id_or_number_and_strangers_are_refused() {
    let (rig, api) = (Rig::new().await, CloudApi::start().await);
    let running = api.bot(&rig, &[]).await;
    let without = |person, fields: &[&str]| {
        let mut message = api.message(person, text_content("hi"), 0);
        message.as_object_mut().unwrap().retain(|name, _| !fields.contains(&name.as_str()));
        message
    };
    api.writes(BEN, "hi");
    api.delivers(delivery_of([without(BEN, &["from"])]));
    let (message, contact) =
        (without(BEN, &["from", "from_user_id"]), json!({ "user_id": user_id(BEN) }));
    api.delivers(delivery(json!({ "messages": [message], "contacts": [contact] })));
    api.replies(BEN, 3).await;
    assert_eq!(rig.interactions(&api.rider(BEN)).await, 3);

    api.delivers(delivery_of([without(ANA, &["from_user_id"])]));
    assert_eq!(api.sent(4).await[3]["to"], phone_number(ANA));
    assert_eq!(rig.interactions(&format!("wa-{}", phone_number(ANA))).await, 1);

    api.writes(6, "let me in");
    assert_has(&api.replies(6, 1).await[0], &format!("by your id, {}.", user_id(6)));
    running.kill().await;
    let stored = rig.world.dump().await;
    assert_lacks(&stored, "let me in");
    assert_lacks(&stored, &phone_number(BEN));
}

#[tokio::test]
async fn what_cannot_be_read_or_is_not_ours_hides_nothing_else_in_its_delivery() {
    let (rig, api) = (Rig::new().await, CloudApi::start().await);
    let _running = api.bot(&rig, &[]).await;
    let mut in_a_group = api.message(ANA, text_content("in a group"), 9);
    in_a_group["group_id"] = "7".into();
    let mut batch = delivery_of([
        json!("not a message"),
        in_a_group,
        api.message(ANA, text_content(&format!("half an emoji {LONE_SURROGATE}")), 0),
        api.message(ANA, json!({ "type": "text", "text": { "body": ["odd"] } }), 5),
    ]);
    let mut other = delivery_of([api.message(ANA, text_content("to another number"), 9)]);
    let other = &mut other["entry"][0]["changes"][0];
    other["value"]["metadata"]["phone_number_id"] = "9".into();
    let changes = batch["entry"][0]["changes"].as_array_mut().unwrap();
    changes.splice(..0, [json!({ "field": "account_update", "value": {} }), other.take()]);
    api.delivers(batch);

    let replies = api.replies(ANA, 2).await;
    assert_has(&replies[0], UNREADABLE);
    assert_eq!(said(&rig.model.last()).len(), 1);
    assert_has(said(&rig.model.last())[0], "half an emoji \u{FFFD}");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn any_replica_takes_any_delivery_and_two_together_store_it_once() {
    let Some(database) = ThreadDatabase::new().await else { return };
    let (rig, api) = (Rig::new().await, CloudApi::start().await);
    let settings = [database.setting()];
    let replicas = [api.bot(&rig, &settings).await, api.bot(&rig, &settings).await];
    let one = replicas[0].logged_value("webhook_url").await;
    let other = replicas[1].logged_value("webhook_url").await;
    for text in ["a", "b", "c"] {
        let delivery = delivery_of([api.message(ANA, text_content(text), 0)]);
        let statuses = tokio::join!(api.post(&one, &delivery), api.post(&other, &delivery));
        assert_eq!(statuses, (Some(200), Some(200)));
    }
    api.writes(ANA, "d");
    api.replies(ANA, 4).await;
    assert_eq!(said(&rig.model.last()), ["a", "ok", "b", "ok", "c", "ok", "d"]);
}

/// For each message of the sample, words that the model is given, or else that its sender is.
const SAMPLE_OUTCOMES: [(&str, &str); 20] = [
    ("text", "Body Text"),
    ("image", "I could not see your picture"),
    ("media_with_url", "I could not see your picture"),
    ("video", "[A video, which you cannot watch]\n[In reply to, or forwarding: \"caption\"]"),
    ("document", "[A file, \"filename.pdf\""),
    ("audio", "I could not hear your voice note"),
    ("voice", "I could not hear your voice note"),
    ("static_sticker", "I could not see your picture"),
    ("animated_sticker", "I could not see your picture"),
    ("current_location", "latitude 12.25089, longitude 43.90539"),
    ("chosen_location", "\"Facebook HQ\", \"1 Hacker Way"),
    ("contacts", "Chandler Bing, Monica, Rachel Green"),
    ("order", UNREADABLE),
    ("unsupported", UNREADABLE),
    ("unsupported_with_type", UNREADABLE),
    ("reply", "replied text"),
    ("forwarded", "forwarding: \"forwarded text\""),
    ("forwarded_many_times", "forwarding: \"text forwarded many times\""),
    ("interactive_message_with_err", UNREADABLE),
    ("referral", "BODY"),
];

#[tokio::test]
async fn every_body_of_the_public_sample_is_read() {
    let Some(folder) = shared_data("whatsapp") else { return };
    let (rig, api) = (Rig::new().await, CloudApi::start().await);
    let settings = [
        ("WHATSAPP_ALLOWED_USERS", "972987654321"),
        ("COMPANION_EXTRACT_FACTS", "false"),
        LARGE_WINDOW,
    ];
    let running = api.bot(&rig, &settings).await;
    let webhook = running.logged_value("webhook_url").await;
    api.opens_window_for("US.13491208655302741918");
    let (outcomes, mut answered, mut bodies) = (HashMap::from(SAMPLE_OUTCOMES), 0, 0);

    for file in ["message_status.json", "system.json", "message.json"] {
        let text = fs::read_to_string(format!("{folder}/{file}")).unwrap();
        for (name, mut body) in serde_json::from_str::<serde_json::Map<_, _>>(&text).unwrap() {
            // The sample's messages share an id, and would be taken for repeats.
            if let Some(id) = body.pointer_mut("/entry/0/changes/0/value/messages/0/id") {
                *id = format!("wamid.{name}").into();
            }
            let prompts = rig.model.requests().len();
            assert_eq!(api.post(&webhook, &body).await, Some(200), "{name}");
            bodies += 1;
            let Some(expected) = outcomes.get(name.as_str()) else { continue };
            answered += 1;
            let reply = api.sent(answered).await.remove(answered - 1);
            match rig.model.requests().get(prompts..).and_then(<[_]>::last) {
                Some(request) => assert_has(said(request).last().unwrap(), expected),
                None => assert_has(reply["text"]["body"].as_str().unwrap(), expected),
            }
        }
    }
    assert_eq!((bodies, answered), (32, SAMPLE_OUTCOMES.len()));
    // Reactions, statuses and system notices are not answered, and one status is a failure.
    running.until_page_has("/status", "20 received, 20 sent, 1 not delivered, 0 requests").await;
    running.until_logged("error 130472").await;
}
