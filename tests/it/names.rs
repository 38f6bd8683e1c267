//! A name or a title never changes a record that it does not mean.

use crate::support::*;

on_both_stores!(
    titles_that_differ_are_different_lists,
    tricks_whose_numbers_differ_are_different_tricks,
    slang_and_the_spellings_of_a_grind_still_match_a_trick,
);

async fn titles_that_differ_are_different_lists(world: &World) {
    let server = world.server().await;
    for (kept, other) in [
        ("Session 1/12", "Session 11/2"),
        ("Week 1-2", "Week 12"),
        ("Part I-II", "Part III"),
        ("جلسة ١/١٢", "جلسة ١١/٢"),
        ("B's tricks", "Backside tricks"),
        ("SW trip", "Switch trip"),
    ] {
        let rider = server.rider(&kept.escape_unicode().take(100).collect::<String>());
        rider.call("create_tricklist", json!({ "title": kept, "tricks": ["Mine"] })).await;

        for (tool, arguments) in [
            ("get_user_tricklists", json!({ "list_name": other })),
            ("add_trick_to_list", json!({ "list_name": other, "trick_name": "New" })),
            ("update_tricklist", json!({ "list_name": other, "is_public": true })),
            ("delete_tricklist", json!({ "list_name": other })),
        ] {
            let error = rider.fail("not_found", tool, arguments).await;
            assert_eq!(column(&error["candidates"], "name"), [kept]);
        }

        let second = json!({ "title": other, "tricks": ["New"] });
        assert_eq!(rider.call("create_tricklist", second).await["created"], true);
        rider.call("delete_tricklist", json!({ "list_name": other.to_uppercase() })).await;
        assert_eq!(rider.book().await, [format!("{kept}: Mine")]);
    }
}

async fn tricks_whose_numbers_differ_are_different_tricks(world: &World) {
    let server = world.server().await;
    for (kept, other) in [
        ("Ollie 1.2 m", "Ollie 12 m"),
        ("Ollie 1.2 m", "Ollie 1-2 m"),
        ("Drop 6'", "Drop 6\""),
        ("Back 5-0", "Back 50"),
    ] {
        let rider = server.rider(other);
        rider.call("create_tricklist", json!({ "title": "L", "tricks": [kept] })).await;
        let landing = json!({ "trick_name": other, "status": "Complete" });
        rider.fail("not_found", "update_trick_status", landing.clone()).await;
        let removal = json!({ "list_name": "L", "remove_tricks": [other] });
        rider.fail("not_found", "update_tricklist", removal).await;

        rider.call("add_trick_to_list", json!({ "list_name": "L", "trick_name": other })).await;
        rider.call("update_trick_status", landing).await;
        assert_eq!(rider.book().await, [format!("L: {kept}, {other} (Complete)")]);
        let totals = rider.call("get_progress", json!({})).await["totals"].take();
        assert_eq!([&totals["tricks"], &totals["landed"]], [2, 1]);
    }
}

async fn slang_and_the_spellings_of_a_grind_still_match_a_trick(world: &World) {
    let server = world.server().await;
    let rider = server.rider("ana");
    rider.call("add_trick_to_list", json!({ "trick_name": "Backside 50-50" })).await;
    for spelling in ["bs 5050", "B/S 50/50", "backside 50 50"] {
        let added = rider.call("add_trick_to_list", json!({ "trick_name": spelling })).await;
        assert_eq!(added["created"], false, "{spelling}");
    }
}
