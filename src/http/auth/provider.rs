//! An OAuth provider: what its tokens must say, and how it spells our two scopes.

use std::sync::Arc;

use anyhow::Result;
use url::Url;

use super::keys::KeyCache;
use crate::mcp::Access;

const READ_SCOPE: &str = "trickbook:read";
const WRITE_SCOPE: &str = "trickbook:write";

pub struct ProviderSettings {
    pub issuer: String,
    pub audience: String,
    /// If this is not set, it is read from the issuer's metadata.
    pub jwks_url: Option<Url>,
    /// The claim that holds the rider's id.
    pub rider_claim: String,
    /// What hosts must put before a scope's name when they ask for it. It may be empty.
    pub scope_prefix: String,
    /// The address of `/mcp` as hosts know it. Without it, they cannot be sent to sign in.
    pub resource: Option<Url>,
}

pub struct OAuthProvider {
    pub(super) settings: ProviderSettings,
    pub(super) keys: Arc<KeyCache>,
}

impl OAuthProvider {
    /// Starts to fetch the keys in the background.
    pub fn new(settings: ProviderSettings) -> Result<Self> {
        let keys = KeyCache::start(settings.issuer.clone(), settings.jwks_url.clone())?;
        Ok(Self { settings, keys })
    }

    pub(super) fn scopes_to_request(&self, access: Access) -> Vec<String> {
        let prefix = &self.settings.scope_prefix;
        let mut scopes = vec![format!("{prefix}{READ_SCOPE}")];
        if access == Access::Write {
            scopes.push(format!("{prefix}{WRITE_SCOPE}"));
        }
        scopes
    }

    /// Cognito's tokens keep the prefix, and Entra ID's drop it.
    pub(super) fn access_given_by(&self, scopes: &[&str]) -> Access {
        let prefix = self.settings.scope_prefix.as_str();
        let has = |wanted: &str| {
            scopes
                .iter()
                .any(|scope| *scope == wanted || scope.strip_prefix(prefix) == Some(wanted))
        };
        if has(WRITE_SCOPE) {
            Access::Write
        } else if has(READ_SCOPE) {
            Access::Read
        } else {
            Access::Public
        }
    }
}
