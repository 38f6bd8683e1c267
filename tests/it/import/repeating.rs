//! Importing or seeding again doubles nothing, and overwrites nobody's work.

use bson::doc;

use super::{assert_says, attempt, import, named, spots};
use crate::support::World;

on_both_stores!(
    the_same_places_are_known_in_any_file_and_namesakes_stay_apart,
    a_newer_edition_updates_all_but_what_people_changed,
    what_an_import_did_not_make_is_left_alone,
    two_imports_at_once_make_each_record_once,
    seeding_again_neither_doubles_nor_overwrites,
);

async fn the_same_places_are_known_in_any_file_and_namesakes_stay_apart(world: &World) {
    let first =
        "id,name,lat,lon,notes\n1,Bowl,10,20,Deep\n2,Bowl,10.00001,20,\n2,Bowl,10.00001,20,\n";
    import(world, "a.csv", first, "spots --dry-run").await;
    assert_eq!(spots(world).await, [""; 0]);
    let summary = import(world, "a.csv", first, "spots --credit Club").await;
    assert_says(&summary, &["2 spots added", "line 4: the same as line 3"]);
    let before = world.documents("spots").await;
    let resaved = "lon;lat;name\n20,0;10,00001;Bowl\n20;10,000;Bowl\n";
    assert_says(
        &import(world, "b.csv", resaved, "spots").await,
        &["0 spots added, 0 updated, 2 unchanged"],
    );
    assert_eq!(world.documents("spots").await, before);

    // Another club's file, with the same name and the same row numbers.
    import(world, "a.csv", "id,name,lat,lon\n1,Bowl,50,60\n", "spots").await;
    assert_eq!(spots(world).await, ["Bowl 10 20", "Bowl 10.00001 20", "Bowl 50 60"]);
}

async fn a_newer_edition_updates_all_but_what_people_changed(world: &World) {
    let old =
        "id,name,lat,lon,city,notes\na,Bowl,1,2,Old,Rough\nb,Rail,3,4,Old,Rough\nc,Gap,5,6,,\n";
    import(world, "2090.csv", old, "spots --source club").await;
    let (rail, gap) = (named(world, "spots", "Rail").await.0, named(world, "spots", "Gap").await.0);
    world.set("spots", &rail, doc! { "description": "By a rider", "userPhotos": ["x"] }).await;
    world.set("spots", &gap, doc! { "approvalStatus": "rejected" }).await;

    let new =
        "id,name,lat,lon,city,notes\na,Big Bowl,40,50,,\nb,Rail,3,4,New,Smooth\nc,Gap,5,7,,\n";
    let summary = import(world, "2091.csv", new, "spots --source club").await;
    assert_says(&summary, &["0 spots added, 1 updated", "1 updated except", "1 left withdrawn"]);
    assert_says(
        &import(world, "2091.csv", new, "spots --source club").await,
        &["0 updated, 2 unchanged"],
    );
    assert_eq!(spots(world).await, ["Big Bowl 40 50", "Gap 5 6", "Rail 3 4"]);
    assert!(!named(world, "spots", "Big Bowl").await.1.contains_key("description"));
    let rail = world.get("spots", &rail).await;
    assert_eq!(["city", "description"].map(|it| rail.get_str(it).unwrap()), ["New", "By a rider"]);
    assert!(rail.contains_key("userPhotos"));
    assert_eq!(world.get("spots", &gap).await.get_str("approvalStatus").unwrap(), "rejected");

    // With no ids: a lost minus sign is put back, and a spot is renamed where it stands.
    import(world, "a.csv", "name,lat,lon\nPier,44,81\nBay,43,-79\n", "spots --source surf").await;
    import(world, "a.csv", "name,lat,lon\nPier,44,-81\nCove,43,-79\n", "spots --source surf").await;
    assert_eq!(
        spots(world).await,
        ["Big Bowl 40 50", "Cove 43 -79", "Gap 5 6", "Pier 44 -81", "Rail 3 4"]
    );
}

async fn what_an_import_did_not_make_is_left_alone(world: &World) {
    for (name, latitude, status) in [("Bowl", 1.0, "approved"), ("Roof", 3.0001, "rejected")] {
        let spot =
            doc! { "name": name, "latitude": latitude, "longitude": 2.0, "approvalStatus": status };
        world.put("spots", spot).await;
    }
    import(world, "a.csv", "name,lat,lon\nRail,5,2\n", "spots --source one").await;
    let before = world.documents("spots").await;
    let file = "name,lat,lon,notes\nbowl,1,2,Mine\nRoof,3,2,Mine\nRail,5,2,Mine\n";
    let summary = import(world, "a.csv", file, "spots --source two").await;
    assert_says(&summary, &["2 already there", "1 left withdrawn"]);
    assert_eq!(world.documents("spots").await, before);
}

async fn two_imports_at_once_make_each_record_once(world: &World) {
    let rows = |count| {
        (1..=count).map(|nth| format!("Bowl,1,{}\n", f64::from(nth) / 100.0)).collect::<String>()
    };
    // As an interruption leaves it.
    import(world, "a.csv", format!("name,lat,lon\n{}", rows(500)), "spots").await;
    let whole = format!("name,lat,lon\n{}", rows(1700));
    let (a, b) = tokio::join!(
        attempt(world, "a.csv", &whole, "spots"),
        attempt(world, "b.csv", &whole, "spots")
    );
    assert!(a.ok && b.ok, "{}{}", a.stderr, b.stderr);
    assert_eq!(spots(world).await.len(), 1700);
}

async fn seeding_again_neither_doubles_nor_overwrites(world: &World) {
    let own = doc! { "name": "Tre Flip", "category": "Skateboarding", "description": "The app's" };
    let own = world.put("trickipedia", own).await;
    world.seed().await;
    assert_eq!(world.get("trickipedia", &own).await.get_str("description").unwrap(), "The app's");
    assert!(
        world
            .documents("trickipedia")
            .await
            .iter()
            .all(|it| it.get_str("name").unwrap() != "360 Flip")
    );
    let (kickflip, _) = named(world, "trickipedia", "Kickflip").await;
    world
        .set("trickipedia", &kickflip, doc! { "name": "Magic Flip", "description": "Edited" })
        .await;
    let (burnside, _) = named(world, "spots", "Burnside Skatepark").await;
    world.set("spots", &burnside, doc! { "approvalStatus": "rejected" }).await;
    let all = async || [world.documents("trickipedia").await, world.documents("spots").await];
    let before = all().await;
    assert_says(&world.run_ok(&["seed"]).await, &["Added 0 tricks, 0 spots and 0 films"]);
    assert_eq!(all().await, before);

    world.delete("trickipedia", &named(world, "trickipedia", "Hardflip").await.0).await;
    assert_says(&world.run_ok(&["seed"]).await, &["Added 1 trick, 0 spots"]);
}
