//! Files that pass through a turn: their limits, their names and types, and downloading them.

use percent_encoding::percent_decode_str;
use reqwest::{Response, StatusCode, multipart::Part};

/// No larger file is read, kept or sent. One of this size fits in a MongoDB document.
pub const MAX_FILE_BYTES: usize = 10 << 20;
const MAX_NAME_CHARS: usize = 100;
const UNKNOWN_TYPE: &str = "application/octet-stream";

#[derive(Clone)]
pub struct MediaFile {
    /// It has no path in it.
    pub name: String,
    pub media_type: String,
    pub bytes: Vec<u8>,
}

/// A cause is logged, so it must hold neither a token nor an address.
pub enum DownloadError {
    TooLarge,
    Transient { cause: String },
    Unavailable { cause: String },
}

impl MediaFile {
    /// `name` may be a path or a URI from anyone. Without one, the file is named after its type.
    pub fn new(name: Option<&str>, stated_type: Option<&str>, bytes: Vec<u8>) -> Self {
        let name = name.map(plain_name).filter(|name| !name.is_empty());
        let media_type = match picture_type(&bytes) {
            Some(media_type) => media_type.to_owned(),
            None => media_type_of(name.as_deref(), stated_type),
        };
        let name = name.unwrap_or_else(|| format!("file.{}", extension_of(&media_type)));
        Self { name, media_type, bytes }
    }

    pub fn form_part(&self) -> Part {
        let untyped = || Part::bytes(self.bytes.clone()).file_name(self.name.clone());
        untyped().mime_str(&self.media_type).unwrap_or_else(|_| untyped())
    }
}

/// The stated type without its parameters, or else the one that the name suggests.
pub fn media_type_of(name: Option<&str>, stated_type: Option<&str>) -> String {
    let stated = stated_type.and_then(|text| text.parse::<mime_guess::Mime>().ok());
    let stated = stated.filter(|media_type| media_type.essence_str() != UNKNOWN_TYPE);
    let media_type = stated.or_else(|| mime_guess::from_path(name?).first());
    media_type.map_or(UNKNOWN_TYPE.to_owned(), |media_type| media_type.essence_str().to_owned())
}

/// The two types that every channel shows as a picture.
pub fn picture_type(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
        [0xFF, 0xD8, 0xFF, ..] => Some("image/jpeg"),
        _ => None,
    }
}

/// Transcription APIs go by the extension, and know only the usual one of each type.
pub fn extension_of(media_type: &str) -> &str {
    match media_type {
        "audio/mpeg" => "mp3",
        "audio/mp4" | "audio/x-m4a" => "m4a",
        "audio/opus" => "ogg",
        "audio/x-wav" | "audio/wave" | "audio/vnd.wave" => "wav",
        "audio/x-flac" => "flac",
        "image/jpeg" => "jpg",
        "text/plain" => "txt",
        _ => {
            let subtype = media_type.split(['/', '+']).nth(1).unwrap_or_default();
            let is_plain = subtype.chars().all(|character| character.is_ascii_alphanumeric());
            if is_plain && !subtype.is_empty() { subtype } else { "bin" }
        }
    }
}

/// The last segment of a path or a URI, which is safe to save a file under.
pub fn plain_name(path: &str) -> String {
    let decoded = match path.contains("://") {
        true => percent_decode_str(path).decode_utf8_lossy(),
        false => path.into(),
    };
    let last = decoded.rsplit(['/', '\\', ':']).next().unwrap_or_default();
    let characters: Vec<char> = last.chars().filter(|character| !character.is_control()).collect();
    // The end is kept, as it has the extension.
    let excess = characters.len().saturating_sub(MAX_NAME_CHARS);
    let name: String = characters.into_iter().skip(excess).collect();
    name.trim_start_matches(['.', ' ']).trim_end().to_owned()
}

/// Checks the status, and then reads the body.
pub async fn read_download(response: Response, max_bytes: usize) -> Result<Vec<u8>, DownloadError> {
    let status = response.status();
    if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS {
        return Err(DownloadError::Transient { cause: status.to_string() });
    }
    if !status.is_success() {
        return Err(DownloadError::Unavailable { cause: status.to_string() });
    }
    read_body(response, max_bytes).await?.ok_or(DownloadError::TooLarge)
}

/// `None` as soon as the body proves longer than `max_bytes`.
pub async fn read_body(
    mut response: Response,
    max_bytes: usize,
) -> reqwest::Result<Option<Vec<u8>>> {
    if response.content_length().is_some_and(|length| length > max_bytes as u64) {
        return Ok(None);
    }
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > max_bytes {
            return Ok(None);
        }
        body.extend_from_slice(&chunk);
    }
    Ok(Some(body))
}

impl From<reqwest::Error> for DownloadError {
    fn from(error: reqwest::Error) -> Self {
        let cause = anyhow::Error::from(error.without_url()).root_cause().to_string();
        Self::Transient { cause }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_from_anyone_leads_nowhere_and_hides_nothing() {
        for (given, name, media_type) in [
            ("file:///home/ana/road%20trip.pdf", "road trip.pdf", "application/pdf"),
            ("file:///a/..%2F..%2F.profile", "profile", UNKNOWN_TYPE),
            ("C:\\notes\\100%25\u{1b}.txt", "100%25.txt", "text/plain"),
            ("../..", "file.bin", UNKNOWN_TYPE),
        ] {
            let file = MediaFile::new(Some(given), Some(UNKNOWN_TYPE), Vec::new());
            assert_eq!((file.name.as_str(), file.media_type.as_str()), (name, media_type));
        }
    }
}
