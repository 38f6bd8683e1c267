//! A bot on a service that checks tokens, and its people's accounts.

use super::rig::*;
use crate::{
    backup::backup_file,
    support::{TOKEN_MODE, eventually, json},
};

const ANA: i64 = 1;
const BEN: i64 = 2;

/// Sends a message, and returns the one reply.
async fn ask(api: &BotApi, person: i64, text: &str) -> String {
    let count = api.sent_to(person).len();
    api.writes(person, text);
    api.replies(person, count + 1).await.remove(count)
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_chat_is_linked_after_a_yes_and_gets_its_own_data_and_thread_back_on_unlink() {
    let (rig, api) = (Rig::with(&[TOKEN_MODE]).await, BotApi::start().await);
    let service_token = rig.world.token(&["--service", "telegram"]).await;
    let anas_token = rig.world.token(&["ana"]).await;
    let settings = [("MCP_TOKEN", service_token.as_str()), ("RUST_LOG", "trace")];
    let refusal = rig.bot(&api, "1,2", &[("MCP_TOKEN", &anas_token)]).await.refusal().await;
    assert_has(refusal, "token issue --service");
    let running = rig.bot(&api, "1,2", &settings).await;
    let (account, own) = (rig.server.bearer(&anas_token), rig.server.chat(&service_token, "tg-1"));

    rig.model.will([calls([("create_tricklist", json!({ "title": "Chat" }))])]);
    ask(&api, ANA, "walrus words").await;
    assert_has(ask(&api, ANA, "/help").await, "/link CODE");
    assert_has(ask(&api, ANA, "/unlink").await, "not linked");
    assert_has(ask(&api, ANA, "/link 0000-0000-0000").await, "wrong");
    let code = account.new_code().await;
    assert_has(ask(&api, ANA, &format!("/link {code}")).await, r#"the account "ana"?"#);
    assert_eq!(ask(&api, ANA, "no").await, "Nothing was linked.");
    assert_eq!(own.book().await, ["Chat: "]);

    // The question outlives the process that asked it.
    ask(&api, ANA, &format!("/Link {code}")).await;
    assert_lacks(running.kill().await.stderr, &code);
    let _running = rig.bot(&api, "1,2", &settings).await;
    api.writes(ANA, "yes");
    eventually("the link", async || api.sent_to(ANA).last()?.contains("now linked").then_some(()))
        .await;
    assert_has(ask(&api, BEN, &format!("/link {code}")).await, "used");

    rig.model.will([calls([("create_tricklist", json!({ "title": "Account" }))])]);
    ask(&api, ANA, "okapi words").await;
    assert_lacks(rig.model.last(), "walrus");
    assert_eq!(account.book().await, ["Account: "]);

    assert_has(ask(&api, ANA, "/unlink").await, "is unlinked");
    ask(&api, ANA, "back again").await;
    assert_has(rig.model.last(), "walrus words");
    assert_lacks(rig.model.last(), "okapi");
    assert_eq!([own.book().await, account.book().await], [["Chat: "], ["Account: "]]);
    assert_lacks(rig.world.run_ok(&["rider", "export", "ana"]).await, "okapi");
    assert_lacks(json!(rig.model.requests()), &code);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_link_for_reading_offers_no_write_and_a_link_that_is_ended_shows_nothing_more() {
    let (rig, api) = (Rig::new().await, BotApi::start().await);
    let _running = rig.bot(&api, "1", &[]).await;
    rig.server.rider("ana").call("remember_user_info", json!({ "fact": "Fears okapis" })).await;
    let code = rig.world.run_ok(&["rider", "link", "ana", "--scope", "read"]).await;
    assert_has(ask(&api, ANA, &format!("/link {code}")).await, "but not change");
    ask(&api, ANA, "yes").await;
    assert_eq!(ask(&api, ANA, "walrus words").await, "ok");
    let request = rig.model.last();
    assert_has(&request, "Fears okapis");
    assert!(tool_names(&request).contains(&"get_progress"));
    assert!(!tool_names(&request).contains(&"create_tricklist"));

    rig.world.run_ok(&["rider", "unlink", "ana", "tg-1"]).await;
    ask(&api, ANA, "and now?").await;
    assert_eq!(said(&rig.model.last()), ["and now?"]);
    assert_lacks(rig.model.last(), "okapis");

    let in_terminal = rig.chat("/link 0000-0000-0000\n", &[]).await;
    assert_has(in_terminal.stdout, "Only a private chat");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_backup_holds_the_threads_and_a_restore_waits_for_the_bot_to_stop() {
    let (rig, api) = (Rig::new().await, BotApi::start().await);
    let (_folder, backup) = backup_file();
    let running = rig.bot(&api, "1", &[]).await;
    ask(&api, ANA, "walrus words").await;
    assert_has(rig.world.run_ok(&["backup", &backup]).await, "threads");
    ask(&api, ANA, "okapi words").await;
    api.until_confirmed().await;

    let Rig { world, server, model } = rig;
    drop(server);
    assert_has(world.run(&["restore", &backup], &[]).await.stderr, "running");
    running.kill().await;
    let threads = world.folder.path().join("companion.sqlite").display().to_string();
    assert_has(world.run(&["restore", &threads], &[]).await.stderr, "not a backup");
    world.run_ok(&["restore", &backup]).await;
    assert_lacks(String::from_utf8_lossy(&std::fs::read(world.file_path()).unwrap()), "walrus");

    let rig = Rig { server: world.server().await, world, model };
    let _running = rig.bot(&api, "1", &[]).await;
    api.writes(ANA, "what did I say?");
    let request = eventually("the next prompt", async || {
        Some(rig.model.last()).filter(|request| said(request).contains(&"what did I say?"))
    })
    .await;
    assert_eq!(said(&request), ["walrus words", "ok", "what did I say?"]);
}
