//! Checking a token. Its header only picks among our keys; each key fixes its own algorithm.

use jsonwebtoken::{Algorithm, DecodingKey, Validation, errors::ErrorKind};
use serde::Deserialize;
use serde_json::Value;

use super::Provider;
use crate::{domain::RiderId, mcp::Access};

pub const READ_SCOPE: &str = "trickbook:read";
pub const WRITE_SCOPE: &str = "trickbook:write";

/// How far an issuer's clock may be ahead of ours. An expired token gets no such grace.
const CLOCK_SKEW_SECONDS: u64 = 5;

pub struct Tokens {
    /// For the app's HS256 tokens.
    pub secret: Option<DecodingKey>,
    pub provider: Option<Provider>,
}

pub enum Rejection {
    Invalid(&'static str),
    NoKeys,
}

const NOT_OURS: Rejection =
    Rejection::Invalid("The token is malformed, or not signed by a key that we trust.");

#[derive(Deserialize)]
struct Claims {
    #[serde(rename = "userId", default)]
    user_id: Value,
    #[serde(default)]
    sub: Value,
    #[serde(default)]
    scope: Value,
    /// What Entra ID and Okta call the scope.
    #[serde(default)]
    scp: Value,
}

impl Tokens {
    pub async fn verify(&self, token: &str) -> Result<(RiderId, Access), Rejection> {
        let header = jsonwebtoken::decode_header(token).map_err(|_| NOT_OURS)?;
        if header.alg == Algorithm::HS256 {
            let secret = self.secret.as_ref().ok_or(NOT_OURS)?;
            let claims = self.decode(token, secret, Algorithm::HS256, &["exp"])?;
            return Ok((rider(&claims.user_id)?, Access::Write));
        }
        let provider = self.provider.as_ref().ok_or(NOT_OURS)?;
        let key = provider.key(header.kid.as_deref()).await?.ok_or(NOT_OURS)?;
        let claims = self.decode(token, &key.key, key.algorithm, &["exp", "iss", "aud"])?;
        let has = |wanted: &str| {
            [&claims.scope, &claims.scp].into_iter().any(|claim| match claim {
                Value::Array(scopes) => scopes.iter().any(|scope| scope == wanted),
                other => {
                    other.as_str().is_some_and(|scopes| scopes.split(' ').any(|it| it == wanted))
                }
            })
        };
        let granted = match (has(WRITE_SCOPE), has(READ_SCOPE)) {
            (true, _) => Access::Write,
            (false, true) => Access::Read,
            (false, false) => Access::Public,
        };
        Ok((rider(&claims.sub)?, granted))
    }

    /// An issuer or audience that is not `required` must still be ours if the token has one.
    fn decode(
        &self,
        token: &str,
        key: &DecodingKey,
        algorithm: Algorithm,
        required: &[&str],
    ) -> Result<Claims, Rejection> {
        let mut rules = Validation::new(algorithm);
        rules.set_required_spec_claims(required);
        rules.validate_nbf = true;
        rules.leeway = CLOCK_SKEW_SECONDS;
        rules.reject_tokens_expiring_in_less_than = CLOCK_SKEW_SECONDS;
        if let Some(provider) = &self.provider {
            rules.set_issuer(&[&provider.issuer]);
            rules.set_audience(&[&provider.audience]);
        }
        let decoded = jsonwebtoken::decode(token, key, &rules);
        decoded.map(|token| token.claims).map_err(|error| match error.kind() {
            ErrorKind::ExpiredSignature => Rejection::Invalid("The token has expired."),
            ErrorKind::ImmatureSignature => Rejection::Invalid("The token is not valid yet."),
            ErrorKind::InvalidAudience => Rejection::Invalid("The token is for another audience."),
            ErrorKind::InvalidIssuer => Rejection::Invalid("The token is from another issuer."),
            ErrorKind::MissingRequiredClaim(_) => {
                Rejection::Invalid("The token lacks exp, iss or aud.")
            }
            _ => NOT_OURS,
        })
    }
}

fn rider(claim: &Value) -> Result<RiderId, Rejection> {
    let rider = claim.as_str().and_then(|id| RiderId::parse(id).ok()?);
    rider.ok_or(Rejection::Invalid("The token names no rider."))
}
