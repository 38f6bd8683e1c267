//! `token issue`, `token list` and `token revoke`.

use std::time::Duration;

use anyhow::Result;
use clap::{Args, Subcommand};
use jiff::Timestamp;

use super::{
    confirm::Confirm,
    output::{minute_in_utc, print_table},
    parsers::rider_id,
    store::{StoreFlags, existing},
};
use crate::{
    credentials::{links, tokens},
    domain::{RiderId, Scope, text::counted},
    records::credentials::{NewToken, Token, TokenHolder},
    store::Store,
};

const SECONDS_PER_DAY: f64 = 86_400.0;
const MAX_DAYS: f64 = 36_500.0;
const MAX_SERVICE_NAME_CHARS: usize = 64;

#[derive(Subcommand)]
pub enum TokenCommand {
    /// Make a token for a rider or a bot, and print it. It cannot be shown again
    Issue(IssueCommand),
    /// List the tokens, by their ids
    List(StoreFlags),
    /// End a token, and the links that it made
    Revoke(RevokeCommand),
}

#[derive(Args)]
pub struct IssueCommand {
    #[command(flatten)]
    holder: HolderFlags,
    /// read or write
    #[arg(long, default_value = "write")]
    scope: Scope,
    /// Expire after this many days [default: never]
    #[arg(long, value_name = "N", value_parser = lifetime)]
    days: Option<Duration>,
    #[command(flatten)]
    store: StoreFlags,
}

#[derive(Args)]
#[group(required = true, multiple = false)]
struct HolderFlags {
    /// The rider whom the token signs in
    #[arg(value_parser = rider_id)]
    id: Option<RiderId>,
    /// Make a bot's token instead, which acts for its channel's riders
    #[arg(long, value_name = "NAME", value_parser = service_name)]
    service: Option<String>,
}

#[derive(Args)]
pub struct RevokeCommand {
    /// An id from `token list`, or the token itself
    #[arg(required_unless_present = "all")]
    token_id: Option<String>,
    /// End every token and every link
    #[arg(long, conflicts_with = "token_id")]
    all: bool,
    #[command(flatten)]
    confirm: Confirm,
    #[command(flatten)]
    store: StoreFlags,
}

impl TokenCommand {
    pub async fn run(self) -> Result<()> {
        match self {
            Self::Issue(issue) => issue.run().await,
            Self::List(store) => list(&existing(&store.location()?).await?).await,
            Self::Revoke(revoke) => revoke.run().await,
        }
    }
}

impl IssueCommand {
    /// Only the token goes to standard output, so that a script can capture it.
    async fn run(self) -> Result<()> {
        let store = self.store.connect().await?;
        store.prepare().await?;
        let holder = match self.holder.id {
            Some(rider) => TokenHolder::Rider(rider),
            None => TokenHolder::Service(self.holder.service.unwrap_or_default()),
        };
        let expires_at = self.days.map(|lifetime| Timestamp::now() + lifetime);
        let new = NewToken { holder, scope: self.scope, expires_at };
        let issued = tokens::issue(&store, &new).await?;

        println!("{}", issued.token);
        eprintln!(
            "Issued token {} for {} in the {}. It cannot be shown again.",
            issued.id,
            describe(&new.holder),
            store.describe(),
        );
        Ok(())
    }
}

async fn list(store: &Store) -> Result<()> {
    let tokens = tokens::list(store).await?;
    if tokens.is_empty() {
        eprintln!("There are no tokens in the {}.", store.describe());
        return Ok(());
    }
    print_table(["ID", "FOR", "SCOPE", "ISSUED", "EXPIRES"], tokens.iter().map(row_of));
    Ok(())
}

fn row_of(token: &Token) -> [String; 5] {
    let expiry = match token.expires_at() {
        None => "never".to_owned(),
        Some(time) if token.has_expired() => format!("expired {}", minute_in_utc(time)),
        Some(time) => minute_in_utc(time),
    };
    [
        token.id().to_owned(),
        token.holder().as_ref().map_or_else(|| "nobody".to_owned(), describe),
        token.scope().as_str().to_owned(),
        minute_in_utc(token.issued_at()),
        expiry,
    ]
}

impl RevokeCommand {
    async fn run(self) -> Result<()> {
        let store = existing(&self.store.location()?).await?;
        let mut revoked = Vec::from_iter(self.token_id);
        if self.all {
            let place = store.describe();
            self.confirm.ask(&format!("End every token and every link in the {place}?"))?;
            revoked.extend(tokens::list(&store).await?.iter().map(|token| token.id().to_owned()));
        }

        let mut ended_links = 0;
        for token_id in &revoked {
            ended_links += tokens::revoke(&store, token_id).await?;
        }
        if self.all {
            ended_links += links::end_all(&store).await?;
        }
        println!(
            "Revoked {} and ended {}. Every replica will know within 5 seconds.",
            counted(revoked.len(), "token"),
            counted(ended_links, "link"),
        );
        Ok(())
    }
}

fn describe(holder: &TokenHolder) -> String {
    match holder {
        TokenHolder::Rider(rider) => format!("rider {}", rider.as_str()),
        TokenHolder::Service(name) => format!("service {name}"),
    }
}

fn lifetime(text: &str) -> Result<Duration, String> {
    match text.parse::<f64>() {
        Ok(days) if days > 0.0 && days <= MAX_DAYS => {
            Ok(Duration::from_secs_f64(days * SECONDS_PER_DAY))
        }
        _ => Err(format!("it must be a number above 0, and at most {MAX_DAYS}")),
    }
}

fn service_name(text: &str) -> Result<String, String> {
    let fits = text.chars().count() <= MAX_SERVICE_NAME_CHARS && !text.contains(char::is_control);
    if text.trim().is_empty() || !fits {
        return Err(format!("it must be a name of up to {MAX_SERVICE_NAME_CHARS} characters"));
    }
    Ok(text.to_owned())
}
