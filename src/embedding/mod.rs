//! all-MiniLM-L6-v2, in this process. It loads in the background, and until then, or without it,
//! every caller goes by keywords.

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

pub use files::{download, shared_folder};

use crate::domain::Vector;
use model::Model;

/// How long a call spends on vectors before it goes by keywords.
pub const EMBEDDING_BUDGET: Duration = Duration::from_millis(2_500);

#[derive(Clone)]
pub enum Source {
    /// The operator's own folder. Nothing is downloaded into it.
    Folder(PathBuf),
    Hub,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum MatchedBy {
    Meaning,
    Keywords,
}

#[derive(Clone)]
pub struct Embedder {
    model: Arc<SetOnce<Arc<Model>>>,
    /// Half the cores at most, so that other calls stay quick.
    turns: Arc<Semaphore>,
}

impl Default for Embedder {
    fn default() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        Self { model: Arc::default(), turns: Arc::new(Semaphore::new(cores.div_ceil(2))) }
    }
}

impl Embedder {
    pub async fn load(self, source: Source) {
        let loaded = async {
            let folder = match source {
                Source::Folder(folder) => folder,
                Source::Hub => download(shared_folder()?).await?,
            };
            spawn_blocking(move || Model::load(&folder)).await?
        };
        match loaded.await {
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

    pub async fn loaded(&self) {
        self.model.wait().await;
    }

    /// `None` too if it cannot be done in time.
    pub async fn embed_by(&self, deadline: Instant, text: &str) -> Option<Vector> {
        (Instant::now() < deadline).then_some(())?;
        timeout_at(deadline, self.embed(text)).await.ok()?
    }

    /// `None` while there is no model.
    pub async fn embed(&self, text: &str) -> Option<Vector> {
        let (model, text) = (self.model.get()?.clone(), text.to_owned());
        let turn = self.turns.clone().acquire_owned().await.ok()?;
        let embedded = spawn_blocking(move || {
            let _turn = turn;
            model.embed(&text)
        });
        let embedded = embedded.await.ok()?;
        // The error could quote the text.
        embedded.inspect_err(|_| tracing::warn!("the embedding model failed on a text")).ok()
    }
}
