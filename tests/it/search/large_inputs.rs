//! The longest queries that a call may send, and records far larger than a reply.

use bson::{Document, doc, oid::ObjectId};

use crate::support::*;

on_both_stores!(
    the_longest_query_in_any_script_is_answered,
    large_records_are_paged_by_bytes_and_none_is_lost,
    one_huge_record_still_fits_a_reply,
);

const MAX_REPLY_BYTES: usize = 32_000;

async fn the_longest_query_in_any_script_is_answered(world: &World) {
    let server = world.seed().await.server().await;
    let letters = |first: u32, count: u32| -> String {
        (0..2_000).map(|nth| char::from_u32(first + nth * 7 % count).unwrap()).collect()
    };
    let words = "near kikflip in portlnd ".repeat(83);
    for text in [letters(0x430, 32), letters(0x4E00, 2_000), "\u{FDFA}".repeat(2_000), words] {
        for (tool, argument) in [
            ("search_spots", "query"),
            ("search_spots", "near"),
            ("search_spots", "city"),
            ("search_events", "query"),
            ("search_events", "location"),
            ("search_trickipedia", "search"),
            ("search_films", "query"),
            ("films_featuring_trick", "trick_name"),
            ("lookup_boardsport_knowledge", "query"),
        ] {
            let found = server.nobody().call(tool, json!({ argument: text })).await;
            assert!(found["total"] == 0 || found["approximate"] == true, "{tool} {argument}");
        }
        for (tool, argument) in [
            ("get_spot", "id"),
            ("tricks_at_spot", "spot_name"),
            ("get_trick", "id_or_slug"),
            ("get_event", "slug_or_id"),
        ] {
            server.nobody().fail("not_found", tool, json!({ argument: text })).await;
        }
    }
}

/// One record of each kind, which every search finds by "quarry". It returns the spot's id.
async fn put_one_of_each(world: &World, name: &str, text: &str) -> String {
    let with = |fields: Document| {
        let mut document = doc! { "description": format!("An ollie. {text}") };
        document.extend(fields);
        document
    };
    let trick = with(doc! { "name": name, "steps": [text, text], "category": "BMX" });
    world.put("trickipedia", trick).await;
    world
        .put("couch_videos", with(doc! { "title": name, "type": "film", "isPublished": true }))
        .await;
    world
        .put("events", with(doc! { "title": name, "slug": name, "venue": { "name": text } }))
        .await;
    world.put("spots", with(doc! { "name": name, "approvalStatus": "approved" })).await
}

/// Follows the cursor to the end, and returns the pages.
async fn all_pages(server: &Server, tool: &str, mut arguments: Value) -> Vec<Value> {
    let mut pages = Vec::new();
    arguments["limit"] = 50.into();
    loop {
        let page = server.nobody().call(tool, arguments.clone()).await;
        assert!(page.to_string().len() <= MAX_REPLY_BYTES, "{tool}");
        arguments["cursor"] = page["nextCursor"].clone();
        pages.push(page);
        if arguments["cursor"].is_null() {
            return pages;
        }
    }
}

async fn large_records_are_paged_by_bytes_and_none_is_lost(world: &World) {
    const RECORDS: usize = 24;
    let text = "\"滑\" ".repeat(500);
    let mut spot_id = String::new();
    for nth in 0..RECORDS {
        spot_id = put_one_of_each(world, &format!("Quarry {nth}"), &text).await;
    }
    for nth in 0..RECORDS {
        let link = format!("https://example.com/{}", "a".repeat(1_900));
        let spot_id = ObjectId::parse_str(&spot_id).unwrap();
        let entry =
            doc! { "spotId": spot_id, "trickName": format!("Trick {nth}"), "videoUrl": link };
        world.put("spot_trick_history", entry).await;
    }
    let server = world.server().await;
    for (tool, arguments, field) in [
        ("search_spots", json!({ "query": "quarry" }), "id"),
        ("search_spots", json!({ "near": "Denver" }), "id"),
        ("search_trickipedia", json!({ "search": "quary" }), "id"),
        ("search_films", json!({}), "id"),
        ("films_featuring_trick", json!({ "trick_name": "ollie" }), "id"),
        ("tricks_at_spot", json!({ "spot_name": spot_id }), "trick"),
    ] {
        let pages = all_pages(&server, tool, arguments).await;
        assert!(pages.len() > 1 && pages.iter().all(|page| page["clipped"].is_null()), "{tool}");
        let mut seen: Vec<_> =
            pages.iter().flat_map(|page| column(&page["results"], field)).collect();
        assert_eq!(seen.len(), RECORDS, "{tool}");
        seen.sort();
        seen.dedup();
        assert_eq!(seen.len(), RECORDS, "{tool}");
    }
}

async fn one_huge_record_still_fits_a_reply(world: &World) {
    let spot_id = put_one_of_each(world, "Quarry", &"滑板 \u{1}".repeat(100_000)).await;
    put_one_of_each(world, "Quarry Annex", "Small.").await;
    let server = world.server().await;
    for tool in ["search_spots", "search_trickipedia", "search_films", "search_events"] {
        let pages = all_pages(&server, tool, json!({})).await;
        assert_eq!(
            pages.iter().flat_map(|page| column(&page["results"], "id")).count(),
            2,
            "{tool}"
        );
    }
    for (tool, arguments) in [
        ("get_spot", json!({ "id": spot_id })),
        ("tricks_at_spot", json!({ "spot_name": spot_id })),
        ("get_trick", json!({ "id_or_slug": "Quarry" })),
        ("get_event", json!({ "slug_or_id": "Quarry" })),
    ] {
        let reply = server.nobody().call(tool, arguments).await;
        assert!(reply.to_string().len() <= MAX_REPLY_BYTES && reply["clipped"] == true, "{tool}");
    }
}
