//! Paths, recommendations and likenesses over the trick graph.

use bson::{doc, oid::ObjectId};

use crate::support::*;

on_both_stores!(
    the_graph_tools_use_what_the_rider_has_landed,
    cycles_and_dangling_edges_do_no_harm
);

async fn the_graph_tools_use_what_the_rider_has_landed(world: &World) {
    let server = world.seed().await.server().await;
    let rider = server.rider("ana");
    let unsure = rider.fail("ambiguous", "learning_path", json!({ "target_trick": "ollie" })).await;
    assert!(column(&unsure["candidates"], "sport").contains(&"snowboarding"));
    let typo = rider.fail("not_found", "get_trick", json!({ "id_or_slug": "kickflp" })).await;
    assert_eq!(typo["candidates"][0]["name"], "Kickflip");
    assert_eq!(
        rider.call("recommend_next_trick", json!({})).await["recommendations"][0]["name"],
        "Pushing"
    );

    rider
        .call("add_trick_to_list", json!({ "trick_name": "Kickflip", "status": "Complete" }))
        .await;
    rider
        .call(
            "add_trick_to_list",
            json!({ "trick_name": "Pop Shuvit", "sport": "snowboarding", "status": "Complete" }),
        )
        .await;
    let route = rider.call("learning_path", json!({ "target_trick": "tre flip" })).await;
    let (steps, names) = (route["path"].as_array().unwrap(), column(&route["path"], "name"));
    for (position, step) in steps.iter().enumerate() {
        assert!(
            step["requires"]
                .as_array()
                .unwrap()
                .iter()
                .all(|it| names[..position].contains(&it.as_str().unwrap()))
        );
        assert_eq!(step["completed"], step["name"] == "Kickflip");
    }
    assert_eq!(names.last(), Some(&"360 Flip"));
    // Ollie is not ticked, but nobody kickflips without one.
    assert!(
        names.contains(&"Ollie") && route["next"]["name"].as_str().unwrap().contains("Shove-it"),
        "{route}"
    );
    let shallow =
        rider.call("learning_path", json!({ "target_trick": "tre flip", "max_depth": 1 })).await;
    assert!(shallow["truncated"] == true && !column(&shallow["path"], "name").contains(&"Ollie"));

    let advice = rider.call("recommend_next_trick", json!({ "limit": 50 })).await;
    assert_eq!(
        advice["basis"],
        json!({ "sport": "skateboarding", "trick": null, "landed": ["Kickflip"] })
    );
    let advised = column(&advice["recommendations"], "name");
    assert!(
        ["Kickflip", "Ollie", "360 Flip"].iter().all(|name| !advised.contains(name)),
        "{advised:?}"
    );
    assert!(column(&advice["recommendations"], "reason")[0].starts_with("Builds on"), "{advice}");
    assert_eq!(advice["recommendations"][0]["difficulty"], "Intermediate");
    let after = server
        .nobody()
        .call("recommend_next_trick", json!({ "trick_name": "ollie", "sport": "snowboard" }))
        .await;
    assert_eq!(column(&after["recommendations"], "category"), ["Snowboarding"; 5]);

    let alike = rider.call("similar_tricks", json!({ "trick_name": "heelflip" })).await;
    assert_eq!(column(&alike["results"], "category"), ["Skateboarding"; 5]);
    let kickflip = alike["results"].as_array().unwrap().iter().find(|it| it["name"] == "Kickflip");
    assert!(
        kickflip
            .is_some_and(|it| it["completed"] == true && it["similarity"].as_f64() <= Some(1.0)),
        "{alike}"
    );
}

async fn cycles_and_dangling_edges_do_no_harm(world: &World) {
    let [a, b, c] = [(); 3].map(|()| ObjectId::new());
    for (id, name, needs) in [(a, "A", [b, a]), (b, "B", [c, ObjectId::new()]), (c, "C", [a, a])] {
        let progression = doc! { "prerequisites": needs.map(|it| doc! { "trickId": it }).to_vec() };
        world
            .put(
                "trickipedia",
                doc! { "_id": id, "name": name, "category": "BMX", "progression": progression },
            )
            .await;
    }
    let server = world.server().await;
    let client = server.nobody();
    let route = client.call("learning_path", json!({ "target_trick": "A" })).await;
    assert_eq!(column(&route["path"], "name"), ["C", "B", "A"]);
    assert_eq!(
        column(&client.call("recommend_next_trick", json!({})).await["recommendations"], "name")
            .len(),
        3
    );
    assert_eq!(
        column(
            &client.call("similar_tricks", json!({ "trick_name": "A" })).await["results"],
            "name"
        )
        .len(),
        2
    );
}
