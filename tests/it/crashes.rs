//! A server that is killed in the middle of its writes.

use std::{
    collections::BTreeSet,
    sync::atomic::{AtomicUsize, Ordering},
};

use futures_util::future::join_all;

use crate::support::*;

on_both_stores!(sigkill_under_load_loses_nothing_and_leaves_no_twin_or_orphan);

async fn sigkill_under_load_loses_nothing_and_leaves_no_twin_or_orphan(world: &World) {
    let (victim, survivor) = (world.server().await, world.server().await);
    let write = |writer: usize, nth: usize| {
        let names = [format!("a {writer} x {nth}"), format!("b {writer} x {nth}")];
        json!({ "trick_names": names, "idempotency_key": format!("{writer}/{nth}") })
    };
    let rider = |server: &Server, writer: usize| server.rider(&format!("rider {}", writer % 4));
    let acknowledged = AtomicUsize::new(0);
    let writers = (0..8).map(|writer| (writer, rider(&victim, writer))).collect::<Vec<_>>();
    let writers = writers.into_iter().map(async |(writer, client)| {
        let mut replies = Vec::new();
        while let Some(outcome) =
            client.attempt("add_trick_to_list", &write(writer, replies.len())).await
        {
            replies.extend(outcome.inspect(|_| _ = acknowledged.fetch_add(1, Ordering::Relaxed)));
        }
        replies
    });
    let kill = async {
        eventually("some writes", async || {
            (acknowledged.load(Ordering::Relaxed) > 60).then_some(())
        })
        .await;
        drop(victim);
    };
    let (replies, ()) = tokio::join!(join_all(writers), kill);

    let mut expected = BTreeSet::new();
    for (writer, mut replies) in replies.into_iter().enumerate() {
        let cut = write(writer, replies.len());
        replies.push(rider(&survivor, writer).call_until_settled("add_trick_to_list", &cut).await);
        expected.extend(
            replies.iter().flat_map(|reply| column(&reply["tricks"], "id")).map(String::from),
        );
    }
    let hex = |document: &bson::Document| document.get_object_id("_id").unwrap().to_hex();
    let (rows, lists) = (world.documents("tricks").await, world.documents("tricklists").await);
    assert_eq!(rows.iter().map(hex).collect::<BTreeSet<_>>(), expected);
    assert_eq!(lists.len(), 4);
    for list in &lists {
        let entries =
            list.get_array("tricks").unwrap().iter().map(|it| hex(it.as_document().unwrap()));
        let mut entries: Vec<_> = entries.collect();
        entries.sort();
        let pointing = rows.iter().filter(|row| row.get_str("list_id").unwrap() == hex(list));
        assert_eq!(entries, pointing.map(hex).collect::<Vec<_>>());
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_dead_replicas_lock_is_swept_and_the_apps_transactions_are_not() {
    let Some(mongod) = Mongod::replica_set().await else { return };
    let (world, proxy) = (World::on(&mongod.uri()).await, Proxy::to(mongod.port).await);
    let survivor = world.server().await;
    let victim = world.server_with(&[("MONGODB_URI", &proxy.mongodb_uri())]).await;

    let database = &world.mongo.as_ref().unwrap().1;
    let mut app = database.client().start_session().await.unwrap();
    app.start_transaction().await.unwrap();
    database
        .collection("tricks")
        .insert_one(bson::doc! { "name": "the app's" })
        .session(&mut app)
        .await
        .unwrap();

    // The victim has the lock and has written a row when it is cut off.
    proxy.freeze_after("Cut Off");
    let write = json!({ "trick_name": "Cut Off", "idempotency_key": "k" });
    let doomed = victim.rider("ana");
    tokio::select! {
        _ = doomed.attempt("add_trick_to_list", &write) => panic!("the write was not cut off"),
        () = proxy.frozen() => drop(victim),
    }
    let retry = survivor.rider("ana").call_until_settled("add_trick_to_list", &write).await;
    assert_eq!([&retry["created"], &retry["replayed"]], [true, false]);
    // MongoDB's own limit would have freed the lock too, but only after a minute.
    eventually("the sweep to be counted", async || {
        survivor.metric("trickbook_swept_transactions_total").await.filter(|swept| *swept >= 1.0)
    })
    .await;
    app.commit_transaction().await.unwrap();
    assert_eq!(world.documents("tricks").await.len(), 2);
}
