//! The words of a text, for searching.

use std::{borrow::Cow, collections::HashSet, sync::LazyLock};

use frostem::{Algorithm, Stemmer};

use super::tokens::{CharClass, Tokens, expand_slang, fold};

/// Anything longer is not a word, nor the words of a name run together.
const MAX_STEMMED_BYTES: usize = 64;

/// The folded words and numbers of a text, in order, with bs, fs and sw spelled out.
pub fn words(text: &str) -> Vec<String> {
    let folded = fold(text);
    let mut tokens = Tokens::new(&folded);
    let mut words = Vec::new();
    while let Some(token) = tokens.next() {
        if token.class == CharClass::Symbol {
            continue;
        }
        match &*expand_slang(token, &mut tokens) {
            "5050" => words.extend(["50".to_owned(), "50".to_owned()]),
            word => words.push(word.into()),
        }
    }
    words
}

/// Whether the word only frames a question, and says nothing of its subject.
pub fn is_filler(word: &str) -> bool {
    const FILLERS: &str = "a about am an and any are around at be best by can did do does find for \
        from get good has have how i in is it learn me my near nearby of on or should show some \
        teach that the their there they this to was what whats when where which who why with";
    static SET: LazyLock<HashSet<&str>> = LazyLock::new(|| FILLERS.split(' ').collect());
    SET.contains(word)
}

/// The English stem of a folded word, so that "benches" finds "bench" and "carving" finds "carve".
pub fn stem(word: &str) -> Cow<'_, str> {
    if word.len() > MAX_STEMMED_BYTES || !word.is_ascii() {
        return word.into();
    }
    Stemmer::new(Algorithm::English).stem(word)
}
