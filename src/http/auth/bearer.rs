//! `MCP_AUTH=token` and `jwt`: finding a request's token, and telling a host how to get a better one.

use axum::http::{HeaderMap, HeaderName, StatusCode};
use serde_json::{Value, json};

use super::{
    identity::Principal, jwt::JwtVerifier, provider::OAuthProvider, stored::StoredCredentials,
};
use crate::{
    credentials::is_issued_token,
    http::{
        headers::{named_rider, single},
        refusal::{Refusal, RefusalReason},
    },
    mcp::Access,
    records::credentials::TokenHolder,
};

pub struct BearerAuth {
    /// `None` if only the tokens that we issued are accepted.
    pub jwt: Option<JwtVerifier>,
    /// Whether a caller with no token may use the catalogue tools.
    pub public_catalog: bool,
    /// The header in which a service token names its rider.
    pub user_header: HeaderName,
}

impl BearerAuth {
    pub(super) async fn authenticate(
        &self,
        headers: &HeaderMap,
        stored: &StoredCredentials,
    ) -> Result<Principal, Refusal> {
        let principal = match (find_token(headers)?, &self.jwt) {
            (None, _) if self.public_catalog => Ok(Principal::Anonymous),
            (None, _) => {
                Err(Refusal::new(RefusalReason::NoToken, "Send a token as Authorization: Bearer."))
            }
            (Some(token), _) if is_issued_token(token) => {
                self.authenticate_issued(token, headers, stored).await
            }
            (Some(token), Some(jwt)) => jwt.verify(token).await,
            (Some(_), None) => {
                let message = "The token is not one that `trickbook-mcp token issue` made.";
                Err(Refusal::new(RefusalReason::MalformedToken, message))
            }
        };
        principal.map_err(|refusal| self.with_challenge(refusal, Access::Write))
    }

    async fn authenticate_issued(
        &self,
        token: &str,
        headers: &HeaderMap,
        stored: &StoredCredentials,
    ) -> Result<Principal, Refusal> {
        let unknown = || {
            Refusal::new(RefusalReason::UnknownToken, "The token is unknown, or has been revoked.")
        };
        let record = stored.token(token).await?.ok_or_else(unknown)?;
        if record.has_expired() {
            return Err(Refusal::new(RefusalReason::ExpiredToken, "The token has expired."));
        }
        let scope = record.scope();
        Ok(match record.holder().ok_or_else(unknown)? {
            TokenHolder::Rider(rider) => {
                let token_id = Some(record.id().to_owned());
                Principal::Rider { rider, access: scope.into(), token_id }
            }
            TokenHolder::Service(_) => match named_rider(headers, &self.user_header)? {
                Some(rider) => Principal::Service { rider, scope },
                None => Principal::Anonymous,
            },
        })
    }

    /// `None` if no better token is to be had, so that the tool's own error should stand.
    pub(super) fn challenge_for(&self, principal: &Principal, needed: Access) -> Option<Refusal> {
        let refusal = match principal {
            Principal::Anonymous if self.provider().is_some() => {
                Refusal::new(RefusalReason::NoToken, "This needs a rider. Sign in.")
            }
            Principal::Rider { .. } => {
                Refusal::new(RefusalReason::InsufficientScope, "The token has too little scope.")
            }
            Principal::Anonymous | Principal::Service { .. } => return None,
        };
        Some(self.with_challenge(refusal, needed))
    }

    pub(super) fn resource_metadata(&self) -> Option<Value> {
        let provider = self.provider()?;
        Some(json!({
            "resource": provider.settings.resource.as_ref()?.as_str(),
            "resource_name": "TrickBook",
            "authorization_servers": [provider.settings.issuer],
            "scopes_supported": provider.scopes_to_request(Access::Write),
            "bearer_methods_supported": ["header"],
        }))
    }

    /// Adds the challenge of RFC 6750 to a refusal that another token would mend.
    pub(super) fn with_challenge(&self, refusal: Refusal, needed: Access) -> Refusal {
        let (error_code, needed) = match refusal.reason {
            RefusalReason::NoToken => (None, Access::Write),
            RefusalReason::InsufficientScope => (Some("insufficient_scope"), needed),
            other if other.status() == StatusCode::UNAUTHORIZED => {
                (Some("invalid_token"), Access::Write)
            }
            _ => return refusal,
        };

        let mut challenge = String::from(r#"Bearer realm="trickbook""#);
        if let Some(error_code) = error_code {
            let message = &refusal.message;
            challenge += &format!(r#", error="{error_code}", error_description="{message}""#);
        }
        if let Some(provider) = self.provider() {
            if let Some(resource) = &provider.settings.resource
                && let Ok(url) = resource.join(".well-known/oauth-protected-resource/mcp")
            {
                challenge += &format!(r#", resource_metadata="{url}""#);
            }
            challenge += &format!(r#", scope="{}""#, provider.scopes_to_request(needed).join(" "));
        }
        Refusal { challenge: Some(challenge), ..refusal }
    }

    fn provider(&self) -> Option<&OAuthProvider> {
        self.jwt.as_ref()?.provider.as_ref()
    }
}

/// The bearer token, or else the one in the header that the TrickBook app sends.
fn find_token(headers: &HeaderMap) -> Result<Option<&str>, Refusal> {
    let authorization = single(headers, "authorization")?.unwrap_or_default();
    let app_token = single(headers, "x-auth-token")?;
    let (scheme, credentials) = authorization.split_once(' ').unwrap_or((authorization, ""));
    if scheme.eq_ignore_ascii_case("bearer") {
        return Ok(Some(credentials.trim()));
    }
    Ok(app_token)
}
