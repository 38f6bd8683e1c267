//! A back end's failure, with what the store needs in order to react to it.

use crate::domain::Failure;

pub struct BackendError {
    /// What the caller is told if the store gives up.
    pub failure: Failure,
    /// Whether a fresh transaction might succeed, as after a conflict with another writer.
    pub is_transient: bool,
}

impl From<BackendError> for Failure {
    fn from(error: BackendError) -> Self {
        error.failure
    }
}
