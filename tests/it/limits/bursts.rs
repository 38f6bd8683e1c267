//! One rider's burst of heavy calls waits behind itself.

use futures_util::future::join_all;

use super::*;

on_both_stores!(a_burst_over_6000_tricks_stays_small_lets_others_in_and_yields_to_sigterm);

const BURST_CALLS: usize = 100;

/// The calls at the back of a queue run out of time, and on a busy machine most do.
fn assert_whole_or_out_of_time(outcome: Option<Result<Value, Value>>) {
    match outcome.expect("the connection failed") {
        Ok(progress) => assert_eq!(progress["totals"]["tricks"], 6_000),
        Err(error) => assert_eq!(error["code"], "unavailable"),
    }
}

async fn a_burst_over_6000_tricks_stays_small_lets_others_in_and_yields_to_sigterm(world: &World) {
    let mut server = world.server().await;
    let eager = server.rider("eager");
    for list in 0..60 {
        let names: Vec<_> = (0..100).map(|nth| format!("Trick {list} {nth}")).collect();
        eager
            .call_until_settled("create_tricklist", &json!({ "title": list, "tricks": names }))
            .await;
    }
    let start_burst = || {
        let eager = eager.clone();
        tokio::spawn(async move {
            let no_arguments = json!({});
            join_all((0..BURST_CALLS).map(|_| eager.attempt("get_progress", &no_arguments))).await
        })
    };
    let until_queued = async |server: &Server| {
        let in_flight = async || server.metric("trickbook_calls_in_flight").await;
        eventually("the burst", async || in_flight().await.filter(|calls| *calls > 0.0)).await;
    };

    let burst = start_burst();
    until_queued(&server).await;
    server.rider("calm").call_until_settled("create_tricklist", &json!({ "title": "Mine" })).await;
    burst.await.unwrap().into_iter().for_each(assert_whole_or_out_of_time);
    assert_memory_under(&server, 300, "the burst");

    let burst = start_burst();
    until_queued(&server).await;
    server.terminate();
    assert!(server.exit().await.success());
    burst.abort();
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn many_heavy_riders_at_once_share_one_budget_of_memory() {
    let Some(world) = World::mongodb().await else { return };
    let riders: Vec<_> = (0..12).map(|nth| format!("rider {nth}")).collect();
    for rider in &riders {
        let tricks =
            (0..6_000).map(|nth| doc! { "name": format!("T{nth}"), "checked": "Complete" });
        put_list(&world, rider, "From the app", tricks.collect()).await;
    }
    let server = world.server().await;

    let no_arguments = json!({});
    let clients: Vec<_> = riders.iter().map(|rider| server.rider(rider)).collect();
    let calls = clients.iter().cycle().take(3 * riders.len());
    let outcomes = join_all(calls.map(|rider| rider.attempt("get_progress", &no_arguments))).await;
    outcomes.into_iter().for_each(assert_whole_or_out_of_time);

    // The calls that ran out of time have given their part of the budget back.
    let progress = clients[0].call_until_settled("get_progress", &no_arguments).await;
    assert_eq!(progress["totals"]["landed"], 6_000);
    assert_memory_under(&server, 300, "all riders' calls");
    world.mongo.unwrap().1.drop().await.unwrap();
}
