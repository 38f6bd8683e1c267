//! The files in a tool's result, and the words that the model reads in their place.

use base64::{Engine, prelude::BASE64_STANDARD};
use rmcp::model::{ContentBlock, JsonObject, ResourceContents};
use serde_json::Value;

use crate::companion::media::{MediaFile, media_type_of};

/// A file whose Base64 is damaged has no bytes.
pub fn file_in(block: &ContentBlock, arguments: &JsonObject) -> Option<MediaFile> {
    let decode = |base64: &str| BASE64_STANDARD.decode(base64).unwrap_or_default();
    let unnamed = |media_type: &str, base64| {
        MediaFile::new(path_among(arguments, media_type), Some(media_type), decode(base64))
    };
    match block {
        ContentBlock::Image(image) => Some(unnamed(&image.mime_type, &image.data)),
        ContentBlock::Audio(audio) => Some(unnamed(&audio.mime_type, &audio.data)),
        ContentBlock::Resource(block) => match &block.resource {
            ResourceContents::BlobResourceContents { uri, mime_type, blob, .. } => {
                Some(MediaFile::new(Some(uri), mime_type.as_deref(), decode(blob)))
            }
            ResourceContents::TextResourceContents { uri, mime_type, text, .. } => {
                Some(MediaFile::new(Some(uri), mime_type.as_deref(), text.clone().into_bytes()))
            }
            _ => None,
        },
        _ => None,
    }
}

/// A picture or a recording comes with no name, but the call that asked for it usually has one.
fn path_among<'a>(arguments: &'a JsonObject, media_type: &str) -> Option<&'a str> {
    let mut texts = arguments.values().filter_map(Value::as_str);
    texts.find(|text| media_type_of(Some(text), None) == media_type)
}

/// The model reads only text, so it is told what a file is in place of its bytes.
pub fn describe_file(media_type: &str, base64: &str) -> String {
    let bytes = base64.trim_end_matches('=').len() * 3 / 4;
    format!("[A file came back: {media_type}, {bytes} bytes. You cannot see what is in it.]")
}
