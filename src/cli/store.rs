//! Which store to use.

use std::{fs::File, path::PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;

use crate::{
    records::open_store,
    store::{Location, Store, backup::SqliteFiles},
};

#[derive(Args)]
#[command(next_help_heading = "Store")]
pub struct StoreFlags {
    /// A MongoDB replica set or sharded cluster [default: a SQLite file]
    #[arg(long, env = "MONGODB_URI")]
    mongodb_uri: Option<String>,
    /// The TrickBook app's name for MONGODB_URI
    #[arg(long, env = "ATLAS_URI", hide = true)]
    atlas_uri: Option<String>,
    /// The MongoDB database
    #[arg(long, env = "MONGODB_DATABASE", default_value = "TrickList2", value_parser = database_name)]
    pub mongodb_database: String,
    /// The folder of the SQLite file [default: the user's data folder]
    #[arg(long, env = "MCP_DATA_DIR")]
    data_dir: Option<PathBuf>,
}

impl StoreFlags {
    pub fn location(&self) -> Result<Location> {
        let named = [("MONGODB_URI", &self.mongodb_uri), ("ATLAS_URI", &self.atlas_uri)];
        let Some((name, uri)) =
            named.into_iter().find_map(|(name, uri)| Some((name, uri.as_ref()?)))
        else {
            return self.sqlite();
        };
        // Most likely a secret that failed to load, and SQLite would quietly split riders' data.
        ensure!(
            !uri.trim().is_empty(),
            "{name} is set but empty; give it a URI, or unset it to use SQLite"
        );
        Ok(Location::Mongo { uri: uri.trim().to_owned(), database: self.mongodb_database.clone() })
    }

    pub fn folder(&self) -> Result<PathBuf> {
        let folder =
            self.data_dir.clone().or_else(|| Some(dirs::data_dir()?.join("trickbook-mcp")));
        folder.context("this user has no data folder; set MCP_DATA_DIR")
    }

    pub fn sqlite(&self) -> Result<Location> {
        Ok(Location::Sqlite { file: self.folder()?.join("trickbook.sqlite") })
    }

    /// The store and the companion's threads beside it. `None` on MongoDB.
    pub fn sqlite_files(&self) -> Result<Option<SqliteFiles>> {
        let Location::Sqlite { file } = self.location()? else { return Ok(None) };
        Ok(Some(SqliteFiles { attachment: file.with_file_name("companion.sqlite"), store: file }))
    }

    /// Until this is dropped, `restore` refuses to replace the store.
    pub fn lock_against_restore(&self) -> Result<Option<File>> {
        self.sqlite_files()?.map(|files| files.lock_for_serving()).transpose()
    }

    pub async fn connect(&self) -> Result<Store> {
        Ok(open_store(&self.location()?).await?)
    }
}

/// For a command that has no use for a new, empty store.
pub async fn existing(location: &Location) -> Result<Store> {
    let store = open_store(location).await?;
    store.check().await?;
    ensure!(store.exists()?, "there is no {}; check MCP_DATA_DIR", store.describe());
    Ok(store)
}

fn database_name(name: &str) -> Result<String, &'static str> {
    let fits = (1..64).contains(&name.len()) && !name.contains(['/', '\\', '.', ' ', '"', '$']);
    fits.then(|| name.to_owned())
        .ok_or("a database name has 1 to 63 characters, and none of /\\. \"$")
}
