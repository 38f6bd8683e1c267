//! Turns sentences into vectors with all-MiniLM-L6-v2, in this process.
//!
//! The model loads in the background. Until it has, or if it cannot, [`Embedder`] returns no
//! vectors and every caller matches by keywords instead.

mod download;
mod files;
mod model;

use std::{num::NonZero, path::PathBuf, sync::Arc, time::Duration};

use schemars::JsonSchema;
use serde::Serialize;
use tokio::{
    sync::{Semaphore, SetOnce},
    task::spawn_blocking,
    time::{Instant, timeout_at},
};

pub use download::download;
pub use files::shared_folder;

use crate::domain::Vector;
use model::SentenceModel;

/// How long a call waits for vectors before it matches by keywords instead.
pub const EMBEDDING_BUDGET: Duration = Duration::from_millis(2_500);

/// Where the model's files come from.
#[derive(Clone)]
pub enum ModelSource {
    /// The operator's own folder. Nothing is downloaded into it.
    Folder(PathBuf),
    /// The model hub, by way of the user's cache folder.
    Hub,
}

// How a reply's results were matched to its query.
#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum MatchedBy {
    Meaning,
    Keywords,
}

/// A shared handle to the model, which may not have loaded yet.
#[derive(Clone)]
pub struct Embedder {
    model: Arc<SetOnce<Arc<SentenceModel>>>,
    /// Lets the model use half the cores at most, so that other calls stay quick.
    permits: Arc<Semaphore>,
}

impl Default for Embedder {
    fn default() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        Self { model: Arc::default(), permits: Arc::new(Semaphore::new(cores.div_ceil(2))) }
    }
}

impl Embedder {
    /// Loads the model for every clone of this handle, and logs whether it could.
    pub async fn load(self, source: ModelSource) {
        match load_model(source).await {
            Ok(model) => {
                let _ = self.model.set(Arc::new(model));
                tracing::info!("the embedding model is loaded");
            }
            Err(error) => {
                let cause = format!("{error:#}");
                tracing::warn!(cause, "no embedding model, so recall goes by keywords");
            }
        }
    }

    pub fn is_loaded(&self) -> bool {
        self.model.initialized()
    }

    /// Waits until the model has loaded, which may be never.
    pub async fn loaded(&self) {
        self.model.wait().await;
    }

    /// Like [`Self::embed`], but it also returns `None` once the deadline has passed.
    pub async fn embed_by(&self, deadline: Instant, text: &str) -> Option<Vector> {
        if Instant::now() >= deadline {
            return None;
        }
        timeout_at(deadline, self.embed(text)).await.ok()?
    }

    /// Returns `None` while there is no model.
    pub async fn embed(&self, text: &str) -> Option<Vector> {
        let model = self.model.get()?.clone();
        let text = text.to_owned();
        let permit = self.permits.clone().acquire_owned().await.ok()?;
        let task = spawn_blocking(move || {
            // The permit goes with the work, which carries on even if the caller stops waiting.
            let _permit = permit;
            model.embed(&text)
        });
        let vector = task.await.ok()?;
        if vector.is_err() {
            // The error is left out of the log, because it could quote a rider's text.
            tracing::warn!("the embedding model failed on a text");
        }
        vector.ok()
    }
}

async fn load_model(source: ModelSource) -> anyhow::Result<SentenceModel> {
    let folder = match source {
        ModelSource::Folder(folder) => folder,
        ModelSource::Hub => download::download_eventually(shared_folder()?).await?,
    };
    spawn_blocking(move || SentenceModel::load(&folder)).await?
}
