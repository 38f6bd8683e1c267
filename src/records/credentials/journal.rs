//! A file beside a SQLite store that says which tokens and links were granted, and which ended.
//!
//! A backup knows nothing of what was revoked after it, and the store that does know may be damaged
//! or gone by the time of a restore. So each change is written here before it commits. The file
//! holds only serials, which name no rider and sign nobody in.

use std::{
    collections::HashSet,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use bson::{Document, oid::ObjectId};
use tokio::task::block_in_place;

use crate::{
    domain::{Failure, Result},
    records::collections::Collection,
    store::{Change, Fields, Store},
};

/// The field that tells a token or link from every other that has been or will be.
pub(super) const SERIAL: &str = "serial";

/// On MongoDB it records nothing, and reads as empty.
pub struct Journal {
    file: Option<PathBuf>,
}

#[derive(Default)]
pub(super) struct JournalContents {
    /// Those that the store has held ever since they were granted, unless they are in `ended` too.
    pub granted: HashSet<String>,
    pub ended: HashSet<String>,
}

pub(super) fn new_serial() -> String {
    ObjectId::new().to_hex()
}

/// `None` for a credential that is too short-lived to be worth restoring or copying.
pub(super) fn serial_of(credential: &Document) -> Option<&str> {
    credential.get_str(SERIAL).ok()
}

impl Journal {
    pub fn of(store: &Store) -> Self {
        Self { file: store.sqlite_file().map(|file| file.with_extension("credentials")) }
    }

    /// Call this inside the transaction that makes the changes. It does no harm if that runs again.
    /// If that fails, the worst result is that a restore leaves out a credential.
    pub fn record(&self, changes: &[Change]) -> Result<()> {
        let mut lines = String::new();
        for change in changes {
            let (event, document) = match change {
                Change::Insert { document, .. } => ("granted", document),
                Change::Delete { document, .. } => ("ended", document),
                Change::Update { .. } | Change::SetFields { .. } => continue,
            };
            let collection = Collection::named(change.collection().name);
            if collection.is_some_and(Collection::holds_credentials)
                && let Some(serial) = serial_of(&document.view().to_document())
            {
                lines += &format!("{event} {serial}\n");
            }
        }
        self.append(&lines)
    }

    /// What a restore leaves out can no longer be revoked, so only `serials` stay granted.
    pub(super) fn record_restore(&self, serials: &[String]) -> Result<()> {
        let mut lines = String::from("restored\n");
        for serial in serials {
            lines += &format!("granted {serial}\n");
        }
        self.append(&lines)
    }

    pub(super) fn read(&self) -> Result<JournalContents> {
        let mut contents = JournalContents::default();
        let Some(file) = self.file.as_ref().filter(|file| file.exists()) else {
            return Ok(contents);
        };
        let bytes = fs::read(file).map_err(|error| cannot_use(file, &error))?;
        for line in String::from_utf8_lossy(&bytes).lines() {
            let entry = line.split_once(' ').filter(|(_, id)| ObjectId::parse_str(id).is_ok());
            match entry {
                Some(("granted", serial)) => drop(contents.granted.insert(serial.to_owned())),
                Some(("ended", serial)) => drop(contents.ended.insert(serial.to_owned())),
                // This is a restore's mark, or a damaged line that may have ended any of them.
                _ => contents.granted.clear(),
            }
        }
        Ok(contents)
    }

    fn append(&self, lines: &str) -> Result<()> {
        let Some(file) = self.file.as_ref().filter(|_| !lines.is_empty()) else { return Ok(()) };
        let mut options = fs::File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let appended = block_in_place(|| {
            let mut journal = options.append(true).create(true).open(file)?;
            journal.write_all(lines.as_bytes())?;
            journal.sync_all()
        });
        appended.map_err(|error| cannot_use(file, &error))
    }
}

fn cannot_use(file: &Path, error: &io::Error) -> Failure {
    Failure::unavailable(format!("cannot use {}: {error}", file.display()))
}
