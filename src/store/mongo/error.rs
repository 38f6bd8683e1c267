//! What a driver error means to a caller.
//!
//! A server's message can quote a document, so only its code is kept.

use mongodb::error::{Error, ErrorKind, TRANSIENT_TRANSACTION_ERROR, WriteFailure};

use crate::{domain::Failure, store::error::BackendError};

const UNAUTHORIZED: i32 = 13;
pub const WRITE_CONFLICT: i32 = 112;
const DOCUMENT_INVALID: i32 = 121;
/// Atlas's shared tiers answer with this for whatever they do not allow.
const ATLAS_ERROR: i32 = 8000;
const DUPLICATE_KEY: i32 = 11000;

const NO_PRIMARY: &str = "MongoDB cannot be reached, or has no primary";

pub fn error_code(error: &Error) -> Option<i32> {
    match &*error.kind {
        ErrorKind::Command(failure) => Some(failure.code),
        ErrorKind::Write(WriteFailure::WriteError(failure)) => Some(failure.code),
        ErrorKind::Write(WriteFailure::WriteConcernError(failure)) => Some(failure.code),
        ErrorKind::InsertMany(failure) => Some(failure.write_errors.as_ref()?.first()?.code),
        _ => None,
    }
}

pub fn is_not_permitted(error: &Error) -> bool {
    matches!(error_code(error), Some(UNAUTHORIZED | ATLAS_ERROR))
}

impl From<Error> for BackendError {
    fn from(error: Error) -> Self {
        let failure = match error_code(&error) {
            Some(code) => server_failure(code),
            None => driver_failure(&error.kind),
        };
        Self { failure, is_transient: error.contains_label(TRANSIENT_TRANSACTION_ERROR) }
    }
}

pub fn server_failure(code: i32) -> Failure {
    match code {
        DUPLICATE_KEY => Failure::conflict("A record like that is already stored.")
            .because("MongoDB refused a duplicate key"),
        UNAUTHORIZED => {
            Failure::internal("MongoDB refused an operation; the user needs the readWrite role")
        }
        DOCUMENT_INVALID => {
            Failure::internal("a MongoDB collection's validator refused a document")
        }
        _ => Failure::unavailable(format!("MongoDB answered with error {code}")),
    }
}

fn driver_failure(kind: &ErrorKind) -> Failure {
    match kind {
        // The server answers alike for a wrong password, and for a user of another database.
        ErrorKind::Authentication { .. } => Failure::internal(
            "MongoDB authentication failed; either the URI lacks authSource, the database that \
             holds the user (often authSource=admin), or the user or password is wrong",
        ),
        ErrorKind::ServerSelection { message, .. } => {
            Failure::unavailable(explain_no_server(message))
        }
        ErrorKind::ConnectionPoolCleared { .. } => Failure::unavailable(NO_PRIMARY),
        ErrorKind::Io(cause) => {
            Failure::unavailable(format!("the connection to MongoDB failed: {cause}"))
        }
        _ => Failure::internal("the MongoDB driver could not make or read a message"),
    }
}

/// The driver keeps each server's own error only as text, inside its description of the cluster.
fn explain_no_server(description: &str) -> &'static str {
    let mentions = |words: &[&str]| words.iter().any(|word| description.contains(word));
    if mentions(&["UnknownIssuer"]) {
        "MongoDB's TLS certificate is from a CA that is not trusted; name that CA's file in the \
         URI, as tlsCAFile=/path/to/ca.pem"
    } else if mentions(&["not valid for name", "NotValidForName"]) {
        "MongoDB's TLS certificate is not for the host name that was used to reach it"
    } else if mentions(&["invalid peer certificate"]) {
        "MongoDB's TLS certificate was refused; it may have expired, or be a CA's own"
    } else if mentions(&["received fatal alert"]) {
        "MongoDB refused the TLS handshake; it may need a client certificate, which the URI names \
         in tlsCertificateKeyFile"
    } else if mentions(&["unexpected end of file", "handshake eof", "Connection reset"]) {
        "MongoDB cannot be reached, as it closes each connection; check that the URI has tls=true \
         if, and only if, the server uses TLS"
    } else if mentions(&["replicaSet name"]) || !mentions(&["Servers:"]) {
        // The driver drops the servers of any other replica set from its list.
        "MongoDB cannot be reached under the name in the URI's replicaSet; check that name"
    } else {
        NO_PRIMARY
    }
}
