//! `import`: load a file into the catalogue.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use encoding_rs::Encoding;
use indicatif::ProgressBar;
use jiff::tz::TimeZone;

use super::{confirm::Confirm, store::StoreFlags};
use crate::{
    domain::{Sport, Vocabulary},
    import::{
        DateOrder, Draft, Options, Plan,
        kinds::{self, Kind},
        seed, tally,
    },
    store::shapes::Shape,
};

#[derive(Clone, Copy, ValueEnum)]
enum What {
    Spots,
    Tricks,
    Events,
    Films,
    Knowledge,
}

#[derive(Args)]
pub struct Import {
    /// What the file holds
    kind: What,
    /// CSV, TSV, JSON, JSON Lines, GeoJSON, GPX or KML
    file: PathBuf,
    /// The sport of rows that name none. Spots, events and films can have several
    #[arg(long, value_delimiter = ',', value_parser = Sport::choose)]
    sport: Vec<Sport>,
    /// Read a field from this column, or with FIELD= from none. Can be repeated
    #[arg(long, value_name = "FIELD=COLUMN", value_parser = pair)]
    map: Vec<(String, String)>,
    /// Take only rows with this value in a column. Can be repeated
    #[arg(long = "where", value_name = "FIELD=VALUE", value_parser = pair)]
    filters: Vec<(String, String)>,
    /// The attribution that results will carry
    #[arg(long, value_parser = text)]
    credit: Option<String>,
    /// A name for the data set, so that a newer edition updates this one
    #[arg(long, value_parser = text)]
    source: Option<String>,
    /// Such as windows-1252 or shift_jis. A byte-order mark overrides it
    #[arg(long, default_value = "utf-8", value_parser = encoding)]
    encoding: &'static Encoding,
    /// How to read a date such as 04/07/2031, if the file does not show it
    #[arg(long)]
    date_order: Option<DateOrder>,
    /// The time zone of events that name none, such as Europe/Oslo [default: UTC]
    #[arg(long, value_parser = TimeZone::get)]
    timezone: Option<TimeZone>,
    /// Print the summary and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    confirm: Confirm,
    #[command(flatten)]
    store: StoreFlags,
}

impl Import {
    pub async fn run(self) -> Result<()> {
        match self.kind {
            What::Spots => self.load::<kinds::Spots>().await,
            What::Tricks => self.load::<kinds::Tricks>().await,
            What::Events => self.load::<kinds::Events>().await,
            What::Films => self.load::<kinds::Films>().await,
            What::Knowledge => self.load::<kinds::Entries>().await,
        }
    }

    async fn load<K: Kind>(self) -> Result<()> {
        let Self {
            file,
            encoding,
            sport: sports,
            map,
            filters,
            source,
            credit,
            date_order,
            timezone,
            ..
        } = self;
        let options =
            Options { file, encoding, sports, map, filters, source, credit, date_order, timezone };
        let draft = Draft::<K>::read(&options);
        let draft = draft.with_context(|| format!("cannot import {}", options.file.display()))?;

        let (store, collection) = (self.store.connect().await?, K::Record::COLLECTION);
        store.check().await?;
        if store.is_sqlite() && !self.dry_run {
            store.prepare().await?;
            seed::if_new(&store).await?;
        }
        let stored = match store.exists()? {
            true => store.documents(collection).await?,
            false => seed::documents(collection)?,
        };
        let plan = Plan::new(draft, stored, &options);
        print!("{}", plan.summary);
        let expected = tally(&plan.expected(), K::NOUN);
        if self.dry_run {
            println!(
                "Dry run, so nothing was written. In the {} there would be {expected}.",
                store.describe()
            );
            return Ok(());
        }
        if !store.is_sqlite() && plan.writes() > 0 {
            self.confirm
                .ask(&format!("In the {} there will be {expected}. Go on?", store.describe()))?;
            store.prepare().await?;
        }
        let bar = ProgressBar::new(plan.writes() as u64);
        let written = plan.write(&store, |count| bar.inc(count as u64)).await;
        bar.finish_and_clear();
        let outcomes = written.context("the import stopped part-way; run it again to finish")?;
        println!("{} in the {}.", tally(&outcomes, K::NOUN), store.describe());
        Ok(())
    }
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    let (left, right) = text.split_once('=').ok_or("it needs an = between its two parts")?;
    Ok((left.trim().into(), right.trim().into()))
}

fn text(text: &str) -> Result<String, &'static str> {
    Some(text.trim().to_owned()).filter(|it| !it.is_empty()).ok_or("it must not be blank")
}

fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label(label.as_bytes()).ok_or("it must be an encoding such as windows-1252")
}
