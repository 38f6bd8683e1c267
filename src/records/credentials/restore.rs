//! Taking out of a backup, before it is restored, the credentials that may have ended since.

use super::journal::{Journal, serial_of};
use crate::{
    domain::Result,
    records::collections::Collection,
    store::{Store, backup::UnpackedBackup},
};

/// What became of a backup's tokens and links.
#[derive(Default)]
pub struct RestoredCredentials {
    pub kept: usize,
    /// They were revoked, ended or erased after the backup.
    pub ended: usize,
    /// They were left out, because nothing shows that they were not.
    pub unknown: usize,
}

/// `store` is the one to be replaced. Only the journal beside it is read, so it may be damaged.
pub fn remove_ended_credentials(
    backup: &UnpackedBackup,
    store: &Store,
    keeps_unknown: bool,
) -> Result<RestoredCredentials> {
    let journal = Journal::of(store);
    let known = journal.read()?;
    let mut report = RestoredCredentials::default();
    let mut kept_serials = Vec::new();
    for collection in Collection::all().filter(|collection| collection.holds_credentials()) {
        backup.retain(&collection.spec(), |credential| {
            let Some(serial) = serial_of(credential) else { return false };
            if known.ended.contains(serial) {
                report.ended += 1;
                false
            } else if known.granted.contains(serial) || keeps_unknown {
                kept_serials.push(serial.to_owned());
                true
            } else {
                report.unknown += 1;
                false
            }
        })?;
    }
    journal.record_restore(&kept_serials)?;
    report.kept = kept_serials.len();
    Ok(report)
}
