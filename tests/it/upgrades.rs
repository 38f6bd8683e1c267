//! Migrations, and starter records that follow the release.

use bson::{Bson, Document, doc, oid::ObjectId};

use crate::{app_database::assert_passes_the_apps_validators, support::*};

on_both_stores!(
    format_1_starter_records_become_this_releases_but_for_their_edits,
    a_new_edition_updates_starter_records_once_and_brings_back_none_that_were_deleted,
    a_change_in_a_collection_that_this_release_lacks_is_not_reported_as_undone,
);

const STARTER_COLLECTIONS: [&str; 3] = ["trickipedia", "spots", "couch_videos"];

async fn set_format_1(world: &World) {
    match &world.mongo {
        Some(_) => drop(world.put("mcp_meta", doc! { "_id": "format", "version": 1 }).await),
        None => world.file().execute_batch("PRAGMA user_version = 1").unwrap(),
    }
}

async fn named(world: &World, collection: &str, name: &str) -> Option<(String, Document)> {
    let is_it = |document: &Document| {
        let sport = document.get_str("category").unwrap_or_default();
        document.get_str("name").is_ok_and(|it| it == name)
            && (collection != "trickipedia" || sport == "Skateboarding")
    };
    let document = world.documents(collection).await.into_iter().find(is_it)?;
    Some((document.get_object_id("_id").unwrap().to_hex(), document))
}

async fn format_1_starter_records_become_this_releases_but_for_their_edits(world: &World) {
    let fixture = std::fs::read_to_string(in_project("tests/fixtures/format-1/starter.jsonl"));
    let mut ids = Vec::new();
    for line in fixture.unwrap().lines() {
        let (collection, document): (String, Value) = serde_json::from_str(line).unwrap();
        let Ok(Bson::Document(document)) = document.try_into() else { panic!("{line}") };
        ids.push((collection.clone(), world.put(&collection, document).await));
    }
    set_format_1(world).await;
    let (edited_id, _) = named(world, "trickipedia", "Heelflip").await.unwrap();
    world.set("trickipedia", &edited_id, doc! { "description": "Our club's words" }).await;

    tokio::join!(world.server(), world.server(), world.server());
    assert_passes_the_apps_validators(world).await;
    let fresh = World::untouched();
    fresh.seed().await;
    for (collection, id) in ids.iter().filter(|(it, _)| STARTER_COLLECTIONS.contains(&it.as_str()))
    {
        let mut expected = fresh.get(collection, id).await;
        let upgraded = world.get(collection, id).await;
        if *id == edited_id {
            expected.insert("description", "Our club's words");
        }
        for (field, value) in expected.iter().filter(|(field, _)| !field.ends_with("edAt")) {
            assert_eq!(upgraded.get(field), Some(value), "{field} of {upgraded}");
        }
    }
}

async fn a_new_edition_updates_starter_records_once_and_brings_back_none_that_were_deleted(
    world: &World,
) {
    world.seed().await;
    let (ollie_id, ollie) = named(world, "trickipedia", "Ollie").await.unwrap();
    let (kickflip_id, kickflip) = named(world, "trickipedia", "Kickflip").await.unwrap();
    let (deleted_id, _) = named(world, "spots", "Burnside Skatepark").await.unwrap();
    let (new_id, _) = named(world, "trickipedia", "Heelflip").await.unwrap();

    // This is the store as an edition would have left it in which an Ollie had a Kickflip's words
    // and there was no Heelflip.
    let mut mark = ollie.get_document("mcpImport").unwrap().clone();
    let old_hash = &kickflip["mcpImport"]["fields"]["description"];
    mark.get_document_mut("fields").unwrap().insert("description", old_hash);
    let old_ollie = doc! { "description": &kickflip["description"], "mcpImport": mark };
    world.set("trickipedia", &ollie_id, old_ollie.clone()).await;
    world.delete("trickipedia", &new_id).await;
    let mut log = world.get("mcp_meta", "starter").await;
    log.insert("editions", vec!["older"]);
    log.get_array_mut("offeredIds").unwrap().retain(|id| id.as_str() != Some(&new_id));
    world.put("mcp_meta", log).await;

    world.set("trickipedia", &kickflip_id, doc! { "description": "Edited" }).await;
    world.delete("spots", &deleted_id).await;
    world.server().await;
    let description = async |id| world.get("trickipedia", id).await["description"].clone();
    assert_eq!(description(&ollie_id).await, ollie["description"]);
    assert_eq!(description(&kickflip_id).await, "Edited".into());
    assert_eq!(named(world, "spots", "Burnside Skatepark").await, None);
    // MongoDB may be the app's, so only `seed` adds to it.
    assert_eq!(named(world, "trickipedia", "Heelflip").await.is_some(), world.mongo.is_none());

    // Once a newer release has changed the record, a restart of this one does not change it back.
    world.set("trickipedia", &ollie_id, old_ollie).await;
    world.server().await;
    assert_eq!(description(&ollie_id).await, kickflip["description"]);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn mongodb_replicas_finish_a_migration_that_a_killed_one_began() {
    let Some(mongod) = Mongod::replica_set().await else { return };
    let world = World::on(&mongod.uri()).await;
    let films = world.mongo.as_ref().unwrap().1.collection::<Document>("couch_videos");
    let film = doc! {
        "title": "Wet Concrete", "type": "film", "isPublished": true, "sportTypes": [],
        "createdAt": bson::DateTime::now(), "mcpImport": { "key": "k", "fields": {} },
    };
    films.insert_many(vec![film; 600]).await.unwrap();
    let apps_own = doc! { "_id": ObjectId::new(), "title": "The app's own" };
    films.insert_one(&apps_own).await.unwrap();
    set_format_1(&world).await;
    let migrated = async || films.count_documents(doc! { "viewCount": 0 }).await.unwrap();
    let version = async || world.get("mcp_meta", "format").await.get_i32("version").unwrap();

    let proxy = Proxy::to(mongod.port).await;
    proxy.freeze_after("commitTransaction");
    let doomed = Server::spawn(world.command(&[("MONGODB_URI", &proxy.mongodb_uri())])).await;
    eventually("the first batch", async || (migrated().await > 0).then_some(())).await;
    drop(doomed);
    assert!(migrated().await < 600 && version().await == 1);

    tokio::join!(world.server(), world.server());
    assert!(migrated().await == 600 && version().await > 1);
    assert!(world.documents("couch_videos").await.contains(&apps_own));
}

async fn a_change_in_a_collection_that_this_release_lacks_is_not_reported_as_undone(world: &World) {
    let server = world.server().await;
    let ana = server.rider("ana");
    let created = ana.call("create_tricklist", json!({ "title": "Park" })).await;
    let change_id = created["changeId"].as_str().unwrap();
    let mut receipt = world.get("mcp_receipts", change_id).await;
    let step =
        doc! { "collection": "mcp_newer", "id": "x", "before": null, "after": {}, "arrays": [] };
    receipt.get_document_mut("undo").unwrap().get_array_mut("steps").unwrap().push(step.into());
    world.put("mcp_receipts", receipt).await;

    ana.fail("conflict", "undo_change", json!({ "change_id": change_id })).await;
    assert_eq!(ana.book().await, ["Park: "]);
}
