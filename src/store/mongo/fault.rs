//! What a driver error means to a caller. Server messages can quote documents, so only codes are kept.

use mongodb::error::{Error, ErrorKind, TRANSIENT_TRANSACTION_ERROR, WriteFailure};

use crate::{domain::Failure, store::session::Fault};

const UNAUTHORIZED: i32 = 13;
const DOCUMENT_INVALID: i32 = 121;
const DUPLICATE_KEY: i32 = 11000;

pub(super) fn code_of(error: &Error) -> Option<i32> {
    match &*error.kind {
        ErrorKind::Command(failure) => Some(failure.code),
        ErrorKind::Write(WriteFailure::WriteError(failure)) => Some(failure.code),
        ErrorKind::Write(WriteFailure::WriteConcernError(failure)) => Some(failure.code),
        ErrorKind::InsertMany(failure) => Some(failure.write_errors.as_ref()?.first()?.code),
        _ => None,
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        let failure = match (code_of(&error), &*error.kind) {
            (Some(DUPLICATE_KEY), _) => Failure::conflict("A record like that is already stored.")
                .because("MongoDB refused a duplicate key"),
            (Some(UNAUTHORIZED), _) => {
                Failure::internal("MongoDB refused an operation; the user needs the readWrite role")
            }
            (Some(DOCUMENT_INVALID), _) => {
                Failure::internal("a MongoDB collection's validator refused a document")
            }
            (Some(code), _) => Failure::unavailable(format!("MongoDB answered with error {code}")),
            (_, ErrorKind::Authentication { .. }) => {
                Failure::internal("MongoDB authentication failed; check the user and password")
            }
            (_, ErrorKind::ServerSelection { .. } | ErrorKind::ConnectionPoolCleared { .. }) => {
                Failure::unavailable("MongoDB cannot be reached, or has no primary")
            }
            (_, ErrorKind::Io(cause)) => {
                Failure::unavailable(format!("the connection to MongoDB failed: {cause}"))
            }
            _ => Failure::internal("the MongoDB driver could not make or read a message"),
        };
        Self { failure, transient: error.contains_label(TRANSIENT_TRANSACTION_ERROR) }
    }
}
