//! Which names the service answers to, and which web pages may call it. Together they keep a page
//! in somebody's browser away from a service on their own network.

use axum::http::{HeaderMap, HeaderValue, request::Parts as RequestHead, uri::Authority};
use url::{Host, Url};

use super::{
    headers::single,
    refusal::{Refusal, RefusalReason},
};

const LOOPBACK_HOSTS: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

pub struct Addressing {
    /// The Host headers to accept besides loopback. One with no port fits any port, and `None`
    /// accepts any host.
    pub allowed_hosts: Option<Vec<Authority>>,
    /// The web pages that may read our answers.
    pub cors_origins: Vec<HeaderValue>,
    /// The service's own origin, which passes the Origin check and needs no CORS.
    pub own_origin: Option<HeaderValue>,
}

impl Addressing {
    pub(super) fn check(&self, head: &RequestHead) -> Result<(), Refusal> {
        self.check_host(head)?;
        self.check_origin(&head.headers)
    }

    fn check_host(&self, head: &RequestHead) -> Result<(), Refusal> {
        let Some(allowed_hosts) = &self.allowed_hosts else { return Ok(()) };
        let named = match single(&head.headers, "host")? {
            Some(header) => header.parse().ok(),
            None => head.uri.authority().cloned(),
        };
        let Some(named) = named else {
            return Err(Refusal::bad_request("The Host header is missing or malformed."));
        };

        let is_named = |host: &str| host.eq_ignore_ascii_case(named.host());
        let fits = |allowed: &Authority| {
            let port = allowed.port_u16();
            is_named(allowed.host()) && (port.is_none() || port == named.port_u16())
        };
        if LOOPBACK_HOSTS.into_iter().any(is_named) || allowed_hosts.iter().any(fits) {
            return Ok(());
        }
        Err(Refusal::new(
            RefusalReason::HostNotAllowed,
            "This Host is not MCP_PUBLIC_URL's, nor in MCP_ALLOWED_HOSTS. A proxy has to pass the \
             caller's on, as nginx does with: proxy_set_header Host $host",
        ))
    }

    /// A browser names the page that makes a request. Other clients send no Origin.
    fn check_origin(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        let Some(origin) = single(headers, "origin")? else { return Ok(()) };
        let is_listed = self.cors_origins.iter().any(|listed| listed == origin);
        let is_own = self.own_origin.as_ref().is_some_and(|own| own == origin);
        if is_listed || is_own || is_loopback(origin) {
            return Ok(());
        }
        let message = "This Origin is not in MCP_ALLOWED_ORIGINS.";
        Err(Refusal::new(RefusalReason::OriginNotAllowed, message))
    }
}

fn is_loopback(origin: &str) -> bool {
    let Ok(page) = Url::parse(origin) else { return false };
    match page.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}
