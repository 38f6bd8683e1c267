//! Sharing a MongoDB database without harming the app: its indexes, its validators, its traffic.

use std::time::{Duration, Instant};

use bson::{Document, doc};
use futures_util::TryStreamExt;
use mongodb::Database;

use crate::{import::assert_says, moving::import_samples, support::*};

async fn index_names(database: &Database, collection: &str) -> Vec<String> {
    let names = database.collection::<Document>(collection).list_index_names().await;
    let mut names = names.unwrap_or_default();
    names.retain(|name| name != "_id_" && !name.ends_with("_hashed"));
    names.sort();
    names
}

async fn create_index(database: &Database, collection: &str, index: Document) {
    let command = doc! { "createIndexes": collection, "indexes": [index] };
    database.run_command(command).await.unwrap();
}

fn the_apps_unique_index() -> Document {
    doc! {
        "name": "userId_1",
        "key": { "userId": 1 },
        "unique": true,
        "partialFilterExpression": { "isDefaultSaved": true },
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn mongodb_gets_the_apps_index_and_ours_whoever_starts_first() {
    let our_old_index = doc! { "name": "userId_1", "key": { "userId": 1 } };
    for existing in [None, Some(our_old_index), Some(the_apps_unique_index())] {
        let Some(world) = World::mongodb().await else { return };
        let database = &world.mongo.as_ref().unwrap().1;
        let another = doc! { "name": "by_name", "key": { "name": 1 } };
        for index in existing.clone().into_iter().chain([another]) {
            create_index(database, "spotlists", index).await;
        }

        world.server().await;
        let app_was_first = existing == Some(the_apps_unique_index());
        let names = index_names(database, "spotlists").await;
        assert_eq!(names.contains(&"userId_1".into()), app_was_first, "{names:?}");
        create_index(database, "spotlists", the_apps_unique_index()).await;
        assert_eq!(index_names(database, "spotlists").await, ["by_name", "mcp_owner", "userId_1"]);
        database.drop().await.unwrap();
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn mongodb_indexes_come_back_after_a_drop_with_no_restart() {
    let Some(world) = World::mongodb().await else { return };
    let database = &world.mongo.as_ref().unwrap().1;
    let _server = world.server().await;
    let indexes_are_back = async || {
        let receipts = index_names(database, "mcp_receipts").await;
        let entries = index_names(database, "tricks").await;
        (receipts == ["mcp_expiry", "mcp_owner_and_date"] && entries == ["mcp_owner"]).then_some(())
    };
    assert!(indexes_are_back().await.is_some());

    database.drop().await.unwrap();
    eventually("the database's indexes", indexes_are_back).await;
    database.collection::<Document>("tricks").drop().await.unwrap();
    eventually("the collection's index", indexes_are_back).await;
}

/// The app's rules for the fields that we write, as of October 2026.
fn validators() -> Vec<(&'static str, Document)> {
    let words = |text: &'static str| text.split_whitespace().collect::<Vec<_>>();
    let rules = |required, types: &[(&'static str, &'static str)], mut properties: Document| {
        for (bson_types, fields) in types {
            for field in words(fields) {
                properties.insert(field, doc! { "bsonType": words(bson_types) });
            }
        }
        doc! { "$jsonSchema": { "required": words(required), "properties": properties } }
    };
    let sports =
        "skateboarding snowboarding skiing bmx mtb scooter rollerblading surfing wakeboarding";
    let spots = rules(
        "name latitude longitude",
        &[
            ("objectId", "_id"),
            ("number", "latitude longitude rating"),
            ("string", "name description tags city state country website imageURL"),
            ("array", "aliases"),
        ],
        doc! {
            "sportTypes": { "bsonType": "array", "items": { "enum": words(sports) } },
            "category": { "enum": words("park street backcountry indoor diy resort other") },
            "approvalStatus": { "enum": words("private pending approved rejected") },
        },
    );
    let tricks = rules(
        "name category difficulty description steps tips commonMistakes safety aliases images \
         videoUrl videos tutorials progression source audit url createdAt updatedAt",
        &[
            ("string", "name category difficulty description url"),
            ("array", "steps tips commonMistakes safety aliases images videos tutorials"),
            ("string null", "videoUrl source"),
            ("object null", "audit"),
            ("date", "createdAt updatedAt"),
        ],
        doc! {},
    );
    let films = rules(
        "title sportTypes viewCount isFeatured order createdAt updatedAt",
        &[
            ("string", "title description type producedBy"),
            ("number", "viewCount order releaseYear"),
            ("bool", "isPublished isFeatured"),
            ("array", "sportTypes tags riders"),
            ("date", "createdAt updatedAt"),
        ],
        doc! {},
    );
    let registration = doc! { "enum": words("open unknown invite_only federation_only") };
    let events = rules(
        "source sourceId sourceUrl slug title description sports startAt endAt timezone timeTba \
         status venue participation spectating image organizer dedupeKey externalLinks \
         researchVerifiedAt createdAt updatedAt lastSeenAt",
        &[
            ("string", "sourceId sourceUrl slug title description image dedupeKey series"),
            ("date string null", "startAt endAt"),
            ("string null", "timezone"),
            ("bool", "timeTba"),
            ("object", "venue spectating organizer"),
            ("array", "sports externalLinks"),
            ("date", "researchVerifiedAt createdAt updatedAt lastSeenAt"),
        ],
        doc! {
            "source": { "enum": words("xgames boardr official-calendars premieres") },
            "status": { "enum": words("scheduled ongoing completed") },
            "participation": { "properties": { "registrationStatus": registration } },
        },
    );
    vec![("spots", spots), ("trickipedia", tricks), ("couch_videos", films), ("events", events)]
}

/// Fails if the catalogue holds a document that the app's validators refuse. SQLite has none.
pub async fn assert_passes_the_apps_validators(world: &World) {
    let Some((_, database)) = &world.mongo else { return };
    for (collection, validator) in validators() {
        let collection = database.collection::<Document>(collection);
        let refused = collection.find(doc! { "$nor": [validator] }).await.unwrap();
        assert_eq!(refused.try_collect::<Vec<_>>().await.unwrap(), []);
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn mongodb_with_the_apps_validators_takes_all_that_we_seed_and_import() {
    let Some(world) = World::mongodb().await else { return };
    let database = &world.mongo.as_ref().unwrap().1;
    for (collection, validator) in validators() {
        database.create_collection(collection).validator(validator).await.unwrap();
    }
    world.seed().await;
    import_samples(&world).await;
    let import = async |kind, text: &str| {
        let file = world.folder.path().join("rows.csv");
        std::fs::write(&file, text).unwrap();
        let file = file.to_str().unwrap();
        world.run_ok(&["import", kind, file, "--sport", "longboard", "--source", "bare"]).await
    };
    import("spots", "name,lat,lng\nLong Hill,50.1,8.1\n").await;
    import("events", "title,start,registration\nHill Race,2091-05-01,Sold out\n").await;
    import("tricks", "name,difficulty\nMoon Slide,\n").await;
    // What only filled a required field is no edit, so a later edition replaces it.
    let later = import("tricks", "name,difficulty\nMoon Slide,Expert\n").await;
    assert_says(&later, &["1 updated"]);

    let server = world.server().await;
    let first =
        async |tool, arguments| server.nobody().call(tool, arguments).await["results"][0].clone();
    let spot =
        first("search_spots", json!({ "query": "Long Hill", "sport": "longboarding" })).await;
    assert_eq!(spot["sportTypes"], json!(["longboarding"]));
    let event = first("search_events", json!({ "query": "Hill Race" })).await;
    assert_eq!(event["registrationStatus"], "sold out");
    let trick = first("search_trickipedia", json!({ "search": "Moon Slide" })).await;
    assert_eq!([&trick["difficulty"], &trick["description"]], [&json!("Expert"), &Value::Null]);
    database.drop().await.unwrap();
}

/// A loaded machine can only lower the rate, so this is no test of speed.
#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn mongodb_traffic_of_three_idle_replicas_is_under_a_gigabyte_a_week() {
    let Some(mongod) = Mongod::replica_set().await else { return };
    let world = World::on(&mongod.uri()).await;
    let proxy = Proxy::to(mongod.port).await;
    let uri = proxy.mongodb_uri();
    let settings = [("MONGODB_URI", uri.as_str())];
    let start = || world.server_with(&settings);
    let (first, second, third) = tokio::join!(start(), start(), start());

    // Writes leave a post on the shared stream's board, which must not be read again and again.
    eventually("a post", async || {
        let write = json!({ "title": "Park", "idempotency_key": fastrand::u64(..).to_string() });
        first.rider("ana").call_until_settled("create_tricklist", &write).await;
        (world.documents("mcp_meta").await.len() > 1).then_some(())
    })
    .await;
    let gigabytes_a_week = eventually("the traffic to settle", async || {
        let (started, bytes_before) = (Instant::now(), proxy.bytes());
        tokio::time::sleep(Duration::from_secs(12)).await;
        let per_second = (proxy.bytes() - bytes_before) as f64 / started.elapsed().as_secs_f64();
        Some(per_second * 7.0 * 24.0 * 3600.0 / 1e9).filter(|gigabytes| *gigabytes < 1.0)
    })
    .await;
    println!("{gigabytes_a_week:.2} GB a week");

    world.put("spots", doc! { "name": "Ledge", "approvalStatus": "approved" }).await;
    for server in [first, second, third] {
        eventually("the change to show", async || {
            (server.nobody().call("search_spots", json!({})).await["total"] == 1).then_some(())
        })
        .await;
    }
}
