//! The addresses of the web APIs that the companion calls.

use url::Url;

pub fn parse(text: &str) -> Result<Url, &'static str> {
    match Url::parse(text) {
        Ok(url) if ["http", "https"].contains(&url.scheme()) => Ok(url),
        _ => Err("it must start with http:// or https://"),
    }
}

pub fn under(base: &Url, segments: [&str; 2]) -> Url {
    let mut url = base.clone();
    if let Ok(mut path) = url.path_segments_mut() {
        path.pop_if_empty().extend(segments);
    }
    url
}
