//! `/attach` and `/save`: the terminal's own commands, which move files to and from the disk.

use std::{
    fs,
    io::{ErrorKind, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use tokio::io::AsyncReadExt;

use crate::companion::{
    media::{DownloadError, MediaFile},
    message::{MediaReference, MessagePart},
};

pub const USAGE: &str = "/attach FILE [WORDS] - Send a picture, a recording or a text file.\n\
    /save [PATH] - Keep the files that I sent last, in this folder or at PATH.";

/// The parts of a message that is given as a path, and perhaps words after it.
pub fn attach(arguments: &str) -> Result<Vec<MessagePart>> {
    let (path, words) = match split_quoted(arguments) {
        Some(quoted) => quoted,
        None if expand_home(arguments).is_file() => (arguments, ""),
        None => arguments.split_once(char::is_whitespace).unwrap_or((arguments, "")),
    };
    ensure!(!path.is_empty(), "name a file: /attach FILE [WORDS]");
    let file = std::path::absolute(expand_home(path))?;
    let metadata = fs::metadata(&file).with_context(|| format!("cannot read {path}"))?;
    ensure!(metadata.is_file(), "{path} is not a file");

    let reference = MediaReference {
        id: file.display().to_string(),
        name: file.file_name().map(|name| name.display().to_string()),
        bytes: Some(metadata.len()),
        ..MediaReference::default()
    };
    Ok(vec![MessagePart::for_file(reference), MessagePart::text(words.trim())])
}

pub async fn read(path: &str, max_bytes: usize) -> Result<Vec<u8>, DownloadError> {
    let unavailable =
        |error: std::io::Error| DownloadError::Unavailable { cause: error.to_string() };
    let file = tokio::fs::File::open(path).await.map_err(unavailable)?;
    let mut bytes = Vec::new();
    file.take(max_bytes as u64 + 1).read_to_end(&mut bytes).await.map_err(unavailable)?;
    if bytes.len() > max_bytes { Err(DownloadError::TooLarge) } else { Ok(bytes) }
}

/// Saves all of `files` in a folder, or the last of them under a new name. Returns their paths.
pub fn save(files: &[MediaFile], arguments: &str) -> Result<Vec<PathBuf>> {
    let last = files.last().context("I have sent no file to save")?;
    let target = expand_home(split_quoted(arguments).map_or(arguments, |(path, _)| path));
    if !arguments.is_empty() && !target.is_dir() {
        ensure!(write_new(&target, last)?, "{} exists already", target.display());
        return Ok(vec![target]);
    }
    files.iter().map(|file| save_in(&target, file)).collect()
}

/// A name that is taken gets a number before it.
fn save_in(folder: &Path, file: &MediaFile) -> Result<PathBuf> {
    let numbered = (2..1_000).map(|number| format!("{number}-{}", file.name));
    for name in std::iter::once(file.name.clone()).chain(numbered) {
        let path = folder.join(name);
        if write_new(&path, file)? {
            return Ok(path);
        }
    }
    bail!("too many files there are named {}", file.name)
}

/// Returns false, and changes nothing, if there is a file at `path`.
fn write_new(path: &Path, file: &MediaFile) -> Result<bool> {
    match fs::File::create_new(path).and_then(|mut new| new.write_all(&file.bytes)) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
        Err(error) => Err(error).with_context(|| format!("cannot write {}", path.display())),
    }
}

fn split_quoted(text: &str) -> Option<(&str, &str)> {
    ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.split_once(quote))
}

fn expand_home(path: &str) -> PathBuf {
    match (Path::new(path).strip_prefix("~"), dirs::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => PathBuf::from(path),
    }
}
