//! The sentence model, for the companion's own ranking. Without it, ranking goes by words alone.

use std::{path::PathBuf, time::Duration};

use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;

use crate::{
    domain::Vector,
    embedding::{Embedder, ModelSource},
};

/// Long enough to load the model from disk. Nothing waits for a download.
const WAIT_FOR_MODEL: Duration = Duration::from_secs(8);
/// The model reads no further than about this.
const MAX_CHARS: usize = 1_000;

pub struct Embeddings {
    embedder: Embedder,
    /// Cancelled when loading has ended, well or badly.
    loading: CancellationToken,
    waits_until: Instant,
}

impl Embeddings {
    /// Loads the model in the background, from `folder` or else from the user's cache.
    pub fn start(is_enabled: bool, folder: Option<PathBuf>) -> Self {
        let embedder = Embedder::default();
        let loading = CancellationToken::new();
        let end_of_loading = loading.clone().drop_guard();
        if is_enabled {
            let load = embedder.clone().load(folder.map_or(ModelSource::Hub, ModelSource::Folder));
            tokio::spawn(async move {
                load.await;
                drop(end_of_loading);
            });
        }
        Self { embedder, loading, waits_until: Instant::now() + WAIT_FOR_MODEL }
    }

    pub async fn is_available(&self) -> bool {
        let _ = timeout_at(self.waits_until, self.loading.cancelled()).await;
        self.embedder.is_loaded()
    }

    pub async fn embed(&self, text: &str) -> Option<Vector> {
        if !self.is_available().await {
            return None;
        }
        let start: String = text.chars().take(MAX_CHARS).collect();
        self.embedder.embed(&start).await
    }
}
