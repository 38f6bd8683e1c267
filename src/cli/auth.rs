//! How riders are identified. Every unsafe or incomplete combination stops start-up.

use anyhow::{Context, Result, bail, ensure};
use axum::http::HeaderName;
use clap::{Args, ValueEnum};
use jsonwebtoken::DecodingKey;
use url::Url;

use super::web_address;
use crate::{
    domain::RiderId,
    http::auth::{Auth, HeaderAuth, JwtAuth, Provider, Tokens},
};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Mode {
    /// Trust a header. For a private network, or behind a gateway that sets it
    Header,
    /// Take the rider from a token alone
    Jwt,
}

#[derive(Args)]
#[command(next_help_heading = "Identity")]
pub struct AuthFlags {
    /// [default: jwt with any JWT_* setting; else header, on loopback with SQLite only]
    #[arg(long, env = "MCP_AUTH")]
    auth: Option<Mode>,
    /// The one header that names the rider
    #[arg(long, env = "MCP_USER_HEADER", default_value = "x-user-id")]
    user_header: HeaderName,
    /// The secret of the app's HS256 tokens
    #[arg(long, env = "JWT_SECRET")]
    jwt_secret: Option<String>,
    /// An OAuth provider, exactly as its tokens spell it
    #[arg(long, env = "JWT_ISSUER", value_parser = |text: &str| web_address(text).map(|_| text.to_owned()))]
    jwt_issuer: Option<String>,
    /// The audience of the provider's tokens [default: MCP_PUBLIC_URL, ending in /mcp]
    #[arg(long, env = "JWT_AUDIENCE", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    jwt_audience: Option<String>,
    /// The provider's keys [default: from the issuer's metadata]
    #[arg(long, env = "JWT_JWKS_URL", value_parser = web_address)]
    jwt_jwks_url: Option<Url>,
    /// Under jwt, let callers with no token use the catalogue tools
    #[arg(long, env = "MCP_PUBLIC_CATALOG")]
    public_catalog: bool,
}

pub struct Surroundings {
    pub is_loopback: bool,
    pub is_sqlite: bool,
    pub dev_user: Option<RiderId>,
    /// The address of `/mcp` from outside, if the operator gave one.
    pub public_url: Option<Url>,
    pub local_url: Url,
}

impl AuthFlags {
    pub fn build(&self, around: Surroundings) -> Result<Auth> {
        let has_provider =
            self.jwt_issuer.is_some() || self.jwt_audience.is_some() || self.jwt_jwks_url.is_some();
        let has_jwt = has_provider || self.jwt_secret.is_some();
        ensure!(
            around.dev_user.is_none() || around.is_loopback,
            "MCP_DEV_USER_ID would make every caller that rider, so it is for loopback and stdio only"
        );
        if self.auth.map_or(has_jwt, |mode| mode == Mode::Jwt) {
            ensure!(
                has_jwt,
                "MCP_AUTH=jwt needs JWT_SECRET for the app's tokens, or JWT_ISSUER for a provider's"
            );
            let provider =
                has_provider.then(|| self.provider(around.public_url.as_ref())).transpose()?;
            let tokens = Tokens { secret: self.secret()?, provider };
            let resource = around.public_url.unwrap_or(around.local_url);
            return Ok(Auth::Jwt(Box::new(JwtAuth {
                tokens,
                public_catalog: self.public_catalog,
                resource,
            })));
        }
        if self.auth.is_none() && !(around.is_loopback && around.is_sqlite) {
            bail!(
                "serving {} needs a choice of how riders are identified: MCP_AUTH=jwt checks tokens, \
                 and MCP_AUTH=header trusts the {} header, which is safe only on a private network \
                 or behind a gateway that sets it",
                if around.is_loopback { "from MongoDB" } else { "beyond loopback" },
                self.user_header,
            );
        }
        if has_jwt {
            tracing::warn!("MCP_AUTH is header, so the JWT_* settings are not used");
        }
        let (name, by_default) = (self.user_header.clone(), self.auth.is_none());
        Ok(Auth::Header(HeaderAuth { name, dev_user: around.dev_user, by_default }))
    }

    fn secret(&self) -> Result<Option<DecodingKey>> {
        let Some(secret) = &self.jwt_secret else { return Ok(None) };
        ensure!(!secret.trim().is_empty(), "JWT_SECRET is set but empty");
        DecodingKey::from_secret(secret.as_bytes()).map(Some).context("JWT_SECRET cannot be used")
    }

    fn provider(&self, public_url: Option<&Url>) -> Result<Provider> {
        let issuer =
            self.jwt_issuer.clone().context("JWT_AUDIENCE and JWT_JWKS_URL need JWT_ISSUER")?;
        let audience = self.jwt_audience.clone().or(public_url.map(Url::to_string));
        let audience = audience.context("JWT_ISSUER needs JWT_AUDIENCE or MCP_PUBLIC_URL")?;
        Provider::new(issuer, audience, self.jwt_jwks_url.clone())
    }
}
