//! What every way of authenticating a request arrives at, and whom that lets it act for.

use crate::{
    domain::{RiderId, Scope},
    mcp::Access,
};

/// Who sent a request.
pub enum Principal {
    /// Nobody in particular, who can use only the catalogue.
    Anonymous,
    Rider {
        rider: RiderId,
        access: Access,
        /// The id of their personal token, if they sent one.
        token_id: Option<String>,
    },
    /// A bot, which has named the rider that it speaks for.
    Service { rider: RiderId, scope: Scope },
}

/// Whose data a request's calls are for, once links have been followed.
pub struct Identity {
    pub rider: Option<RiderId>,
    pub access: Access,
}

impl From<Scope> for Access {
    fn from(scope: Scope) -> Self {
        match scope {
            Scope::Read => Self::Read,
            Scope::Write => Self::Write,
        }
    }
}
