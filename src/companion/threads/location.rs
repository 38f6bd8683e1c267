//! Which store holds the threads, and opening it.

use std::{fs, path::PathBuf, time::Duration};

use anyhow::{Context, Result, anyhow, bail, ensure};
use backon::{ConstantBuilder, Retryable};
use clap::Args;
use sha2::{Digest, Sha256};

use super::{SCHEMA, migration::MIGRATIONS};
use crate::{
    domain::{Code, Failure},
    store::{Location, Store},
};

const FILE_NAME: &str = "companion.sqlite";
const DEFAULT_DATABASE: &str = "trickbook_companion";
/// Long enough for a database that starts beside us, or for an election.
const WAIT_FOR_STORE: ConstantBuilder =
    ConstantBuilder::new().with_delay(Duration::from_secs(1)).with_max_times(4);

#[derive(Args, Clone)]
pub struct ThreadStoreFlags {
    /// A MongoDB replica set for the companion's threads [default: a SQLite file]
    #[arg(long, env = "COMPANION_MONGODB_URI")]
    companion_mongodb_uri: Option<String>,
    /// The command's own flag for MCP_DATA_DIR fills this in.
    #[arg(skip)]
    folder: Option<PathBuf>,
}

impl ThreadStoreFlags {
    pub fn in_folder(&self, folder: Option<PathBuf>) -> Self {
        Self { folder, ..self.clone() }
    }

    /// The database is the one in the URI's path, if it names one.
    pub(super) fn mongodb(&self) -> Result<Option<Location>> {
        let Some(uri) = self.companion_mongodb_uri.as_deref().map(str::trim) else {
            return Ok(None);
        };
        // Most likely a secret failed to load, and SQLite would quietly split the threads.
        ensure!(
            !uri.is_empty(),
            "COMPANION_MONGODB_URI is set but empty; give it a URI, or unset it to use SQLite"
        );
        let address = uri.split('?').next().unwrap_or_default();
        let path = address.splitn(4, '/').nth(3);
        let database =
            path.filter(|name| !["", "admin"].contains(name)).unwrap_or(DEFAULT_DATABASE);
        Ok(Some(Location::Mongo { uri: uri.to_owned(), database: database.to_owned() }))
    }

    pub(super) fn sqlite(&self) -> Result<Location> {
        Ok(Location::Sqlite { file: self.folder()?.join(FILE_NAME) })
    }

    pub(super) fn has_sqlite_file(&self) -> bool {
        self.folder().is_ok_and(|folder| folder.join(FILE_NAME).exists())
    }

    /// Fails if another process on this machine serves the same threads from the file.
    pub(super) fn lock_file(&self, scope: &str) -> Result<fs::File> {
        let folder = self.folder()?;
        let cannot_use = || format!("cannot use {}; see MCP_DATA_DIR", folder.display());
        let mut folder_options = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder_options, 0o700);
        folder_options.recursive(true).create(folder).with_context(cannot_use)?;

        let digest = data_encoding::HEXLOWER.encode(&Sha256::digest(scope));
        let path = folder.join(format!("companion-{digest:.16}.lock"));
        let file = fs::File::options().create(true).append(true).open(path);
        let file = file.with_context(cannot_use)?;
        match file.try_lock() {
            Err(fs::TryLockError::WouldBlock) => bail!("{scope} is open in another process"),
            locked => locked.with_context(cannot_use)?,
        }
        Ok(file)
    }

    fn folder(&self) -> Result<&PathBuf> {
        self.folder.as_ref().context("this user has no data folder; set MCP_DATA_DIR")
    }
}

/// Opens the store, and brings it to this build's format.
pub(super) async fn connect(location: &Location) -> Result<Store> {
    let store = Store::open(location, &SCHEMA, MIGRATIONS).await.map_err(cannot_open)?;
    let is_transient = |failure: &Failure| failure.code == Code::Unavailable;
    let prepare = || store.prepare();
    prepare.retry(WAIT_FOR_STORE).when(is_transient).await.map_err(cannot_open)?;
    Ok(store)
}

/// The store's messages name the service's setting, where ours is the one to check.
fn cannot_open(failure: Failure) -> anyhow::Error {
    let cause = failure.to_string().replace("MONGODB_URI", "COMPANION_MONGODB_URI");
    anyhow!("cannot open the companion's threads: {cause}")
}
