//! Whatever a rider has stored or sends, one call stays small and hurts nobody else.

mod bursts;
mod csv_export;
mod extreme_calls;
mod frozen_store;
mod replies;
mod totals;

use bson::{Document, doc};

use crate::support::*;

/// No text that a model reads may be longer, in bytes and so also in characters.
const MAX_REPLY_BYTES: usize = 32_000;
const MAX_FILE_BYTES: usize = 3_500_000;

/// Stores a list as the app's oldest ones are, with its tricks embedded. That is one document
/// however long the list is, and so is quick to set up. Returns the list's id.
async fn put_list(world: &World, rider: &str, title: &str, tricks: Vec<Document>) -> String {
    let owner = doc! { "$ref": "users", "$id": rider };
    world.put("tricklists", doc! { "name": title, "user": owner, "tricks": tricks }).await
}

async fn put_facts(world: &World, rider: &str, facts: &[String]) {
    let profile = doc! {
        "userId": rider,
        "companionId": "69c15e55c7ebe2c6884f1267",
        "memory": { "knownFacts": facts },
    };
    world.put("companion_profiles", profile).await;
}

/// A text of exactly `length` characters that begins with `number`, so that no two are alike.
fn numbered_text(number: usize, filler: &str, length: usize) -> String {
    format!("{number}").chars().chain(filler.chars().cycle()).take(length).collect()
}

/// What a model would read of any JSON-RPC response: its text, or else its whole result or error.
fn text_of(response: &Value) -> String {
    let result = &response["result"];
    let texts = [
        &result["content"][0]["text"],
        &result["contents"][0]["text"],
        &result["messages"][0]["content"]["text"],
    ];
    match texts.into_iter().find_map(Value::as_str) {
        Some(text) => text.to_owned(),
        None => response.get("error").unwrap_or(result).to_string(),
    }
}

/// Fails if the server's resident memory has ever passed the cap. Only Linux can tell.
fn assert_memory_under(server: &Server, cap_megabytes: u64, context: impl std::fmt::Display) {
    let Ok(status) = std::fs::read_to_string(format!("/proc/{}/status", server.pid())) else {
        return skip("there is no /proc to read the server's memory from");
    };
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    let megabytes = peak.trim_end_matches("kB").trim().parse::<u64>().unwrap() / 1_000;
    assert!(megabytes < cap_megabytes, "the server reached {megabytes} MB after {context:.300}");
}
