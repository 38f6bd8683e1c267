//! The model's two files, at a pinned revision, and the check that a folder holds exactly those.
//!
//! A damaged model can still load, and would then give vectors that look right and are not. So
//! every file is checked against its hash before it is used.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

pub const REPOSITORY: &str = "Xenova/all-MiniLM-L6-v2";
pub const REVISION: &str = "751bff37182d3f1213fa05d7196b954e230abad9";

pub struct ModelFile {
    /// The file's path, both in the repository and in a local folder.
    pub path: &'static str,
    pub bytes: u64,
    sha256: &'static str,
}

pub const WEIGHTS: ModelFile = ModelFile {
    path: "onnx/model.onnx",
    bytes: 90_387_606,
    sha256: "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
};

pub const TOKENIZER: ModelFile = ModelFile {
    path: "tokenizer.json",
    bytes: 711_661,
    sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
};

impl ModelFile {
    /// Fails unless `path` holds this file, byte for byte. It blocks while it reads.
    pub fn verify(&self, path: &Path) -> Result<()> {
        let mut file = File::open(path)?;
        let length = file.metadata()?.len();
        ensure!(length == self.bytes, "it has {length} bytes, and should have {}", self.bytes);

        let mut hasher = Sha256::new();
        let mut buffer = vec![0; 1 << 16];
        loop {
            let count = file.read(&mut buffer)?;
            match buffer.get(..count) {
                None | Some([]) => break,
                Some(chunk) => hasher.update(chunk),
            }
        }
        let hash = data_encoding::HEXLOWER.encode(&hasher.finalize());
        ensure!(hash == self.sha256, "its SHA-256 is not that of the pinned revision");
        Ok(())
    }
}

/// Where the model is kept when the operator names no folder.
pub fn shared_folder() -> Result<PathBuf> {
    let cache = dirs::cache_dir().context("there is no cache folder; set MCP_MODEL_DIR")?;
    Ok(cache.join("trickbook-mcp").join(format!("all-MiniLM-L6-v2-{REVISION:.7}")))
}
