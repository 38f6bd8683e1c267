//! The model's two files, at a pinned revision and checked against their hashes.

use std::{
    io::Write,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

const REPOSITORY: &str = "Xenova/all-MiniLM-L6-v2";
const REVISION: &str = "751bff37182d3f1213fa05d7196b954e230abad9";

pub struct File {
    pub path: &'static str,
    bytes: usize,
    sha256: &'static str,
}

pub const WEIGHTS: File = File {
    path: "onnx/model.onnx",
    bytes: 90_387_606,
    sha256: "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
};
pub const TOKENIZER: File = File {
    path: "tokenizer.json",
    bytes: 711_661,
    sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
};

pub fn shared_folder() -> Result<PathBuf> {
    let cache = dirs::cache_dir().context("there is no cache folder; set MCP_MODEL_DIR")?;
    Ok(cache.join("trickbook-mcp").join(format!("all-MiniLM-L6-v2-{REVISION:.7}")))
}

/// Fetches whatever `folder` lacks, and returns it.
pub async fn download(folder: PathBuf) -> Result<PathBuf> {
    for file in [TOKENIZER, WEIGHTS] {
        let path = folder.join(file.path);
        if !path.exists() {
            let fetched = fetch(&file, &path).await;
            fetched.with_context(|| format!("cannot download {} of {REPOSITORY}", file.path))?;
        }
    }
    Ok(folder)
}

async fn fetch(file: &File, path: &Path) -> Result<()> {
    let offline = std::env::var("HF_HUB_OFFLINE").unwrap_or_default().to_lowercase();
    ensure!(!matches!(offline.as_str(), "1" | "true" | "yes" | "on"), "HF_HUB_OFFLINE is set");
    let hub = std::env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".into());
    let url =
        format!("{}/{REPOSITORY}/resolve/{REVISION}/{}", hub.trim_end_matches('/'), file.path);

    let folder = path.parent().context("the model's folder has no name")?;
    std::fs::create_dir_all(folder)?;
    // One process downloads and the others wait. What a killed one left is written over.
    let partial_path = path.with_extension("partial");
    let lock = std::fs::File::create(path.with_extension("lock"))?;
    while matches!(lock.try_lock(), Err(std::fs::TryLockError::WouldBlock)) {
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
    if path.exists() {
        return Ok(());
    }

    let patience = Duration::from_secs(60);
    let client =
        reqwest::Client::builder().connect_timeout(patience).read_timeout(patience).build()?;
    let mut response = client.get(url).send().await?.error_for_status()?;
    let mut partial = std::fs::File::create(&partial_path)?;
    let (mut hash, mut received, mut reported) = (Sha256::new(), 0, None);
    while let Some(chunk) = response.chunk().await? {
        received += chunk.len();
        ensure!(received <= file.bytes, "it is larger than it should be");
        hash.update(&chunk);
        partial.write_all(&chunk)?;
        let percent = received * 5 / file.bytes * 20;
        if reported.replace(percent) != Some(percent) && file.bytes > 10_000_000 {
            tracing::info!(
                percent,
                megabytes = file.bytes >> 20,
                "downloading the embedding model"
            );
        }
    }
    let hash = data_encoding::HEXLOWER.encode(&hash.finalize());
    ensure!(hash == file.sha256, "its SHA-256 is not that of the pinned revision");
    partial.sync_all()?;
    Ok(std::fs::rename(partial_path, path)?)
}
