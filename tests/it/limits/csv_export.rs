//! The CSV export is the one reply that is never clipped, so it has bounds of its own.

use super::*;

const URI: &str = "trickbook://rider/tricks.csv";

async fn read(client: &Client) -> Value {
    client.rpc("resources/read", json!({ "uri": URI })).await
}

async fn put_notes(world: &World, rider: &str, bytes: usize) {
    let trick = |nth| doc! { "name": format!("Line {nth}"), "notes": "n".repeat(bytes / 20) };
    put_list(world, rider, "Long", (0..20).map(trick).collect()).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn the_export_is_the_commands_file_and_only_for_a_rider_with_the_lists_toolset() {
    let world = World::sqlite().await;
    let server = world.server().await;
    put_notes(&world, "ana", 2 * MAX_REPLY_BYTES).await;
    let ana = server.rider("ana");

    let reply = read(&ana).await;
    let printed = world.command(&[]).args(["rider", "export", "ana", "--format", "csv"]).output();
    assert!(text_of(&reply).len() > 2 * MAX_REPLY_BYTES);
    assert!(text_of(&reply).as_bytes() == printed.unwrap().stdout);
    assert_eq!(reply["result"]["contents"][0]["mimeType"], "text/csv");

    assert_eq!(text_of(&read(&server.rider("bo")).await).lines().count(), 1);
    assert_eq!(read(&server.rider("null")).await["error"]["data"]["code"], "unauthenticated");
    let without_lists = ana.with("x-mcp-toolsets", "catalog,memory");
    assert_eq!(read(&without_lists).await["error"]["data"]["code"], "invalid_argument");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_large_export_counts_as_many_calls_and_one_too_large_is_refused() {
    let world = World::sqlite().await;
    let server = world.server_with(&[("MCP_RATE_LIMIT", "1")]).await;
    put_notes(&world, "ana", MAX_FILE_BYTES - 10_000).await;
    put_notes(&world, "bo", MAX_FILE_BYTES).await;
    // A quote is two bytes in the file, and four in the reply.
    let quotes = doc! { "name": "Line", "notes": "\"".repeat(MAX_FILE_BYTES / 4) };
    put_list(&world, "cy", "Quotes", vec![quotes]).await;

    let ana = server.rider("ana");
    assert_eq!(text_of(&read(&ana).await).lines().count(), 21);
    assert_eq!(read(&ana).await["error"]["data"]["code"], "rate_limited");
    ana.call("search_films", json!({})).await;
    for id in ["bo", "cy"] {
        assert_eq!(read(&server.rider(id)).await["error"]["data"]["code"], "limit_exceeded");
    }
}
