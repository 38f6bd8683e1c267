//! The Prometheus recorder. Until it is installed, recording a metric does nothing.

use std::time::Duration;

use anyhow::Result;
use metrics::{counter, describe_counter, describe_gauge, describe_histogram};
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};

const SECONDS: [f64; 13] =
    [0.000_25, 0.000_5, 0.001, 0.002_5, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 2.5, 5.0];

pub fn install() -> Result<PrometheusHandle> {
    let handle = PrometheusBuilder::new().set_buckets(&SECONDS)?.install_recorder()?;
    describe_counter!("trickbook_calls_total", "Tool calls, by outcome: ok or the error's code.");
    describe_counter!("trickbook_replays_total", "Writes answered from a receipt.");
    describe_counter!("trickbook_idempotency_conflicts_total", "Keys reused for a different call.");
    describe_counter!("trickbook_transaction_retries_total", "Transactions that were run again.");
    describe_counter!(
        "trickbook_swept_transactions_total",
        "Abandoned transactions that were ended."
    );
    describe_counter!(
        "trickbook_http_rejections_total",
        "Requests to /mcp answered with an HTTP error."
    );
    describe_histogram!("mcp_server_operation_duration_seconds", "Time to answer a call.");
    describe_histogram!("trickbook_store_duration_seconds", "Time of one store operation.");
    describe_gauge!("trickbook_calls_in_flight", "Calls being answered.");
    describe_gauge!(
        "trickbook_catalog_age_seconds",
        "Time since the store confirmed the catalogue."
    );
    describe_gauge!("trickbook_catalog_records", "Public records in memory.");
    describe_gauge!("trickbook_store_up", "1 if the store answered in the last 5 seconds.");
    describe_gauge!("trickbook_embedding_model_loaded", "1 if recall goes by meaning.");
    // A rate over a counter that first appears at 1 would miss that event.
    counter!("trickbook_transaction_retries_total").increment(0);
    counter!("trickbook_swept_transactions_total").increment(0);

    // Samples pile up until upkeep folds them into buckets, whether or not anyone scrapes.
    let upkeep = handle.clone();
    tokio::spawn(async move {
        loop {
            tokio::time::sleep(Duration::from_secs(2)).await;
            upkeep.run_upkeep();
        }
    });
    Ok(handle)
}
