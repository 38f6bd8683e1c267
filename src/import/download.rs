//! Downloading a data set into a file.

use std::{io::Write, path::Path, time::Duration};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;
use url::Url;

use super::table::{MAX_BYTES, MAX_MEBIBYTES};
use crate::domain::USER_AGENT;

/// How long the server may take to connect, or stay silent. A slow download as a whole has no limit.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(30);
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

pub struct DownloadProgress {
    pub received_bytes: u64,
    pub total_bytes: Option<u64>,
}

/// Whether `file` was downloaded less than a day ago.
pub fn is_from_today(file: &Path) -> bool {
    let modified = file.metadata().and_then(|metadata| metadata.modified());
    modified.is_ok_and(|modified| modified.elapsed().is_ok_and(|age| age < DAY))
}

/// `file` is replaced only once the download is whole, so an interruption leaves no half of one.
pub async fn download(url: &Url, file: &Path, progress: impl Fn(DownloadProgress)) -> Result<()> {
    let client = reqwest::Client::builder()
        .user_agent(USER_AGENT)
        .connect_timeout(SILENCE_TIMEOUT)
        .read_timeout(SILENCE_TIMEOUT)
        .build()?;
    // An address may hold a secret, so errors leave it out.
    let response = client.get(url.clone()).send().await;
    let response = response.and_then(|response| response.error_for_status());
    let mut response = response.map_err(reqwest::Error::without_url)?;

    let folder = file.parent().context("the file has no folder")?;
    std::fs::create_dir_all(folder)?;
    let mut partial = NamedTempFile::new_in(folder)?;
    let total_bytes = response.content_length();
    let mut received_bytes = 0;
    while let Some(chunk) = response.chunk().await.map_err(reqwest::Error::without_url)? {
        received_bytes += chunk.len() as u64;
        let size = received_bytes.max(total_bytes.unwrap_or_default());
        ensure!(size <= MAX_BYTES as u64, "it is larger than {MAX_MEBIBYTES} MiB");
        partial.write_all(&chunk)?;
        progress(DownloadProgress { received_bytes, total_bytes });
    }
    partial.persist(file)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn a_download_is_good_for_one_day() {
        let file = NamedTempFile::new().unwrap();
        for (hours, expected) in [(23, true), (25, false)] {
            let then = SystemTime::now() - Duration::from_secs(hours * 3600);
            file.as_file().set_modified(then).unwrap();
            assert_eq!(is_from_today(file.path()), expected);
        }
        assert!(!is_from_today(&file.path().with_extension("absent")));
    }
}
