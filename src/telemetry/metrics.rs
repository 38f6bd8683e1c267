//! The Prometheus recorder. Until it is installed, recording a metric does nothing.

use std::time::Duration;

use anyhow::Result;
use metrics::{counter, describe_counter, describe_gauge, describe_histogram};
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};

use super::call::register_call_metrics;

const BUCKET_SECONDS: [f64; 13] =
    [0.000_25, 0.000_5, 0.001, 0.002_5, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 2.5, 5.0];
const UPKEEP_INTERVAL: Duration = Duration::from_secs(2);

pub fn install() -> Result<PrometheusHandle> {
    let recorder = PrometheusBuilder::new().set_buckets(&BUCKET_SECONDS)?.install_recorder()?;
    describe_metrics();
    start_counters_at_zero();
    tokio::spawn(run_upkeep_forever(recorder.clone()));
    Ok(recorder)
}

fn describe_metrics() {
    describe_counter!("trickbook_calls_total", "Tool calls, by outcome: ok or the error's code.");
    describe_counter!("trickbook_replays_total", "Writes answered from a receipt.");
    describe_counter!("trickbook_idempotency_conflicts_total", "Keys reused for a different call.");
    describe_counter!("trickbook_transaction_retries_total", "Transactions that were run again.");
    describe_counter!(
        "trickbook_store_batches_total",
        "Queries and transactions that calls shared."
    );
    describe_counter!("trickbook_store_batched_calls_total", "The calls that shared them.");
    describe_counter!(
        "trickbook_swept_transactions_total",
        "Abandoned transactions that were ended."
    );
    describe_counter!(
        "trickbook_http_rejections_total",
        "Requests to /mcp answered with an HTTP error."
    );
    describe_counter!("trickbook_refusals_total", "The same requests, by the reason for it.");
    describe_histogram!("mcp_server_operation_duration_seconds", "Time to answer a call.");
    describe_histogram!("trickbook_store_duration_seconds", "Time of one store operation.");
    describe_gauge!("trickbook_calls_in_flight", "Calls being answered.");
    describe_gauge!(
        "trickbook_catalog_age_seconds",
        "Time since the store confirmed the catalogue."
    );
    describe_gauge!("trickbook_catalog_records", "Public records in memory.");
    describe_gauge!("trickbook_store_up", "1 if the store has lately answered, and takes writes.");
    describe_gauge!("trickbook_embedding_model_loaded", "1 if recall goes by meaning.");
}

/// Prometheus takes a rate from two samples, so it would miss the event that makes a counter appear.
fn start_counters_at_zero() {
    counter!("trickbook_transaction_retries_total").increment(0);
    counter!("trickbook_swept_transactions_total").increment(0);
    for kind in ["read", "write"] {
        counter!("trickbook_store_batches_total", "kind" => kind).increment(0);
        counter!("trickbook_store_batched_calls_total", "kind" => kind).increment(0);
    }
}

/// As above, for the series that are labelled with one tool.
pub fn start_tool_at_zero(tool: &'static str, writes: bool) {
    register_call_metrics(tool);
    if writes {
        counter!("trickbook_replays_total", "tool" => tool).increment(0);
        counter!("trickbook_idempotency_conflicts_total", "tool" => tool).increment(0);
    }
}

/// A histogram's samples pile up until upkeep folds them into buckets, even if nobody scrapes.
async fn run_upkeep_forever(recorder: PrometheusHandle) {
    loop {
        tokio::time::sleep(UPKEEP_INTERVAL).await;
        recorder.run_upkeep();
    }
}
