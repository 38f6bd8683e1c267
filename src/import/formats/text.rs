//! Turning a file's bytes into text.

use anyhow::{Result, ensure};
use encoding_rs::Encoding;

/// The text, with every kind of line ending as `\n`. A byte-order mark overrides `encoding`.
pub fn decode(bytes: &[u8], encoding: &'static Encoding) -> Result<String> {
    let (text, encoding_used, is_malformed) = encoding.decode(bytes);
    ensure!(
        !is_malformed && !text.contains('\0'),
        "it is not {} text; name its encoding, such as --encoding windows-1252 \
         (Excel in Western Europe and the Americas) or --encoding utf-16le",
        encoding_used.name()
    );
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}
