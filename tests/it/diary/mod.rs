//! Sessions, and progress that belongs to the rider and the trick.

mod account;
mod entries;
mod figures;
mod history;
mod own_spots;
mod people;
mod plans;
mod sessions;
mod variants;

use crate::support::*;

/// Logs a session of one trick, with 20 attempts.
async fn log(rider: &Client, date: &str, trick: &str, landed: u32) -> Value {
    let tricks = json!([{ "name": trick, "landed": landed, "attempts": 20 }]);
    rider.call("log_session", json!({ "date": date, "tricks": tricks })).await
}

async fn create(rider: &Client, title: &str, tricks: &[&str]) -> Value {
    rider.call("create_tricklist", json!({ "title": title, "tricks": tricks })).await
}

async fn update(rider: &Client, trick: &str, mut arguments: Value) -> Value {
    arguments["trick_name"] = trick.into();
    rider.call("update_trick_status", arguments).await
}

async fn undo(rider: &Client, change: &Value) {
    let reply = rider.call("undo_change", json!({ "change_id": change["changeId"] })).await;
    assert_eq!(reply["undone"], true);
}

/// Each landed trick as "Name date at Spot", newest first.
async fn landings(rider: &Client) -> Vec<String> {
    let progress = rider.call("get_progress", json!({})).await;
    let mut landings = Vec::new();
    for landing in progress["landed"].as_array().unwrap() {
        let name = landing["name"].as_str().unwrap();
        let date = landing["landedOn"].as_str().unwrap_or("undated");
        let spot = landing["spot"].as_str().map(|spot| format!(" at {spot}")).unwrap_or_default();
        landings.push(format!("{name} {date}{spot}"));
    }
    landings
}

async fn put_spot(world: &World, name: &str) -> String {
    world.put("spots", bson::doc! { "name": name, "approvalStatus": "approved" }).await
}

fn row_id(list: &Value, position: usize) -> &str {
    list["tricks"][position]["id"].as_str().unwrap()
}

#[track_caller]
fn assert_message_has(reply: &Value, words: &str) {
    assert!(reply["message"].as_str().unwrap().contains(words), "{reply}");
}
