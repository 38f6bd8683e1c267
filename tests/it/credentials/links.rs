//! Service tokens, and the links between chats and accounts, over HTTP.

use bson::{DateTime, doc};
use futures_util::future::join_all;
use reqwest::Method;

use crate::support::*;

on_both_stores!(
    a_link_moves_nothing_and_takes_effect_at_once_on_every_replica,
    a_code_is_used_once_expires_and_cannot_be_guessed_for_long,
    a_link_gives_no_more_than_the_token_that_made_it,
    a_link_ends_with_the_token_that_made_it_and_with_either_rider,
);

const NO_LISTS: [&str; 0] = [];

fn minutes_ago(minutes: i64) -> DateTime {
    DateTime::from_millis(DateTime::now().timestamp_millis() - minutes * 60_000)
}

async fn a_link_moves_nothing_and_takes_effect_at_once_on_every_replica(world: &World) {
    let (anas, bens) = (world.token(&["ana"]).await, world.token(&["ben"]).await);
    let bot = world.token(&["--service", "bot"]).await;
    let (one, other) =
        tokio::join!(world.server_with(&[TOKEN_MODE]), world.server_with(&[TOKEN_MODE]));
    let (ana, chat) = (one.bearer(&anas), one.chat(&bot, "tg-1"));
    let chat_elsewhere = other.chat(&bot, "tg-1");
    ana.add_list("Account").await;
    chat_elsewhere.add_list("Chat").await;
    assert_eq!(one.chat(&bot, "ana").status().await, 403);
    one.bearer(&bot).fail("unauthenticated", "get_progress", json!({})).await;

    let code = ana.new_code().await;
    let offer = chat.route(Method::POST, "/chat-link", json!({ "code": code })).await;
    assert_eq!(offer, (200, json!({ "account": "ana", "scope": "write" })));
    assert_eq!(chat_elsewhere.book().await, ["Chat: "]);
    chat.link(&code.to_lowercase().replace('-', " ")).await;
    chat_elsewhere.add_list("Linked").await;
    for client in [&ana, &chat, &one.chat(&bot, "ana")] {
        assert_eq!(client.book().await, ["Account: ", "Linked: "]);
    }
    assert_eq!(one.chat(&bot, "tg-2").book().await, NO_LISTS);

    // Neither side can use the other's routes, nor another account's.
    for client in [&chat, &one.chat(&bot, "ana")] {
        assert_eq!(client.route(Method::POST, "/links/codes", Value::Null).await.0, 403);
        assert_eq!(client.route(Method::GET, "/links", Value::Null).await.0, 403);
    }
    let ben = one.bearer(&bens).with("x-user-id", "tg-1");
    assert_eq!(ben.route(Method::DELETE, "/chat-link", Value::Null).await.0, 403);
    assert_eq!(ben.route(Method::DELETE, "/links/tg-1", Value::Null).await.0, 404);
    assert_eq!(ben.route(Method::GET, "/links", Value::Null).await.1["links"], json!([]));
    assert_eq!(one.nobody().route(Method::POST, "/links/codes", Value::Null).await.0, 401);
    assert_eq!(chat.try_link(&ben.new_code().await).await, 409);

    let listed = ana.route(Method::GET, "/links", Value::Null).await.1;
    assert_eq!(column(&listed["links"], "chat"), ["tg-1"]);
    assert!(world.run_ok(&["rider", "links", "ana"]).await.contains("tg-1"));
    assert_eq!(ana.route(Method::DELETE, "/links/tg-1", Value::Null).await.0, 200);
    assert_eq!(chat_elsewhere.book().await, ["Chat: "]);
    assert_eq!(one.chat(&bot, "ana").status().await, 403);

    chat.link(&world.link_code("ana").await).await;
    assert_eq!(chat.route(Method::DELETE, "/chat-link", Value::Null).await.1["ended"], true);
    assert_eq!(chat_elsewhere.book().await, ["Chat: "]);
}

async fn a_code_is_used_once_expires_and_cannot_be_guessed_for_long(world: &World) {
    let (one, other) = tokio::join!(world.server(), world.server());
    let replicas = [&one, &other];
    let code = one.rider("ana").new_code().await;
    assert!(
        !world.dump().await.contains(&code.replace('-', "")) && !world.dump().await.contains(&code)
    );
    let racers: Vec<_> = (0..6).map(|nth| replicas[nth % 2].rider(&format!("wa-{nth}"))).collect();
    let statuses = join_all(racers.iter().map(|racer| racer.try_link(&code))).await;
    assert_eq!(statuses.iter().filter(|status| **status == 200).count(), 1, "{statuses:?}");
    // A bot that died before it could reply asks again.
    let winner = statuses.iter().position(|status| *status == 200).unwrap();
    racers[winner].link(&code).await;
    racers[winner].route(Method::DELETE, "/chat-link", Value::Null).await;
    assert_eq!(racers[winner].try_link(&code).await, 404);

    let old_code = one.rider("ana").new_code().await;
    let stored = world.documents("mcp_link_codes").await.remove(0);
    let code_id = stored.get_str("_id").unwrap();
    assert!(!world.run_ok(&["rider", "export", "ana"]).await.contains(code_id));
    world.set("mcp_link_codes", code_id, doc! { "createdAt": minutes_ago(10) }).await;
    assert_eq!(one.rider("tg-1").try_link(&old_code).await, 404);

    let code = one.rider("ana").new_code().await;
    for nth in 0..5 {
        assert_eq!(replicas[nth % 2].rider("tg-2").try_link("0000-0000-0000").await, 404);
    }
    assert_eq!(other.rider("tg-2").try_link(&code).await, 429);
    assert_eq!(one.rider("bsky-did:plc:abc").try_link(&code).await, 400);
    assert!(!world.run(&["rider", "link", "bsky-did:plc:abc"], &[]).await.ok);
    world.set("mcp_link_guesses", "tg-2", doc! { "createdAt": minutes_ago(15) }).await;
    other.rider("tg-2").link(&code).await;

    for _ in 0..8 {
        one.rider("ben").new_code().await;
    }
    let codes = world.documents("mcp_link_codes").await;
    assert_eq!(codes.iter().filter(|code| code.get_str("rider").unwrap() == "ben").count(), 5);
}

async fn a_link_gives_no_more_than_the_token_that_made_it(world: &World) {
    let writing = world.token(&["ana"]).await;
    let reading = world.token(&["ana", "--scope", "read", "--days", "1"]).await;
    let bot = world.token(&["--service", "bot"]).await;
    let reading_bot = world.token(&["--service", "viewer", "--scope", "read"]).await;
    let server = world.server_with(&[TOKEN_MODE]).await;
    let (writer, reader) = (server.bearer(&writing), server.bearer(&reading));
    writer.add_list("Account").await;

    let for_writing = json!({ "scope": "write" });
    assert_eq!(reader.route(Method::POST, "/links/codes", for_writing).await.0, 403);
    assert_eq!(writer.route(Method::POST, "/links/codes", json!({ "scop": "read" })).await.0, 400);
    server.chat(&bot, "tg-1").link(&reader.new_code().await).await;
    server.chat(&reading_bot, "tg-2").link(&writer.new_code().await).await;
    for rider in ["tg-1", "tg-2", "ana"] {
        let chat = server.chat(&bot, rider);
        assert_eq!(chat.book().await, ["Account: "]);
        chat.fail("invalid_argument", "create_tricklist", json!({ "title": "No" })).await;
    }
    server.chat(&bot, "tg-3").link(&writer.new_code().await).await;
    assert_eq!(reader.route(Method::DELETE, "/links/tg-3", Value::Null).await.0, 404);

    let listed = reader.route(Method::GET, "/links", Value::Null).await.1;
    let ends = column(&listed["links"], "endsAt");
    assert!(!ends[0].is_empty() && ends[1].is_empty(), "{listed}");
    world.set("mcp_links", "tg-1", doc! { "endsAt": minutes_ago(0) }).await;
    assert_eq!(server.chat(&bot, "tg-1").book().await, NO_LISTS);
    server.chat(&bot, "tg-1").link(&writer.new_code().await).await;
}

async fn a_link_ends_with_the_token_that_made_it_and_with_either_rider(world: &World) {
    let (revoked, kept) = (world.token(&["zebediah"]).await, world.token(&["zebediah"]).await);
    let bot = world.token(&["--service", "bot"]).await;
    let server = world.server_with(&[TOKEN_MODE]).await;
    let chat = |rider| server.chat(&bot, rider);
    server.bearer(&kept).add_list("Account").await;
    chat("tg-1").link(&server.bearer(&revoked).new_code().await).await;
    for rider in ["tg-2", "tg-okapi"] {
        chat(rider).link(&server.bearer(&kept).new_code().await).await;
    }

    let unused = server.bearer(&revoked).new_code().await;
    assert!(world.run_ok(&["token", "revoke", &revoked]).await.contains("ended 1 link"));
    // The replica may still hold the token, and must make nothing lasting from it.
    assert_eq!(
        server.bearer(&revoked).route(Method::POST, "/links/codes", Value::Null).await.0,
        401
    );
    assert_eq!(chat("tg-1").try_link(&unused).await, 404);
    assert_eq!(chat("tg-1").book().await, NO_LISTS);

    world.run_ok(&["rider", "erase", "tg-okapi"]).await;
    assert_eq!(chat("tg-okapi").book().await, NO_LISTS);
    assert_eq!(chat("tg-2").book().await, ["Account: "]);

    server.bearer(&kept).new_code().await;
    world.run_ok(&["rider", "erase", "zebediah"]).await;
    let left = world.dump().await;
    assert!(!left.contains("zebediah") && !left.contains("okapi"));
    assert_eq!(chat("zebediah").status().await, 403);

    chat("tg-2").link(&world.link_code("ben").await).await;
    world.link_code("ben").await;
    assert!(world.run_ok(&["token", "revoke", "--all"]).await.contains("1 token and ended 1 link"));
    for collection in ["mcp_tokens", "mcp_links", "mcp_link_codes"] {
        assert_eq!(world.documents(collection).await, []);
    }
}
