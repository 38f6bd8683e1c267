//! Making tokens and link codes, and the hashes by which they are stored.
//!
//! Both are random, so a plain hash protects them as well as a slow one would.

use data_encoding::BASE32_NOPAD;

use crate::domain::{Digest, Failure, ISSUED_TOKEN_PREFIX, Result};

const TOKEN_ID_BYTES: usize = 8;
/// Crockford's base 32, which leaves out the letters that look like digits.
const CODE_ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";
const CODE_CHARS: usize = 12;
const CODE_GROUP_CHARS: usize = 4;

/// What is stored of a token. The id is the start of the hash, so a token leads to its own record.
pub struct TokenHash {
    pub id: String,
    pub hash: String,
}

pub fn is_issued_token(text: &str) -> bool {
    text.starts_with(ISSUED_TOKEN_PREFIX)
}

pub fn new_token() -> Result<String> {
    let secret = BASE32_NOPAD.encode(&random_bytes::<32>()?).to_lowercase();
    Ok(format!("{ISSUED_TOKEN_PREFIX}{secret}"))
}

pub fn hash_token(token: &str) -> TokenHash {
    let digest = Digest::of(&["token", token]);
    TokenHash { id: digest.hex(TOKEN_ID_BYTES), hash: digest.hex(32) }
}

/// A code looks like `7KQ2-M9XD-04WB`.
pub fn new_code() -> Result<String> {
    let mut code = String::new();
    for (position, byte) in random_bytes::<CODE_CHARS>()?.into_iter().enumerate() {
        if position > 0 && position % CODE_GROUP_CHARS == 0 {
            code.push('-');
        }
        let symbol = CODE_ALPHABET.get(usize::from(byte) % CODE_ALPHABET.len());
        code.extend(symbol.copied().map(char::from));
    }
    Ok(code)
}

/// People type codes on phones, so case, dashes, spaces and look-alike letters do not count.
pub fn code_id(typed: &str) -> String {
    let mut code = String::new();
    for character in typed.chars().filter(char::is_ascii_alphanumeric) {
        code.push(match character.to_ascii_uppercase() {
            'O' => '0',
            'I' | 'L' => '1',
            other => other,
        });
    }
    Digest::of(&["link code", &code]).hex(32)
}

fn random_bytes<const COUNT: usize>() -> Result<[u8; COUNT]> {
    let mut bytes = [0; COUNT];
    getrandom::fill(&mut bytes).map_err(Failure::internal)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_is_the_same_however_it_is_typed() {
        assert_eq!(code_id(" 7kq2 m9xd–o4lb."), code_id("7KQ2-M9XD-041B"));
        assert_ne!(code_id("7KQ2-M9XD-041C"), code_id("7KQ2-M9XD-041B"));
    }
}
