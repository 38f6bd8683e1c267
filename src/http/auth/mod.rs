//! Who the rider is: a trusted header says, or a token does.

mod keys;
mod tokens;

use axum::http::{HeaderMap, HeaderName, StatusCode};
use serde_json::{Value, json};
use url::Url;

pub use keys::Provider;
pub use tokens::Tokens;

use super::refusal::{Refusal, single};
use crate::{
    domain::RiderId,
    mcp::{Access, Caller},
};
use tokens::{READ_SCOPE, Rejection, WRITE_SCOPE};

pub enum Auth {
    Header(HeaderAuth),
    Jwt(Box<JwtAuth>),
}

pub struct HeaderAuth {
    pub name: HeaderName,
    /// The rider when the header is absent.
    pub dev_user: Option<RiderId>,
    /// Nobody chose this mode, so it is only for the person at this machine.
    pub by_default: bool,
}

pub struct JwtAuth {
    pub tokens: Tokens,
    pub public_catalog: bool,
    /// The address of `/mcp`, as hosts know it.
    pub resource: Url,
}

type Identity = (Option<RiderId>, Access);

impl Auth {
    pub(super) async fn identify(&self, headers: &HeaderMap) -> Result<Identity, Refusal> {
        match self {
            Self::Header(header) => Ok((header.identify(headers)?, Access::Write)),
            Self::Jwt(jwt) => jwt.identify(headers).await,
        }
    }

    /// The challenge that sends a host to sign in, if a call lacked what signing in would give.
    pub(super) fn challenge_for(&self, caller: &Caller) -> Option<Refusal> {
        let (Self::Jwt(jwt), Some(lacked)) = (self, caller.lacked.get()) else { return None };
        jwt.tokens.provider.as_ref()?;
        Some(match (&caller.rider, lacked) {
            (None, _) => jwt.refuse(None, "This needs a rider. Sign in.", Access::Write),
            (Some(_), lacked) => {
                jwt.refuse(Some("insufficient_scope"), "The token has too little scope.", *lacked)
            }
        })
    }

    /// RFC 9728.
    pub(super) fn resource_metadata(&self) -> Option<Value> {
        let Self::Jwt(jwt) = self else { return None };
        Some(json!({
            "resource": jwt.resource.as_str(),
            "resource_name": "TrickBook",
            "authorization_servers": [jwt.tokens.provider.as_ref()?.issuer],
            "scopes_supported": [READ_SCOPE, WRITE_SCOPE],
            "bearer_methods_supported": ["header"],
        }))
    }
}

impl HeaderAuth {
    fn identify(&self, headers: &HeaderMap) -> Result<Option<RiderId>, Refusal> {
        let proxied = headers
            .keys()
            .any(|name| name == "forwarded" || name.as_str().starts_with("x-forwarded-"));
        if proxied && self.by_default {
            return Err(Refusal::new(
                StatusCode::FORBIDDEN,
                "This request came through a proxy, where anyone could name any rider. Set \
                 MCP_AUTH=jwt, or MCP_AUTH=header if the proxy sets the rider's header itself.",
            ));
        }
        match single(headers, self.name.as_str())? {
            Some(id) => RiderId::parse(id)
                .map_err(|rule| Refusal::bad_request(format!("{}: {rule}.", self.name))),
            None => Ok(self.dev_user.clone().filter(|_| !proxied)),
        }
    }
}

impl JwtAuth {
    async fn identify(&self, headers: &HeaderMap) -> Result<Identity, Refusal> {
        let bearer = single(headers, "authorization")?.and_then(|value| {
            let (scheme, token) = value.split_once(' ').unwrap_or((value, ""));
            scheme.eq_ignore_ascii_case("bearer").then_some(token.trim())
        });
        let Some(token) = bearer.or(single(headers, "x-auth-token")?) else {
            return match self.public_catalog {
                true => Ok((None, Access::Public)),
                false => {
                    Err(self.refuse(None, "Send a token as Authorization: Bearer.", Access::Write))
                }
            };
        };
        match self.tokens.verify(token).await {
            Ok((rider, granted)) => Ok((Some(rider), granted)),
            Err(Rejection::Invalid(why)) => {
                Err(self.refuse(Some("invalid_token"), why, Access::Write))
            }
            // A 401 would make the host throw a good token away.
            Err(Rejection::NoKeys) => Err(Refusal::new(
                StatusCode::SERVICE_UNAVAILABLE,
                "The sign-in provider's keys cannot be fetched just now.",
            )),
        }
    }

    fn refuse(&self, error: Option<&str>, message: &str, wanted: Access) -> Refusal {
        let mut challenge = String::from("Bearer realm=\"trickbook\"");
        challenge.extend(
            error.map(|error| format!(", error=\"{error}\", error_description=\"{message}\"")),
        );
        if self.tokens.provider.is_some() {
            let scope = if wanted == Access::Write {
                &[READ_SCOPE, WRITE_SCOPE][..]
            } else {
                &[READ_SCOPE]
            };
            let metadata = self.resource.join(".well-known/oauth-protected-resource/mcp");
            challenge.extend(metadata.map(|url| format!(", resource_metadata=\"{url}\"")));
            challenge += &format!(", scope=\"{}\"", scope.join(" "));
        }
        let status = if error == Some("insufficient_scope") {
            StatusCode::FORBIDDEN
        } else {
            StatusCode::UNAUTHORIZED
        };
        Refusal { challenge: Some(challenge), ..Refusal::new(status, message) }
    }
}
