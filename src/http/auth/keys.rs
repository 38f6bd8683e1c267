//! An OAuth provider's signing keys. They are cached, refreshed in the background, and kept while
//! the provider cannot be reached.

use std::{
    num::NonZeroU32,
    sync::{Arc, PoisonError, RwLock},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use jsonwebtoken::{
    Algorithm, DecodingKey,
    jwk::{AlgorithmParameters, EllipticCurve, Jwk, PublicKeyUse},
};
use serde_json::Value;
use url::Url;

use crate::domain::USER_AGENT;

/// A key that the provider has withdrawn is still trusted for about this long.
const REFRESH_INTERVAL: Duration = Duration::from_secs(300);
const FETCH_TIMEOUT: Duration = Duration::from_secs(3);
/// A token with an unknown key id causes a fetch, because the provider may have a new key.
/// Anyone can send such tokens, so after a burst they cause only one fetch in each interval.
const EXTRA_FETCH_INTERVAL: Duration = Duration::from_secs(5);
const EXTRA_FETCH_BURST: NonZeroU32 = NonZeroU32::new(2).unwrap();

pub struct SigningKey {
    id: Option<String>,
    pub public_key: DecodingKey,
    pub algorithm: Algorithm,
}

pub enum KeyLookup {
    Found(Arc<SigningKey>),
    /// The provider has keys, and this is none of them.
    Unknown,
    /// No fetch has succeeded yet.
    NoKeys,
}

pub struct KeyCache {
    issuer: String,
    /// If this is not set, it is read from the issuer's metadata.
    jwks_url: Option<Url>,
    client: reqwest::Client,
    keys: RwLock<Vec<Arc<SigningKey>>>,
    /// When the last fetch ended. The lock is held during a fetch, so that callers share it.
    last_fetch: tokio::sync::Mutex<Instant>,
    extra_fetches: DefaultDirectRateLimiter,
}

#[derive(PartialEq)]
enum RefreshReason {
    Schedule,
    UnknownKey,
}

impl KeyCache {
    /// Starts to fetch the keys in the background.
    pub fn start(issuer: String, jwks_url: Option<Url>) -> Result<Arc<Self>> {
        let quota = Quota::with_period(EXTRA_FETCH_INTERVAL).context("the interval is zero")?;
        let client = reqwest::Client::builder().user_agent(USER_AGENT).timeout(FETCH_TIMEOUT);
        let cache = Arc::new(Self {
            issuer,
            jwks_url,
            client: client.build()?,
            keys: RwLock::default(),
            last_fetch: Instant::now().into(),
            extra_fetches: RateLimiter::direct(quota.allow_burst(EXTRA_FETCH_BURST)),
        });
        tokio::spawn(cache.clone().refresh_forever());
        Ok(cache)
    }

    pub async fn key(&self, id: Option<&str>) -> KeyLookup {
        if let found @ KeyLookup::Found(_) = self.find(id) {
            return found;
        }
        self.refresh(RefreshReason::UnknownKey).await;
        self.find(id)
    }

    /// A token need not name its key if the provider has only one.
    fn find(&self, id: Option<&str>) -> KeyLookup {
        let keys = self.keys.read().unwrap_or_else(PoisonError::into_inner);
        let key = match keys.as_slice() {
            [] => return KeyLookup::NoKeys,
            [only] if id.is_none() => Some(only),
            several => several.iter().find(|key| key.id.as_deref() == id),
        };
        key.cloned().map_or(KeyLookup::Unknown, KeyLookup::Found)
    }

    async fn refresh_forever(self: Arc<Self>) {
        loop {
            self.refresh(RefreshReason::Schedule).await;
            tokio::time::sleep(REFRESH_INTERVAL).await;
        }
    }

    async fn refresh(&self, reason: RefreshReason) {
        let asked_at = Instant::now();
        let mut last_fetch = self.last_fetch.lock().await;
        let was_fetched_meanwhile = *last_fetch > asked_at;
        if was_fetched_meanwhile {
            return;
        }
        if reason == RefreshReason::UnknownKey && self.extra_fetches.check().is_err() {
            return;
        }
        // Boxing keeps this large and rare future out of the future of every request.
        match Box::pin(self.fetch_keys()).await {
            Ok(keys) => *self.keys.write().unwrap_or_else(PoisonError::into_inner) = keys,
            Err(error) => {
                tracing::warn!(cause = format!("{error:#}"), "could not fetch the provider's keys");
            }
        }
        *last_fetch = Instant::now();
    }

    async fn fetch_keys(&self) -> Result<Vec<Arc<SigningKey>>> {
        let url = match &self.jwks_url {
            Some(url) => url.clone(),
            None => self.discover_jwks_url().await?,
        };
        let key_set = self.get_json(url).await?;
        let listed = key_set.get("keys").and_then(Value::as_array).into_iter().flatten();
        let keys: Vec<_> = listed.filter_map(parse_signing_key).map(Arc::new).collect();
        ensure!(!keys.is_empty(), "the key set has no public signing key");
        Ok(keys)
    }

    /// Tries OpenID Connect Discovery, and then RFC 8414.
    async fn discover_jwks_url(&self) -> Result<Url> {
        let issuer = Url::parse(&self.issuer)?;
        let issuer_path = issuer.path().trim_end_matches('/');
        let metadata_paths = [
            format!("{issuer_path}/.well-known/openid-configuration"),
            format!("/.well-known/oauth-authorization-server{issuer_path}"),
        ];
        for path in metadata_paths {
            if let Ok(metadata) = self.get_json(issuer.join(&path)?).await
                && let Some(url) = metadata.get("jwks_uri").and_then(Value::as_str)
            {
                return Ok(url.parse()?);
            }
        }
        bail!("JWT_ISSUER's metadata gave no jwks_uri; set JWT_JWKS_URL")
    }

    /// The error leaves out the address, which may hold a secret and would be logged.
    async fn get_json(&self, url: Url) -> reqwest::Result<Value> {
        let fetching = async {
            let response = self.client.get(url).send().await?;
            response.error_for_status()?.json().await
        };
        fetching.await.map_err(reqwest::Error::without_url)
    }
}

/// `None` for a key that is not a public signing key. It must not spoil the rest of the set.
fn parse_signing_key(listed: &Value) -> Option<SigningKey> {
    let jwk: Jwk = serde_json::from_value(listed.clone()).ok()?;
    if !matches!(jwk.common.public_key_use, None | Some(PublicKeyUse::Signature)) {
        return None;
    }
    let default_algorithm = match &jwk.algorithm {
        AlgorithmParameters::RSA(_) => Algorithm::RS256,
        AlgorithmParameters::EllipticCurve(key) if key.curve == EllipticCurve::P384 => {
            Algorithm::ES384
        }
        AlgorithmParameters::EllipticCurve(_) => Algorithm::ES256,
        AlgorithmParameters::OctetKeyPair(_) => Algorithm::EdDSA,
        _ => return None,
    };
    let algorithm = match jwk.common.key_algorithm {
        Some(stated) => Algorithm::try_from(stated).ok()?,
        None => default_algorithm,
    };
    let public_key = DecodingKey::from_jwk(&jwk).ok()?;
    if public_key.family() != algorithm.family() {
        return None;
    }
    Some(SigningKey { id: jwk.common.key_id, public_key, algorithm })
}
