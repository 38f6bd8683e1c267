//! A list that has a person is a student's, and says nothing of the rider.

use super::*;

on_both_stores!(
    a_students_list_stays_out_of_the_riders_progress_and_advice,
    giving_a_list_a_person_withdraws_its_landings_and_no_others,
);

async fn a_students_list_stays_out_of_the_riders_progress_and_advice(world: &World) {
    let server = world.seed().await.server().await;
    let coach = server.rider("coach");
    log(&coach, "2026-01-01", "Heelflip", 1).await;
    let mia =
        json!({ "title": "Mia", "person": "Mia", "tricks": ["Kickflip", "Heelflip", "Manual"] });
    coach.call("create_tricklist", mia).await;
    update(&coach, "Kickflip", json!({ "list_name": "Mia", "landed_on": "2026-02-02" })).await;
    log(&coach, "2026-03-03", "Manual", 1).await;

    assert_eq!(coach.book().await, ["Mia: Kickflip (Complete), Heelflip, Manual"]);
    assert_eq!(landings(&coach).await, ["Manual 2026-03-03", "Heelflip 2026-01-01"]);
    let by_name = json!({ "trick_name": "Kickflip", "status": "To Do" });
    let refusal = coach.fail("not_found", "update_trick_status", by_name).await;
    assert_eq!(refusal["candidates"][0]["detail"], "on Mia");
    coach.fail("conflict", "create_tricklist", json!({ "title": "Mia", "person": "Leo" })).await;

    let hers = coach.call("get_progress", json!({ "list_name": "mia" })).await;
    assert_eq!(column(&hers["landed"], "landedOn"), ["2026-02-02"]);
    assert_eq!(hers["totals"]["toDo"], 2);
    let landed = async |arguments| {
        coach.call("recommend_next_trick", arguments).await["basis"]["landed"].clone()
    };
    assert_eq!(landed(json!({ "list_name": "Mia" })).await, json!(["Kickflip"]));
    assert!(!landed(json!({})).await.as_array().unwrap().contains(&json!("Kickflip")));
    let path = json!({ "target_trick": "Kickflip", "list_name": "Mia" });
    assert_eq!(coach.call("learning_path", path).await["next"], Value::Null);

    coach.fail("not_found", "recommend_next_trick", json!({ "list_name": "Leo" })).await;
    let stranger = server.nobody();
    stranger.fail("unauthenticated", "recommend_next_trick", json!({ "list_name": "Mia" })).await;
}

async fn giving_a_list_a_person_withdraws_its_landings_and_no_others(world: &World) {
    let server = world.server().await;
    let coach = server.rider("coach");
    log(&coach, "2026-01-01", "Mine", 1).await;
    create(&coach, "Own", &["Both"]).await;
    create(&coach, "Leo", &["Mine", "His", "Both"]).await;
    for (name, list, date) in
        [("His", "Leo", "2026-02"), ("Both", "Leo", "2026-03"), ("Both", "Own", "2026-04")]
    {
        update(&coach, name, json!({ "list_name": list, "status": "Complete", "landed_on": date }))
            .await;
    }
    coach.call("add_trick_to_list", json!({ "list_name": "Own", "trick_name": "His" })).await;
    let before = (coach.book().await, landings(&coach).await);

    let give = async |person| {
        coach.call("update_tricklist", json!({ "list_name": "Leo", "person": person })).await
    };
    let change = give("Leo").await;
    assert_eq!(change["person"], "Leo");
    assert_eq!(landings(&coach).await, ["Both 2026-04", "Mine 2026-01-01"]);
    let expected = ["Own: Both (Complete), His", "Leo: Mine, His (Complete), Both (Complete)"];
    assert_eq!(coach.book().await, expected);

    undo(&coach, &change).await;
    assert_eq!((coach.book().await, landings(&coach).await), before);
    give("Leo").await;
    assert!(give("me").await.get("person").is_none());
    assert!(landings(&coach).await.contains(&"His 2026-02".to_owned()));
}
