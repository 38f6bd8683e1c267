//! The service itself, whichever transport carries it.

use std::{num::NonZeroU32, path::PathBuf, sync::Arc, time::Duration};

use anyhow::Result;
use clap::Args;
use tokio::time::{Instant, sleep};
use url::Url;

use super::{store::StoreFlags, web_address};
use crate::{
    catalog::Catalog,
    domain::{Code, RiderId},
    embedding::{Embedder, Source},
    import,
    mcp::{Offer, Parts, Service, Site, Toolset},
    rider::Riders,
    store::Store,
};

/// Long enough for a database that starts beside us, or for an election.
const WAIT_FOR_STORE: Duration = Duration::from_secs(15);

/// Under this name, clap takes it for one value and not for a repeated flag.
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
    /// The companion whose memory of riders is kept
    #[arg(long, env = "MCP_COMPANION_ID", default_value = "69c15e55c7ebe2c6884f1267")]
    companion_id: String,
    /// Recall by meaning; false goes by keywords and downloads nothing
    #[arg(long, env = "MCP_EMBEDDINGS", default_value = "true")]
    embeddings: bool,
    /// A folder from fetch-model [default: downloaded to the user's cache folder]
    #[arg(long, env = "MCP_MODEL_DIR")]
    model_dir: Option<PathBuf>,
    #[command(flatten)]
    pub store: StoreFlags,
}

pub fn rider_id(text: &str) -> Result<RiderId, String> {
    RiderId::parse(text).map_err(|rule| rule.to_string())?.ok_or_else(|| "it names nobody".into())
}

impl ServiceFlags {
    /// Calls wait until [`Self::start`] has loaded the catalogue.
    pub fn build(&self, store: &Store) -> Arc<Service> {
        let embedder = Embedder::default();
        let riders =
            Riders::new(store.clone(), embedder.clone(), self.companion_id.clone(), self.read_only);
        Service::new(Parts {
            catalog: Catalog::default(),
            riders: Arc::new(riders),
            embedder,
            site: Site(self.site_url.clone()),
            offer: Offer { read_only: self.read_only, toolsets: self.toolsets.clone() },
            rate_limit: NonZeroU32::new(self.rate_limit),
        })
    }

    /// Returns only if the store cannot be used.
    pub async fn start(&self, service: &Arc<Service>, store: &Store) -> anyhow::Error {
        if let Err(error) = prepare(store).await {
            return error;
        }
        let Parts { catalog, embedder, .. } = &service.parts;
        tokio::spawn(catalog.clone().follow(store.clone()));
        tokio::spawn(store.clone().keep_house());
        tokio::spawn(service.clone().forget_idle_riders());
        let [(_, spots), (_, tricks), ..] = catalog.loaded().await.snapshot.counts();
        // Indexing leaves tens of megabytes free, which an idle allocator would never give back.
        mimalloc::collect(true);
        tracing::info!(store = store.describe(), spots, tricks, "ready");
        if self.embeddings {
            let source = self.model_dir.clone().map_or(Source::Hub, Source::Folder);
            tokio::spawn(embedder.clone().load(source));
            tokio::spawn(catalog.clone().embed_knowledge(embedder.clone()));
        }
        std::future::pending().await
    }
}

async fn prepare(store: &Store) -> Result<()> {
    let give_up = Instant::now() + WAIT_FOR_STORE;
    while let Err(cause) = store.prepare().await {
        if cause.code != Code::Unavailable || Instant::now() > give_up {
            return Err(cause.into());
        }
        tracing::warn!(%cause, "waiting for the store");
        sleep(Duration::from_millis(500)).await;
    }
    Ok(import::seed::if_new(store).await?)
}

/// Ends at SIGTERM or Ctrl-C. The signals are caught from the moment that this is called.
pub fn stop_signal() -> Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        let (mut terminate, mut interrupt) =
            (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
        Ok(async move {
            tokio::select! {
                _ = terminate.recv() => {}
                _ = interrupt.recv() => {}
            }
        })
    }
    #[cfg(not(unix))]
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
