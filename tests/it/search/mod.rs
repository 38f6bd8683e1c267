//! Finding things as riders type them.

mod forgiving;
mod large_inputs;
mod places;
mod real_data;

use bson::doc;

use crate::support::*;

on_both_stores!(
    spellings_slang_and_typos_find_the_right_record_first,
    the_nearest_spot_comes_first_even_across_the_antimeridian,
    a_cursor_neither_repeats_nor_skips_across_servers_and_changes,
    knowledge_is_built_in_and_understands_a_plain_question,
);

async fn spot(world: &World, name: &str, latitude: f64, longitude: f64) -> String {
    let spot = doc! { "name": name, "approvalStatus": "approved", "latitude": latitude, "longitude": longitude };
    world.put("spots", spot).await
}

async fn spellings_slang_and_typos_find_the_right_record_first(world: &World) {
    for name in [
        "Åkerbäcksparken",
        "Big Åkerbäcksparken Annex",
        "白馬岩岳スノーフィールド",
        "Old Mill Skate Park",
        "Fort Alder Bowl",
    ] {
        spot(world, name, 0.0, 0.0).await;
    }
    let server = world.seed().await.server().await;
    let client = server.nobody();
    for (query, first) in [
        ("akerbacksparken", "Åkerbäcksparken"),
        ("burnside skate park", "Burnside Skatepark"),
        ("old mill skatepark", "Old Mill Skate Park"),
        ("mount bachelor", "Mt. Bachelor"),
        ("saint anton", "St. Anton am Arlberg"),
        ("ft. alder", "Fort Alder Bowl"),
        ("burnsde", "Burnside Skatepark"),
        ("岩岳", "白馬岩岳スノーフィールド"),
    ] {
        assert_eq!(
            client.call("search_spots", json!({ "query": query })).await["results"][0]["name"],
            first
        );
    }
    let portland = client.call("search_spots", json!({ "query": "parks near Portland" })).await;
    assert!(
        portland["total"].as_u64() > Some(1)
            && column(&portland["results"], "city").iter().all(|it| *it == "Portland")
    );

    let tricks = async |search: &str| {
        client
            .call("search_trickipedia", json!({ "search": search, "sport": "SKATE", "limit": 50 }))
            .await
    };
    for (search, first) in [
        ("kick flip", "Kickflip"),
        ("pop shove it", "Pop Shove-it"),
        ("how do I learn a tre flip", "360 Flip"),
        ("heelflp", "Heelflip"),
        ("bs 180", "Backside 180"),
        ("frontsde 360", "Frontside 360"),
        ("5050", "50-50 Grind"),
    ] {
        assert_eq!(tricks(search).await["results"][0]["name"], first, "{search}");
    }
    assert_eq!(
        [&tricks("heelflp").await["approximate"], &tricks("heelflip").await["approximate"]],
        [&json!(true), &Value::Null]
    );
    for trick in tricks("360").await["results"].as_array().unwrap() {
        assert!(
            format!("{}{}", trick["name"], trick["aliases"]).contains("360"),
            "{}",
            trick["name"]
        );
    }
    assert_eq!(tricks("backside 361").await["total"], 0);
}

async fn the_nearest_spot_comes_first_even_across_the_antimeridian(world: &World) {
    spot(world, "skatepark", -17.0, 170.0).await;
    spot(world, "West Skatepark", -17.0, 179.0).await;
    spot(world, "East Skatepark", -17.0, -179.9).await;
    world.put("spots", doc! { "name": "Nowhere Skatepark", "approvalStatus": "approved" }).await;
    let server = world.server().await;
    let near = async |mut arguments: Value| {
        (arguments["latitude"], arguments["longitude"]) = (json!(-17), json!(179.9));
        server.nobody().call("search_spots", arguments).await["results"].clone()
    };
    let by_distance = ["East Skatepark", "West Skatepark", "skatepark", "Nowhere Skatepark"];
    assert_eq!(column(&near(json!({})).await, "name"), by_distance);
    assert_eq!(column(&near(json!({ "query": "skatepark" })).await, "name"), by_distance);
    let within = near(json!({ "radius_km": 100 })).await;
    assert_eq!(
        within.as_array().unwrap().iter().map(|it| &it["distanceKm"]).collect::<Vec<_>>(),
        [21.27, 95.7]
    );
}

async fn a_cursor_neither_repeats_nor_skips_across_servers_and_changes(world: &World) {
    let mut ids = Vec::new();
    for nth in 0..23 {
        ids.push(spot(world, "Ledge", f64::from(nth % 3), 0.0).await);
    }
    let servers = [world.server().await, world.server().await];
    for mut search in [
        json!({}),
        json!({ "query": "ledge" }),
        json!({ "query": "ledg" }),
        json!({ "latitude": 0, "longitude": 0 }),
    ] {
        let mut seen = Vec::new();
        for page in 0.. {
            let found = servers[page % 2].nobody().call("search_spots", search.clone()).await;
            assert_eq!(found["total"], ids.len() - usize::from(page > 0));
            seen.extend(column(&found["results"], "id").into_iter().map(String::from));
            if page == 0 {
                let foreign = json!({ "query": "other", "cursor": found["nextCursor"] });
                servers[0].nobody().fail("invalid_argument", "search_spots", foreign).await;
                world.delete("spots", &seen[0]).await;
                for server in &servers {
                    eventually("the deletion", async || {
                        server.nobody().attempt("get_spot", &json!({ "id": seen[0] })).await?.err()
                    })
                    .await;
                }
            }
            search["cursor"] = found["nextCursor"].clone();
            if search["cursor"].is_null() {
                break;
            }
        }
        let deleted = seen[0].clone();
        seen.sort();
        ids.sort();
        assert_eq!(seen, ids);
        ids.retain(|id| *id != deleted);
    }
}

async fn knowledge_is_built_in_and_understands_a_plain_question(world: &World) {
    let server = world.server().await;
    let look_up =
        async |arguments| server.nobody().call("lookup_boardsport_knowledge", arguments).await;
    let magazines = look_up(json!({ "sport": "snow", "topic": "magazines" })).await;
    assert!(
        magazines["total"].as_u64() > Some(1)
            && column(&magazines["results"], "topic").iter().all(|it| *it == "magazines")
    );
    assert_eq!(look_up(json!({ "query": "which snowboard magazines are there" })).await, magazines);
    assert!(
        look_up(json!({ "sport": "snow", "topic": "all" })).await["total"].as_u64()
            > magazines["total"].as_u64()
    );
    for query in ["what is Thrasher", "thrashr"] {
        let found = look_up(json!({ "query": query })).await;
        assert_eq!([&found["results"][0]["title"], &found["matchedBy"]], ["Thrasher", "keywords"]);
    }
}
