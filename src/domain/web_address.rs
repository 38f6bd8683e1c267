//! Checks a link that a rider gives us, and that an app or a host will later offer to open.

use url::Url;

/// Whether the text is one http or https URL. Any other scheme could run code when it is opened.
pub fn is_web_address(text: &str) -> bool {
    let is_one_word = !text.contains(|it: char| it.is_whitespace() || it.is_control());
    is_one_word && Url::parse(text).is_ok_and(|url| matches!(url.scheme(), "http" | "https"))
}
