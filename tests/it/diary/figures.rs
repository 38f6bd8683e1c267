//! What `get_sessions` adds up. Its answers come from an index, so they are checked against a plain
//! count of the sessions themselves.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::*;

on_both_stores!(
    a_trick_has_a_rate_for_each_week_and_a_trend,
    every_filter_and_page_agrees_with_a_plain_count_after_any_changes,
    a_trick_that_is_repeated_in_a_session_is_rated_by_its_counted_attempts,
    long_sessions_are_paged_by_bytes,
);

async fn a_trick_has_a_rate_for_each_week_and_a_trend(world: &World) {
    let server = world.seed().await.server().await;
    let rider = server.rider("ana");
    log(&rider, "2026-03-01", "tre flip", 0).await;
    log(&rider, "2026-03-02", "360 Flip", 2).await;
    log(&rider, "2026-03-08", "360 flip", 4).await;
    let uncounted =
        json!({ "date": "2026-03-17", "tricks": [{ "name": "tre flip", "landed": 7 }] });
    rider.call("log_session", uncounted).await;
    log(&rider, "2026-03-20", "Kickflip", 9).await;

    let found = rider.call("get_sessions", json!({ "trick_name": "Tre-Flip" })).await;
    let expected = json!({
        "name": "360 Flip", "sport": "skateboarding", "landed": 13, "attempts": 60, "rate": 0.1,
        "trend": "improving", "firstLandedOn": "2026-03-02", "lastRiddenOn": "2026-03-17",
        "weeks": [
            { "week": "2026-02-23", "sessions": 1, "landed": 0, "attempts": 20, "rate": 0.0 },
            { "week": "2026-03-02", "sessions": 2, "landed": 6, "attempts": 40, "rate": 0.15 },
            { "week": "2026-03-16", "sessions": 1, "landed": 7, "attempts": 0, "rate": null },
        ],
    });
    assert_eq!([&found["trick"], &found["total"]], [&expected, &json!(4)]);

    let never = rider.call("get_sessions", json!({ "trick_name": "Heelflip" })).await;
    assert_eq!([&never["total"], &never["trick"]["firstLandedOn"]], [&json!(0), &Value::Null]);
    rider.fail("not_found", "get_sessions", json!({ "trick_name": "kickflp" })).await;
    for sport in ["skateboarding", "snowboarding"] {
        rider.call("log_session", json!({ "sport": sport, "tricks": ["Ollie"] })).await;
    }
    rider.fail("ambiguous", "get_sessions", json!({ "trick_name": "Ollie" })).await;
    rider.fail("ambiguous", "log_session", json!({ "tricks": ["Ollie"] })).await;
    let on_snow = json!({ "trick_name": "Ollie", "sport": "snow" });
    assert_eq!(rider.call("get_sessions", on_snow).await["total"], 1);
}

const DATES: [&str; 8] = [
    "2024-01-01",
    "2024-06-15",
    "2024-12-31",
    "2025-01-01",
    "2025-01-31",
    "2025-02-01",
    "2025-12-31",
    "2026-05-05",
];
const SPOTS: [&str; 2] = ["Docks", "Quarry"];
/// Each trick is in one sport.
const TRICKS: [(&str, &str); 3] = [("Wobble", "bmx"), ("Spin", "bmx"), ("Carve", "surfing")];

fn any<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn any_session(rng: &mut Rng, number: usize) -> Value {
    let (_, sport) = any(rng, &TRICKS);
    let mut tricks = Vec::new();
    for _ in 0..rng.usize(..4) {
        let (name, its_sport) = any(rng, &TRICKS);
        if its_sport == sport {
            tricks.push(json!({ "name": name, "landed": rng.u8(..3), "attempts": rng.u8(2..9) }));
        }
    }
    let (date, spot) = (any(rng, &DATES), any(rng, &SPOTS));
    json!({ "date": date, "sport": sport, "spot": spot, "minutes": number + 1, "tricks": tricks })
}

fn any_filter(rng: &mut Rng) -> Value {
    let mut days = [any(rng, &DATES), any(rng, &DATES)];
    days.sort_unstable();
    let (trick, sport) = any(rng, &TRICKS);
    let spot = any(rng, &SPOTS);
    let mut filter = json!({ "limit": 7 });
    for (name, value) in [
        ("from", days[0]),
        ("to", days[1]),
        ("trick_name", trick),
        ("sport", sport),
        ("spot", spot),
    ] {
        if rng.u8(..3) == 0 {
            filter[name] = value.into();
        }
    }
    filter
}

/// The tricks of the session that the filter counts.
fn counted<'a>(session: &'a Value, filter: &Value) -> Vec<&'a Value> {
    let is_counted = |it: &&Value| filter.get("trick_name").is_none_or(|name| it["name"] == *name);
    session["tricks"].as_array().unwrap().iter().filter(is_counted).collect()
}

fn fits(session: &Value, filter: &Value) -> bool {
    let date = session["date"].as_str();
    filter.get("from").is_none_or(|from| from.as_str() <= date)
        && filter.get("to").is_none_or(|to| date <= to.as_str())
        && ["sport", "spot"]
            .iter()
            .all(|it| filter.get(it).is_none_or(|wanted| session[it] == *wanted))
        && (filter.get("trick_name").is_none() || !counted(session, filter).is_empty())
}

async fn every_filter_and_page_agrees_with_a_plain_count_after_any_changes(world: &World) {
    let server = world.server().await;
    let rider = server.rider("ana");
    let mut rng = Rng::with_seed(if world.mongo.is_some() { 1 } else { 2 });
    let mut sessions: Vec<Value> = Vec::new();
    for number in 0..70 {
        let mut session = any_session(&mut rng, number);
        if number > 5 && rng.u8(..4) == 0 {
            let old = sessions.remove(rng.usize(..sessions.len()));
            if rng.bool() {
                rider.call("delete_session", json!({ "session_id": old["id"] })).await;
            } else {
                session["replaces"] = old["id"].clone();
            }
        }
        session["id"] = rider.call("log_session", session.clone()).await["sessionId"].take();
        sessions.push(session);
    }
    sessions.sort_by_key(|session| session["date"].to_string());

    for _ in 0..40 {
        let filter = any_filter(&mut rng);
        let expected: Vec<&Value> = sessions.iter().rev().filter(|it| fits(it, &filter)).collect();
        let sum = |field: &str| -> u64 {
            let tricks = expected.iter().flat_map(|session| counted(session, &filter));
            tricks.map(|trick| trick[field].as_u64().unwrap()).sum()
        };
        let totals = json!({
            "sessions": expected.len(),
            "days": BTreeSet::from_iter(expected.iter().map(|it| it["date"].as_str())).len(),
            "minutes": expected.iter().map(|it| it["minutes"].as_u64().unwrap()).sum::<u64>(),
            "landed": sum("landed"),
            "attempts": sum("attempts"),
        });
        let (ids, last_page) = all_pages(&rider, filter.clone()).await;
        assert_eq!(last_page["totals"], totals, "{filter}");
        assert_eq!(ids, Vec::from_iter(expected.iter().map(|it| it["id"].clone())), "{filter}");
    }

    let mut expected = BTreeSet::new();
    for (name, _) in TRICKS {
        let filter = json!({ "trick_name": name });
        let first =
            sessions.iter().find(|it| counted(it, &filter).iter().any(|it| it["landed"] != 0));
        let text = |field: &str| first.unwrap()[field].as_str().unwrap();
        expected.insert(format!("{name} {} at {}", text("date"), text("spot")));
    }
    assert_eq!(BTreeSet::from_iter(landings(&rider).await), expected);
}

/// The ids on all pages, and the last page.
async fn all_pages(rider: &Client, mut filter: Value) -> (Vec<Value>, Value) {
    let mut ids = Vec::new();
    loop {
        let page = rider.call("get_sessions", filter.clone()).await;
        assert!(page.get("clipped").is_none());
        ids.extend(column(&page["results"], "id").into_iter().map(Value::from));
        if page["nextCursor"].is_null() {
            return (ids, page);
        }
        filter["cursor"] = page["nextCursor"].clone();
    }
}

async fn long_sessions_are_paged_by_bytes(world: &World) {
    let server = world.server().await;
    let rider = server.rider("ana");
    for minutes in 1..=9 {
        rider.call("log_session", json!({ "minutes": minutes, "notes": "🛹".repeat(2_000) })).await;
    }
    let first_page = rider.call("get_sessions", json!({})).await;
    assert_eq!(column(&first_page["results"], "id").len(), 3);
    assert_eq!(all_pages(&rider, json!({})).await.0.len(), 9);
}

async fn a_trick_that_is_repeated_in_a_session_is_rated_by_its_counted_attempts(world: &World) {
    let server = world.server().await;
    let rider = server.rider("ana");
    let tricks = json!([
        { "name": "Wobble", "landed": 1, "attempts": 4 },
        { "name": "wobble", "landed": 10 },
        { "name": "WOBBLE", "landed": 2, "attempts": 8 },
    ]);
    rider.call("log_session", json!({ "tricks": tricks })).await;

    let found = rider.call("get_sessions", json!({ "trick_name": "Wobble" })).await;
    let figures = ["landed", "attempts", "rate"].map(|field| found["trick"][field].as_f64());
    assert_eq!(figures, [Some(13.0), Some(12.0), Some(0.25)]);
    assert_eq!(found["total"], 1);
}
