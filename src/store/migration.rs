//! Bringing a database from whatever format it has to this build's.
//!
//! The format version is raised only after a migration has finished. There is no leader: each
//! process that starts runs what is pending, so one that is killed holds nobody up.

use futures_util::future::BoxFuture;

use super::{Backend, Store};
use crate::domain::{Failure, Result};

/// The format of a database before any migration.
const FIRST_FORMAT: i32 = 1;

/// One step from a format to the next.
///
/// It must be safe to run again, in part or whole, at any later time and in several processes at
/// once. So it changes documents in transactions that first check whether the change is still due.
/// It must also leave data that the previous release can serve, because replicas of that release
/// go on running during a rolling upgrade.
pub struct Migration {
    /// Completes the sentence "This migration will …", for the log.
    pub purpose: &'static str,
    pub run: fn(&Store) -> BoxFuture<'_, Result<()>>,
}

impl Store {
    /// Fails unless the store answers and this build can use it. Only `unavailable` is transient.
    pub async fn check(&self) -> Result<()> {
        self.stored_format().await.map(drop)
    }

    /// Checks the store, creates whatever it lacks, and runs the migrations that are pending.
    pub async fn prepare(&self) -> Result<()> {
        let stored_format = self.stored_format().await?;
        match &self.backend {
            Backend::Sqlite(sqlite) => sqlite.set_up(FIRST_FORMAT)?,
            Backend::Mongo(mongo) => {
                if !mongo.raise_format_version(FIRST_FORMAT).await? {
                    tracing::warn!("the MongoDB user may not write, so nothing is set up");
                    return Ok(());
                }
                mongo.set_up().await;
            }
        }
        for (version, migration) in (FIRST_FORMAT + 1..).zip(self.migrations) {
            if version > stored_format {
                (migration.run)(self).await?;
                self.raise_format_version(version).await?;
                if stored_format > 0 {
                    tracing::info!(version, purpose = migration.purpose, "migrated the store");
                }
            }
        }
        Ok(())
    }

    /// Returns 0 for a database that has never been prepared, and fails for one that is too new.
    async fn stored_format(&self) -> Result<i32> {
        let stored = match &self.backend {
            Backend::Mongo(mongo) => mongo.format_version().await?,
            Backend::Sqlite(sqlite) => sqlite.format_version()?,
        };
        let own = FIRST_FORMAT + self.migrations.len() as i32;
        if stored > own {
            return Err(Failure::internal(format!(
                "{} has format version {stored}, which is newer than this build's {own}; \
                 upgrade trickbook-mcp",
                self.describe()
            )));
        }
        Ok(stored)
    }

    /// Never lowers the version, because a quicker process may be further on.
    async fn raise_format_version(&self, version: i32) -> Result<()> {
        match &self.backend {
            Backend::Mongo(mongo) => mongo.raise_format_version(version).await.map(drop),
            Backend::Sqlite(sqlite) => sqlite.raise_format_version(version),
        }
    }
}
