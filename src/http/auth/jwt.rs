//! Verifying a JSON Web Token, from the TrickBook app or from an OAuth provider.
//!
//! A token's own header only picks among our keys. Each key fixes the algorithm that it is used
//! with, so a forger cannot choose a weaker one.

use std::time::Duration;

use jiff::Timestamp;
use jsonwebtoken::{Algorithm, DecodingKey, Validation, errors::ErrorKind};
use serde_json::{Map, Value};

use super::{identity::Principal, keys::KeyLookup, provider::OAuthProvider};
use crate::{
    domain::RiderId,
    http::refusal::{Refusal, RefusalReason},
    mcp::Access,
};

/// How far an issuer's clock may be ahead of ours. An expired token gets no such grace.
const CLOCK_SKEW_SECONDS: u64 = 5;

/// Each claim is any JSON, so that one of an unexpected type does not spoil the others.
type Claims = Map<String, Value>;

pub struct JwtVerifier {
    /// The secret of the app's HS256 tokens.
    pub app_secret: Option<DecodingKey>,
    /// How long the app's tokens are accepted past their `exp`.
    pub app_grace: Duration,
    pub provider: Option<OAuthProvider>,
}

impl JwtVerifier {
    pub(super) async fn verify(&self, token: &str) -> Result<Principal, Refusal> {
        let header = jsonwebtoken::decode_header(token).map_err(|_| malformed())?;
        if header.alg == Algorithm::HS256 {
            self.verify_app_token(token)
        } else {
            self.verify_provider_token(token, header.kid.as_deref()).await
        }
    }

    fn verify_app_token(&self, token: &str) -> Result<Principal, Refusal> {
        let Some(secret) = &self.app_secret else {
            return Err(untrusted("the token is HS256, and JWT_SECRET is not set"));
        };
        let claims = self.decode(token, secret, Algorithm::HS256, &["exp"])?;
        check_expiry(&claims, self.app_grace)?;
        let rider = rider_in(&claims, "userId", "an app token needs a userId")?;
        Ok(Principal::Rider { rider, access: Access::Write, token_id: None })
    }

    async fn verify_provider_token(
        &self,
        token: &str,
        key_id: Option<&str>,
    ) -> Result<Principal, Refusal> {
        let Some(provider) = &self.provider else {
            return Err(untrusted("the token is not HS256, and JWT_ISSUER is not set"));
        };
        let key = match provider.keys.key(key_id).await {
            KeyLookup::Found(key) => key,
            KeyLookup::Unknown => return Err(untrusted("JWT_ISSUER has no key with its id")),
            KeyLookup::NoKeys => {
                let message = "The sign-in provider's keys cannot be fetched just now.";
                return Err(Refusal::new(RefusalReason::KeysUnavailable, message));
            }
        };
        let claims = self.decode(token, &key.public_key, key.algorithm, &["exp", "iss", "aud"])?;
        check_expiry(&claims, Duration::ZERO)?;
        let rider = rider_in(&claims, &provider.settings.rider_claim, "see JWT_RIDER_CLAIM")?;
        let access = provider.access_given_by(&scopes_in(&claims));
        Ok(Principal::Rider { rider, access, token_id: None })
    }

    /// An issuer or audience that is not required must still be ours, if the token has one.
    fn decode(
        &self,
        token: &str,
        key: &DecodingKey,
        algorithm: Algorithm,
        required_claims: &[&str],
    ) -> Result<Claims, Refusal> {
        let mut rules = Validation::new(algorithm);
        rules.set_required_spec_claims(required_claims);
        rules.validate_nbf = true;
        rules.leeway = CLOCK_SKEW_SECONDS;
        // The library has one leeway for both ends, so the callers check `exp` themselves.
        rules.validate_exp = false;
        if let Some(provider) = &self.provider {
            rules.set_issuer(&[&provider.settings.issuer]);
            rules.set_audience(&[&provider.settings.audience]);
        }
        match jsonwebtoken::decode(token, key, &rules) {
            Ok(decoded) => Ok(decoded.claims),
            Err(error) => Err(explain(error.kind(), algorithm)),
        }
    }
}

fn check_expiry(claims: &Claims, grace: Duration) -> Result<(), Refusal> {
    let expires_at = claims.get("exp").and_then(Value::as_f64).unwrap_or(0.0);
    if expires_at + grace.as_secs_f64() < Timestamp::now().as_second() as f64 {
        return Err(Refusal::new(RefusalReason::ExpiredToken, "The token has expired."));
    }
    Ok(())
}

/// There is no falling back on another claim, which would put the rider in an empty account.
fn rider_in(claims: &Claims, claim: &str, advice: &str) -> Result<RiderId, Refusal> {
    match claims.get(claim).and_then(Value::as_str).map(RiderId::parse) {
        Some(Ok(Some(rider))) => Ok(rider),
        _ => Err(Refusal::new(RefusalReason::MissingClaim, "The token names no rider.")
            .because(format!("its {claim} claim is not a rider's id; {advice}"))),
    }
}

/// Entra ID and Okta call the claim `scp`.
fn scopes_in(claims: &Claims) -> Vec<&str> {
    let mut scopes = Vec::new();
    for name in ["scope", "scp"] {
        match claims.get(name) {
            Some(Value::Array(listed)) => scopes.extend(listed.iter().filter_map(Value::as_str)),
            Some(Value::String(spaced)) => scopes.extend(spaced.split(' ')),
            _ => {}
        }
    }
    scopes
}

fn explain(error: &ErrorKind, algorithm: Algorithm) -> Refusal {
    match error {
        ErrorKind::InvalidSignature if algorithm == Algorithm::HS256 => {
            untrusted("its signature was not made with JWT_SECRET")
        }
        ErrorKind::InvalidSignature => untrusted("its signature was not made by JWT_ISSUER's key"),
        ErrorKind::ImmatureSignature => {
            Refusal::new(RefusalReason::TokenNotYetValid, "The token is not valid yet.")
        }
        ErrorKind::InvalidAudience => {
            Refusal::new(RefusalReason::WrongAudience, "The token is for another audience.")
                .because("its aud is not JWT_AUDIENCE, which defaults to MCP_PUBLIC_URL")
        }
        ErrorKind::InvalidIssuer => {
            Refusal::new(RefusalReason::WrongIssuer, "The token is from another issuer.")
                .because("its iss is not JWT_ISSUER, letter for letter")
        }
        ErrorKind::MissingRequiredClaim(claim) => {
            Refusal::new(RefusalReason::MissingClaim, format!("The token lacks {claim}."))
        }
        _ => malformed(),
    }
}

fn malformed() -> Refusal {
    Refusal::new(RefusalReason::MalformedToken, "The token is malformed.")
}

fn untrusted(cause: &str) -> Refusal {
    let message = "The token is not signed by a key that we trust.";
    Refusal::new(RefusalReason::BadSignature, message).because(cause)
}
