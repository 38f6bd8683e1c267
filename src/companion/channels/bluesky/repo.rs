//! The bot's own records, in its repository on its data server.

use reqwest::header::CONTENT_TYPE;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, json};

use super::{session::BlueskySession, xrpc::XrpcError};
use crate::companion::media::MediaFile;

#[derive(Deserialize)]
pub struct RepoRecord {
    pub uri: String,
    pub cid: String,
    pub value: Value,
}

#[derive(Deserialize)]
struct Uploaded {
    blob: Value,
}

impl BlueskySession {
    pub async fn get_record(
        &self,
        collection: &str,
        key: &str,
    ) -> Result<Option<RepoRecord>, XrpcError> {
        let did = self.did().await?;
        let parameters = [("repo", did.as_str()), ("collection", collection), ("rkey", key)];
        match self.query("com.atproto.repo.getRecord", &parameters).await {
            Err(error) if error.is("RecordNotFound") => Ok(None),
            found => found.map(Some),
        }
    }

    /// Writes only over the version `old_cid`, or with none, only where there is no record. Returns
    /// false if it found anything else there.
    pub async fn swap_record(
        &self,
        collection: &str,
        key: &str,
        old_cid: Option<&str>,
        record: &Value,
    ) -> Result<bool, XrpcError> {
        let body = json!({
            "repo": self.did().await?, "collection": collection, "rkey": key,
            "record": record, "swapRecord": old_cid,
        });
        match self.call("com.atproto.repo.putRecord", |url| self.http.post(url).json(&body)).await {
            Ok(IgnoredAny) => Ok(true),
            Err(error) if error.is("InvalidSwap") => Ok(false),
            Err(error) => Err(error),
        }
    }

    /// Returns what stands for the file in a record. The same bytes are the same blob.
    pub async fn upload(&self, file: &MediaFile) -> Result<Value, XrpcError> {
        let request = |url| {
            self.http.post(url).header(CONTENT_TYPE, &file.media_type).body(file.bytes.clone())
        };
        let Uploaded { blob } = self.call("com.atproto.repo.uploadBlob", request).await?;
        Ok(blob)
    }
}
