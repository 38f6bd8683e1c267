//! Media, quotations, formatting and the limits on sending, on WhatsApp.

use super::{outside::filesystem_server, rig::*};
use crate::support::{column, eventually, json};

const ANA: i64 = 1;

#[tokio::test]
async fn media_go_both_ways_and_the_token_goes_to_no_other_host() {
    let (rig, api, senses) = (Rig::new().await, CloudApi::start().await, SenseApi::start().await);
    let _running = api.bot(&rig, &senses.settings()).await;
    rig.model.will([
        calls([
            ("send_picture", json!({ "description": "a bowl" })),
            ("send_map_pin", json!({ "latitude": 45.5, "longitude": -122.6, "name": "Burnside" })),
        ]),
        says("Here."),
    ]);
    let id = api.holds(voice_note("show me a bowl", 2));
    let audio = json!({ "id": id, "mime_type": "audio/ogg; codecs=opus", "voice": true });
    api.sends(ANA, json!({ "type": "audio", "audio": audio }));

    let sent = json!(api.sent(4).await);
    assert_eq!(said(&rig.model.requests()[0]), ["show me a bowl"]);
    assert_eq!(column(&sent, "type"), ["text", "audio", "image", "location"]);
    assert_eq!(sent[1]["audio"]["voice"], true);
    assert_eq!(words_in(&api.file(&sent[1]["audio"]["id"]).bytes), "Here.");
    assert_eq!(words_in(&api.file(&sent[2]["image"]["id"]).bytes), "a bowl");
    assert_eq!(
        sent[3]["location"],
        json!({ "latitude": 45.5, "longitude": -122.6, "name": "Burnside" })
    );

    let elsewhere = SenseApi::start().await;
    let image = json!({
        "id": api.holds(picture("a rail")), "mime_type": "image/png", "caption": "look",
        "url": format!("{}/drawn.png", elsewhere.origin),
    });
    api.sends(ANA, json!({ "type": "image", "image": image }));
    api.replies(ANA, 2).await;
    assert_eq!(
        *said(&rig.model.last()).last().unwrap(),
        "[A picture, which shows: \"a rail\"]\nlook"
    );

    api.says_files_are_at(&elsewhere.origin);
    api.sends(ANA, json!({ "type": "image", "image": image }));
    assert_has(&api.replies(ANA, 3).await[2], "I could not see your picture");
    assert!(elsewhere.requests("").is_empty());
}

#[tokio::test]
async fn a_file_arrives_as_a_document_or_the_rider_is_told_that_it_cannot() {
    let Some(program) = filesystem_server().await else { return };
    let (rig, api, folder) =
        (Rig::new().await, CloudApi::start().await, tempfile::tempdir().unwrap());
    let names = ["clips.zip", "trip.pdf", "tricks.csv"];
    for name in names {
        std::fs::write(folder.path().join(name), name).unwrap();
    }
    let config = rig.mcp_json(json!({ "files": { "command": program, "args": [folder.path()] } }));
    rig.model.will([
        calls(
            names.map(|name| {
                ("files__read_media_file", json!({ "path": folder.path().join(name) }))
            }),
        ),
        calls(names.map(|name| ("send_file", json!({ "name": name })))),
    ]);
    let _running = api.bot(&rig, &[("COMPANION_MCP_CONFIG", &config)]).await;
    api.writes(ANA, "Get me my files");

    let sent = api.sent(4).await;
    assert_eq!(api.sent_to(ANA), ["ok", "I could not send clips.zip."]);
    for (message, name) in sent[2..].iter().zip(&names[1..]) {
        assert_eq!(message["document"]["filename"], *name);
        assert_eq!(api.file(&message["document"]["id"]).text(), *name);
    }
}

#[tokio::test]
async fn a_quotation_gives_the_model_its_words_until_the_thread_is_cleared() {
    let (rig, api) = (Rig::new().await, CloudApi::start().await);
    let _running = api.bot(&rig, &[]).await;
    rig.model.will([says("Try a nollie.")]);
    let own = api.sends(ANA, text_content("what next?"));
    let reply = api.sent(1).await[0]["id"].clone();
    // Once this is answered, the first reply has been noted as sent.
    api.writes(ANA, "thanks");
    api.replies(ANA, 2).await;

    let quotes = async |person, id| {
        let (mut content, count) = (text_content("this"), api.sent_to(person).len());
        content["context"] = json!({ "id": id });
        api.sends(person, content);
        api.replies(person, count + 1).await;
        said(&rig.model.last()).last().unwrap().to_string()
    };
    assert_eq!(quotes(ANA, &reply).await, "[In reply to, or forwarding: \"Try a nollie.\"]\nthis");
    assert_has(quotes(ANA, &own).await, "what next?");
    assert_eq!(quotes(2, &reply).await, "this");
    api.writes(ANA, "/reset");
    api.replies(ANA, 5).await;
    assert_eq!(quotes(ANA, &reply).await, "this");
}

#[tokio::test]
async fn markdown_becomes_whatsapps_markup_and_no_link_is_lost_to_the_limit() {
    let (rig, api) = (Rig::new().await, CloudApi::start().await);
    let _running = api.bot(&rig, &[]).await;
    let link = format!("https://example.org/{}", "a".repeat(100));
    rig.model.will([
        says("**Pop** it"),
        says(&format!("[map]({link}) ").repeat(50)),
        Answer::Silence,
    ]);
    api.writes(ANA, "how?");
    api.writes(ANA, "where?");
    let replies = api.replies(ANA, 3).await;
    assert_eq!(replies[0], "*Pop* it");
    assert_eq!(replies[1..].join(" "), format!("map ({link}) ").repeat(50).trim_end());

    let id = api.sends(ANA, text_content("think"));
    let receipt = async || api.read_receipts().into_iter().find(|it| it["message_id"] == id);
    assert_eq!(eventually("typing", receipt).await["typing_indicator"]["type"], "text");
}

#[tokio::test]
async fn a_reply_outlasts_rate_limits_and_an_expired_token_but_not_the_window() {
    let (rig, api) = (Rig::new().await, CloudApi::start().await);
    let running = api.bot(&rig, &[]).await;
    rig.model.will([says("Too late."), says("one"), says("two"), says("three")]);
    let old = api.message(ANA, text_content("from before an outage"), DAY_SECONDS + 60);
    api.delivers(delivery(json!({ "messages": [old] })));
    running.until_logged("more than 24 hours ago").await;

    api.answer_sends_with([131_056, 0, 130_429, 0, 190]);
    for text in ["a", "b", "c"] {
        api.writes(ANA, text);
    }
    assert_eq!(api.replies(ANA, 3).await, ["one", "two", "three"]);
    assert_eq!(api.sent_while_limited(), 0);

    let failed = json!({ "id": "wamid.out2", "status": "failed", "errors": [{ "code": 131_047 }] });
    api.delivers(delivery(json!({ "statuses": [failed] })));
    api.until_delivered().await;
    running.until_page_has("/status", "3 sent, 2 not delivered").await;
    running.until_page_has("/metrics", r#"event="send_postponed"} 3"#).await;
    let log = running.kill().await.stderr;
    assert_has(&log, "WHATSAPP_TOKEN is wrong or has expired");
    assert_lacks(&log, "access-secret");
}
