//! Logs go to standard error: for people on a terminal, and as JSON anywhere else.

use std::io::{IsTerminal, stderr};

use anyhow::{Context, Result};
use tracing_subscriber::{
    Layer,
    filter::{LevelFilter, Targets},
    fmt,
    layer::SubscriberExt,
    util::SubscriberInitExt,
};

/// `RUST_LOG` sets our own level only. Libraries stay silent, because rmcp logs whole requests.
pub fn init(default: LevelFilter) -> Result<()> {
    let ours = env!("CARGO_CRATE_NAME");
    let asked = std::env::var("RUST_LOG").ok().filter(|asked| !asked.is_empty());
    let asked: Targets = asked
        .map(|it| it.parse())
        .transpose()
        .context("RUST_LOG is malformed")?
        .unwrap_or_default();
    let for_us = asked.iter().find(|(target, _)| *target == ours).map(|(_, level)| level);
    let level = for_us.or(asked.default_level()).unwrap_or(default);

    // With its reader gone, reporting a failed write to the same stream would panic.
    let lines = fmt::layer().with_writer(stderr).with_target(false).log_internal_errors(false);
    let lines = if stderr().is_terminal() {
        lines.boxed()
    } else {
        lines.json().flatten_event(true).with_current_span(false).with_span_list(false).boxed()
    };
    tracing_subscriber::registry()
        .with(lines)
        .with(Targets::new().with_target(ours, level))
        .try_init()?;

    // A panic's message may quote the text that caused it.
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!(at = panic.location().map(ToString::to_string), "panic");
    }));
    Ok(())
}

pub fn new_request_id() -> String {
    format!("{:016x}", fastrand::u64(..))
}
