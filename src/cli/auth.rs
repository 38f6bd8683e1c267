//! The flags for how riders are identified. Every unsafe or incomplete combination stops start-up.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use axum::http::HeaderName;
use clap::{Args, ValueEnum, builder::NonEmptyStringValueParser};
use jsonwebtoken::DecodingKey;
use url::Url;

use super::parsers::{mcp_address, web_address};
use crate::{
    domain::RiderId,
    http::auth::{
        AuthMethod, BearerAuth, HeaderAuth, JwtVerifier, OAuthProvider, ProviderSettings,
    },
};

const SECONDS_PER_DAY: u64 = 24 * 60 * 60;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum AuthMode {
    /// Trust a header. For a private network, or behind a gateway that sets it
    Header,
    /// Accept only the tokens that `token issue` made
    Token,
    /// Accept those, and the app's or an OAuth provider's
    Jwt,
}

#[derive(Args)]
#[command(next_help_heading = "Identity")]
pub struct AuthFlags {
    /// [default: jwt with any JWT_* setting; else header, on loopback with SQLite only]
    #[arg(long, env = "MCP_AUTH")]
    auth: Option<AuthMode>,
    /// The one header that names the rider, under header or with a service token
    #[arg(long, env = "MCP_USER_HEADER", default_value = "x-user-id")]
    user_header: HeaderName,
    /// The secret of the app's HS256 tokens
    #[arg(long, env = "JWT_SECRET")]
    jwt_secret: Option<String>,
    /// Accept the app's tokens for this many days past their exp. The app itself allows 30
    #[arg(long, env = "JWT_APP_GRACE_DAYS", default_value_t = 0)]
    jwt_app_grace_days: u16,
    /// An OAuth provider, exactly as its tokens spell it
    #[arg(long, env = "JWT_ISSUER", value_parser = issuer)]
    jwt_issuer: Option<String>,
    /// The audience of the provider's tokens [default: MCP_PUBLIC_URL, ending in /mcp]
    #[arg(long, env = "JWT_AUDIENCE", value_parser = NonEmptyStringValueParser::new())]
    jwt_audience: Option<String>,
    /// The provider's keys [default: from the issuer's metadata]
    #[arg(long, env = "JWT_JWKS_URL", value_parser = web_address)]
    jwt_jwks_url: Option<Url>,
    /// The claim of the provider's tokens that holds the rider's id [default: sub]
    #[arg(long, env = "JWT_RIDER_CLAIM", value_parser = NonEmptyStringValueParser::new())]
    jwt_rider_claim: Option<String>,
    /// What the provider puts before a scope's name, such as https://mcp.example.com/mcp/
    #[arg(long, env = "JWT_SCOPE_PREFIX", value_parser = scope_prefix)]
    jwt_scope_prefix: Option<String>,
    /// Under token or jwt, let callers with no token use the catalogue tools
    #[arg(long, env = "MCP_PUBLIC_CATALOG")]
    public_catalog: bool,
}

/// The settings of `serve` that decide which ways of identifying riders are safe.
pub struct Deployment {
    pub is_loopback: bool,
    pub is_sqlite: bool,
    pub dev_user: Option<RiderId>,
    /// The address of `/mcp` from outside, if it is known.
    pub public_url: Option<Url>,
}

impl AuthFlags {
    pub fn build(&self, deployment: Deployment) -> Result<AuthMethod> {
        ensure!(
            deployment.dev_user.is_none() || deployment.is_loopback,
            "MCP_DEV_USER_ID would make every caller that rider, so it is for loopback and stdio only"
        );
        let mode = self.mode();
        if mode != AuthMode::Jwt && self.has_jwt_settings() {
            tracing::warn!("MCP_AUTH is not jwt, so the JWT_* settings are not used");
        }
        let jwt = match mode {
            AuthMode::Header => return Ok(AuthMethod::Header(self.header_auth(deployment)?)),
            AuthMode::Token => None,
            AuthMode::Jwt => Some(self.jwt_verifier(deployment.public_url)?),
        };
        Ok(AuthMethod::Bearer(Box::new(BearerAuth {
            jwt,
            public_catalog: self.public_catalog,
            user_header: self.user_header.clone(),
        })))
    }

    /// MCP asks that a token's audience be the service's address, so one that is a web address
    /// can stand in for `MCP_PUBLIC_URL`.
    pub fn audience_as_address(&self) -> Option<Url> {
        let audience = self.jwt_audience.as_ref().filter(|_| self.mode() == AuthMode::Jwt)?;
        mcp_address(audience).ok()
    }

    fn mode(&self) -> AuthMode {
        let default_mode = if self.has_jwt_settings() { AuthMode::Jwt } else { AuthMode::Header };
        self.auth.unwrap_or(default_mode)
    }

    fn has_provider_settings(&self) -> bool {
        let texts =
            [&self.jwt_issuer, &self.jwt_audience, &self.jwt_rider_claim, &self.jwt_scope_prefix];
        texts.iter().any(|setting| setting.is_some()) || self.jwt_jwks_url.is_some()
    }

    fn has_jwt_settings(&self) -> bool {
        self.has_provider_settings() || self.jwt_secret.is_some() || self.jwt_app_grace_days > 0
    }

    fn header_auth(&self, deployment: Deployment) -> Result<HeaderAuth> {
        let is_default = self.auth.is_none();
        let is_personal = deployment.is_loopback && deployment.is_sqlite;
        if is_default && !is_personal {
            let exposure = if deployment.is_loopback { "from MongoDB" } else { "beyond loopback" };
            bail!(
                "serving {exposure} needs a choice of how riders are identified: MCP_AUTH=token \
                 takes those from `trickbook-mcp token issue`, MCP_AUTH=jwt also the app's or a \
                 provider's, and MCP_AUTH=header trusts the {} header, which is safe only on a \
                 private network or behind a gateway that sets it",
                self.user_header,
            );
        }
        Ok(HeaderAuth { name: self.user_header.clone(), dev_user: deployment.dev_user, is_default })
    }

    fn jwt_verifier(&self, public_url: Option<Url>) -> Result<JwtVerifier> {
        ensure!(
            self.has_jwt_settings(),
            "MCP_AUTH=jwt needs JWT_SECRET for the app's tokens, or JWT_ISSUER for a provider's; \
             with neither, use MCP_AUTH=token"
        );
        ensure!(
            self.jwt_app_grace_days == 0 || self.jwt_secret.is_some(),
            "JWT_APP_GRACE_DAYS is for the app's tokens, and needs JWT_SECRET"
        );
        Ok(JwtVerifier {
            app_secret: self.app_secret()?,
            app_grace: Duration::from_secs(u64::from(self.jwt_app_grace_days) * SECONDS_PER_DAY),
            provider: self.provider(public_url)?,
        })
    }

    fn app_secret(&self) -> Result<Option<DecodingKey>> {
        let Some(secret) = &self.jwt_secret else { return Ok(None) };
        ensure!(!secret.trim().is_empty(), "JWT_SECRET is set but empty");
        let key = DecodingKey::from_secret(secret.as_bytes());
        Ok(Some(key.context("JWT_SECRET cannot be used")?))
    }

    fn provider(&self, public_url: Option<Url>) -> Result<Option<OAuthProvider>> {
        if !self.has_provider_settings() {
            return Ok(None);
        }
        let Some(issuer) = self.jwt_issuer.clone() else {
            bail!(
                "JWT_AUDIENCE, JWT_JWKS_URL, JWT_RIDER_CLAIM and JWT_SCOPE_PREFIX need JWT_ISSUER"
            );
        };
        let default_audience = public_url.as_ref().map(Url::to_string);
        let Some(audience) = self.jwt_audience.clone().or(default_audience) else {
            bail!("JWT_ISSUER needs JWT_AUDIENCE or MCP_PUBLIC_URL");
        };
        if public_url.is_none() {
            tracing::warn!(
                "without MCP_PUBLIC_URL, a host that has no token cannot be sent to sign in"
            );
        }
        let settings = ProviderSettings {
            issuer,
            audience,
            jwks_url: self.jwt_jwks_url.clone(),
            rider_claim: self.jwt_rider_claim.clone().unwrap_or_else(|| "sub".to_owned()),
            scope_prefix: self.jwt_scope_prefix.clone().unwrap_or_default(),
            resource: public_url,
        };
        Ok(Some(OAuthProvider::new(settings)?))
    }
}

/// The issuer is kept as it was written, because a token's `iss` must match it letter for letter.
fn issuer(text: &str) -> Result<String, &'static str> {
    web_address(text)?;
    Ok(text.to_owned())
}

/// Providers put a slash between an API's name and a scope's, so one that was left off is added.
fn scope_prefix(text: &str) -> Result<String, &'static str> {
    let fits_a_scope = |byte: u8| byte.is_ascii_graphic() && !matches!(byte, b'"' | b'\\');
    if text.is_empty() || !text.bytes().all(fits_a_scope) {
        return Err("it must be ASCII with no spaces, quotes or backslashes");
    }
    let lacks_separator = text.ends_with(|last: char| last.is_ascii_alphanumeric());
    Ok(if lacks_separator { format!("{text}/") } else { text.to_owned() })
}
