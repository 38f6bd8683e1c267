//! `copy`: move the SQLite store's content to MongoDB.

use anyhow::{Context, Result, ensure};
use clap::Args;

use super::store::{StoreFlags, existing};
use crate::{
    domain::text::counted,
    records::{
        copy::{CopiedCollection, copy},
        open_store,
    },
    store::Location,
};

const MAX_IDS_SHOWN: usize = 20;

#[derive(Args)]
pub struct CopyCommand {
    /// The MongoDB to copy to. MONGODB_DATABASE names the database
    #[arg(long, value_name = "MONGODB_URI")]
    to: String,
    /// Where a document differs, replace MongoDB's with SQLite's
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    store: StoreFlags,
}

impl CopyCommand {
    pub async fn run(self) -> Result<()> {
        let from = existing(&self.store.sqlite()?).await?;
        // Its documents must be in the format that MongoDB will be marked with.
        from.prepare().await?;
        let database = self.store.mongodb_database;
        let to = open_store(&Location::Mongo { uri: self.to, database }).await?;
        to.prepare().await?;
        let report = copy(&from, &to, self.overwrite).await;
        let report = report.context("the copy stopped part-way; run it again to finish")?;
        let mut different = 0;
        for CopiedCollection { collection, written, verified, different: ids } in report {
            if verified + ids.len() > 0 {
                println!("{}: {written} written, {verified} verified", collection.name());
            }
            for id in ids.iter().take(MAX_IDS_SHOWN) {
                println!("  {id:?} differs");
            }
            different += ids.len();
        }
        ensure!(
            different == 0,
            "the stores differ in {}, which MongoDB keeps as it had them; the rest was copied. \
             If SQLite's are the right ones, stop whatever writes to it and add --overwrite",
            counted(different, "document")
        );
        println!("Copied the {} to the {}, and verified it.", from.describe(), to.describe());
        Ok(())
    }
}
