//! `seed`: add what the store lacks of the starter catalogue, and with `--world` the open data on
//! the world's skateparks and ski areas.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use url::Url;

use super::{
    confirm::Confirm,
    parsers::web_address,
    plans::{get_ready_to_plan, make_plan, write_plan},
    store::StoreFlags,
};
use crate::{
    domain::text::counted,
    import::{
        Draft, ImportOptions,
        download::{download, is_from_today},
        kinds::{RecordReader, SpotReader},
        seed, tally,
        world::{SKATEPARKS, SKI_AREAS, WorldDataSet},
    },
    store::Store,
};

#[derive(Args)]
pub struct SeedCommand {
    /// Also download and import open data on the world's skateparks and ski areas
    #[arg(long)]
    world: bool,
    /// Another address for the skateparks, or a file
    #[arg(long, requires = "world", value_name = "URL_OR_FILE")]
    skateparks: Option<String>,
    /// Another address for the ski areas, or a file
    #[arg(long, requires = "world", value_name = "URL_OR_FILE")]
    ski_areas: Option<String>,
    /// With --world, bring back its spots that were withdrawn
    #[arg(long, requires = "world")]
    restore: bool,
    /// With --world, print the summary and write nothing to the store
    #[arg(long, requires = "world")]
    dry_run: bool,
    #[command(flatten)]
    confirm: Confirm,
    #[command(flatten)]
    store: StoreFlags,
}

/// A data set that has been fetched and read.
struct WorldDraft {
    title: &'static str,
    options: ImportOptions,
    draft: Draft<SpotReader>,
}

impl SeedCommand {
    pub async fn run(self) -> Result<()> {
        let store = self.store.connect().await?;
        if self.world { self.seed_world(&store).await } else { seed_starter(&store).await }
    }

    async fn seed_world(&self, store: &Store) -> Result<()> {
        // A store that cannot be used should not cost a download, and a bad file must write nothing.
        store.check().await?;
        let drafts = [
            self.read(&SKATEPARKS, self.skateparks.as_deref(), "--skateparks").await?,
            self.read(&SKI_AREAS, self.ski_areas.as_deref(), "--ski-areas").await?,
        ];
        get_ready_to_plan(store, self.dry_run).await?;

        let mut plans = Vec::new();
        let mut expected = Vec::new();
        for WorldDraft { title, options, draft } in drafts {
            let plan = make_plan(store, draft, &options).await?;
            print!("The {title}, from {}:\n{}\n", options.credit.unwrap_or_default(), plan.summary);
            expected.extend(plan.expected());
            plans.push(plan);
        }

        let destination = store.describe();
        let expected = tally(&expected, SpotReader::NOUN);
        if self.dry_run {
            println!(
                "Dry run, so nothing was written. In the {destination} there would be {expected}."
            );
            return Ok(());
        }
        if !store.is_sqlite() {
            self.confirm.ask(&format!(
                "In the {destination} there will be {expected}, and what it lacks of the starter \
                 catalogue. Go on?"
            ))?;
        }
        // The starter comes first, because a starter spot is not added beside a stored namesake.
        seed_starter(store).await?;
        for plan in plans {
            write_plan::<SpotReader>(store, plan).await?;
        }
        Ok(())
    }

    async fn read(
        &self,
        data_set: &WorldDataSet,
        location: Option<&str>,
        flag: &str,
    ) -> Result<WorldDraft> {
        let title = data_set.title;
        let location = location.unwrap_or(data_set.url);
        let read_file = |file: PathBuf| -> Result<WorldDraft> {
            let options = ImportOptions { restore: self.restore, ..data_set.import_options(file) };
            let draft = Draft::read(&options).with_context(|| {
                format!("cannot import the {title} ({flag} names another file)")
            })?;
            Ok(WorldDraft { title, options, draft })
        };
        let Ok(url) = web_address(location) else { return read_file(location.into()) };

        // A rationed download is kept, so that running again does not ask for it again.
        let scratch = tempfile::tempdir()?;
        let is_kept = data_set.is_rationed && location == data_set.url;
        let folder =
            if is_kept { self.store.folder()?.join("downloads") } else { scratch.path().into() };
        let file = folder.join(title.replace(' ', "-"));
        if !is_from_today(&file) {
            let advice = format!("try again, or give {flag} another address or a file");
            let downloaded = download_with_bar(&url, &file, title).await;
            downloaded.with_context(|| format!("cannot download the {title}; {advice}"))?;
        }
        let draft = read_file(file.clone());
        if draft.is_err() {
            // It may be a network's sign-in page, which must not be kept in place of the data.
            std::fs::remove_file(&file)?;
        }
        draft
    }
}

async fn download_with_bar(url: &Url, file: &Path, title: &'static str) -> Result<()> {
    let style =
        ProgressStyle::with_template("Downloading the {msg} {wide_bar} {bytes}/{total_bytes}")?;
    let bar = ProgressBar::no_length().with_style(style).with_message(title);
    let downloaded = download(url, file, |progress| {
        bar.set_length(progress.total_bytes.unwrap_or(progress.received_bytes));
        bar.set_position(progress.received_bytes);
    })
    .await;
    bar.finish_and_clear();
    downloaded
}

async fn seed_starter(store: &Store) -> Result<()> {
    store.prepare().await?;
    let added = seed::seed(store).await?;
    let tricks = counted(added.tricks, "trick");
    let spots = counted(added.spots, "spot");
    let films = counted(added.films, "film");
    println!("Added {tricks}, {spots} and {films} to the {}.", store.describe());
    Ok(())
}
