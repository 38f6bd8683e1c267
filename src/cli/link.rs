//! `rider link`, `rider links` and `rider unlink`: the chats that act as a rider.

use anyhow::{Result, ensure};
use clap::{Args, Subcommand};

use super::{
    output::{minute_in_utc, print_table},
    parsers::rider_id,
    store::{StoreFlags, existing},
};
use crate::{
    credentials::links,
    domain::{RiderId, Scope, limits::LINK_CODE_LIFE},
    store::Store,
};

#[derive(Subcommand)]
pub enum LinkCommand {
    /// Print a one-time code that joins a chat to this rider
    Link {
        /// What the chat may do: read or write
        #[arg(long, default_value = "write")]
        scope: Scope,
        #[command(flatten)]
        account: AccountFlags,
    },
    /// List the chats that are linked to a rider
    Links(AccountFlags),
    /// End a chat's link to a rider
    Unlink {
        #[command(flatten)]
        account: AccountFlags,
        /// The chat, as `rider links` names it
        chat: String,
    },
}

#[derive(Args)]
pub struct AccountFlags {
    /// The rider's id
    #[arg(value_parser = rider_id)]
    id: RiderId,
    #[command(flatten)]
    store: StoreFlags,
}

impl LinkCommand {
    pub async fn run(self) -> Result<()> {
        let (Self::Link { account, .. } | Self::Links(account) | Self::Unlink { account, .. }) =
            &self;
        let store = existing(&account.store.location()?).await?;
        match &self {
            Self::Link { scope, .. } => print_code(&store, &account.id, *scope).await,
            Self::Links(_) => list(&store, &account.id).await,
            Self::Unlink { chat, .. } => end(&store, &account.id, chat).await,
        }
    }
}

/// Only the code goes to standard output, so that a script can capture it.
async fn print_code(store: &Store, account: &RiderId, scope: Scope) -> Result<()> {
    store.prepare().await?;
    let issued = links::issue_code(store, account, scope, None).await?;
    let minutes = LINK_CODE_LIFE.as_secs() / 60;
    println!("{}", issued.code);
    eprintln!("Within {minutes} minutes, send the bot /link and this code in a private chat.");
    Ok(())
}

async fn list(store: &Store, account: &RiderId) -> Result<()> {
    let mut rows = Vec::new();
    for link in links::to_account(store, account).await? {
        let Some(terms) = link.terms() else { continue };
        rows.push([
            link.id().to_owned(),
            terms.scope.as_str().to_owned(),
            minute_in_utc(link.linked_at()),
            terms.ends_at.map_or_else(|| "never".to_owned(), minute_in_utc),
        ]);
    }
    if rows.is_empty() {
        eprintln!("No chat is linked to rider {:?}.", account.as_str());
    } else {
        print_table(["CHAT", "SCOPE", "LINKED", "ENDS"], rows);
    }
    Ok(())
}

async fn end(store: &Store, account: &RiderId, chat: &str) -> Result<()> {
    let ended = links::end(store, chat, |terms| terms.account == *account).await?;
    ensure!(ended.is_some(), "{chat:?} is not linked to rider {:?}", account.as_str());
    println!("Ended the link of {chat:?}.");
    Ok(())
}
