//! `import`: load a file into the catalogue.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use encoding_rs::Encoding;
use jiff::tz::TimeZone;

use super::{
    confirm::Confirm,
    plans::{get_ready_to_plan, make_plan, write_plan},
    store::StoreFlags,
};
use crate::{
    domain::{Sport, Vocabulary},
    import::{
        ColumnMapping, DateOrder, Draft, ImportOptions, RowFilter,
        kinds::{EventReader, FilmReader, KnowledgeReader, RecordReader, SpotReader, TrickReader},
        tally,
    },
};

#[derive(Clone, Copy, ValueEnum)]
pub enum ImportKind {
    Spots,
    Tricks,
    Events,
    Films,
    Knowledge,
}

#[derive(Args)]
pub struct ImportCommand {
    /// What the file holds
    kind: ImportKind,
    /// CSV, TSV, a spreadsheet, JSON, JSON Lines, GeoJSON, Overpass JSON, GPX, KML, KMZ or iCalendar
    file: PathBuf,
    /// The sport of rows that name none. Spots, events and films can have several
    #[arg(long, value_delimiter = ',', value_parser = Sport::choose)]
    sport: Vec<Sport>,
    /// Read a field from this column, or with FIELD= from none. Can be repeated
    #[arg(long, value_name = "FIELD=COLUMN", value_parser = column_mapping)]
    map: Vec<ColumnMapping>,
    /// Take only rows with this value in a column. Can be repeated
    #[arg(long = "where", value_name = "FIELD=VALUE", value_parser = row_filter)]
    filters: Vec<RowFilter>,
    /// The sheet of a workbook that has several
    #[arg(long)]
    sheet: Option<String>,
    /// The first row is a record. Name columns by number, as in --map name=1
    #[arg(long)]
    no_header: bool,
    /// The attribution that results will carry
    #[arg(long, value_parser = non_blank)]
    credit: Option<String>,
    /// A name for the data set, so that a newer edition updates this one
    #[arg(long, value_parser = non_blank)]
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
    /// Publish tricks to every rider, though the file looks like one rider's checklist
    #[arg(long)]
    public: bool,
    /// Bring back the file's records that were withdrawn
    #[arg(long)]
    restore: bool,
    /// Print the summary and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    confirm: Confirm,
    #[command(flatten)]
    store: StoreFlags,
}

impl ImportCommand {
    pub async fn run(self) -> Result<()> {
        match self.kind {
            ImportKind::Spots => self.import::<SpotReader>().await,
            ImportKind::Tricks => self.import::<TrickReader>().await,
            ImportKind::Events => self.import::<EventReader>().await,
            ImportKind::Films => self.import::<FilmReader>().await,
            ImportKind::Knowledge => self.import::<KnowledgeReader>().await,
        }
    }

    fn options(&self) -> ImportOptions {
        ImportOptions {
            encoding: self.encoding,
            sheet: self.sheet.clone(),
            has_header_row: !self.no_header,
            sports: self.sport.clone(),
            mappings: self.map.clone(),
            filters: self.filters.clone(),
            source: self.source.clone(),
            credit: self.credit.clone(),
            is_public: self.public,
            date_order: self.date_order,
            timezone: self.timezone.clone(),
            restore: self.restore,
            ..ImportOptions::for_file(self.file.clone())
        }
    }

    async fn import<R: RecordReader>(self) -> Result<()> {
        // The whole file is checked first, so that a bad one does not even create a store.
        let options = self.options();
        let draft = Draft::<R>::read(&options)
            .with_context(|| format!("cannot import {}", options.file.display()))?;

        let store = self.store.connect().await?;
        get_ready_to_plan(&store, self.dry_run).await?;
        let plan = make_plan(&store, draft, &options).await?;
        print!("{}", plan.summary);

        let destination = store.describe();
        let expected = tally(&plan.expected(), R::NOUN);
        if self.dry_run {
            println!(
                "Dry run, so nothing was written. In the {destination} there would be {expected}."
            );
            return Ok(());
        }
        if !store.is_sqlite() && plan.writes() > 0 {
            self.confirm.ask(&format!("In the {destination} there will be {expected}. Go on?"))?;
            store.prepare().await?;
        }
        write_plan::<R>(&store, plan).await
    }
}

pub fn column_mapping(text: &str) -> Result<ColumnMapping, &'static str> {
    let (field, column) = split_at_equals(text)?;
    Ok(ColumnMapping { field, column: Some(column).filter(|column| !column.is_empty()) })
}

fn row_filter(text: &str) -> Result<RowFilter, &'static str> {
    let (column, value) = split_at_equals(text)?;
    Ok(RowFilter { column, value })
}

fn split_at_equals(text: &str) -> Result<(String, String), &'static str> {
    let (left, right) = text.split_once('=').ok_or("it needs an = between its two parts")?;
    Ok((left.trim().into(), right.trim().into()))
}

fn non_blank(text: &str) -> Result<String, &'static str> {
    match text.trim() {
        "" => Err("it must not be blank"),
        text => Ok(text.to_owned()),
    }
}

pub fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label(label.as_bytes()).ok_or("it must be an encoding such as windows-1252")
}
