use super::rig::*;
use crate::support::{eventually, json};

const ANA: i64 = 5_000_000_001;
const BEN: i64 = 2;
const STRANGER: i64 = 666;
const UNREADABLE: &str = "I could not read that message. Please send it as text.";

async fn bot(rig: &Rig, api: &BotApi, more: &[(&str, &str)]) -> Running {
    rig.bot(api, &format!("{ANA}, {BEN}"), &[&[("RUST_LOG", "trace")], more].concat()).await
}

#[tokio::test]
async fn two_people_never_see_each_others_data_and_a_stranger_is_refused() {
    let (rig, api) = (Rig::new().await, BotApi::start().await);
    let running = bot(&rig, &api, &[]).await;
    rig.model.will([
        calls([
            ("create_tricklist", json!({ "title": "Hush list" })),
            ("remember_user_info", json!({ "fact": "Hush fact" })),
        ]),
        says("Saved <b>_it"),
        calls([("get_user_tricklists", json!({})), ("recall_user_info", json!({}))]),
    ]);
    api.writes(ANA, "Hush words");
    assert_eq!(api.replies(ANA, 1).await, ["Saved <b>_it"]);
    api.writes(BEN, "what do you know?");
    assert_eq!(api.replies(BEN, 1).await, ["ok"]);
    assert_lacks(rig.model.last(), "Hush");
    assert_eq!(rig.server.rider(&format!("tg-{ANA}")).book().await, ["Hush list: "]);

    api.arrives(
        json!({ "chat": { "id": -9, "type": "group" }, "from": { "id": ANA }, "text": "hi" }),
    );
    api.arrives(json!({ "chat": { "id": BEN, "type": "private" }, "photo": [] }));
    api.writes(STRANGER, "let me in");
    assert_has(&api.replies(STRANGER, 1).await[0], "by your id, 666");
    assert_eq!(api.replies(BEN, 2).await[1], UNREADABLE);
    assert!(api.sent_to(-9).is_empty());
    assert_eq!(rig.model.requests().len(), 4);
    assert_lacks(running.kill().await.stderr, "Hush");
    assert_lacks(rig.world.dump().await, "let me in");

    let _open = bot(&rig, &api, &[("TELEGRAM_OPEN", "true")]).await;
    api.writes(STRANGER + 1, "and now?");
    assert_eq!(api.replies(STRANGER + 1, 1).await, ["ok"]);
}

#[tokio::test]
async fn a_long_reply_is_split_and_outlasts_flood_control_and_a_block() {
    let (rig, api) = (Rig::new().await, BotApi::start().await);
    let running = bot(&rig, &api, &[]).await;
    let long = "🛹🛹🛹🛹🛹🛹🛹🛹🛹 ".repeat(500);
    rig.model.will([says("Never read."), says(&long)]);
    api.answer_sends_with([403, 200, 429, 200, 502]);
    api.writes(ANA, "while blocking");
    api.writes(ANA, "a long story");
    assert_eq!(api.replies(ANA, 3).await.join(" "), long.trim());
    assert_eq!(api.sent_while_flooded(), 0);
    let log = running.kill().await.stderr;
    assert_has(&log, "waiting to try Telegram again");
    assert_lacks(&log, "bot-secret");
}

#[tokio::test]
async fn outside_servers_are_for_named_people_who_say_yes_after_being_asked() {
    let (rig, api) = (Rig::new().await, BotApi::start().await);
    let club = json!({ "url": rig.server.url, "headers": { "x-user-id": "club" } });
    let config = rig.mcp_json(json!({ "club": club }));
    let write = |title| ("club__create_tricklist", json!({ "title": title }));
    rig.model.will([calls([write("Refused"), write("Allowed")])]);
    api.writes(BEN, "two lists");
    api.writes(BEN, "yes");
    let settings = [("COMPANION_MCP_CONFIG", config.as_str()), ("TELEGRAM_TOOL_USERS", "2")];
    let _running = bot(&rig, &api, &settings).await;
    assert_has(&api.replies(BEN, 1).await[0], r#"Run club__create_tricklist {"title":"Refused"}?"#);
    api.writes(BEN, "No");
    assert_has(&api.replies(BEN, 2).await[1], "Allowed");
    api.writes(BEN, "Yes!");
    assert_eq!(api.replies(BEN, 4).await[2..], ["ok", "ok"]);

    rig.model.will([calls([write("Not hers")])]);
    api.writes(ANA, "me too");
    assert_eq!(api.replies(ANA, 1).await, ["ok"]);
    assert_lacks(&rig.model.last()["tools"], "club__");
    assert_eq!(rig.server.rider("club").book().await, ["Allowed: "]);
}

#[tokio::test]
async fn it_refuses_to_start_unless_each_person_is_their_own_rider() {
    let (rig, api) = (Rig::with(&[("MCP_DEV_USER_ID", "dev")]).await, BotApi::start().await);
    let jwt =
        [("JWT_SECRET", "a-secret-of-the-apps-own-long-enough"), ("MCP_PUBLIC_CATALOG", "true")];
    let (closed, public) =
        (rig.world.server_with(&jwt[..1]).await, rig.world.server_with(&jwt).await);
    for (setting, complaint) in [
        (("MCP_TOKEN", "anyones"), "that token's rider"),
        (("MCP_USER_HEADER", "x-other"), "for one rider"),
        (("MCP_URL", &closed.url), "MCP_AUTH=header"),
        (("MCP_URL", &public.url), "does not take its rider from our header"),
        (("TELEGRAM_BOT_TOKEN", "1:wrong-secret"), "refused TELEGRAM_BOT_TOKEN"),
    ] {
        let refusal = bot(&rig, &api, &[setting]).await.refusal().await;
        assert_has(&refusal, complaint);
        assert_lacks(&refusal, "secret");
    }
}

#[tokio::test]
async fn an_unreachable_api_does_not_put_the_token_in_the_log() {
    let (rig, api) = (Rig::new().await, BotApi::start().await);
    let (_held, port) = closed_port();
    let running =
        bot(&rig, &api, &[("TELEGRAM_API_URL", &format!("http://127.0.0.1:{port}"))]).await;
    running.until_logged("waiting to try Telegram again").await;
    running.until_page_has("/status", "<th>Telegram<td>failing to receive").await;
    running.until_page_has("/metrics", r#"direction="receive"} 0"#).await;
    assert_lacks(running.kill().await.stderr, "bot-secret");
}

#[tokio::test]
async fn exporting_and_erasing_a_rider_take_in_their_threads_and_no_others() {
    let (rig, api) = (Rig::new().await, BotApi::start().await);
    rig.chat("Terminal words\n", &[]).await;
    let running = bot(&rig, &api, &[]).await;
    api.writes(BEN, "Telegram words");
    api.replies(BEN, 1).await;
    running.kill().await;

    for (rider, own, others) in
        [("ana", "Terminal words", "Telegram words"), ("tg-2", "Telegram words", "Terminal words")]
    {
        let export = rig.world.run_ok(&["rider", "export", rider]).await;
        assert_has(&export, own);
        assert_lacks(&export, others);
        assert_has(rig.world.run_ok(&["rider", "erase", rider]).await, "1 thread");
        assert_lacks(rig.world.dump().await, own);
    }
}

#[tokio::test]
async fn an_unreadable_update_blocks_nobody() {
    let (rig, api) = (Rig::new().await, BotApi::start().await);
    api.writes(ANA, &format!("half an emoji {LONE_SURROGATE} here"));
    api.arrives(json!({ "chat": { "id": ANA, "type": "private" }, "text": { "odd": true } }));
    api.arrives(json!({ "chat": "not a chat" }));
    api.writes(BEN, "hi");
    let _running = bot(&rig, &api, &[]).await;
    assert_eq!(api.replies(BEN, 1).await, ["ok"]);
    assert_eq!(api.replies(ANA, 2).await, ["ok", UNREADABLE]);
    assert_has(json!(rig.model.requests()), "half an emoji \u{FFFD}");
    api.until_confirmed().await;
}

#[tokio::test]
async fn a_pin_a_quotation_and_a_caption_reach_the_model_but_only_own_words_give_facts() {
    let (rig, api) = (Rig::new().await, BotApi::start().await);
    let chat = json!({ "id": BEN, "type": "private" });
    api.arrives(json!({ "chat": chat, "location": { "latitude": 59.9, "longitude": 10.7 } }));
    let (photo, quoted) = (json!([{ "file_id": "f" }]), json!({ "text": "A friend's words" }));
    api.arrives(json!({ "chat": chat, "photo": photo, "caption": "my new deck", "reply_to_message": quoted }));
    let _running = bot(&rig, &api, &[]).await;
    api.replies(BEN, 2).await;
    let request = rig.model.last();
    assert_has(said(&request)[0], "latitude 59.9, longitude 10.7");
    assert!(
        ["A friend's words", "A picture", "my new deck"]
            .iter()
            .all(|it| said(&request)[2].contains(it))
    );
    let extraction = eventually("extraction", async || rig.model.extraction_requests().pop()).await;
    assert_lacks(extraction, "friend's words");
}

#[tokio::test]
async fn markdown_becomes_formatting_and_a_riders_text_stays_text() {
    let (rig, api) = (Rig::new().await, BotApi::start().await);
    let _running = bot(&rig, &api, &[]).await;
    rig.model.will([
        says("🛹 **Saved** *my* <i>list</i>: [see](https://example.org/a)"),
        says(&format!("**{}end**", "long ".repeat(900))),
        says("`refused` styles"),
    ]);
    api.writes(ANA, "call it *my* <i>list</i>");
    api.writes(ANA, "go on");
    assert_eq!(api.replies(ANA, 3).await[0], "🛹 Saved *my* <i>list</i>: see");
    let link =
        json!({ "type": "text_link", "offset": 27, "length": 3, "url": "https://example.org/a" });
    let bold = |offset, length| json!({ "type": "bold", "offset": offset, "length": length });
    assert_eq!(
        api.entities(),
        [json!([bold(3, 5), link]), json!([bold(0, 4_094)]), json!([bold(0, 408)])]
    );

    api.answer_sends_with([400]);
    api.writes(ANA, "again");
    assert_eq!(api.replies(ANA, 4).await[3], "refused styles");
}

#[tokio::test]
async fn a_command_may_name_this_bot_and_typing_shows_while_the_model_thinks() {
    let (rig, api) = (Rig::new().await, BotApi::start().await);
    let _running = bot(&rig, &api, &[]).await;
    rig.model.will([Answer::Silence]);
    api.writes(ANA, "/help@pivot_bot");
    api.writes(BEN, "/reset@another_bot");
    assert_has(&api.replies(ANA, 1).await[0], "Just talk to me");
    rig.model.until_asked(1).await;
    assert_eq!(said(&rig.model.last()), ["/reset@another_bot"]);
    let typing = json!({ "chat_id": BEN, "action": "typing" });
    eventually("typing", async || api.chat_actions().contains(&typing).then_some(())).await;
}
