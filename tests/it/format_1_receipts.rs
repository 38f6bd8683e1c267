//! A retry that crosses an upgrade from format 1 is still a replay, for every write tool.

use bson::{Bson, DateTime};
use serde::Deserialize;

use crate::support::*;

on_both_stores!(every_keyed_call_of_format_1_replays_and_conflicts_if_it_differs);

/// One line of a `keyed-calls` fixture.
#[derive(Deserialize)]
struct KeyedCall {
    tool: String,
    arguments: Value,
    reply: Value,
    receipt: Value,
}

async fn every_keyed_call_of_format_1_replays_and_conflicts_if_it_differs(world: &World) {
    let store = if world.mongo.is_some() { "mongodb" } else { "sqlite" };
    let path = in_project(&format!("tests/fixtures/format-1/keyed-calls-{store}.jsonl"));
    let lines = std::fs::read_to_string(path).unwrap();
    let calls: Vec<KeyedCall> = lines.lines().map(|it| serde_json::from_str(it).unwrap()).collect();
    for call in &calls {
        let Ok(Bson::Document(mut receipt)) = call.receipt.clone().try_into() else { panic!() };
        receipt.insert("createdAt", DateTime::now());
        world.put("mcp_receipts", receipt).await;
    }
    let server = world.server().await;
    let rider = server.rider("bo");

    for (position, call) in calls.iter().enumerate() {
        let mut expected = call.reply.clone();
        expected["replayed"] = true.into();
        assert_eq!(rider.call(&call.tool, call.arguments.clone()).await, expected);

        // The call before last is never the same call, and is often of the same tool.
        let other = &calls[(position + calls.len() - 2) % calls.len()];
        let mut reused = other.arguments.clone();
        reused["idempotency_key"] = call.arguments["idempotency_key"].clone();
        rider.fail("idempotency_conflict", &other.tool, reused).await;
    }

    let status_call = calls.iter().find(|call| call.tool == "update_trick_status").unwrap();
    let mut with_later_argument = status_call.arguments.clone();
    with_later_argument["clear"] = json!([]);
    assert_eq!(rider.call(&status_call.tool, with_later_argument.clone()).await["replayed"], true);
    with_later_argument["clear"] = json!(["notes"]);
    rider.fail("idempotency_conflict", &status_call.tool, with_later_argument).await;

    assert_eq!(world.documents("tricklists").await, []);
    let tools: std::collections::HashSet<_> = calls.iter().map(|call| &call.tool).collect();
    assert_eq!(tools.len(), 9);
}
