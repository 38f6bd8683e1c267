//! What an error from SQLite means to a caller.

use rusqlite::{Error, ErrorCode, ffi::SQLITE_IOERR_WRITE};

use crate::{domain::Failure, store::error::BackendError};

impl From<Error> for BackendError {
    fn from(error: Error) -> Self {
        let code = error.sqlite_error_code();
        let failure = match code {
            Some(ErrorCode::ConstraintViolation) => {
                Failure::conflict("A record like that is already stored.").because(error)
            }
            _ => Failure::unavailable(error),
        };
        Self { failure, is_transient: code == Some(ErrorCode::DatabaseBusy) }
    }
}

/// A commit counts once its last frame is whole in the log. If writing failed, as on a full disk,
/// that frame is not. After any other error, such as a failed sync, it may be.
pub fn commit_error(error: Error) -> BackendError {
    let failed_to_write = error.sqlite_error().is_some_and(|error| {
        error.code == ErrorCode::DiskFull || error.extended_code.get() == SQLITE_IOERR_WRITE
    });
    let failure =
        if failed_to_write { Failure::unavailable(error) } else { Failure::outcome_unknown(error) };
    BackendError { failure, is_transient: false }
}
