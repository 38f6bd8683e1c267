//! Letting concurrent calls share their trips to the database.
//!
//! What a call costs MongoDB is mostly its number of commands, and what it costs SQLite is mostly
//! its commit. So calls that are already waiting share one query, or one transaction. Nothing waits
//! for a batch to fill, and nothing is cached.
//!
//! Sharing is only ever an attempt. Whenever it does not work out, for whatever reason, each call
//! runs again by itself. That is what keeps one call's failure or size from reaching another.

mod gate;
pub mod group_commit;
pub mod member;
pub mod shared_reads;

/// Counts a batch of `size` calls. `kind` is "read" or "write".
fn count_batch(kind: &'static str, size: usize) {
    metrics::counter!("trickbook_store_batches_total", "kind" => kind).increment(1);
    metrics::counter!("trickbook_store_batched_calls_total", "kind" => kind).increment(size as u64);
}
