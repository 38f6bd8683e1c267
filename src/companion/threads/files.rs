//! The bytes of files that are on their way to a rider.
//!
//! They are stored so that any replica can send them, and are deleted once they have been sent, or
//! when their turn ends without them. What a rider sends is never stored.

use anyhow::Result;
use bson::{Binary, spec::BinarySubtype};
use serde::{Deserialize, Serialize};

use super::{
    Lease,
    documents::{FILES, ThreadDocument, Writes, find_one, find_owned},
};
use crate::{
    companion::{
        media::MediaFile,
        message::{FileHandle, ReplyPart},
    },
    domain,
    store::{CollectionSpec, Session},
};

#[derive(Serialize, Deserialize)]
pub(super) struct StoredFile {
    key: String,
    thread_id: String,
    media_type: String,
    content: Binary,
}

impl ThreadDocument for StoredFile {
    const COLLECTION: CollectionSpec = FILES;

    fn id(&self) -> String {
        self.key.clone()
    }

    fn owner(&self) -> String {
        self.thread_id.clone()
    }
}

impl Lease<'_> {
    /// It takes the place of any file with the same `key`, so a step can be done again.
    pub async fn store_file(&self, key: String, file: MediaFile) -> Result<FileHandle> {
        let MediaFile { name, media_type, bytes } = file;
        let content = Binary { subtype: BinarySubtype::Generic, bytes };
        let stored = StoredFile { key, thread_id: self.job.thread.id(), media_type, content };
        self.write(async |_, _, writes| writes.put(&stored)).await?;
        Ok(FileHandle { key: stored.key, name, description: None })
    }

    pub async fn load_file(&self, handle: &FileHandle) -> Result<Option<MediaFile>> {
        let stored: Option<StoredFile> = find_one(&self.session(), &handle.key).await?;
        Ok(stored.map(|stored| MediaFile {
            name: handle.name.clone(),
            media_type: stored.media_type,
            bytes: stored.content.bytes,
        }))
    }
}

pub(super) fn delete_file_of(writes: &mut Writes, thread_id: &str, part: &ReplyPart) {
    if let Some(handle) = part.file() {
        writes.delete_by_id(FILES, &handle.key, thread_id);
    }
}

/// Deletes the thread's files, but for those of `reply`. Returns whether there were any.
pub(super) async fn delete_unused_files(
    session: &Session,
    writes: &mut Writes,
    thread_id: &str,
    reply: &[ReplyPart],
) -> domain::Result<bool> {
    let mut files: Vec<StoredFile> = find_owned(session, thread_id).await?;
    files.retain(|file| !reply.iter().filter_map(ReplyPart::file).any(|used| used.key == file.key));
    for file in &files {
        writes.delete(file);
    }
    Ok(!files.is_empty())
}
