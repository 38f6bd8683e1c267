//! `copy`: move the SQLite store's content to MongoDB.

use anyhow::{Context, Result, ensure};
use clap::Args;

use super::store::{StoreFlags, existing};
use crate::{
    domain::text::counted,
    import::copy::copy,
    store::{Location, Store},
};

#[derive(Args)]
pub struct Copy {
    /// The MongoDB to copy to. MONGODB_DATABASE names the database
    #[arg(long, value_name = "MONGODB_URI")]
    to: String,
    /// Where a document differs, replace MongoDB's with SQLite's
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    store: StoreFlags,
}

impl Copy {
    pub async fn run(self) -> Result<()> {
        let from = existing(&self.store.sqlite()?).await?;
        let database = self.store.mongodb_database;
        let to = Store::at(&Location::Mongo { uri: self.to, database }).await?;
        to.prepare().await?;
        let report = copy(&from, &to, self.overwrite).await;
        let report = report.context("the copy stopped part-way; run it again to finish")?;
        for it in report.iter().filter(|it| it.verified + it.different.len() > 0) {
            println!("{}: {} written, {} verified", it.collection.name(), it.written, it.verified);
            it.different.iter().take(20).for_each(|id| println!("  {id:?} differs"));
        }
        let different: usize = report.iter().map(|it| it.different.len()).sum();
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
