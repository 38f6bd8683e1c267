//! Parsers for the values of flags that several commands have. Each error states the rule that the
//! value broke, and clap puts the flag's name before it.

use url::Url;

use crate::domain::RiderId;

pub fn rider_id(text: &str) -> Result<RiderId, String> {
    match RiderId::parse(text) {
        Ok(Some(rider)) => Ok(rider),
        Ok(None) => Err("it names nobody".into()),
        Err(rule) => Err(rule.to_string()),
    }
}

pub fn web_address(text: &str) -> Result<Url, &'static str> {
    match Url::parse(text) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        _ => Err("it must be an address that starts with http:// or https://"),
    }
}

/// The address of `/mcp`, whether or not the text ends in that.
pub fn mcp_address(text: &str) -> Result<Url, &'static str> {
    let mut url = web_address(text)?;
    let base = url.path().trim_end_matches('/').trim_end_matches("/mcp").to_owned();
    url.set_path(&format!("{base}/mcp"));
    Ok(url)
}
