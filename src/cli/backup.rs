//! `backup` and `restore`, for the SQLite store and the companion's threads beside it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;

use super::{
    confirm::Confirm,
    store::{StoreFlags, existing},
};
use crate::{
    domain::text::counted,
    records::{
        credentials::{RestoredCredentials, remove_ended_credentials},
        open_store,
    },
    store::{
        Location, Store,
        backup::{ReplacedFiles, SqliteFiles, UnpackedBackup},
    },
};

#[derive(Args)]
pub struct BackupCommand {
    /// The file to make
    file: PathBuf,
    #[command(flatten)]
    store: StoreFlags,
}

#[derive(Args)]
pub struct RestoreCommand {
    /// A file that `backup` made
    file: PathBuf,
    /// Keep the backup's tokens and links even where this folder cannot show that they were not
    /// revoked since, as on a new machine
    #[arg(long)]
    keep_tokens: bool,
    #[command(flatten)]
    confirm: Confirm,
    #[command(flatten)]
    store: StoreFlags,
}

impl BackupCommand {
    pub async fn run(self) -> Result<()> {
        let files = sqlite_files(&self.store)?;
        let store = existing(&self.store.sqlite()?).await?;
        let has_threads = files.back_up(&self.file).context("no backup was made")?;
        let threads = if has_threads { ", and the companion's threads," } else { "" };
        println!("Backed up the {}{threads} to {}.", store.describe(), self.file.display());
        Ok(())
    }
}

impl RestoreCommand {
    pub async fn run(self) -> Result<()> {
        let files = sqlite_files(&self.store)?;
        // This handle opens no connection, so the file may be damaged or gone.
        let store = open_store(&self.store.sqlite()?).await?;
        let place = store.describe();
        self.confirm.ask(&format!("Replace the {place} with {}?", self.file.display()))?;

        let _lock = files.lock_for_restoring()?;
        let unpacked = unpack(&files, &self.file, &store).await.context("nothing was changed")?;
        let has_threads = unpacked.has_attachment();
        let credentials = remove_ended_credentials(&unpacked, &store, self.keep_tokens)?;
        let replaced = files.replace_with(unpacked)?;

        let threads = if has_threads { ", and the companion's threads," } else { "" };
        println!("Restored the {place}{threads} from {}.", self.file.display());
        if !has_threads && files.attachment.exists() {
            println!("The backup has no threads, so the companion's are as they were.");
        }
        report_replaced(&replaced);
        report_credentials(&credentials);
        Ok(())
    }
}

fn sqlite_files(flags: &StoreFlags) -> Result<SqliteFiles> {
    match flags.sqlite_files()? {
        Some(files) => Ok(files),
        None => bail!(
            "this is for SQLite, and MONGODB_URI names a MongoDB store; docs/backup.md has the \
             steps for that, with mongodump and mongorestore"
        ),
    }
}

async fn unpack(files: &SqliteFiles, backup: &Path, store: &Store) -> Result<UnpackedBackup> {
    let unpacked = files.unpack(backup)?;
    let name = backup.display();
    ensure!(unpacked.is_backup_of(store)?, "{name} is not a backup of a TrickBook store");
    let restored = open_store(&Location::Sqlite { file: unpacked.store_file().into() }).await?;
    restored.check().await.with_context(|| format!("this release cannot use {name}"))?;
    Ok(unpacked)
}

fn report_replaced(replaced: &ReplacedFiles) {
    match replaced {
        ReplacedFiles::Nothing => {}
        ReplacedFiles::Backup(file) => {
            println!("What it replaced is kept as the backup {}.", file.display());
        }
        ReplacedFiles::Renamed(files) => {
            println!("No backup could be made of what it replaced, which is kept as:");
            for file in files {
                println!("  {}", file.display());
            }
        }
    }
}

fn report_credentials(credentials: &RestoredCredentials) {
    let RestoredCredentials { kept, ended, unknown } = *credentials;
    if kept + ended > 0 {
        println!("Of its tokens and links, {kept} still work, and {ended} had ended and stay so.");
    }
    if unknown > 0 {
        println!(
            "Left out {}, as this folder cannot show which tokens and links were revoked after \
             the backup. Issue new ones, or if none was, restore again with --keep-tokens.",
            counted(unknown, "credential"),
        );
    }
}
