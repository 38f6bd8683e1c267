//! The command line. Flags become typed settings, the parts are wired, and one command runs.

mod auth;
mod backup;
mod call;
mod confirm;
mod copy;
mod environment;
mod import;
mod link;
mod output;
mod parsers;
mod plans;
mod rider;
mod rider_import;
mod seed;
mod serve;
mod service;
mod signal;
mod stdio;
mod store;
mod token;
mod withdraw;

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use tracing::level_filters::LevelFilter;

use crate::{embedding, telemetry::logs};

/// An MCP service for riders' trick lists, spots, tricks and boardsport knowledge.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<CliCommand>,
    #[command(flatten)]
    serve: serve::ServeCommand,
}

#[derive(Subcommand)]
enum CliCommand {
    /// Serve MCP over HTTP (the default)
    Serve(Box<serve::ServeCommand>),
    /// Serve one rider over standard input and output
    Stdio(stdio::StdioCommand),
    /// Call a tool on a running server and print the result
    Call(call::CallCommand),
    /// Load a file of spots, tricks, events, films or knowledge into the catalogue
    Import(Box<import::ImportCommand>),
    /// Hide records that were imported, or bring them back
    Withdraw(withdraw::WithdrawCommand),
    /// Talk to the companion, in a terminal or one piped line at a time
    #[cfg(feature = "companion")]
    Chat {
        /// The rider
        #[arg(long, env = "MCP_DEV_USER_ID", default_value = "local", value_parser = parsers::rider_id)]
        user: crate::domain::RiderId,
        #[command(flatten)]
        chat: Box<crate::companion::ChatCommand>,
    },
    /// Run the companion as a Telegram bot
    #[cfg(feature = "companion")]
    Telegram(Box<crate::companion::TelegramCommand>),
    /// Run the companion on WhatsApp, behind a webhook
    #[cfg(feature = "companion")]
    Whatsapp(Box<crate::companion::WhatsAppCommand>),
    /// Run the companion on Bluesky, where it answers mentions and replies
    #[cfg(feature = "companion")]
    Bluesky(Box<crate::companion::BlueskyCommand>),
    /// Add what the store lacks of the starter catalogue, or of the world's spots
    Seed(seed::SeedCommand),
    /// Copy the SQLite store to MongoDB, and verify it
    Copy(copy::CopyCommand),
    /// Import, export or erase one rider's data, or link a chat to them
    #[command(subcommand)]
    Rider(RiderCommand),
    /// Issue, list and revoke the tokens that sign riders and bots in
    #[command(subcommand)]
    Token(token::TokenCommand),
    /// Copy the SQLite store and the companion's threads to one file, even while serving
    Backup(backup::BackupCommand),
    /// Put a backup in the place of the SQLite store and the companion's threads
    Restore(backup::RestoreCommand),
    /// Download the embedding model, for MCP_MODEL_DIR or ahead of the first run
    FetchModel {
        /// [default: the user's cache folder]
        folder: Option<PathBuf>,
    },
}

#[derive(Subcommand)]
enum RiderCommand {
    #[command(flatten)]
    Data(rider::RiderDataCommand),
    #[command(flatten)]
    Links(link::LinkCommand),
}

impl Cli {
    /// Reads the arguments and the environment. Prints help or an error and exits, as clap does.
    pub fn parse_or_exit() -> Self {
        let matches = environment::adjust_flags(Self::command()).get_matches();
        Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
    }

    pub async fn run(self) -> Result<ExitCode> {
        let command = self.command.unwrap_or(CliCommand::Serve(Box::new(self.serve)));
        logs::init(command.default_log_level())?;
        match command {
            CliCommand::Serve(serve) => serve.run().await?,
            CliCommand::Stdio(stdio) => stdio.run().await?,
            CliCommand::Call(call) => return call.run().await,
            CliCommand::Import(import) => import.run().await?,
            CliCommand::Withdraw(withdraw) => withdraw.run().await?,
            #[cfg(feature = "companion")]
            CliCommand::Chat { user, chat } => return chat.run(user.as_str()).await,
            #[cfg(feature = "companion")]
            CliCommand::Telegram(telegram) => telegram.run(signal::stop_signal()?).await?,
            #[cfg(feature = "companion")]
            CliCommand::Whatsapp(whatsapp) => whatsapp.run(signal::stop_signal()?).await?,
            #[cfg(feature = "companion")]
            CliCommand::Bluesky(bluesky) => bluesky.run(signal::stop_signal()?).await?,
            CliCommand::Seed(seed) => seed.run().await?,
            CliCommand::Copy(copy) => copy.run().await?,
            CliCommand::Rider(RiderCommand::Data(data)) => data.run().await?,
            CliCommand::Rider(RiderCommand::Links(links)) => links.run().await?,
            CliCommand::Token(token) => token.run().await?,
            CliCommand::Backup(backup) => backup.run().await?,
            CliCommand::Restore(restore) => restore.run().await?,
            CliCommand::FetchModel { folder } => fetch_model(folder).await?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl CliCommand {
    /// A command that runs for long says what it is doing. The others print their own result.
    fn default_log_level(&self) -> LevelFilter {
        match self {
            Self::Serve(_) | Self::Stdio(_) | Self::FetchModel { .. } => LevelFilter::INFO,
            #[cfg(feature = "companion")]
            Self::Telegram(_) | Self::Whatsapp(_) | Self::Bluesky(_) => LevelFilter::INFO,
            _ => LevelFilter::WARN,
        }
    }
}

async fn fetch_model(folder: Option<PathBuf>) -> Result<()> {
    let folder = match folder {
        Some(folder) => folder,
        None => embedding::shared_folder()?,
    };
    let model_folder = embedding::download(folder).await?;
    println!("{}", model_folder.display());
    Ok(())
}
