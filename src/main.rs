//! trickbook-mcp. docs/architecture.md is the map.

mod catalog;
mod cli;
mod client;
#[cfg(feature = "companion")]
mod companion;
mod domain;
mod embedding;
mod http;
mod import;
mod mcp;
mod rider;
mod starter;
mod store;
mod telemetry;

use std::process::ExitCode;

use clap::FromArgMatches;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let cli = cli::Cli::from_arg_matches(&cli::command().get_matches())
        .unwrap_or_else(|error| error.exit());
    let outcome = tokio::runtime::Runtime::new().map_err(Into::into).and_then(|runtime| {
        let outcome = runtime.block_on(cli.run());
        // Dropping it would wait for a read of standard input, or for the model to load.
        runtime.shutdown_background();
        outcome
    });
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}
