//! The text rules whose output is stored: in starter ids, import keys, fact ids and slugs.
//!
//! Nothing here may change its result, or records that were stored earlier would no longer be
//! recognised. This file therefore shares no code with the rules for matching, which are free to
//! improve.

use unicode_normalization::{
    IsNormalized, UnicodeNormalization, char::is_combining_mark, is_nfc_quick,
};

/// The key of a name as stored format 1 defined it. Use it only for what is stored.
///
/// It is too loose for matching, because it gives "Week 1-2" and "Week 12" the same key.
pub fn frozen_key(name: &str) -> String {
    let key: String = tokens(name).into_iter().map(|token| token.text).collect();
    if key.is_empty() { wording(name) } else { key }
}

/// Gives the same result for sentences that differ only in case and spacing.
pub fn wording(text: &str) -> String {
    let words: Vec<&str> = text.split_whitespace().collect();
    let lowercase = words.join(" ").to_lowercase();
    let is_composed = is_nfc_quick(lowercase.chars()) == IsNormalized::Yes;
    if is_composed { lowercase } else { lowercase.nfc().collect() }
}

/// Writes a name as part of a web address: "Pop Shove-it" is "pop-shove-it".
pub fn slug(name: &str) -> String {
    let words = tokens(name).into_iter().filter(|token| token.class != FrozenClass::Symbol);
    let words: Vec<String> = words.map(|token| token.text).collect();
    words.join("-")
}

#[derive(Clone, Copy, PartialEq)]
enum FrozenClass {
    Letter,
    Digit,
    Unspaced,
    Symbol,
}

/// A run of characters of one class.
struct FrozenToken {
    class: FrozenClass,
    text: String,
}

fn tokens(text: &str) -> Vec<FrozenToken> {
    let mut tokens: Vec<FrozenToken> = Vec::new();
    let mut previous_class = None;
    for character in fold(text).chars() {
        let class = class_of(character);
        match (class, tokens.last_mut()) {
            (None, _) => {}
            (Some(_), Some(token)) if class == previous_class => token.text.push(character),
            (Some(class), _) => tokens.push(FrozenToken { class, text: character.into() }),
        }
        previous_class = class;
    }
    // "f/s" and "b/s" are one word.
    tokens.dedup_by(|second, first| {
        let joins = second.text == "s" && matches!(first.text.as_str(), "f" | "b");
        if joins {
            first.text.push('s');
        }
        joins
    });
    for token in &mut tokens {
        match token.text.as_str() {
            "bs" => token.text = "backside".into(),
            "fs" => token.text = "frontside".into(),
            "sw" => token.text = "switch".into(),
            _ => {}
        }
    }
    tokens
}

/// Returns `None` for spaces and punctuation.
fn class_of(character: char) -> Option<FrozenClass> {
    let is_unspaced = matches!(character,
        '\u{0E00}'..='\u{0EFF}' | '\u{1000}'..='\u{109F}' | '\u{1780}'..='\u{17FF}'
        | '\u{3005}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}' | '\u{20000}'..='\u{3FFFF}'
        | '\u{AC00}'..='\u{D7AF}'
    );
    match character {
        '0'..='9' => Some(FrozenClass::Digit),
        'a'..='z' => Some(FrozenClass::Letter),
        '+' | '#' => Some(FrozenClass::Symbol),
        _ if character.is_ascii() => None,
        _ if character.is_alphanumeric() || is_combining_mark(character) => {
            Some(if is_unspaced { FrozenClass::Unspaced } else { FrozenClass::Letter })
        }
        '\u{80}'..='\u{BF}' | '\u{2000}'..='\u{206F}' | '\u{3000}'..='\u{30FF}' => None,
        _ => Some(FrozenClass::Symbol),
    }
}

fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    for character in text.nfkd().flat_map(char::to_lowercase) {
        match character {
            '\u{300}'..='\u{36F}' | '\u{FE00}'..='\u{FE0F}' | '\'' | '’' => {}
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
    folded.nfc().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_and_slugs_are_those_that_format_1_stored() {
        for (name, expected_key, expected_slug) in [
            ("Pop Shove-it", "popshoveit", "pop-shove-it"),
            ("50-50 Grind", "5050grind", "50-50-grind"),
            ("Ollie 1.2 m", "ollie12m", "ollie-1-2-m"),
            ("F/S 360°", "frontside360", "frontside-360"),
            ("B's sw bs180", "backsideswitchbackside180", "backside-switch-backside-180"),
            ("Rock & Roll", "rockandroll", "rock-and-roll"),
            ("Tromsø Straße Łódź", "tromsostrasselodz", "tromso-strasse-lodz"),
            ("Æ œ þ đ ð ı ς", "aeoethddiσ", "ae-oe-th-d-d-i-σ"),
            ("Hoʻokipa", "hoʻokipa", "hoʻokipa"),
            ("ﾆｾｺ Park バス", "ニセコparkバス", "ニセコ-park-バス"),
            ("1½", "112", "11-2"),
            ("❄️ C++ #1", "❄c++#1", "c-1"),
            (" ?!  ?", "?! ?", ""),
        ] {
            assert_eq!(frozen_key(name), expected_key);
            assert_eq!(slug(name), expected_slug);
        }
        assert_eq!(frozen_key("\u{FDFA}").chars().count(), 15);
    }

    #[test]
    fn wording_is_what_format_1_hashed_into_fact_ids() {
        assert_eq!(wording("  Broke my\tWRIST in Malmo\u{308}. "), "broke my wrist in malmö.");
    }
}
