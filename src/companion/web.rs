//! The addresses of the web APIs that the companion calls, and a client for them.

use std::time::Duration;

use reqwest::redirect::Policy;
use url::Url;

use crate::domain::USER_AGENT;

pub fn parse_url(text: &str) -> Result<Url, &'static str> {
    match Url::parse(text) {
        Ok(url) if ["http", "https"].contains(&url.scheme()) => Ok(url),
        _ => Err("it must start with http:// or https://"),
    }
}

/// For requests that carry a token, which a redirect could take to another host.
pub fn client_without_redirects(timeout: Duration) -> reqwest::Result<reqwest::Client> {
    reqwest::Client::builder()
        .user_agent(USER_AGENT)
        .redirect(Policy::none())
        .timeout(timeout)
        .build()
}

/// Adds to the path of `base`. Each segment is escaped, so none can lead elsewhere.
pub fn url_under(base: &Url, segments: &[&str]) -> Url {
    let mut url = base.clone();
    if let Ok(mut path) = url.path_segments_mut() {
        path.pop_if_empty().extend(segments);
    }
    url
}
