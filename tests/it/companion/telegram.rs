use super::rig::*;
use crate::support::json;

const ANA: i64 = 5_000_000_001;
const BEN: i64 = 2;
const STRANGER: i64 = 666;

async fn bot(rig: &Rig, api: &BotApi, more: &[(&str, &str)]) -> Running {
    let allowed = format!("{ANA}, {BEN}");
    let settings = [
        ("TELEGRAM_API_URL", api.url.as_str()),
        ("TELEGRAM_BOT_TOKEN", TOKEN),
        ("TELEGRAM_ALLOWED_USERS", &allowed),
        ("RUST_LOG", "trace"),
    ];
    rig.start(&["telegram"], "", &[&settings, more].concat()).await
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
    assert_eq!(api.replies(BEN, 2).await[1], "I can only read text.");
    assert!(api.sent_to(-9).is_empty());
    assert_eq!(rig.model.requests().len(), 4);
    assert_lacks(running.kill().await.stderr, "Hush");
    assert_lacks(rig.world.dump().await, "let me in");

    let _open = bot(&rig, &api, &[("TELEGRAM_OPEN", "true")]).await;
    api.writes(STRANGER + 1, "and now?");
    assert_eq!(api.replies(STRANGER + 1, 1).await, ["ok"]);
}

#[tokio::test]
async fn a_restart_loses_no_message_and_answers_none_twice() {
    for confirmations_are_lost in [false, true] {
        let (rig, api) = (Rig::new().await, BotApi::start().await);
        api.ignore_offsets(confirmations_are_lost);
        rig.model.will([Answer::Silence, says("one"), says("two"), says("three")]);
        api.writes(ANA, "first");
        api.writes(ANA, "second");
        let first = bot(&rig, &api, &[]).await;
        rig.model.until_asked(1).await;
        if !confirmations_are_lost {
            api.until_confirmed().await;
        }
        first.kill().await;

        api.ignore_offsets(false);
        api.writes(ANA, "third");
        let _second = bot(&rig, &api, &[]).await;
        assert_eq!(api.replies(ANA, 3).await, ["one", "two", "three"]);
        let request = rig.model.last();
        let said = crate::support::column(&request["messages"], "content");
        assert_eq!(said[1..], ["first", "one", "second", "two", "third"]);
        assert_eq!(rig.interactions(&format!("tg-{ANA}")).await, 3);
    }
}

#[tokio::test]
async fn one_slow_turn_holds_up_nobody_else() {
    let (rig, api) = (Rig::new().await, BotApi::start().await);
    let _running = bot(&rig, &api, &[("COMPANION_TIMEOUT_SECONDS", "600")]).await;
    rig.model.will([Answer::Silence]);
    api.writes(ANA, "think hard");
    rig.model.until_asked(1).await;
    api.writes(BEN, "hi");
    assert_eq!(api.replies(BEN, 1).await, ["ok"]);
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
