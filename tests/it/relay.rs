//! Replicas under writes share one change stream, and each still follows the catalogue.

use bson::{Bson, Document, doc};
use futures_util::TryStreamExt;
use mongodb::Database;

use crate::support::*;

/// The ids of the change streams that are open on this database.
async fn streams(database: &Database) -> Vec<Bson> {
    let pipeline = [
        doc! { "$currentOp": { "allUsers": true, "idleCursors": true, "localOps": true } },
        doc! { "$match": {
            "ns": format!("{}.$cmd.aggregate", database.name()),
            "cursor.tailable": true,
        } },
        doc! { "$group": { "_id": "$cursor.cursorId" } },
    ];
    let open = database.client().database("admin").aggregate(pipeline).await.unwrap();
    open.map_ok(|mut it| it.remove("_id").unwrap()).try_collect().await.unwrap()
}

async fn write_for_ever(server: &Server) {
    loop {
        let write = json!({ "title": "Park", "idempotency_key": fastrand::u64(..).to_string() });
        server.rider("ana").call_until_settled("create_tricklist", &write).await;
        tokio::time::sleep(std::time::Duration::from_millis(100)).await;
    }
}

async fn all_show(servers: &[&Server], spots: usize) {
    for server in servers {
        eventually("the change to show", async || {
            (server.nobody().call("search_spots", json!({})).await["total"] == spots).then_some(())
        })
        .await;
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn mongodb_replicas_share_one_stream_and_none_needs_the_one_that_reads_it() {
    let Some(world) = World::mongodb().await else { return };
    let database = &world.mongo.as_ref().unwrap().1;
    let (first, second, third) = tokio::join!(world.server(), world.server(), world.server());
    let spots = database.collection::<Document>("spots");
    let add = async |count| {
        let spot = doc! { "name": "Ledge", "approvalStatus": "approved" };
        spots.insert_many(vec![spot; count]).await.unwrap();
        spots.count_documents(doc! {}).await.unwrap() as usize
    };
    // Tried again if a starved machine made a replica fall back on a stream of its own.
    let one_stream_carries_a_change_to = async |servers: &[&Server]| {
        eventually("one stream to serve all", async || {
            let before = Some(streams(database).await).filter(|open| open.len() == 1)?;
            all_show(servers, add(1).await).await;
            (streams(database).await == before).then_some(())
        })
        .await;
    };

    let all = [&first, &second, &third];
    all_show(&all, add(1).await).await;
    assert_eq!(world.documents("mcp_meta").await.len(), 1, "idle replicas post nothing");
    let while_the_first_relays = async {
        one_stream_carries_a_change_to(&all).await;
        // More than a post holds, and then a change that names no record.
        all_show(&all, add(3_000).await).await;
        one_stream_carries_a_change_to(&all).await;
        spots.drop().await.unwrap();
        all_show(&all, 0).await;
        one_stream_carries_a_change_to(&all).await;
    };
    tokio::select! {
        () = write_for_ever(&first) => {}
        () = while_the_first_relays => {}
    }

    // Killed, so that this change is never posted.
    drop(first);
    all_show(&[&second, &third], add(1).await).await;
}
