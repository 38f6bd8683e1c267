//! Deleted text leaves SQLite's files, even if a reader is in the way or the process is ending.

use std::process::Stdio;

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use crate::support::*;

pub const STILL_THERE: &str = "deleted text stays in it";

async fn with_a_fact(rider: &str) -> (World, Server) {
    let world = World::sqlite().await;
    let server = world.server().await;
    server.rider(rider).call("remember_user_info", json!({ "fact": "Afraid of zebras" })).await;
    (world, server)
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn what_was_forgotten_or_erased_during_a_read_is_wiped_once_the_reader_has_gone() {
    let world = World::sqlite().await;
    let server = world.server().await;
    let ana = server.rider("ana");

    for by_erasure in [false, true] {
        ana.call("remember_user_info", json!({ "fact": "Afraid of zebras" })).await;
        let reader = world.begin_reading("trickbook.sqlite");
        if by_erasure {
            world.run_ok(&["rider", "erase", "ana"]).await;
        } else {
            ana.call("forget_user_info", json!({ "everything": true })).await;
        }
        assert!(world.files_hold("zebras"));
        server.rider("ben").call_until_settled("create_tricklist", &json!({ "title": "A" })).await;

        reader.execute_batch("COMMIT").unwrap();
        eventually("the wipe", async || (!world.files_hold("zebras")).then_some(())).await;
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_server_finishes_a_blocked_wipe_before_it_stops() {
    let (world, mut server) = with_a_fact("ana").await;
    let reader = world.begin_reading("trickbook.sqlite");
    server.rider("ana").call("forget_user_info", json!({ "everything": true })).await;
    assert!(world.files_hold("zebras"));

    reader.execute_batch("COMMIT").unwrap();
    server.terminate();
    assert!(server.exit().await.success());
    assert!(!world.files_hold("zebras"));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn an_erasure_that_cannot_wipe_says_so_and_the_next_start_does_it() {
    let (world, server) = with_a_fact("ana").await;
    let reader = world.begin_reading("trickbook.sqlite");
    drop(server);

    let erased = world.run(&["rider", "erase", "ana"], &[]).await;
    assert!(erased.ok && erased.stderr.contains(STILL_THERE), "{}", erased.stderr);
    reader.execute_batch("COMMIT").unwrap();
    assert!(world.files_hold("zebras"));

    let _server = world.server().await;
    eventually("the wipe", async || (!world.files_hold("zebras")).then_some(())).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn stdio_warns_of_a_wipe_that_it_could_not_finish_and_only_then() {
    let (world, server) = with_a_fact("local").await;
    let _reader = world.begin_reading("trickbook.sqlite");
    drop(server);

    let log = call_over_stdio(&world, "create_tricklist", json!({ "title": "A" })).await;
    assert!(!log.contains(STILL_THERE), "{log}");
    let log = call_over_stdio(&world, "forget_user_info", json!({ "everything": true })).await;
    assert!(log.contains(STILL_THERE), "{log}");
}

/// Returns the log of a process that served this one call.
async fn call_over_stdio(world: &World, tool: &str, arguments: Value) -> String {
    let mut command = tokio::process::Command::from(world.command(&[]));
    command.arg("stdio").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut process = command.kill_on_drop(true).spawn().unwrap();
    let mut requests = process.stdin.take().unwrap();
    let mut replies = BufReader::new(process.stdout.take().unwrap()).lines();

    let client = json!({ "name": "test", "version": "1" });
    let opening =
        json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
    let call = json!({ "name": tool, "arguments": arguments });
    for (method, params) in [("initialize", opening), ("tools/call", call)] {
        let request = json!({ "jsonrpc": "2.0", "id": method, "method": method, "params": params });
        requests.write_all(format!("{request}\n").as_bytes()).await.unwrap();
        let reply = replies.next_line().await.unwrap().unwrap();
        let reply: Value = serde_json::from_str(&reply).unwrap();
        assert!(reply["result"].is_object() && reply["result"]["isError"] != true, "{reply}");
    }
    drop(requests);
    String::from_utf8(process.wait_with_output().await.unwrap().stderr).unwrap()
}
