//! `rider`: the commands that work on one rider's data, straight in the store.

use std::io::{Write, stdout};

use anyhow::Result;
use clap::{Args, Subcommand, ValueEnum};
use serde_json::{Map, Value};

use super::{
    confirm::Confirm,
    parsers::rider_id,
    rider_import::RiderImportCommand,
    service::CompanionFlag,
    store::{StoreFlags, existing},
};
use crate::{
    catalog::Snapshot,
    domain::{RiderId, text::counted},
    records::rider::account,
    store::Store,
};

#[derive(Subcommand)]
pub enum RiderDataCommand {
    /// Put a rider's own checklist on their lists
    Import(Box<RiderImportCommand>),
    /// Print all that is held on a rider as JSON, or their tricks as CSV
    Export {
        #[arg(long, default_value = "json")]
        format: ExportFormat,
        #[command(flatten)]
        companion: CompanionFlag,
        #[command(flatten)]
        rider: StoredRider,
    },
    /// Remove a rider's lists, saved spots, memory, receipts and threads, for good
    Erase {
        #[command(flatten)]
        confirm: Confirm,
        #[command(flatten)]
        rider: StoredRider,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ExportFormat {
    /// Everything
    Json,
    /// The tricks, for a spreadsheet. `rider import` reads it back
    Csv,
}

#[derive(Args)]
pub struct StoredRider {
    /// The rider's id
    #[arg(value_parser = rider_id)]
    id: RiderId,
    #[command(flatten)]
    store: StoreFlags,
    #[cfg(feature = "companion")]
    #[command(flatten)]
    thread_store: crate::companion::ThreadStoreFlags,
}

impl RiderDataCommand {
    pub async fn run(self) -> Result<()> {
        match self {
            Self::Import(import) => import.run().await,
            Self::Export { format: ExportFormat::Json, rider, .. } => rider.export_json().await,
            Self::Export { format: ExportFormat::Csv, companion, rider } => {
                rider.export_csv(&companion).await
            }
            Self::Erase { confirm, rider } => rider.erase(&confirm).await,
        }
    }
}

impl StoredRider {
    async fn open_store(&self) -> Result<Store> {
        existing(&self.store.location()?).await
    }

    #[cfg(feature = "companion")]
    async fn open_threads(&self) -> Result<crate::companion::ThreadArchive> {
        let thread_store = self.thread_store.in_folder(self.store.folder().ok());
        crate::companion::ThreadArchive::open(&thread_store).await
    }

    async fn export_json(&self) -> Result<()> {
        let store = self.open_store().await?;
        let mut export = Map::new();
        export.insert("rider".into(), self.id.as_str().into());
        export.extend(account::export(&store, &self.id).await?);
        #[cfg(feature = "companion")]
        if let Some(threads) = self.open_threads().await?.export(self.id.as_str()).await? {
            export.insert("companion_threads".into(), threads.into());
        }
        Ok(writeln!(stdout(), "{:#}", Value::from(export))?)
    }

    async fn export_csv(&self, companion: &CompanionFlag) -> Result<()> {
        let store = self.open_store().await?;
        let catalog = Snapshot::load(&store).await?;
        let rider = companion.open_rider(&store, self.id.clone(), catalog);
        let csv = rider.tricks_as_csv(usize::MAX).await?.unwrap_or_default();
        Ok(write!(stdout(), "{csv}")?)
    }

    async fn erase(&self, confirm: &Confirm) -> Result<()> {
        let store = self.open_store().await?;
        let id = self.id.as_str();
        let place = store.describe();
        confirm.ask(&format!("Erase rider {id:?} from the {place}? This cannot be undone."))?;

        let erased = account::erase(&store, &self.id).await?;
        let removed: Vec<_> =
            erased.removed.iter().map(|(name, count)| format!("{count} from {name}")).collect();
        if removed.is_empty() {
            println!("There was nothing to erase for rider {id:?} in the {place}.");
        } else {
            println!("Erased rider {id:?} from the {place}: {}.", removed.join(", "));
        }
        #[cfg(feature = "companion")]
        if let count @ 1.. = self.open_threads().await?.erase(id).await? {
            println!("Erased {} with the companion.", counted(count, "thread"));
        }
        for (noun, count) in erased.kept {
            println!("Left {}, which only the TrickBook app manages.", counted(count, noun));
        }
        Ok(())
    }
}
