//! Who sent a request, and whom it may act for. Either a trusted header says so, or a token does.

mod bearer;
mod header;
mod identity;
mod jwt;
mod keys;
mod provider;
mod stored;
mod token_cache;

use axum::http::HeaderMap;
use serde_json::Value;

pub use bearer::BearerAuth;
pub use header::HeaderAuth;
pub(super) use identity::Principal;
pub use jwt::JwtVerifier;
pub use provider::{OAuthProvider, ProviderSettings};
pub use stored::StoredCredentials;

use super::refusal::Refusal;
use crate::mcp::Access;
use identity::Identity;

pub struct Auth {
    pub method: AuthMethod,
    pub stored: StoredCredentials,
}

/// What the operator chose with `MCP_AUTH`.
pub enum AuthMethod {
    Header(HeaderAuth),
    Bearer(Box<BearerAuth>),
}

impl Auth {
    pub(super) async fn authenticate(&self, headers: &HeaderMap) -> Result<Principal, Refusal> {
        match &self.method {
            AuthMethod::Header(header) => header.authenticate(headers),
            AuthMethod::Bearer(bearer) => bearer.authenticate(headers, &self.stored).await,
        }
    }

    pub(super) async fn identity_of(&self, principal: &Principal) -> Result<Identity, Refusal> {
        match principal {
            Principal::Anonymous => Ok(Identity { rider: None, access: Access::Public }),
            Principal::Rider { rider, access, .. } => {
                Ok(Identity { rider: Some(rider.clone()), access: *access })
            }
            // Boxing keeps this large future out of the future of every request.
            Principal::Service { rider, scope } => {
                Box::pin(self.stored.follow_links(rider, *scope)).await
            }
        }
    }

    /// The challenge that sends a host for a token which gives what its call `needed`, if any would.
    pub(super) fn challenge_for(&self, principal: &Principal, needed: Access) -> Option<Refusal> {
        self.bearer()?.challenge_for(principal, needed)
    }

    /// Tells the caller how to sign in, if that would mend the refusal.
    pub(super) fn with_challenge(&self, refusal: Refusal, needed: Access) -> Refusal {
        match self.bearer() {
            Some(bearer) => bearer.with_challenge(refusal, needed),
            None => refusal,
        }
    }

    /// The protected resource metadata of RFC 9728, if hosts can be sent to an OAuth provider.
    pub(super) fn resource_metadata(&self) -> Option<Value> {
        self.bearer()?.resource_metadata()
    }

    fn bearer(&self) -> Option<&BearerAuth> {
        match &self.method {
            AuthMethod::Header(_) => None,
            AuthMethod::Bearer(bearer) => Some(bearer),
        }
    }
}
