//! An OAuth provider's signing keys: cached, refreshed, and kept while the provider is away.

use std::{
    num::NonZeroU32,
    sync::{Arc, PoisonError, RwLock},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use jsonwebtoken::{
    Algorithm, DecodingKey,
    jwk::{AlgorithmParameters, EllipticCurve, Jwk, PublicKeyUse},
};
use serde_json::Value;
use url::Url;

use super::tokens::Rejection;

/// A key that the provider has withdrawn is trusted for about this long.
const REFRESH_EVERY: Duration = Duration::from_secs(300);
/// Tokens with unknown key ids cause two fetches at once, and then one in this time.
const FETCH_INTERVAL: Duration = Duration::from_secs(5);
const FETCH_BURST: NonZeroU32 = NonZeroU32::new(2).unwrap();

pub struct Provider {
    pub issuer: String,
    pub audience: String,
    cache: Arc<Cache>,
}

pub struct Key {
    id: Option<String>,
    pub key: DecodingKey,
    pub algorithm: Algorithm,
}

struct Cache {
    issuer: String,
    /// If not set, it is read from the issuer's metadata.
    jwks_url: Option<Url>,
    client: reqwest::Client,
    keys: RwLock<Vec<Arc<Key>>>,
    /// When the last fetch ended. Held during one, so that callers share it.
    fetched: tokio::sync::Mutex<Instant>,
    allowance: DefaultDirectRateLimiter,
}

impl Provider {
    pub fn new(issuer: String, audience: String, jwks_url: Option<Url>) -> Result<Self> {
        let quota =
            Quota::with_period(FETCH_INTERVAL).context("no interval")?.allow_burst(FETCH_BURST);
        let cache = Arc::new(Cache {
            issuer: issuer.clone(),
            jwks_url,
            client: reqwest::Client::builder().timeout(Duration::from_secs(3)).build()?,
            keys: RwLock::default(),
            fetched: Instant::now().into(),
            allowance: RateLimiter::direct(quota),
        });
        let refreshed = cache.clone();
        tokio::spawn(async move {
            loop {
                refreshed.refresh(|| true).await;
                tokio::time::sleep(REFRESH_EVERY).await;
            }
        });
        Ok(Self { issuer, audience, cache })
    }

    pub(super) async fn key(&self, id: Option<&str>) -> Result<Option<Arc<Key>>, Rejection> {
        if let Ok(Some(key)) = self.cache.find(id) {
            return Ok(Some(key));
        }
        self.cache.refresh(|| self.cache.allowance.check().is_ok()).await;
        self.cache.find(id)
    }
}

impl Cache {
    fn find(&self, id: Option<&str>) -> Result<Option<Arc<Key>>, Rejection> {
        match (self.keys.read().unwrap_or_else(PoisonError::into_inner).as_slice(), id) {
            ([], _) => Err(Rejection::NoKeys),
            ([only], None) => Ok(Some(only.clone())),
            (keys, id) => Ok(keys.iter().find(|key| key.id.as_deref() == id).cloned()),
        }
    }

    async fn refresh(&self, is_allowed: impl FnOnce() -> bool) {
        let asked = Instant::now();
        let mut fetched = self.fetched.lock().await;
        if *fetched > asked || !is_allowed() {
            return;
        }
        match Box::pin(self.fetch()).await {
            Ok(keys) => *self.keys.write().unwrap_or_else(PoisonError::into_inner) = keys,
            Err(error) => {
                tracing::warn!(cause = format!("{error:#}"), "could not fetch the provider's keys")
            }
        }
        *fetched = Instant::now();
    }

    async fn fetch(&self) -> Result<Vec<Arc<Key>>> {
        let url = match &self.jwks_url {
            Some(url) => url.clone(),
            None => self.discover().await?,
        };
        let set = self.get(url).await?;
        let listed = set.get("keys").and_then(Value::as_array).into_iter().flatten();
        let keys: Vec<_> = listed.filter_map(signing_key).map(Arc::new).collect();
        if keys.is_empty() {
            bail!("the key set has no public signing key");
        }
        Ok(keys)
    }

    /// By OpenID Connect Discovery, or else by RFC 8414.
    async fn discover(&self) -> Result<Url> {
        let issuer = Url::parse(&self.issuer)?;
        let path = issuer.path().trim_end_matches('/');
        let addresses = [
            format!("{path}/.well-known/openid-configuration"),
            format!("/.well-known/oauth-authorization-server{path}"),
        ];
        for address in addresses {
            if let Ok(metadata) = self.get(issuer.join(&address)?).await
                && let Some(url) = metadata.get("jwks_uri").and_then(Value::as_str)
            {
                return Ok(url.parse()?);
            }
        }
        bail!("JWT_ISSUER's metadata gave no jwks_uri; set JWT_JWKS_URL")
    }

    async fn get(&self, url: Url) -> reqwest::Result<Value> {
        let fetched = async { self.client.get(url).send().await?.error_for_status()?.json().await };
        fetched.await.map_err(reqwest::Error::without_url)
    }
}

/// `None` for a key of any other kind, which must not spoil the rest of the set.
fn signing_key(listed: &Value) -> Option<Key> {
    let jwk: Jwk = serde_json::from_value(listed.clone()).ok()?;
    jwk.common
        .public_key_use
        .as_ref()
        .is_none_or(|it| *it == PublicKeyUse::Signature)
        .then_some(())?;
    let usual = match &jwk.algorithm {
        AlgorithmParameters::RSA(_) => Algorithm::RS256,
        AlgorithmParameters::EllipticCurve(key) if key.curve == EllipticCurve::P384 => {
            Algorithm::ES384
        }
        AlgorithmParameters::EllipticCurve(_) => Algorithm::ES256,
        AlgorithmParameters::OctetKeyPair(_) => Algorithm::EdDSA,
        _ => return None,
    };
    let algorithm = jwk.common.key_algorithm.map_or(Ok(usual), Algorithm::try_from).ok()?;
    let key = DecodingKey::from_jwk(&jwk).ok().filter(|key| key.family() == algorithm.family())?;
    Some(Key { id: jwk.common.key_id, key, algorithm })
}
