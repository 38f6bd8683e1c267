//! A SQLite file with no room to grow, or with a stuck writer.

use std::process::Command;

use crate::support::*;

async fn until_store_is(state: &str, server: &Server) {
    eventually(state, async || (server.get("/ready").await.1["store"] == state).then_some(()))
        .await;
}

/// The same command, unable to make any file larger than 2 MB.
fn with_little_room(command: &Command) -> Command {
    let mut limited = Command::new("sh");
    limited.args(["-c", r#"trap '' XFSZ; ulimit -f 4096; exec "$0""#]).arg(command.get_program());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => limited.env(name, value),
            None => limited.env_remove(name),
        };
    }
    limited
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn with_no_room_a_write_is_refused_outright_and_the_store_shows_as_down() {
    let world = World::sqlite().await;
    let server = Server::spawn(with_little_room(&world.command(&[]))).await.ready().await;
    let rider = server.rider("ana");
    let create = |nth: usize| json!({ "title": format!("List {nth}"), "idempotency_key": nth });

    let mut saved = 0;
    let refusal = loop {
        match rider.attempt("create_tricklist", &create(saved)).await.unwrap() {
            Ok(_) => saved += 1,
            Err(refusal) => break refusal,
        }
    };
    assert_eq!(refusal["code"], "unavailable");
    assert_eq!(world.documents("tricklists").await.len(), saved);
    until_store_is("down", &server).await;
    assert_eq!(server.metric("trickbook_store_up").await, Some(0.0));
    assert_eq!(rider.call("get_user_tricklists", json!({})).await["totalListCount"], saved);

    // Emptying the log makes room, as freeing disk space would.
    eventually("room", async || {
        let checkpoint = "PRAGMA wal_checkpoint(TRUNCATE)";
        let is_blocked: bool = world.file().query_row(checkpoint, [], |row| row.get(0)).ok()?;
        (!is_blocked).then_some(())
    })
    .await;
    until_store_is("up", &server).await;
    assert_eq!(rider.call("create_tricklist", create(saved)).await["replayed"], false);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_stuck_writer_shows_the_store_as_down_even_when_nobody_else_writes() {
    let world = World::sqlite().await;
    let stuck = world.file();
    stuck.execute_batch("BEGIN IMMEDIATE").unwrap();
    let server = world.server().await;

    until_store_is("down", &server).await;
    server.rider("ana").fail("unavailable", "create_tricklist", json!({ "title": "A" })).await;
    drop(stuck);
    until_store_is("up", &server).await;
    assert_eq!(server.rider("ana").book().await, [""; 0]);
}
