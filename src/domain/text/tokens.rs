//! Folds case and accents out of a text, and cuts it into runs of letters, digits and symbols.

use std::{array, borrow::Cow, iter::once, sync::OnceLock};

use unicode_normalization::{
    IsNormalized, UnicodeNormalization,
    char::{canonical_combining_class, decompose_compatible, is_combining_mark},
    is_nfc_quick,
};

/// A ligature that stands for more characters than this is left as it is. U+FDFA alone stands for
/// 18, which would make a text of permitted length 18 times the work.
const MAX_EXPANSION: usize = 4;
/// Characters are looked up this many at a time, because a text keeps to a few scripts.
const BLOCK_LENGTH: usize = 256;
/// These hold every living script, and the emoji.
const BLOCK_COUNT: usize = 512;

#[derive(Clone, Copy, PartialEq)]
pub enum CharClass {
    Letter,
    Digit,
    /// A letter of a script that puts no spaces between words.
    Unspaced,
    /// An emoji, for example. It tells two names apart, but is not searched for.
    Symbol,
}

/// A run of characters of one class. A run of letters may have apostrophes inside it.
#[derive(Clone, Copy)]
pub struct TextToken<'a> {
    pub class: CharClass,
    pub text: &'a str,
    /// The spaces and punctuation between the previous token and this one.
    pub gap_before: &'a str,
    has_apostrophe: bool,
}

impl<'a> TextToken<'a> {
    /// "Sam's" and "sams" are one word.
    pub fn word(self) -> Cow<'a, str> {
        if self.has_apostrophe { self.text.replace('\'', "").into() } else { self.text.into() }
    }
}

/// The tokens of a text that has been through [`fold`].
#[derive(Clone)]
pub struct Tokens<'a> {
    rest: &'a str,
}

impl<'a> Tokens<'a> {
    pub fn new(folded: &'a str) -> Self {
        Self { rest: folded }
    }

    /// The text after the last token that was returned.
    pub fn rest(&self) -> &'a str {
        self.rest
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = TextToken<'a>;

    fn next(&mut self) -> Option<TextToken<'a>> {
        let mut characters = self.rest.char_indices();
        let (start, class) =
            characters.find_map(|(offset, character)| Some((offset, class_of(character)?)))?;
        let (gap_before, from_token) = self.rest.split_at(start);
        let is_plain_letter = |byte: &u8| class == CharClass::Letter && byte.is_ascii_lowercase();
        let plain_length = from_token.bytes().take_while(is_plain_letter).count();

        let mut has_apostrophe = false;
        let rest = from_token.get(plain_length..)?.trim_start_matches(|character| {
            let is_apostrophe = class == CharClass::Letter && character == '\'';
            has_apostrophe |= is_apostrophe;
            is_apostrophe || class_of(character) == Some(class)
        });
        self.rest = rest;
        let text = from_token.get(..from_token.len() - rest.len())?;
        Some(TextToken { class, text, gap_before, has_apostrophe })
    }
}

/// What Unicode's tables say of one character. Asking them is slow, so the answers are kept.
#[derive(Clone, Copy)]
struct CharFacts {
    class: Option<CharClass>,
    /// What it folds to, if that is one character which never combines with the one before it.
    folded: Option<char>,
}

impl CharFacts {
    fn of(character: char) -> Self {
        static BLOCKS: [OnceLock<Box<[CharFacts; BLOCK_LENGTH]>>; BLOCK_COUNT] =
            [const { OnceLock::new() }; BLOCK_COUNT];
        let (number, offset) =
            (character as usize / BLOCK_LENGTH, character as usize % BLOCK_LENGTH);
        let look_up_block = || {
            let characters = |offset| char::from_u32((number * BLOCK_LENGTH + offset) as u32);
            Box::new(array::from_fn(|offset| Self::look_up(characters(offset).unwrap_or_default())))
        };
        let kept = BLOCKS.get(number).and_then(|it| it.get_or_init(look_up_block).get(offset));
        kept.copied().unwrap_or_else(|| Self::look_up(character))
    }

    fn look_up(character: char) -> Self {
        let mut parts = String::new();
        push_decomposed(&mut parts, character);
        let mut composed = parts.nfc();
        let stands_alone = |it: &char| {
            canonical_combining_class(*it) == 0 && is_nfc_quick(once(*it)) == IsNormalized::Yes
        };
        let folded = composed.next().filter(|it| composed.next().is_none() && stands_alone(it));
        Self { class: class_beyond_ascii(character), folded }
    }
}

/// Returns `None` for spaces and punctuation.
#[inline]
fn class_of(character: char) -> Option<CharClass> {
    match character {
        'a'..='z' => Some(CharClass::Letter),
        '0'..='9' => Some(CharClass::Digit),
        '+' | '#' => Some(CharClass::Symbol),
        _ if character.is_ascii() => None,
        _ => CharFacts::of(character).class,
    }
}

fn class_beyond_ascii(character: char) -> Option<CharClass> {
    match character {
        _ if is_unspaced(character) && character.is_alphabetic() => Some(CharClass::Unspaced),
        _ if character.is_numeric() => Some(CharClass::Digit),
        _ if character.is_alphabetic() || is_combining_mark(character) => {
            Some(if is_unspaced(character) { CharClass::Unspaced } else { CharClass::Letter })
        }
        // These are the Unicode blocks that hold punctuation.
        '\u{80}'..='\u{BF}' | '\u{2000}'..='\u{206F}' | '\u{3000}'..='\u{30FF}' => None,
        _ => Some(CharClass::Symbol),
    }
}

/// Whether the letter belongs to a script in which words are not reliably set apart by spaces.
pub fn is_unspaced(letter: char) -> bool {
    matches!(letter,
        '\u{0E00}'..='\u{0EFF}' // Thai and Lao
        | '\u{1000}'..='\u{109F}' // Myanmar
        | '\u{1780}'..='\u{17FF}' // Khmer
        | '\u{3005}'..='\u{30FF}' // Kana
        | '\u{3400}'..='\u{9FFF}' | '\u{20000}'..='\u{3FFFF}' // Han
        | '\u{AC00}'..='\u{D7AF}' // Hangul
    )
}

/// Removes case and accents, and writes each kind of quote, dash and slash in its ASCII form.
pub fn fold(text: &str) -> String {
    if text.is_ascii() && !text.contains('&') {
        return text.to_ascii_lowercase();
    }
    let mut folded = String::with_capacity(text.len());
    let mut is_composed = true;
    for character in text.chars() {
        if let Some(simple) = CharFacts::of(character).folded {
            folded.push(simple);
        } else {
            push_decomposed(&mut folded, character);
            is_composed = false;
        }
    }
    is_composed = is_composed || is_nfc_quick(folded.chars()) == IsNormalized::Yes;
    if is_composed { folded } else { folded.nfc().collect() }
}

fn push_decomposed(folded: &mut String, character: char) {
    let mut part_count = 0;
    let mut is_unchanged = true;
    decompose_compatible(character, |part| {
        part_count += 1;
        is_unchanged &= part == character;
    });
    if part_count > MAX_EXPANSION {
        folded.push(character);
        return;
    }

    // Without a space, "1½" would decompose to "11/2", and "10²" to "102".
    let is_wide_digit = matches!(character, '０'..='９' | '\u{1D7CE}'..='\u{1D7FF}');
    let is_whole_number = !is_unchanged && !is_wide_digit && character.is_numeric();
    if is_whole_number {
        folded.push(' ');
    }
    decompose_compatible(character, |part| {
        for lowercase in part.to_lowercase() {
            push_plain(folded, lowercase);
        }
    });
    if is_whole_number {
        folded.push(' ');
    }
}

fn push_plain(folded: &mut String, character: char) {
    match character {
        // Only these marks are accents. Those of kana or Devanagari make a different word.
        '\u{300}'..='\u{36F}' | '\u{FE00}'..='\u{FE0F}' => {}
        '‘' | '’' | 'ʻ' | 'ʼ' | '′' => folded.push('\''),
        '“' | '”' => folded.push('"'),
        '\u{2010}'..='\u{2015}' | '−' => folded.push('-'),
        '⁄' | '∕' => folded.push('/'),
        '&' => folded.push_str(" and "),
        'ß' => folded.push_str("ss"),
        'æ' => folded.push_str("ae"),
        'œ' => folded.push_str("oe"),
        'þ' => folded.push_str("th"),
        'ø' => folded.push('o'),
        'ł' => folded.push('l'),
        'đ' | 'ð' => folded.push('d'),
        'ı' => folded.push('i'),
        'ς' => folded.push('σ'),
        other => folded.push(other),
    }
}

/// Spells out "bs", "f/s" and their like. It takes the "s" from `following` if that is a token of
/// its own. "B's" is somebody's, and is not slang.
pub fn expand_slang<'a>(token: TextToken<'a>, following: &mut Tokens<'a>) -> Cow<'a, str> {
    let mut takes_an_s = || {
        let is_next = following.clone().next().is_some_and(|next| next.text == "s");
        is_next && following.next().is_some()
    };
    match token.text {
        "bs" => "backside".into(),
        "fs" => "frontside".into(),
        "sw" => "switch".into(),
        "b" if takes_an_s() => "backside".into(),
        "f" if takes_an_s() => "frontside".into(),
        _ => token.word(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_kept_answers_fold_as_unicodes_tables_do() {
        // An accent, a kana's mark and a Hangul ending each combine with what comes before them.
        for character in
            ('\0'..'\u{3200}').chain('\u{AC00}'..'\u{AD00}').chain('\u{FB00}'..'\u{10000}')
        {
            for following in ['é', '\u{301}', '\u{3099}', '\u{11A8}'] {
                let mut parts = String::new();
                push_decomposed(&mut parts, character);
                push_decomposed(&mut parts, following);
                let folded = fold(&format!("{character}{following}"));
                assert_eq!(folded, String::from_iter(parts.nfc()), "{character:?} {following:?}");
            }
        }
    }

    #[test]
    fn no_character_folds_to_more_than_six() {
        let mut buffer = [0; 4];
        for character in '\0'..'\u{20000}' {
            let length = fold(character.encode_utf8(&mut buffer)).chars().count();
            assert!(length <= MAX_EXPANSION + 2, "{character:?} folds to {length} characters");
        }
    }
}
