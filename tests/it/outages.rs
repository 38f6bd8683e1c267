//! A database that freezes or goes, a stop signal, and clients that hold on.

use bson::doc;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::support::*;

/// A database of the test's own, and a server that reaches it through a proxy.
async fn behind_a_proxy(settings: &[(&str, &str)]) -> Option<(Mongod, World, Proxy, Server)> {
    let mongod = Mongod::replica_set().await?;
    let (world, proxy) = (World::on(&mongod.uri()).await, Proxy::to(mongod.port).await);
    world.put("spots", doc! { "name": "Ledge", "approvalStatus": "approved" }).await;
    let server =
        world.server_with(&[&[("MONGODB_URI", &*proxy.mongodb_uri())], settings].concat()).await;
    Some((mongod, world, proxy, server))
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn without_the_database_search_goes_on_rider_calls_fail_cleanly_and_all_recovers() {
    let Some((_mongod, world, proxy, server)) = behind_a_proxy(&[]).await else { return };
    let rider = server.rider("ana");
    for (nth, outage) in [Proxy::freeze, Proxy::cut].into_iter().enumerate() {
        outage(&proxy);
        world.put("spots", doc! { "name": "Added meanwhile", "approvalStatus": "approved" }).await;
        let write = json!({ "title": format!("L{nth}"), "idempotency_key": nth });
        tokio::join!(
            rider.fail("unavailable", "create_tricklist", write.clone()),
            rider.fail("unavailable", "get_user_tricklists", json!({})),
        );
        assert_eq!(rider.call("search_spots", json!({ "query": "ledge" })).await["total"], 1);
        eventually("/ready to say so", async || {
            (server.get("/ready").await.1["store"] == "down").then_some(())
        })
        .await;
        assert_eq!([server.get("/health").await.0, server.get("/ready").await.0], [200, 200]);
        assert_eq!(server.metric("trickbook_store_up").await, Some(0.0));
        if nth == 1 {
            eventually("stale results", async || {
                (rider.call("search_spots", json!({})).await["stale"] == true).then_some(())
            })
            .await;
        }

        proxy.open();
        assert_eq!(rider.call_until_settled("create_tricklist", &write).await["created"], true);
        eventually("the missed change", async || {
            let found = rider.call("search_spots", json!({ "query": "meanwhile" })).await;
            (found["total"] == nth + 1 && found["stale"].is_null()).then_some(())
        })
        .await;
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_commit_with_no_answer_is_outcome_unknown_and_the_same_key_settles_it() {
    let Some((mongod, world, proxy, server)) = behind_a_proxy(&[]).await else { return };
    let (rider, write) = (server.rider("ana"), json!({ "title": "A", "idempotency_key": "k" }));
    proxy.freeze_after("commitTransaction");
    rider.fail("outcome_unknown", "create_tricklist", write.clone()).await;
    proxy.open();
    assert_eq!(rider.call_until_settled("create_tricklist", &write).await["replayed"], true);
    assert_eq!(world.documents("tricklists").await.len(), 1);

    // A change stream whose history is lost cannot resume, and so the catalogue reloads.
    let lost = doc! { "failCommands": ["getMore"], "errorCode": 286 };
    let admin = mongod.admin().await;
    admin
        .run_command(doc! { "configureFailPoint": "failCommand", "mode": "alwaysOn", "data": lost })
        .await
        .unwrap();
    world.put("spots", doc! { "name": "Rail", "approvalStatus": "approved" }).await;
    eventually("a reload", async || {
        (rider.call("search_spots", json!({})).await["total"] == 2).then_some(())
    })
    .await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_server_is_not_ready_until_the_store_has_answered() {
    let Some(mongod) = Mongod::replica_set().await else { return };
    let (world, proxy) = (World::on(&mongod.uri()).await, Proxy::to(mongod.port).await);
    proxy.cut();
    let server = Server::spawn(world.command(&[("MONGODB_URI", &proxy.mongodb_uri())])).await;
    assert_eq!([server.get("/health").await.0, server.get("/ready").await.0], [200, 503]);
    proxy.open();
    assert_eq!(server.ready().await.get("/ready").await.0, 200);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn sigterm_turns_readiness_off_finishes_the_call_in_flight_and_exits_cleanly() {
    let world = World::sqlite().await;
    for drain in ["0", "3"] {
        let mut server = world.server_with(&[("MCP_DRAIN_SECONDS", drain)]).await;
        let (rider, blocker) = (server.rider(drain), world.file());
        rider.book().await;
        blocker.execute_batch("BEGIN IMMEDIATE").unwrap();
        let write =
            tokio::spawn(
                async move { rider.call("create_tricklist", json!({ "title": "A" })).await },
            );
        eventually("the call", async || {
            server.metric("trickbook_calls_in_flight").await.filter(|calls| *calls == 1.0)
        })
        .await;
        server.terminate();
        server.until_logged("draining").await;
        if drain != "0" {
            eventually("readiness to go", async || {
                (server.get("/ready").await.0 == 503).then_some(())
            })
            .await;
            assert_eq!(
                server.nobody().send("ping", json!({})).await.headers()["connection"],
                "close"
            );
        }
        drop(blocker);
        assert_eq!(write.await.unwrap()["created"], true);
        assert!(server.exit().await.success());
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn slow_clients_keep_nobody_out_and_are_dropped() {
    let world = World::sqlite().await;
    let server = world.server().await;
    let head = "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n";
    let mut sockets = Vec::new();
    for nth in 0..300 {
        let sent = if nth < 10 {
            head.to_owned()
        } else {
            format!("{head}Content-Length: 200000\r\n\r\n{{")
        };
        sockets.push(server.connect().await);
        sockets[nth].write_all(sent.as_bytes()).await.unwrap();
    }
    server.rider("ana").call("create_tricklist", json!({ "title": "A" })).await;
    let mut statuses = std::collections::BTreeSet::new();
    for mut socket in sockets {
        let mut answer = String::new();
        let hung_up = tokio::time::timeout(
            std::time::Duration::from_secs(120),
            socket.read_to_string(&mut answer),
        );
        hung_up.await.expect("a slow client was kept").ok();
        statuses.extend(answer.split(' ').nth(1).map(String::from));
    }
    // More large bodies than there are places for are refused outright.
    assert_eq!(Vec::from_iter(statuses), ["408", "503"]);
}
