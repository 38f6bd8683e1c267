//! When two spellings are the same. Writes and searches both start from these rules.

use std::{collections::HashSet, sync::LazyLock};

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// Equal for names that differ only in case, accents, spacing, punctuation or bs, fs and sw.
pub fn name_key(name: &str) -> String {
    let key: String = tokens(name).into_iter().map(|token| token.text).collect();
    if key.is_empty() { wording(name) } else { key }
}

/// Equal for sentences that differ only in case and spacing.
pub fn wording(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase().nfc().collect()
}

/// Folded words and numbers, in order.
pub fn words(text: &str) -> Vec<String> {
    let is_word = |token: &Token| token.kind != Kind::Symbol;
    tokens(text).into_iter().filter(is_word).map(|token| token.text).collect()
}

/// For an address: "Pop Shove-it" is "pop-shove-it".
pub fn slug(name: &str) -> String {
    words(name).join("-")
}

/// Words that carry a question and not its subject.
pub fn is_filler(word: &str) -> bool {
    const FILLERS: &str = "a about am an and any are around at be best by can did do does find for \
        from get good has have how i in is it learn me my near nearby of on or should show some \
        teach that the their there they this to was what whats when where which who why with";
    static SET: LazyLock<HashSet<&str>> = LazyLock::new(|| FILLERS.split(' ').collect());
    SET.contains(word)
}

/// "rails" finds "rail". Both sides are cut alike, so a wrong cut such as "alp" does no harm.
pub fn singular(word: &str) -> &str {
    word.strip_suffix('s').filter(|stem| stem.len() > 2 && !stem.ends_with('s')).unwrap_or(word)
}

/// Scripts in which words are not reliably set apart by spaces.
pub fn is_unspaced(letter: char) -> bool {
    matches!(letter,
        '\u{0E00}'..='\u{0EFF}' // Thai, Lao
        | '\u{1000}'..='\u{109F}' // Myanmar
        | '\u{1780}'..='\u{17FF}' // Khmer
        | '\u{3005}'..='\u{30FF}' // kana
        | '\u{3400}'..='\u{9FFF}' | '\u{20000}'..='\u{3FFFF}' // Han
        | '\u{AC00}'..='\u{D7AF}' // Hangul
    )
}

/// The options that look most like `wanted`, best first, to offer in place of a guess.
pub fn near_misses<T>(
    wanted: &str,
    options: impl IntoIterator<Item = T>,
    name: impl Fn(&T) -> &str,
) -> Vec<T> {
    let wanted = name_key(wanted);
    let likeness = |option: &T| {
        let key = name_key(name(option));
        let holds = |whole: &str, part: &str| part.len() > 2 && whole.contains(part);
        let overlap = if holds(&key, &wanted) || holds(&wanted, &key) { 0.5 } else { 0.0 };
        overlap + strsim::normalized_damerau_levenshtein(&wanted, &key)
    };
    let mut near: Vec<_> = options.into_iter().map(|option| (likeness(&option), option)).collect();
    near.retain(|(likeness, _)| *likeness >= 0.5);
    near.sort_by(|a, b| b.0.total_cmp(&a.0));
    near.into_iter().take(5).map(|(_, option)| option).collect()
}

/// "1 trick", "2 tricks".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Letters,
    Digits,
    Unspaced,
    /// An emoji, say. It tells two names apart, but is not searched for.
    Symbol,
}

struct Token {
    kind: Kind,
    text: String,
}

fn kind_of(letter: char) -> Option<Kind> {
    match letter {
        '0'..='9' => Some(Kind::Digits),
        'a'..='z' => Some(Kind::Letters),
        '+' | '#' => Some(Kind::Symbol),
        _ if letter.is_ascii() => None,
        _ if letter.is_alphanumeric() || is_combining_mark(letter) => {
            Some(if is_unspaced(letter) { Kind::Unspaced } else { Kind::Letters })
        }
        // The blocks that hold punctuation.
        '\u{80}'..='\u{BF}' | '\u{2000}'..='\u{206F}' | '\u{3000}'..='\u{30FF}' => None,
        _ => Some(Kind::Symbol),
    }
}

fn tokens(text: &str) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut previous = None;
    for letter in fold(text).chars() {
        let kind = kind_of(letter);
        match (kind, tokens.last_mut()) {
            (None, _) => {}
            (Some(_), Some(token)) if kind == previous => token.text.push(letter),
            (Some(kind), _) => tokens.push(Token { kind, text: letter.into() }),
        }
        previous = kind;
    }
    // "f/s" and "b/s" are one word.
    tokens.dedup_by(|second, first| {
        let joins = second.text == "s" && matches!(first.text.as_str(), "f" | "b");
        first.text.extend(joins.then_some('s'));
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

fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    let mut push = |letter: char| match letter {
        // Only these marks are accents. Those of kana or Devanagari make another word.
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
    };
    if text.is_ascii() {
        text.chars().for_each(|letter| push(letter.to_ascii_lowercase()));
        return folded;
    }
    text.nfkd().flat_map(char::to_lowercase).for_each(push);
    folded.nfc().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_name_share_a_key() {
        for (a, b) in [
            ("Pop Shove-it", "pop shove it"),
            ("Kickflip", " KICK  flip! "),
            ("Stapelbäddsparken", "stapelbaddsparken"),
            ("Backside 180", "bs180"),
            ("Frontside 360", "F/S 360°"),
            ("Rock & Roll", "rock and roll"),
            ("Tromsø", "TROMSO"),
            ("ﾆｾｺ", "ニセコ"),
        ] {
            assert_eq!(name_key(a), name_key(b));
        }
    }

    #[test]
    fn different_names_do_not() {
        for (a, b) in [("🔥 goals", "❄️ goals"), ("???", "!!!"), ("バス", "ハス"), ("C++", "C")]
        {
            assert_ne!(name_key(a), name_key(b));
        }
    }
}
