//! `withdraw`: hide what an import added to the catalogue, or bring it back.

use anyhow::{Context, Result};
use clap::Args;
use indicatif::ProgressBar;
use jiff::{Timestamp, civil::DateTime, tz::TimeZone};

use super::{
    confirm::Confirm,
    import::ImportKind,
    store::{StoreFlags, existing},
};
use crate::{
    domain::text::counted,
    import::{
        ImportSelection,
        kinds::{EventReader, FilmReader, KnowledgeReader, RecordReader, SpotReader, TrickReader},
    },
    records::catalog::{ExistingRecord, VisibilityChange, change_visibility},
};

#[derive(Args)]
pub struct WithdrawCommand {
    /// What to withdraw
    kind: ImportKind,
    /// The data set, as `import` was told [default: what was imported with no source]
    #[arg(long)]
    source: Option<String>,
    /// Only the records of this name
    #[arg(long)]
    name: Option<String>,
    /// Only the records first imported from this time on, such as 2031-07-31 or 2031-07-31T18:30, in UTC
    #[arg(long, value_parser = utc_time)]
    since: Option<Timestamp>,
    /// Bring the records back
    #[arg(long)]
    undo: bool,
    /// Count the records and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    confirm: Confirm,
    #[command(flatten)]
    store: StoreFlags,
}

impl WithdrawCommand {
    pub async fn run(self) -> Result<()> {
        match self.kind {
            ImportKind::Spots => self.withdraw::<SpotReader>().await,
            ImportKind::Tricks => self.withdraw::<TrickReader>().await,
            ImportKind::Events => self.withdraw::<EventReader>().await,
            ImportKind::Films => self.withdraw::<FilmReader>().await,
            ImportKind::Knowledge => self.withdraw::<KnowledgeReader>().await,
        }
    }

    async fn withdraw<R: RecordReader>(self) -> Result<()> {
        let (change, changed) = match self.undo {
            false => (VisibilityChange::Withdraw, "withdrawn"),
            true => (VisibilityChange::Restore, "brought back"),
        };
        let store = existing(&self.store.location()?).await?;
        let records = ExistingRecord::<R::Record>::load_all(&store).await?;
        let selection = ImportSelection {
            source: self.source.map(|source| source.trim().into()),
            name: self.name,
            since: self.since,
        };
        let ids = selection.ids_to_change(&records, change)?;

        let destination = store.describe();
        let expected = counted(ids.len(), R::NOUN);
        if self.dry_run {
            println!("Dry run. In the {destination} there would be {expected} {changed}.");
            return Ok(());
        }
        if !store.is_sqlite() && !ids.is_empty() {
            let question =
                format!("In the {destination} there will be {expected} {changed}. Go on?");
            self.confirm.ask(&question)?;
        }
        store.prepare().await?;

        let progress = ProgressBar::new(ids.len() as u64);
        let advance = |count| progress.inc(count as u64);
        let count = change_visibility::<R::Record>(&store, &ids, change, advance).await;
        progress.finish_and_clear();
        let count = count.context("it stopped part-way; run it again to finish")?;
        println!("{} {changed} in the {destination}.", counted(count, R::NOUN));
        if count > 0 && !self.undo {
            println!("The same command with --undo brings them back.");
        }
        Ok(())
    }
}

fn utc_time(text: &str) -> Result<Timestamp, jiff::Error> {
    text.parse().or_else(|_| TimeZone::UTC.to_timestamp(text.parse::<DateTime>()?))
}
