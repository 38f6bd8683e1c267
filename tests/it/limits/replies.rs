//! Replies are paged by bytes, with cursors that lose nothing.

use std::collections::HashSet;

use super::*;

on_both_stores!(
    a_list_with_full_notes_comes_in_pages_and_its_receipts_stay_small,
    landings_and_facts_come_in_pages,
    no_page_of_the_shortest_landings_or_the_longest_sessions_ends_early,
    what_the_app_stored_past_every_limit_is_served_and_marked_as_clipped,
);

/// Follows `nextCursor` to the end, checking the size of each page.
async fn all_pages(rider: &Client, tool: &str, mut arguments: Value) -> Vec<Value> {
    let mut pages = Vec::new();
    loop {
        let page = rider.call_until_settled(tool, &arguments).await;
        assert!(page.to_string().len() <= MAX_REPLY_BYTES);
        assert!(page.get("clipped").is_none());
        arguments["cursor"] = page["nextCursor"].clone();
        pages.push(page);
        if arguments["cursor"].is_null() {
            return pages;
        }
    }
}

fn notes_on(list: &Value) -> Vec<String> {
    column(&list["tricks"], "notes").into_iter().map(String::from).collect()
}

fn notes_on_pages(pages: &[Value]) -> Vec<String> {
    pages.iter().flat_map(|page| page["lists"].as_array().unwrap()).flat_map(notes_on).collect()
}

async fn a_list_with_full_notes_comes_in_pages_and_its_receipts_stay_small(world: &World) {
    let fillers = ["note ", "滑", "🛹", "\"\u{1}"];
    let notes: Vec<_> = (0..60).map(|nth| numbered_text(nth, fillers[nth % 4], 2_000)).collect();
    let trick =
        |notes: &String| doc! { "name": notes.chars().take(9).collect::<String>(), "notes": notes };
    let list_id = put_list(world, "ana", "Long", notes.iter().map(trick).collect()).await;
    let server = world.server().await;
    let rider = server.rider("ana");
    rider.call("create_tricklist", json!({ "title": "Last" })).await;

    let pages = all_pages(&rider, "get_user_tricklists", json!({})).await;
    assert_eq!(notes_on_pages(&pages), notes);
    assert_eq!(column(&pages.last().unwrap()["lists"], "name").last(), Some(&"Last"));

    let rename = json!({ "list_id": list_id, "title": "Renamed", "idempotency_key": "k" });
    let renamed = rider.call("update_tricklist", rename).await;
    let rest = json!({ "list_id": list_id, "cursor": renamed["nextCursor"] });
    let rest = all_pages(&rider, "get_user_tricklists", rest).await;
    assert_eq!([notes_on(&renamed), notes_on_pages(&rest)].concat(), notes);
    for receipt in world.documents("mcp_receipts").await {
        assert!(receipt.to_vec().unwrap().len() < MAX_REPLY_BYTES);
    }

    // A prompt shares its room between its tools, and so has no need to clip.
    let prompt = text_of(&rider.rpc("prompts/get", json!({ "name": "plan_session" })).await);
    let data: Value = serde_json::from_str(prompt.split_once(":\n").unwrap().1).unwrap();
    assert!(prompt.len() <= MAX_REPLY_BYTES && data.get("clipped").is_none());
    assert!(data["get_user_tricklists"]["nextCursor"].is_string());
}

async fn landings_and_facts_come_in_pages(world: &World) {
    let names: Vec<_> = (0..200).map(|nth| numbered_text(nth, "滑", 120)).collect();
    let mut tricks = Vec::new();
    for (nth, name) in names.iter().enumerate() {
        // Many share a date, and a third have none.
        let landed_at = (nth % 3 > 0).then(|| bson::DateTime::from_millis(nth as i64 % 3));
        tricks.push(doc! { "name": name, "checked": "Complete", "landedAt": landed_at });
    }
    put_list(world, "ana", "Landed", tricks).await;
    let facts: Vec<_> = (0..60).map(|nth| numbered_text(nth, "🛹", 500)).collect();
    put_facts(world, "ana", &facts).await;
    let server = world.server().await;
    let rider = server.rider("ana");

    for (tool, arguments, array, field, expected) in [
        ("get_progress", json!({}), "landed", "name", &names),
        ("recall_user_info", json!({ "limit": 50 }), "facts", "text", &facts),
        ("recall_user_info", json!({ "limit": 50, "query": "7" }), "facts", "text", &facts),
    ] {
        let pages = all_pages(&rider, tool, arguments).await;
        assert!(pages.len() > 2, "{tool}");
        let mut seen: Vec<_> = pages.iter().flat_map(|page| column(&page[array], field)).collect();
        let mut expected = expected.clone();
        seen.sort();
        expected.sort();
        assert_eq!(seen, expected, "{tool}");
    }
}

async fn what_the_app_stored_past_every_limit_is_served_and_marked_as_clipped(world: &World) {
    let huge = |nth| numbered_text(nth, "x", 100_000);
    let tricks = vec![doc! { "name": "Wobble", "notes": huge(0) }, doc! { "name": "Next" }];
    let list_id = put_list(world, "ana", &huge(1), tricks).await;
    let server = world.server().await;
    let rider = server.rider("ana");

    let first = rider.call("get_user_tricklists", json!({})).await;
    assert_eq!(first["clipped"], true);
    assert!(first["lists"][0]["tricks"][0]["notes"].as_str().unwrap().ends_with("x…"));
    let second = rider.call("get_user_tricklists", json!({ "cursor": first["nextCursor"] })).await;
    assert_eq!(column(&second["lists"][0]["tricks"], "name"), ["Next"]);

    let missed = rider.fail("not_found", "delete_tricklist", json!({ "list_name": "?" })).await;
    assert_eq!(missed["candidates"][0]["id"], list_id);
    let landing = json!({ "trick_name": "Wobble", "status": "Complete", "idempotency_key": "k" });
    let landed = rider.call("update_trick_status", landing).await;
    let reused = json!({ "title": "Other", "idempotency_key": "k" });
    let conflict = rider.fail("idempotency_conflict", "create_tricklist", reused).await;
    let progress = rider.call("get_progress", json!({})).await;
    for reply in [first, second, missed, landed, conflict, progress] {
        assert!(reply.to_string().len() <= MAX_REPLY_BYTES, "{reply:.200}");
    }
    assert!(world.get("tricklists", &list_id).await.to_string().contains(&huge(0)));
}

/// Only somewhat more than a page of either is read.
async fn no_page_of_the_shortest_landings_or_the_longest_sessions_ends_early(world: &World) {
    let landed = |nth: usize| doc! { "name": nth.to_string(), "checked": "Complete" };
    put_list(world, "ana", "Landed", (0..1_300).map(landed).collect()).await;
    let server = world.server().await;
    let pages = all_pages(&server.rider("ana"), "get_progress", json!({})).await;
    let names: HashSet<_> = pages.iter().flat_map(|page| column(&page["landed"], "name")).collect();
    assert_eq!(names.len(), 1_300);
    assert_eq!(pages[1]["totals"]["landedInPeriod"], 1_300);

    let rider = server.rider("ben");
    for minutes in 1..=25 {
        rider.call("log_session", json!({ "minutes": minutes, "notes": "🛹".repeat(800) })).await;
    }
    let pages = all_pages(&rider, "get_sessions", json!({ "limit": 50 })).await;
    let ids: HashSet<_> = pages.iter().flat_map(|page| column(&page["results"], "id")).collect();
    assert_eq!(ids.len(), 25);
}
