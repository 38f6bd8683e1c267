//! The character's week, as the service offers it and as the companion uses it.

use super::rig::*;
use crate::support::{Client, Value, json};

const DAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

async fn read(client: &Client, uri: &str) -> Value {
    let response = client.rpc("resources/read", json!({ "uri": uri })).await;
    let text = response["result"]["contents"][0]["text"].as_str();
    text.map_or(response.clone(), |text| serde_json::from_str(text).unwrap())
}

#[tokio::test]
async fn the_operators_week_is_served_and_is_in_every_turn_that_can_read_it() {
    let rig = Rig::new().await;
    let built_in = read(&rig.server.nobody(), "schedule://current-activity").await;
    assert!(built_in["activity"].is_string(), "{built_in}");

    let week = serde_json::Map::from_iter(
        DAYS.map(|day| (day.into(), json!({ "00:00-24:00": "Waxing a curb" }))),
    );
    let file = rig.file("week.json", json!({ "timezone": "Europe/Oslo", "week": week }));
    let server = rig.world.server_with(&[("MCP_SCHEDULE", &file)]).await;
    let friday = read(&server.nobody(), "schedule://Friday").await;
    assert_eq!(
        friday["activities"],
        json!([{ "from": "00:00", "until": "00:00", "activity": "Waxing a curb" }])
    );
    assert_has(&read(&server.nobody(), "schedule://someday").await["error"], "no such day");

    rig.chat("hi\n", &[("MCP_URL", &server.url)]).await;
    assert_has(context(&rig.model.last()), "Waxing a curb");

    let without = rig.world.server_with(&[("MCP_TOOLSETS", "catalog,lists")]).await;
    assert_eq!(rig.chat("hi\n", &[("MCP_URL", &without.url)]).await.stdout, "ok\n");
    assert_lacks(context(&rig.model.last()), "whatYouAreDoingNow");
}

#[tokio::test]
async fn a_malformed_week_stops_start_up_and_says_where() {
    let rig = Rig::new().await;
    let file = rig.file("week.json", json!({ "week": { "monday": { "9 to 5": "Work" } } }));
    let ran = rig.world.run(&["serve"], &[("MCP_SCHEDULE", &file)]).await;
    assert!(!ran.ok);
    assert_has(&ran.stderr, "MCP_SCHEDULE");
    assert_has(&ran.stderr, "9 to 5");
}
