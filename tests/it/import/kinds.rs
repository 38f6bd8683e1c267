//! Tricks, events, films and knowledge, as the tools then show them.

use bson::doc;

use super::{assert_says, import, sample};
use crate::support::{World, column, json};

on_both_stores!(
    a_new_trick_leads_to_those_already_stored,
    events_keep_their_local_times_and_get_slugs_of_their_own,
    films_and_knowledge_are_found_with_their_credit,
);

async fn a_new_trick_leads_to_those_already_stored(world: &World) {
    let stored =
        doc! { "name": "Flip", "aliases": ["Kick Flip", "Luna"], "category": "Skateboarding" };
    let id = world.put("trickipedia", stored).await;
    let before = world.get("trickipedia", &id).await;
    let summary =
        world.run_ok(&["import", "tricks", &sample("tricks.csv"), "--sport", "skate"]).await;
    assert_says(&summary, &["2 tricks added", "1 already there", "\"Luna\" already names another"]);
    assert_eq!(world.get("trickipedia", &id).await, before);
    let more = "name,category,requires\nAir (frontside),Snowboarding,Ollie\nAir (backside),snow,\n";
    assert_says(
        &import(world, "a.csv", more, "tricks").await,
        &["2 tricks added", "\"Ollie\" is not in"],
    );

    let server = world.server().await;
    let trick = &server.nobody().call("get_trick", json!({ "id_or_slug": "lunar" })).await["trick"];
    assert_eq!((&trick["name"], &trick["difficulty"]), (&json!("Moon Flip"), &json!("Expert")));
    assert_eq!(trick["aliases"], json!(["Lunar", "Moonie"]));
    assert_eq!(column(&trick["prerequisites"], "name"), ["Flip", "Ollie"]);
}

async fn events_keep_their_local_times_and_get_slugs_of_their_own(world: &World) {
    if let Some((_, database)) = &world.mongo {
        let unique = |field: &str| doc! { "key": { field: 1 }, "name": field, "unique": true };
        let indexes =
            doc! { "createIndexes": "events", "indexes": [unique("slug"), unique("dedupeKey")] };
        database.run_command(indexes).await.unwrap();
    }
    world.put("events", doc! { "slug": "harbour-jam", "dedupeKey": "the app's" }).await;
    let arguments =
        ["import", "events", &sample("events.csv"), "--timezone", "America/Los_Angeles"];
    assert_says(&world.run_ok(&arguments[..3]).await, &["2 events added", "taken as UTC"]);
    assert_says(&world.run_ok(&arguments).await, &["0 events added, 2 updated"]);
    let american = "title,start,end,venue,city\nHarbour Jam,7/14/2091 6:30 PM,,Harbour Bowl,Portland\n\
        Harbour Jam,8/4/91,,,\nHarbour Jam,8/4/2091,\"Aug 5, 2091\",Harbour Bowl,Portland\nX,soon,,,\n";
    let summary = import(
        world,
        "a.csv",
        american,
        "events --timezone America/Los_Angeles --where city=portland",
    )
    .await;
    assert_says(&summary, &["0 events added, 0 updated, 2 unchanged", "--where: 2 rows"]);

    let server = world.server().await;
    let found = server.nobody().call("search_events", json!({ "query": "harbour jam" })).await;
    let instants = |field| -> Vec<_> {
        let parse = |text: &str| {
            text.parse::<jiff::Timestamp>().map(|it| it.to_string()).unwrap_or_default()
        };
        column(&found["results"], field).into_iter().map(parse).collect()
    };
    assert_eq!(instants("startsAt"), ["2091-07-15T01:30:00Z", "2091-08-04T07:00:00Z"]);
    assert_eq!(instants("endsAt"), ["", "2091-08-06T06:59:59Z"]);
    assert_eq!(found["results"][1]["sports"], json!(["skateboarding", "bmx"]));
}

async fn films_and_knowledge_are_found_with_their_credit(world: &World) {
    for (kind, file) in [("films", "films.json"), ("knowledge", "knowledge.jsonl")] {
        let arguments = ["import", kind, &sample(file), "--credit", "© The club"];
        assert_says(&world.run_ok(&arguments).await, &["s added, 0 updated, 0 unchanged"]);
        assert_says(&world.run_ok(&arguments).await, &["s added, 0 updated, 2 unchanged"]);
    }
    let server = world.server().await;
    let films = server.nobody().call("search_films", json!({ "year": 2019 })).await;
    assert_eq!(column(&films["results"], "producedBy"), ["Sample Films"]);
    let words =
        server.nobody().call("lookup_boardsport_knowledge", json!({ "query": "zorble" })).await;
    assert_eq!(words["results"][0]["topic"], "glossary");
    assert_eq!([&films, &words].map(|it| &it["results"][0]["credit"]), ["© The club"; 2]);
}
