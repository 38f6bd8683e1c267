//! Commands: flags become typed settings, the parts are wired, and one thing runs.

mod auth;
mod call;
mod confirm;
mod copy;
mod import;
mod rider;
mod serve;
mod service;
mod stdio;
mod store;

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;
use clap::{Parser, Subcommand, builder::BoolishValueParser};
use tracing::level_filters::LevelFilter;
use url::Url;

use crate::{domain::text::counted, embedding, import::seed, telemetry::logs};

/// An MCP service for riders' trick lists, spots, tricks and boardsport knowledge.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: serve::Serve,
}

#[derive(Subcommand)]
enum Command {
    /// Serve MCP over HTTP (the default)
    Serve(Box<serve::Serve>),
    /// Serve one rider over standard input and output
    Stdio(stdio::Stdio),
    /// Call a tool on a running server and print the result
    Call(call::Call),
    /// Load a file of spots, tricks, events, films or knowledge into the catalogue
    Import(Box<import::Import>),
    /// Talk to the companion, in a terminal or one piped line at a time
    #[cfg(feature = "companion")]
    Chat {
        /// The rider
        #[arg(long, env = "MCP_DEV_USER_ID", default_value = "local", value_parser = service::rider_id)]
        user: crate::domain::RiderId,
        #[command(flatten)]
        chat: Box<crate::companion::Chat>,
    },
    /// Run the companion as a Telegram bot
    #[cfg(feature = "companion")]
    Telegram(Box<crate::companion::Telegram>),
    /// Add what the store lacks of the starter catalogue
    Seed(store::StoreFlags),
    /// Copy the SQLite store to MongoDB, and verify it
    Copy(copy::Copy),
    /// Hand over or remove all that is held on one rider
    #[command(subcommand)]
    Rider(rider::Rider),
    /// Download the embedding model, for MCP_MODEL_DIR or ahead of the first run
    FetchModel {
        /// [default: the user's cache folder]
        folder: Option<PathBuf>,
    },
}

impl Cli {
    pub async fn run(self) -> Result<ExitCode> {
        let command = self.command.unwrap_or(Command::Serve(Box::new(self.serve)));
        let is_server =
            matches!(command, Command::Serve(_) | Command::Stdio(_) | Command::FetchModel { .. });
        #[cfg(feature = "companion")]
        let is_server = is_server || matches!(command, Command::Telegram(_));
        logs::init(if is_server { LevelFilter::INFO } else { LevelFilter::WARN })?;
        match command {
            Command::Serve(serve) => serve.run().await?,
            Command::Stdio(stdio) => stdio.run().await?,
            Command::Call(call) => return call.run().await,
            #[cfg(feature = "companion")]
            Command::Chat { user, chat } => return chat.run(user.as_str()).await,
            #[cfg(feature = "companion")]
            Command::Telegram(telegram) => telegram.run(service::stop_signal()?).await?,
            Command::Import(import) => import.run().await?,
            Command::Copy(copy) => copy.run().await?,
            Command::Rider(rider) => rider.run().await?,
            Command::Seed(flags) => {
                let store = flags.connect().await?;
                store.prepare().await?;
                let added = seed::seed(&store).await?;
                let [tricks, spots, films] =
                    [(added.tricks, "trick"), (added.spots, "spot"), (added.films, "film")]
                        .map(|(count, noun)| counted(count, noun));
                println!("Added {tricks}, {spots} and {films} to the {}.", store.describe());
            }
            Command::FetchModel { folder } => {
                let folder = folder.map_or_else(embedding::shared_folder, Ok)?;
                println!("{}", embedding::download(folder).await?.display());
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// A switch that also takes a value, as a variable must: `--read-only`, `MCP_READ_ONLY=1`.
fn switch(flag: clap::Arg) -> clap::Arg {
    let flag =
        if flag.get_default_values().is_empty() { flag.default_value("false") } else { flag };
    let flag = flag.action(clap::ArgAction::Set).value_parser(BoolishValueParser::new());
    flag.num_args(0..=1).default_missing_value("true").hide_possible_values(true)
}

/// Names each value after its variable, so that an error names both the flag and the variable.
pub fn command() -> clap::Command {
    fn name_values(command: clap::Command) -> clap::Command {
        let rename = |flag: clap::Arg| {
            let Some(variable) = flag.get_env().and_then(|it| it.to_str()).map(str::to_owned)
            else {
                return flag;
            };
            let is_switch = matches!(flag.get_action(), clap::ArgAction::SetTrue);
            let flag = if is_switch { switch(flag) } else { flag };
            flag.value_name(&*variable.leak()).hide_env(true)
        };
        command.mut_args(rename).mut_subcommands(name_values)
    }
    name_values(<Cli as clap::CommandFactory>::command())
}

fn web_address(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or("it must be an address that starts with http:// or https://")
}
