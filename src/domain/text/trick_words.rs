//! Cuts a trick's name into the words that its grammar is written in.

use compact_str::CompactString;

use super::tokens::{CharClass, Tokens, expand_slang, fold};

/// A longer name is a sentence, and is not worth parsing.
const MAX_WORDS: usize = 12;
const MAX_BYTES: usize = 160;

/// The folded words of a name, with bs, fs and sw spelled out. "50-50" and "5-0" are one word each,
/// every way to join two tricks is "to", and an opening bracket is a word of its own.
///
/// Returns `None` if the words would lose some of the meaning, as they would of "ollie, kickflip".
/// It gives up as well at a first word with which no name `may_begin`.
pub fn trick_words(name: &str, may_begin: impl Fn(&str) -> bool) -> Option<Vec<CompactString>> {
    if name.len() > MAX_BYTES {
        return None;
    }
    let folded = fold(name);
    let mut tokens = Tokens::new(&folded);
    let mut words: Vec<CompactString> = Vec::with_capacity(MAX_WORDS);
    while let Some(token) = tokens.next() {
        if let Some(last) = words.last_mut()
            && matches!((last.as_str(), token.text), ("50", "50") | ("5", "0"))
        {
            last.extend(["-", token.text]);
            continue;
        }
        if token.gap_before.contains([',', ';', ':', '/', '<']) || words.len() >= MAX_WORDS {
            return None;
        }
        if token.gap_before.contains('>') {
            words.push("to".into());
        }
        if token.gap_before.contains('(') {
            words.push("(".into());
        }
        match &*expand_slang(token, &mut tokens) {
            "+" | "→" | "into" => words.push("to".into()),
            _ if token.class == CharClass::Symbol => return None,
            "5050" => words.push("50-50".into()),
            word if words.is_empty() && !may_begin(word) => return None,
            word => words.push(word.into()),
        }
    }
    Some(words)
}
