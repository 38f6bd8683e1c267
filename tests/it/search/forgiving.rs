//! Searches that do not match as they are written, and what the result says about that.

use bson::doc;

use crate::support::*;

on_both_stores!(
    a_word_that_does_not_matter_is_dropped_and_named,
    what_the_catalogue_lacks_is_never_passed_off_as_exact,
    nicknames_numbers_as_words_and_other_languages_find_their_record,
    a_write_takes_no_guess_from_search,
);

const TRICKS: &str = "search_trickipedia";
const SPOTS: &str = "search_spots";
const FILMS: &str = "search_films";

async fn search(client: &Client, tool: &str, text: &str) -> Value {
    let argument = if tool == TRICKS { "search" } else { "query" };
    client.call_until_settled(tool, &json!({ argument: text })).await
}

fn first(found: &Value) -> &str {
    let record = &found["results"][0];
    record["name"].as_str().or(record["title"].as_str()).unwrap_or("nothing")
}

async fn a_word_that_does_not_matter_is_dropped_and_named(world: &World) {
    let server = world.seed().await.server().await;
    for (tool, text, name, ignored, approximate) in [
        (TRICKS, "kickflip tips", "Kickflip", "tips", false),
        (TRICKS, "heelflip tutorial", "Heelflip", "tutorial", false),
        (TRICKS, "wie macht man einen heelflip", "Heelflip", "wie macht man einen", false),
        (TRICKS, "no comply tips", "No Comply", "tips", false),
        (TRICKS, "pop up lesson", "Pop-Up", "lesson", false),
        (TRICKS, "キックフリップのやり方", "Kickflip", "の やり方", false),
        (TRICKS, "kikflip tips", "Kickflip", "tips", true),
        (TRICKS, "kickflip zebra", "Kickflip", "zebra", true),
        (TRICKS, "i keep falling when i ollie", "Ollie", "keep falling", true),
        (FILMS, "snowboard movie", "The Art of Flight", "movie", false),
        (FILMS, "watch fully flared tonight", "Fully Flared", "watch tonight", false),
        (SPOTS, "burnside opening hours", "Burnside Skatepark", "opening hours", false),
    ] {
        let found = search(&server.nobody(), tool, text).await;
        assert_eq!(first(&found), name, "{text}");
        assert_eq!(found["ignoredWords"], json!(Vec::from_iter(ignored.split(' '))), "{text}");
        assert_eq!(found["approximate"] == true, approximate, "{text}");
    }
    let as_written = search(&server.nobody(), TRICKS, "how do I learn a kickflip").await;
    assert_eq!([&as_written["ignoredWords"], &as_written["hint"]], [&Value::Null; 2]);
}

async fn what_the_catalogue_lacks_is_never_passed_off_as_exact(world: &World) {
    let server = world.seed().await.server().await;
    for (tool, text) in [
        (TRICKS, "gazelle flip"),
        (TRICKS, "switch hardflip"),
        (TRICKS, "triple cork 1440"),
        (TRICKS, "backside 361"),
        (TRICKS, "qzxwv"),
        (FILMS, "Pretty Sweet"),
        (FILMS, "Baker 4"),
        (FILMS, "endless summer 2"),
        (FILMS, "really sorry"),
        (FILMS, "Roam Free"),
        (FILMS, "Higher"),
        (SPOTS, "Ischgl"),
        (SPOTS, "Sants station"),
        (FILMS, "The Endless Summer Two"),
        (SPOTS, "Love Park Philadelphia"),
        (SPOTS, "Vail"),
        (SPOTS, "Desert Point"),
        (SPOTS, "skateparks in Nairobi"),
        ("search_events", "street league"),
        ("lookup_boardsport_knowledge", "capital of Mongolia"),
    ] {
        let found = search(&server.nobody(), tool, text).await;
        let says_so = if found["total"] == 0 {
            found["hint"].is_string()
        } else {
            found["approximate"] == true
        };
        assert!(says_so, "{text}: {found}");
    }
}

async fn nicknames_numbers_as_words_and_other_languages_find_their_record(world: &World) {
    let spot = doc! { "name": "Mill Yard", "aliases": ["Die Mühle"], "description": "One granite bench.", "approvalStatus": "approved" };
    world.put("spots", spot).await;
    let server = world.seed().await.server().await;
    for (tool, text, name, approximate) in [
        (TRICKS, "back three", "Backside 360", false),
        (TRICKS, "frontside five forty", "Frontside 540", false),
        (TRICKS, "five oh grind", "5-0 Grind", false),
        (TRICKS, "dropping in", "Drop In", false),
        (TRICKS, "Schneepflug", "Snowplough", false),
        (TRICKS, "кикфлип", "Kickflip", false),
        (TRICKS, "kabalerial", "Caballerial", true),
        (TRICKS, "heal flip", "Heelflip", true),
        (SPOTS, "Squaw Valley", "Palisades Tahoe", false),
        (SPOTS, "j bay", "Jeffreys Bay", false),
        (SPOTS, "ニセコ", "Niseko", false),
        (SPOTS, "nazare big wave", "Praia do Norte", true),
        (SPOTS, "pier seven", "Pier 7", false),
        (SPOTS, "die muhle", "Mill Yard", false),
        (SPOTS, "yard with benches", "Mill Yard", false),
        (FILMS, "90s toy machine video", "Welcome to Hell", false),
    ] {
        let found = search(&server.nobody(), tool, text).await;
        assert_eq!((first(&found), found["approximate"] == true), (name, approximate), "{text}");
    }
    let on_a_skateboard = json!({ "search": "back three", "sport": "skate" });
    assert_eq!(first(&server.nobody().call(TRICKS, on_a_skateboard).await), "Backside 360");
}

async fn a_write_takes_no_guess_from_search(world: &World) {
    let server = world.seed().await.server().await;
    let rider = server.rider("ana");
    let names = json!({ "trick_names": ["kickflip tips", "heal flip"], "sport": "skate" });
    rider.call("add_trick_to_list", names).await;
    assert_eq!(rider.book().await, ["My Tricks: kickflip tips, heal flip"]);
    rider.fail("not_found", "save_spot", json!({ "spot_id": "burnside tips" })).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn tricks_and_films_fall_back_on_meaning_and_say_so() {
    let Some(model) = model_folder().await else { return };
    let world = World::sqlite().await;
    for (name, description) in [
        ("Turtle Roll", "Flip under the board while a wave passes."),
        ("Wheelie", "Pedal along on the rear wheel of the bicycle."),
    ] {
        world.put("trickipedia", doc! { "name": name, "description": description }).await;
    }
    for (title, description) in [
        ("Deeper", "Climbing remote snowy peaks on foot."),
        ("Giants", "A history of surfing enormous waves."),
    ] {
        let film = doc! { "title": title, "description": description, "type": "film", "isPublished": true };
        world.put("couch_videos", film).await;
    }
    let server = world.server_with(&[("MCP_EMBEDDINGS", "true"), ("MCP_MODEL_DIR", model)]).await;
    for (tool, text, name) in [
        (TRICKS, "cycling balancing single tyre", "Wheelie"),
        (FILMS, "mountaineering winter summits", "Deeper"),
    ] {
        let found = eventually("an answer by meaning", async || {
            Some(search(&server.nobody(), tool, text).await).filter(|found| found["total"] != 0)
        })
        .await;
        assert_eq!((first(&found), &found["approximate"]), (name, &json!(true)));
    }
    assert_eq!(search(&server.nobody(), TRICKS, "income tax").await["total"], 0);
}
