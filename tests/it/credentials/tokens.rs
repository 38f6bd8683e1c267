//! Personal tokens, from issue to revocation.

use std::time::{Duration, Instant};

use bson::{DateTime, doc};

use crate::support::*;

on_both_stores!(
    a_token_signs_in_its_own_rider_and_is_stored_only_as_a_hash,
    a_token_ends_on_every_replica_when_it_is_revoked_or_expires_or_its_rider_is_erased,
);

async fn a_token_signs_in_its_own_rider_and_is_stored_only_as_a_hash(world: &World) {
    let anas = world.token(&["ana"]).await;
    let reading = world.token(&["ana", "--scope", "read", "--days", "30"]).await;
    let bens = world.token(&["ben"]).await;
    assert!(anas.len() > 50 && !anas.contains(char::is_whitespace), "{anas}");
    let server = world.server_with(&[TOKEN_MODE, ("RUST_LOG", "trace")]).await;

    server.bearer(&anas).with("x-user-id", "ben").add_list("Mine").await;
    assert_eq!(server.bearer(&bens).with("x-user-id", "ana").book().await, [""; 0]);
    assert_eq!(server.bearer(&reading).book().await, ["Mine: "]);
    let write = json!({ "name": "create_tricklist", "arguments": { "title": "No" } });
    assert_eq!(server.bearer(&reading).send("tools/call", write).await.status(), 403);
    assert_eq!(server.rider("ana").status().await, 401);

    let listing = world.run_ok(&["token", "list"]).await;
    let rows: Vec<Vec<_>> = listing.lines().map(|row| row.split_whitespace().collect()).collect();
    assert_eq!(
        [&rows[1][1..4], &rows[2][1..4]],
        [["rider", "ana", "write"], ["rider", "ana", "read"]]
    );
    assert!(rows[1][5] == "never" && rows[2][5] > rows[2][4], "{listing}");
    let id = rows[1][0];
    let stored = world.get("mcp_tokens", id).await;
    let hash = stored.get_str("hash").unwrap();
    for wrong in [id, hash, &format!("tbk_{hash}"), &anas[..anas.len() - 1], &format!("{anas}a")] {
        assert_eq!(server.bearer(wrong).status().await, 401, "{wrong}");
    }
    let export = world.run_ok(&["rider", "export", "ana"]).await;
    assert!(export.contains(id) && !export.contains(hash), "{export}");
    let everything = [world.dump().await, server.log(), listing.clone(), export].concat();
    assert!(!everything.contains(&anas[4..]));

    let under_jwt = world.server_with(&[("MCP_AUTH", "jwt"), ("JWT_SECRET", "secret")]).await;
    assert_eq!(under_jwt.bearer(&anas).book().await, ["Mine: "]);
}

async fn a_token_ends_on_every_replica_when_it_is_revoked_or_expires_or_its_rider_is_erased(
    world: &World,
) {
    let kept = world.token(&["ana"]).await;
    let revoked = world.token(&["ana"]).await;
    let expired = world.token(&["ana", "--days", "1"]).await;
    let erased = world.token(&["ben"]).await;
    let replicas = [world.server_with(&[TOKEN_MODE]).await, world.server_with(&[TOKEN_MODE]).await];
    let listing = world.run_ok(&["token", "list"]).await;
    let ids: Vec<_> = listing.lines().skip(1).map(|row| row.split(' ').next().unwrap()).collect();
    for replica in &replicas {
        for token in [&kept, &revoked, &expired, &erased] {
            assert_eq!(replica.bearer(token).status().await, 200);
        }
    }

    world.run_ok(&["token", "revoke", ids[1]]).await;
    world.set("mcp_tokens", ids[2], doc! { "expiresAt": DateTime::now() }).await;
    world.run_ok(&["rider", "erase", "ben"]).await;
    let ended_at = Instant::now();
    for replica in &replicas {
        for token in [&revoked, &expired, &erased] {
            eventually("the token to end", async || {
                let sent_after = ended_at.elapsed();
                let status = replica.bearer(token).status().await;
                assert!(status != 200 || sent_after < Duration::from_secs(5), "{sent_after:?}");
                (status == 401).then_some(())
            })
            .await;
        }
        assert_eq!(replica.bearer(&kept).status().await, 200);
    }
    assert!(world.run_ok(&["token", "list"]).await.contains("expired 20"));
    assert!(!world.run(&["token", "revoke", ids[1]], &[]).await.ok);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_token_from_an_empty_machine_reaches_the_starter_catalogue_by_the_public_name() {
    let world = World::untouched();
    let token = world.token(&["me"]).await;
    let public = [TOKEN_MODE, ("MCP_PUBLIC_URL", "http://shed.example:9101")];
    let server = world.server_with(&public).await;
    let host = server.bearer(&token).with("host", "shed.example:9101");
    assert_eq!(host.call("search_spots", json!({ "query": "burnside" })).await["total"], 1);
    let call = ["call", "get_progress", "--url", &server.url];
    assert!(world.run(&call, &[("MCP_TOKEN", &token)]).await.ok);

    for arguments in [
        &[][..],
        &["null"],
        &["me", "--service", "bot"],
        &["me", "--days", "0"],
        &["me", "--days", "1e30"],
        &["me", "--scope", "admin"],
    ] {
        let ran = world.run(&[&["token", "issue"], arguments].concat(), &[]).await;
        assert!(!ran.ok && ran.stdout.is_empty() && !ran.stderr.contains("panic"), "{arguments:?}");
    }
    assert_eq!(world.documents("mcp_tokens").await.len(), 1);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn with_the_store_down_a_token_gets_503_and_works_again_when_it_is_back() {
    let Some(mongod) = Mongod::replica_set().await else { return };
    let (world, proxy) = (World::on(&mongod.uri()).await, Proxy::to(mongod.port).await);
    let token = world.token(&["ana"]).await;
    let service_token = world.token(&["--service", "bot"]).await;
    let server = world.server_with(&[TOKEN_MODE, ("MONGODB_URI", &proxy.mongodb_uri())]).await;
    let clients = [server.bearer(&token), server.chat(&service_token, "tg-1")];
    for client in &clients {
        client.until_status(200).await;
    }

    proxy.freeze();
    let frozen_at = Instant::now();
    for client in &clients {
        eventually("a 503", async || {
            let sent_after = frozen_at.elapsed();
            let status = client.status().await;
            assert!(status == 503 || (status == 200 && sent_after < Duration::from_secs(5)));
            (status == 503).then_some(())
        })
        .await;
    }
    proxy.open();
    for client in &clients {
        client.until_status(200).await;
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_copy_carries_tokens_and_links_and_a_second_one_revives_none_that_ended() {
    let (old, Some(new)) = (World::untouched(), World::mongodb().await) else { return };
    let (uri, database) = new.mongo.as_ref().unwrap();
    let copy = ["copy", "--to", uri, "--mongodb-database", database.name(), "--overwrite"];
    let kept = old.token(&["ana"]).await;
    let ended_here = old.token(&["ana"]).await;
    let ended_there = old.token(&["ben"]).await;
    let server = old.server().await;
    server.rider("ana").add_list("Mine").await;
    for chat in ["tg-1", "tg-2"] {
        server.rider(chat).link(&old.link_code("ana").await).await;
    }
    drop(server);

    assert!(old.run_ok(&copy).await.contains("mcp_tokens: 3 written"));
    old.run_ok(&["token", "revoke", &ended_here]).await;
    new.run_ok(&["token", "revoke", &ended_there]).await;
    new.run_ok(&["rider", "unlink", "ana", "tg-2"]).await;
    old.run_ok(&copy).await;

    let service_token = new.token(&["--service", "bot"]).await;
    let server = new.server_with(&[TOKEN_MODE]).await;
    assert_eq!(server.bearer(&kept).book().await, ["Mine: "]);
    assert_eq!(server.chat(&service_token, "tg-1").book().await, ["Mine: "]);
    assert_eq!(server.chat(&service_token, "tg-2").book().await, [""; 0]);
    for token in [&ended_here, &ended_there] {
        assert_eq!(server.bearer(token).status().await, 401);
    }
}
