//! Searching around a town, a region or a country.

use bson::doc;

use crate::support::*;

on_both_stores!(
    a_place_in_the_query_or_in_near_is_understood_and_reported,
    a_spots_own_name_is_not_taken_for_a_far_town,
    countries_and_regions_match_by_code_and_in_their_own_language,
    an_unknown_or_empty_place_gives_a_hint_and_no_guess,
    events_near_a_town_come_nearest_and_then_soonest,
    near_me_is_the_riders_own_home,
    a_home_gives_the_zone_in_which_today_is_reckoned,
);

async fn spots(server: &Server, arguments: Value) -> Value {
    server.nobody().call("search_spots", arguments).await
}

async fn a_place_in_the_query_or_in_near_is_understood_and_reported(world: &World) {
    let server = world.seed().await.server().await;
    for (arguments, place, first) in [
        (json!({ "query": "snowboarding near Denver" }), "Denver, Colorado", "Breckenridge"),
        (json!({ "query": "surf near Lisbon" }), "Lisbon, Lisbon", "Supertubos"),
        (json!({ "query": "donde surfear cerca de Lisboa" }), "Lisbon, Lisbon", "Supertubos"),
        (
            json!({ "query": "places to ride in Park City" }),
            "Park City, Utah",
            "Park City Mountain",
        ),
        (json!({ "query": "東京のスケートパーク" }), "Tokyo, Tokyo", "Komazawa Park Skatepark"),
        (
            json!({ "query": "skatepark near Barcelonna" }),
            "Barcelona, Catalonia",
            "Skatepark de la Mar Bella",
        ),
        (json!({ "near": "Portland, ME" }), "Portland, Maine", "Tuckerman Ravine"),
        (
            json!({ "near": "Portland", "query": "skateparks in Portland" }),
            "Portland, Oregon",
            "Burnside Skatepark",
        ),
        (json!({ "near": "Nazaré", "sport": "surf" }), "Nazaré, Leiria", "Praia do Norte"),
        (json!({ "query": "surf spot in cornwall" }), "Fistral Beach, ", "Fistral Beach"),
        (
            json!({ "query": "skatepark in Cornwall" }),
            "Cornwall, Ontario",
            "Lynch Family Skatepark",
        ),
        (json!({ "near": "Lake Tahoe" }), "Palisades Tahoe, California", "Palisades Tahoe"),
        (json!({ "query": "skatepark LA" }), "Los Angeles, California", "Stoner Skate Plaza"),
        (json!({ "near": "Vail", "sport": "ski" }), "Vail, Colorado", "Copper Mountain"),
        (json!({ "near": "Queenstown" }), "Queenstown, Otago", "Gorge Road Jump Park"),
        (json!({ "near": "Vermont" }), "Vermont, Vermont", "Killington"),
    ] {
        let found = spots(&server, arguments.clone()).await;
        let part = |field| found["place"][field].as_str().unwrap_or_default();
        assert_eq!(format!("{}, {}", part("name"), part("region")), place, "{arguments}");
        assert_eq!(found["results"][0]["name"], first, "{arguments}");
        assert!(found["results"][0]["distanceKm"].is_number());
    }

    let berlin = spots(&server, json!({ "query": "skatepark berlin" })).await;
    assert_eq!(column(&berlin["results"], "name")[..2], ["Skatehalle Berlin", "Mellowpark"]);
    assert_eq!([&berlin["approximate"], &berlin["hint"]], [&Value::Null; 2]);
    assert_eq!(berlin["place"]["credit"], "GeoNames (CC BY 4.0)");

    let maine = spots(&server, json!({ "query": "Portland, ME" })).await;
    assert_eq!(maine["place"]["region"], "Maine");
    assert_eq!(maine["results"][0]["state"], "New Hampshire");
    let japan = spots(&server, json!({ "query": "skiing in Japan" })).await;
    assert_eq!(column(&japan["results"], "country"), ["Japan"; 3]);
    let within = spots(&server, json!({ "near": "Newberg, Oregon", "radius_km": 10 })).await;
    assert_eq!(column(&within["results"], "name"), ["Chehalem Skatepark"]);
}

async fn a_spots_own_name_is_not_taken_for_a_far_town(world: &World) {
    // Fletcher is a former name of Aurora, and Palouse is a village 35 km from its ski area.
    for (name, latitude, longitude) in [
        ("Fletcher Park Bowl", 34.92, -120.42),
        ("Aurora's Bowl", 39.72, -104.83),
        ("Palouse Divide Trails", 47.07, -116.68),
        ("Moscow Bowl", 46.74, -117.0),
    ] {
        let spot = doc! { "name": name, "approvalStatus": "approved", "latitude": latitude, "longitude": longitude };
        world.put("spots", spot).await;
    }
    let server = world.seed().await.server().await;
    for (query, first) in [
        ("burnside", "Burnside Skatepark"),
        ("Brighton", "Brighton"),
        ("park city", "Park City Mountain"),
        ("burnside portland", "Burnside Skatepark"),
        ("fletcher", "Fletcher Park Bowl"),
        ("palouse", "Palouse Divide Trails"),
        ("best diy", "Channel Street Skatepark"),
    ] {
        let found = spots(&server, json!({ "query": query })).await;
        assert_eq!([&found["results"][0]["name"], &found["place"]], [&json!(first), &Value::Null]);
    }
}

async fn countries_and_regions_match_by_code_and_in_their_own_language(world: &World) {
    for (name, city, state, country) in [
        ("A", "Reykjavik", "", "IS"),
        ("B", "Sevilla", "", "Spain"),
        ("C", "Munich", "Bayern", "DE"),
        ("D", "Portland", "OR", ""),
        ("E", "Portland", "Maine", "USA"),
    ] {
        let mut spot = doc! { "name": name, "city": city, "approvalStatus": "approved" };
        for (field, value) in [("state", state), ("country", country)] {
            if !value.is_empty() {
                spot.insert(field, value);
            }
        }
        world.put("spots", spot).await;
    }
    let server = world.server().await;
    for (arguments, names) in [
        (json!({ "country": "Iceland" }), "A"),
        (json!({ "country": "Ísland" }), "A"),
        (json!({ "country": "España" }), "B"),
        (json!({ "query": "España" }), "B"),
        (json!({ "state": "Andalucía" }), "B"),
        (json!({ "state": "Bavaria", "city": "München" }), "C"),
        (json!({ "query": "spots in Deutschland" }), "C"),
        (json!({ "country": "US" }), "D E"),
        (json!({ "city": "Portland, Oregon" }), "D"),
        (json!({ "city": "Portland, ME" }), "E"),
    ] {
        let found = spots(&server, arguments.clone()).await;
        let mut found = column(&found["results"], "name");
        found.sort();
        assert_eq!(found.join(" "), names, "{arguments}");
    }
}

async fn an_unknown_or_empty_place_gives_a_hint_and_no_guess(world: &World) {
    let server = world.seed().await.server().await;
    for (arguments, total, advice) in [
        (json!({ "query": "skatepark near me" }), 0, "Ask where they are"),
        (json!({ "near": "me" }), 0, "Ask where they are"),
        (json!({ "near": "Qzxwvy" }), 0, "spelling"),
        (json!({ "city": "Boise" }), 0, "as near"),
        (json!({ "near": "Nairobi", "sport": "wake" }), 3, "seed --world"),
    ] {
        let found = spots(&server, arguments.clone()).await;
        assert_eq!(found["total"], total, "{arguments}");
        assert!(found["hint"].as_str().unwrap().contains(advice), "{found}");
    }
    server.nobody().fail("invalid_argument", "search_spots", json!({ "radius_km": 5 })).await;
}

async fn events_near_a_town_come_nearest_and_then_soonest(world: &World) {
    for (title, year, venue) in [
        ("Far Jam", 2090, doc! { "city": "Madrid", "country": "ES" }),
        ("Later Jam", 2092, doc! { "lat": 39.74, "lng": -104.99 }),
        ("Sooner Jam", 2091, doc! { "city": "Boulder", "region": "CO" }),
        ("Past Jam", 2001, doc! { "city": "Denver", "region": "CO" }),
    ] {
        let starts = format!("{year}-06-01T10:00:00Z");
        world.put("events", doc! { "title": title, "startAt": starts, "venue": venue }).await;
    }
    let server = world.server().await;
    for arguments in [json!({ "near": "Denver" }), json!({ "query": "jams near Denver" })] {
        let found = server.nobody().call("search_events", arguments).await;
        assert_eq!(column(&found["results"], "title"), ["Sooner Jam", "Later Jam", "Far Jam"]);
        assert_eq!(found["place"]["name"], "Denver");
    }
    let in_spain = server.nobody().call("search_events", json!({ "location": "España" })).await;
    assert_eq!(column(&in_spain["results"], "title"), ["Far Jam"]);
}

/// On a loaded machine a search may give up waiting for the rider's home, and say so.
async fn with_riders_data(rider: &Client, tool: &str, arguments: &Value) -> Value {
    eventually("the rider's home to be read", async || {
        let found = rider.call_until_settled(tool, arguments).await;
        found["riderUnavailable"].is_null().then_some(found)
    })
    .await
}

async fn near_me_is_the_riders_own_home(world: &World) {
    let server = world.seed().await.server().await;
    let (ana, ben) = (server.rider("ana"), server.rider("ben"));
    ana.call("remember_user_info", json!({ "home": "Denver" })).await;
    let near_me = json!({ "query": "skatepark near me" });
    for arguments in
        [near_me.clone(), json!({ "near": "me" }), json!({ "query": "近くのスケートパーク" })]
    {
        let found = with_riders_data(&ana, "search_spots", &arguments).await;
        assert_eq!(
            [&found["results"][0]["name"], &found["place"]["name"]],
            ["Denver Skatepark", "Denver"]
        );
    }
    let elsewhere =
        ana.call("search_spots", json!({ "query": "nearest skatepark to Boston" })).await;
    assert_eq!(elsewhere["place"]["name"], "Boston");
    assert_eq!(ben.call("search_spots", near_me.clone()).await["total"], 0);
    ana.call("forget_user_info", json!({ "fields": ["home"] })).await;
    assert_eq!(ana.call("search_spots", near_me).await["total"], 0);
}

async fn a_home_gives_the_zone_in_which_today_is_reckoned(world: &World) {
    // An event for each quarter of an hour, so that the first of "today" shows when the day began.
    let this_hour = jiff::Timestamp::now().as_second() / 3_600 * 3_600;
    for quarter in -100..8 {
        let at =
            |seconds| bson::DateTime::from_millis((this_hour + quarter * 900 + seconds) * 1_000);
        world.put("events", doc! { "title": "Jam", "startAt": at(0), "endAt": at(60) }).await;
    }
    let server = world.server().await;
    let rider = server.rider("ana");
    rider.call("remember_user_info", json!({ "home": "Kathmandu" })).await;
    for (timezone, midnight) in [(None, "T18:15:00Z"), (Some("UTC"), "T00:00:00Z")] {
        let today = json!({ "date_range": "today", "timezone": timezone });
        let found = with_riders_data(&rider, "search_events", &today).await;
        assert!(found["results"][0]["startsAt"].as_str().unwrap().ends_with(midnight), "{found}");
    }
}
