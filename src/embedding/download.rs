//! Downloads the model's files from the Hugging Face hub, or from a mirror of it.

use std::{
    fs::{File, TryLockError},
    io::Write,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, anyhow, ensure};
use backon::{ExponentialBuilder, Retryable};
use reqwest::{Response, StatusCode, header::RETRY_AFTER};
use tokio::task::spawn_blocking;

use super::files::{ModelFile, REPOSITORY, REVISION, TOKENIZER, WEIGHTS};
use crate::domain::USER_AGENT;

const NETWORK_TIMEOUT: Duration = Duration::from_secs(60);
const MAX_RETRY_DELAY: Duration = Duration::from_secs(5 * 60);
/// Somebody is waiting for the command, so it gives up after a few seconds of failures.
const COMMAND_RETRIES: usize = 3;

/// A failure that may pass, such as a 429 or a dropped connection.
#[derive(Debug, thiserror::Error)]
#[error("{cause:#}")]
struct TransientDownloadError {
    cause: anyhow::Error,
    /// How long the hub asked us to wait.
    retry_after: Option<Duration>,
}

/// Makes `folder` hold an intact model, replacing any damaged file, and returns the folder.
pub async fn download(folder: PathBuf) -> Result<PathBuf> {
    download_with_retries(folder, COMMAND_RETRIES).await
}

/// Like [`download`], but it outlasts any transient failure. A server has time to wait.
pub async fn download_eventually(folder: PathBuf) -> Result<PathBuf> {
    download_with_retries(folder, usize::MAX).await
}

async fn download_with_retries(folder: PathBuf, max_retries: usize) -> Result<PathBuf> {
    let backoff = ExponentialBuilder::new()
        .with_jitter()
        .with_max_delay(MAX_RETRY_DELAY)
        .with_max_times(max_retries);
    for file in [&TOKENIZER, &WEIGHTS] {
        let path = folder.join(file.path);
        (|| ensure_intact(file, &path))
            .retry(backoff)
            .when(|error| error.is::<TransientDownloadError>())
            .adjust(|error, delay| Some(delay?.max(requested_delay(error))))
            .notify(|error, delay| {
                let (cause, seconds) = (error.to_string(), delay.as_secs());
                tracing::warn!(cause, seconds, "the model's download failed, and will be retried");
            })
            .await
            .with_context(|| format!("cannot download {} of {REPOSITORY}", file.path))?;
    }
    Ok(folder)
}

fn requested_delay(error: &anyhow::Error) -> Duration {
    let transient = error.downcast_ref::<TransientDownloadError>();
    transient.and_then(|error| error.retry_after).unwrap_or_default().min(MAX_RETRY_DELAY)
}

async fn ensure_intact(file: &'static ModelFile, path: &Path) -> Result<()> {
    match verify(file, path).await {
        Ok(()) => return Ok(()),
        Err(cause) if path.exists() => {
            tracing::warn!(file = file.path, %cause, "a file of the embedding model is damaged");
        }
        Err(_) => {}
    }
    let offline = std::env::var("HF_HUB_OFFLINE").unwrap_or_default().to_lowercase();
    let is_offline = matches!(offline.as_str(), "1" | "true" | "yes" | "on");
    ensure!(!is_offline, "it is missing or damaged, and HF_HUB_OFFLINE is set");

    // One process downloads, and the others wait here and then find the file in place.
    let _lock = lock(path).await?;
    if verify(file, path).await.is_ok() {
        return Ok(());
    }
    // The file gets its real name only when it is whole, so a killed process leaves no bad model.
    let partial_path = path.with_extension("partial");
    save(request(file).await?, file, &partial_path).await?;
    verify(file, &partial_path).await?;
    Ok(std::fs::rename(partial_path, path)?)
}

async fn verify(file: &'static ModelFile, path: &Path) -> Result<()> {
    let path = path.to_owned();
    spawn_blocking(move || file.verify(&path)).await?
}

/// The lock is held until the returned file is dropped.
async fn lock(path: &Path) -> Result<File> {
    std::fs::create_dir_all(path.parent().context("the model's folder has no name")?)?;
    let lock = File::create(path.with_extension("lock"))?;
    while matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) {
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
    Ok(lock)
}

async fn request(file: &ModelFile) -> Result<Response> {
    let hub = std::env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".into());
    let hub = hub.trim_end_matches('/');
    let client = reqwest::Client::builder()
        .user_agent(USER_AGENT)
        .connect_timeout(NETWORK_TIMEOUT)
        .read_timeout(NETWORK_TIMEOUT)
        .build()?;
    let request = client.get(format!("{hub}/{REPOSITORY}/resolve/{REVISION}/{}", file.path));
    let response = client.execute(request.build()?).await.map_err(transient)?;

    let status = response.status();
    let may_pass = status.is_server_error()
        || matches!(status, StatusCode::TOO_MANY_REQUESTS | StatusCode::REQUEST_TIMEOUT);
    if may_pass {
        let header = response.headers().get(RETRY_AFTER);
        let seconds = header.and_then(|value| value.to_str().ok()?.parse().ok());
        let cause = anyhow!("the hub answered {status}");
        let retry_after = seconds.map(Duration::from_secs);
        return Err(TransientDownloadError { cause, retry_after }.into());
    }
    Ok(response.error_for_status()?)
}

async fn save(mut response: Response, file: &ModelFile, path: &Path) -> Result<()> {
    let mut output = File::create(path)?;
    let mut received = 0;
    let mut logged_percent = None;
    while let Some(chunk) = response.chunk().await.map_err(transient)? {
        received += chunk.len() as u64;
        ensure!(received <= file.bytes, "it is larger than it should be");
        output.write_all(&chunk)?;

        // Only the weights take long enough to report on, which is done at every fifth.
        let percent = received * 5 / file.bytes * 20;
        if file.path == WEIGHTS.path && logged_percent != Some(percent) {
            logged_percent = Some(percent);
            let megabytes = file.bytes >> 20;
            tracing::info!(percent, megabytes, "downloading the embedding model");
        }
    }
    if received < file.bytes {
        return Err(transient(anyhow!("it ended after {received} of {} bytes", file.bytes)));
    }
    Ok(output.sync_all()?)
}

fn transient(cause: impl Into<anyhow::Error>) -> anyhow::Error {
    TransientDownloadError { cause: cause.into(), retry_after: None }.into()
}
