//! Logs. They go to standard error: as text on a terminal, and as JSON anywhere else.

use std::io::{IsTerminal, stderr};

use anyhow::{Context, Result};
use tracing_subscriber::{
    Layer,
    filter::{LevelFilter, Targets},
    fmt,
    layer::SubscriberExt,
    util::SubscriberInitExt,
};

const OUR_TARGET: &str = env!("CARGO_CRATE_NAME");

/// `RUST_LOG` sets our own level only. Libraries stay silent, because rmcp logs whole requests.
pub fn init(default_level: LevelFilter) -> Result<()> {
    let level = level_from_environment()?.unwrap_or(default_level);
    let filter = Targets::new().with_target(OUR_TARGET, level);

    // If nobody reads standard error any more, reporting a failed write there would panic.
    let layer = fmt::layer().with_writer(stderr).with_target(false).log_internal_errors(false);
    let layer = if stderr().is_terminal() {
        layer.boxed()
    } else {
        layer.json().flatten_event(true).with_current_span(false).with_span_list(false).boxed()
    };
    tracing_subscriber::registry().with(layer).with(filter).try_init()?;

    // A panic's message may quote a rider's text, so only its place in the code is logged.
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!(at = panic.location().map(ToString::to_string), "panic");
    }));
    Ok(())
}

/// The level that `RUST_LOG` gives this crate by name, or else the one that it gives everything.
fn level_from_environment() -> Result<Option<LevelFilter>> {
    let setting = std::env::var("RUST_LOG").unwrap_or_default();
    if setting.is_empty() {
        return Ok(None);
    }
    let targets: Targets = setting.parse().context("RUST_LOG is malformed")?;
    for (target, level) in &targets {
        if target == OUR_TARGET {
            return Ok(Some(level));
        }
    }
    Ok(targets.default_level())
}

pub fn new_request_id() -> String {
    format!("{:016x}", fastrand::u64(..))
}
