//! `rider export` and `rider erase`.

use std::io::{Write, stdout};

use anyhow::Result;
use bson::{Bson, doc};
use clap::{Args, Subcommand};

use super::{
    confirm::Confirm,
    service::rider_id,
    store::{StoreFlags, existing},
};
use crate::{
    domain::{RiderId, text::counted},
    rider::account,
    store::Store,
};

#[derive(Subcommand)]
pub enum Rider {
    /// Print all that is held on a rider, as JSON
    Export(Who),
    /// Remove a rider's lists, saved spots, memory, receipts and threads, for good
    Erase {
        #[command(flatten)]
        confirm: Confirm,
        #[command(flatten)]
        who: Who,
    },
}

#[derive(Args)]
pub struct Who {
    /// The rider's id
    #[arg(value_parser = rider_id)]
    id: RiderId,
    #[command(flatten)]
    store: StoreFlags,
}

impl Rider {
    pub async fn run(self) -> Result<()> {
        let (Self::Export(who) | Self::Erase { who, .. }) = &self;
        let store = existing(&who.store.location()?).await?;
        match &self {
            Self::Export(_) => export(&store, who).await,
            Self::Erase { confirm, .. } => erase(&store, who, confirm).await,
        }
    }
}

#[cfg(feature = "companion")]
fn threads(who: &Who) -> Result<Option<crate::companion::Archive>> {
    who.store.folder().map_or(Ok(None), |folder| crate::companion::Archive::open(&folder))
}

async fn export(store: &Store, who: &Who) -> Result<()> {
    let rider = &who.id;
    let mut export = doc! { "rider": rider.as_str() };
    for (collection, documents) in account::export(store, rider).await? {
        export.insert(collection.name(), documents);
    }
    #[cfg(feature = "companion")]
    if let Some(threads) = threads(who)? {
        export.insert(
            "companion_threads",
            bson::serialize_to_bson(&threads.export(rider.as_str())?)?,
        );
    }
    Ok(writeln!(stdout(), "{:#}", Bson::from(export).into_relaxed_extjson())?)
}

async fn erase(store: &Store, who: &Who, confirm: &Confirm) -> Result<()> {
    let rider = &who.id;
    let (id, place) = (rider.as_str(), store.describe());
    confirm.ask(&format!("Erase rider {id:?} from the {place}? This cannot be undone."))?;
    let erased = account::erase(store, rider).await?;
    let removed = erased.removed.iter().filter(|(_, documents)| !documents.is_empty());
    let removed: Vec<_> =
        removed.map(|(from, it)| format!("{} from {}", it.len(), from.name())).collect();
    if removed.is_empty() {
        println!("There was nothing to erase for rider {id:?} in the {place}.");
    } else {
        println!("Erased rider {id:?} from the {place}: {}.", removed.join(", "));
    }
    #[cfg(feature = "companion")]
    if let Some(count @ 1..) = threads(who)?.map(|threads| threads.erase(id)).transpose()? {
        println!("Erased {} with the companion.", counted(count, "thread"));
    }
    if erased.named_spot_lists > 0 {
        let lists = counted(erased.named_spot_lists, "named spot list");
        println!("Left {lists}, which only the TrickBook app manages.");
    }
    Ok(())
}
