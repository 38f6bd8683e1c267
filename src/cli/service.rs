//! The flags and the start-up that `serve` and `stdio` share.

use std::{num::NonZeroU32, path::PathBuf, sync::Arc, time::Duration};

use anyhow::Result;
use clap::Args;
use tokio::time::{Instant, sleep};
use url::Url;

use super::{
    parsers::{rider_id, web_address},
    store::StoreFlags,
};
use crate::{
    catalog::{Catalog, Snapshot},
    domain::{Code, RiderId},
    embedding::{Embedder, ModelSource},
    import,
    mcp::{EnabledTools, Schedule, Service, ServiceParts, Site, Toolset},
    rider::{Rider, Riders, Workload},
    store::Store,
};

/// This is long enough for a database that starts beside us, or that is electing a primary.
const STORE_START_TIMEOUT: Duration = Duration::from_secs(15);

/// clap takes a field that is written as `Vec` for a repeated flag, and this one for one value.
type Toolsets = Vec<Toolset>;

#[derive(Args)]
#[command(next_help_heading = "Service")]
pub struct ServiceFlags {
    /// The rider over stdio [default: local], or on loopback when no header is sent
    #[arg(long, env = "MCP_DEV_USER_ID", value_parser = rider_id)]
    pub dev_user_id: Option<RiderId>,
    /// Offer no tool that writes
    #[arg(long, env = "MCP_READ_ONLY")]
    read_only: bool,
    /// Any of catalog, lists and memory, with commas between
    #[arg(long, env = "MCP_TOOLSETS", default_value = "all", value_parser = Toolset::parse_list)]
    toolsets: Toolsets,
    /// Calls a second for each rider, with a burst of 200; 0 turns it off
    #[arg(long, env = "MCP_RATE_LIMIT", default_value_t = 50)]
    rate_limit: u32,
    /// The TrickBook site that records link to
    #[arg(long, env = "MCP_SITE_URL", value_parser = web_address)]
    site_url: Option<Url>,
    #[command(flatten)]
    companion: CompanionFlag,
    /// A JSON file of the companion's week [default: Pivot's, built in]
    #[arg(long, env = "MCP_SCHEDULE", value_parser = Schedule::read)]
    schedule: Option<Schedule>,
    /// Recall by meaning; false goes by keywords and downloads nothing
    #[arg(long, env = "MCP_EMBEDDINGS", default_value = "true")]
    embeddings: bool,
    /// A folder from fetch-model [default: downloaded to the user's cache folder]
    #[arg(long, env = "MCP_MODEL_DIR")]
    model_dir: Option<PathBuf>,
    #[command(flatten)]
    pub store: StoreFlags,
}

#[derive(Args)]
pub struct CompanionFlag {
    /// The companion whose memory of riders is kept
    #[arg(long, env = "MCP_COMPANION_ID", default_value = "69c15e55c7ebe2c6884f1267")]
    companion_id: String,
}

impl CompanionFlag {
    /// A rider, for a command that works on the store with no service running.
    pub fn open_rider(&self, store: &Store, id: RiderId, catalog: Snapshot) -> Rider {
        let is_read_only = false;
        let riders = Riders::new(
            store.clone(),
            Embedder::default(),
            self.companion_id.clone(),
            is_read_only,
        );
        Arc::new(riders).rider(id, Arc::new(catalog), Workload::default())
    }
}

impl ServiceFlags {
    /// Calls to the service wait until [`Self::run_until_failure`] has loaded the catalogue.
    pub fn build(&self, store: &Store) -> Arc<Service> {
        let embedder = Embedder::default();
        let riders = Riders::new(
            store.clone(),
            embedder.clone(),
            self.companion.companion_id.clone(),
            self.read_only,
        );
        Service::new(ServiceParts {
            catalog: Catalog::default(),
            riders: Arc::new(riders),
            embedder,
            site: Site(self.site_url.clone()),
            schedule: self.schedule.clone().unwrap_or_else(Schedule::built_in),
            enabled_tools: EnabledTools {
                read_only: self.read_only,
                toolsets: self.toolsets.clone(),
            },
            rate_limit: NonZeroU32::new(self.rate_limit),
        })
    }

    /// Prepares the store, loads the catalogue and starts the background tasks. This returns only
    /// if the store cannot be used.
    pub async fn run_until_failure(&self, service: &Arc<Service>, store: &Store) -> anyhow::Error {
        if let Err(error) = prepare_store(store).await {
            return error;
        }
        let ServiceParts { catalog, embedder, .. } = &service.parts;
        tokio::spawn(catalog.clone().follow(store.clone()));
        tokio::spawn(store.clone().run_maintenance());
        if !self.read_only {
            tokio::spawn(store.clone().monitor_writes());
        }
        tokio::spawn(service.clone().run_maintenance());

        let [(_, spots), (_, tricks), ..] = catalog.loaded().await.snapshot.counts();
        // Indexing leaves tens of megabytes free, which an idle allocator would never give back.
        mimalloc::collect(true);
        tracing::info!(store = store.describe(), spots, tricks, "ready");

        if self.embeddings {
            let source = self.model_dir.clone().map_or(ModelSource::Hub, ModelSource::Folder);
            tokio::spawn(embedder.clone().load(source));
            tokio::spawn(catalog.clone().embed_records(embedder.clone()));
        }
        std::future::pending().await
    }
}

async fn prepare_store(store: &Store) -> Result<()> {
    let deadline = Instant::now() + STORE_START_TIMEOUT;
    while let Err(cause) = store.prepare().await {
        if cause.code != Code::Unavailable || Instant::now() > deadline {
            return Err(cause.into());
        }
        tracing::warn!(%cause, "waiting for the store");
        sleep(Duration::from_millis(500)).await;
    }
    match import::seed::follow_release(store).await {
        // MongoDB's records are only out of date, and its user may have no right to write.
        Err(cause) if !store.is_sqlite() => {
            tracing::warn!(%cause, "could not update the starter records");
            Ok(())
        }
        followed => Ok(followed?),
    }
}
