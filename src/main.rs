//! trickbook-mcp. docs/architecture.md is the map.

mod catalog;
mod cli;
mod client;
#[cfg(feature = "companion")]
mod companion;
mod credentials;
mod domain;
mod embedding;
mod http;
mod import;
mod mcp;
mod records;
mod rider;
mod serving;
mod starter;
mod store;
mod telemetry;

use std::process::ExitCode;

use anyhow::Result;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let cli = cli::Cli::parse_or_exit();
    run(cli).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

fn run(cli: cli::Cli) -> Result<ExitCode> {
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(cli.run());
    // Tokio stops a task that is still running with a panic, which is no fault to report.
    std::panic::set_hook(Box::new(|_| {}));
    // Dropping the runtime would wait for a read of standard input, or for the model to load.
    runtime.shutdown_background();
    outcome
}
