//! Keys that are equal exactly when two names mean the same record.
//!
//! A write acts on whatever has the same key, so a key drops only what cannot change the meaning:
//! case, accents, spacing and punctuation. Around numbers, punctuation does change the meaning.

use std::borrow::Cow;

use super::{
    tokens::{CharClass, TextToken, Tokens, expand_slang, fold},
    wording,
};

/// The key of a list's title, or of any other name that is not a trick's.
pub fn title_key(title: &str) -> String {
    key(title, |token, _| token.word())
}

/// The key of a trick's name. Unlike [`title_key`], it spells out bs, fs and sw.
pub fn trick_key(name: &str) -> String {
    key(name, expand_slang)
}

/// The key of a town, region or country. scripts/make_gazetteer.py sorts its table by the same rule.
pub fn place_key(name: &str) -> String {
    let folded = fold(name);
    let mut key = String::with_capacity(folded.len());
    for word in Tokens::new(&folded).filter_map(place_word) {
        key.push_str(&word);
    }
    key
}

/// The words that [`place_key`] runs together.
pub fn place_words(name: &str) -> Vec<String> {
    let folded = fold(name);
    Tokens::new(&folded).filter_map(place_word).map(Cow::into_owned).collect()
}

fn place_word(token: TextToken<'_>) -> Option<Cow<'_, str>> {
    match token.text {
        _ if token.class == CharClass::Symbol => None,
        "saint" | "sankt" => Some("st".into()),
        "sainte" => Some("ste".into()),
        "mount" => Some("mt".into()),
        "fort" => Some("ft".into()),
        _ => Some(token.word()),
    }
}

fn key(name: &str, spell: for<'a> fn(TextToken<'a>, &mut Tokens<'a>) -> Cow<'a, str>) -> String {
    let folded = fold(name);
    let mut key = String::with_capacity(folded.len());
    let mut tokens = Tokens::new(&folded);
    let mut previous: Option<TextToken> = None;
    let mut is_in_quotes = false;

    while let Some(token) = tokens.next() {
        let follows_digits = previous.is_some_and(|it| it.class == CharClass::Digit);
        is_in_quotes |= !follows_digits && token.gap_before.contains(['\'', '"']);

        if let Some(previous) = previous.filter(|previous| are_both_numbers(*previous, token)) {
            key.push_str(separator(previous, token));
        }
        if token.class == CharClass::Digit {
            key.push_str(sign(token, previous.is_none()));
        }
        match &*spell(token, &mut tokens) {
            "5050" => key.push_str("50-50"),
            text => key.push_str(text),
        }
        if token.class == CharClass::Digit && !is_in_quotes {
            key.push_str(length_unit(tokens.rest()));
        }
        previous = Some(token);
    }
    // A name of nothing but punctuation is still a name.
    if key.is_empty() { wording(name) } else { key }
}

/// Whether running the two together would spell another number, as "I" and "II" would.
fn are_both_numbers(first: TextToken, second: TextToken) -> bool {
    const HAN_NUMERALS: &str = "〇零一二三四五六七八九十百千万";
    let is_han_numeral = |character| HAN_NUMERALS.contains(character);
    let is_roman = |text: &str| text.bytes().all(|letter| b"ivx".contains(&letter));
    match (first.class, second.class) {
        (CharClass::Digit, CharClass::Digit) => true,
        (CharClass::Letter, CharClass::Letter) => is_roman(first.text) && is_roman(second.text),
        (CharClass::Unspaced, CharClass::Unspaced) => {
            first.text.ends_with(is_han_numeral) && second.text.starts_with(is_han_numeral)
        }
        _ => false,
    }
}

/// What stands between two numbers in a key. A decimal, a fraction, a time, a list and a range
/// each have their own mark, and a plain space counts as a hyphen.
fn separator(first: TextToken, second: TextToken) -> &'static str {
    // These two are grinds, however they are punctuated.
    if matches!((first.text, second.text), ("50", "50") | ("5", "0")) {
        return "-";
    }
    let gap = second.gap_before;
    let is_before_year = gap == ", " && second.text.len() == 4;
    match gap {
        "." => ".",
        ":" => ":",
        _ if gap.contains('/') => "/",
        _ if gap.contains(',') && !is_before_year => ",",
        _ => "-",
    }
}

/// The mark that belongs to the front of a number, as in "-5", ".5" and "<5".
fn sign(number: TextToken, is_first: bool) -> &'static str {
    let gap = number.gap_before;
    // In "bs-180" and "No.5" the mark touches the word before it, so it only joins the two.
    let begins_word = |mark: char| {
        let before_mark = gap.strip_suffix(mark);
        before_mark.is_some_and(|before| is_first || before.ends_with([' ', '(']))
    };
    match gap.trim_end() {
        trimmed if trimmed.ends_with('<') => "<",
        trimmed if trimmed.ends_with('>') && !trimmed.ends_with("->") => ">",
        _ if begins_word('-') => "-",
        _ if begins_word('.') => ".",
        _ => "",
    }
}

/// The mark for feet or inches at the start of the text that follows a number.
fn length_unit(after_number: &str) -> &'static str {
    if after_number.starts_with('"') || after_number.starts_with("''") {
        return "\"";
    }
    // The apostrophe in "360's" is no unit.
    let after_mark = after_number.strip_prefix('\'');
    if after_mark.is_some_and(|after| !after.starts_with(char::is_alphabetic)) { "'" } else { "" }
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
            ("Rock & Roll", "rock and roll"),
            ("Tromsø", "TROMSO"),
            ("ﾆｾｺ", "ニセコ"),
            ("Hoʻokipa", "Hookipa"),
            ("Sam’s 360's", "sams 360s"),
            ("Week 1-2", "week 1 – 2"),
            ("Week 1-2", "Week1 2"),
            ("Week １２", "Week 12"),
            ("Week 1: 180s", "week 1 180s"),
            ("Session 1/12", "session 1 / 12"),
            ("Dec 5, 2026", "dec 5 2026"),
            ("Cab-180", "Cab 180°"),
            ("No.5", "No. 5"),
            ("1½ turns", "1 1/2 turns"),
            ("My \"Top 10\"", "My top 10"),
            ("50-50", "5050"),
            ("50/50 grind", "50 50 Grind"),
            ("5-0", "5.0"),
        ] {
            assert_eq!(title_key(a), title_key(b));
            assert_eq!(trick_key(a), trick_key(b));
        }
    }

    #[test]
    fn different_names_do_not() {
        for (a, b) in [
            ("🔥 goals", "❄️ goals"),
            ("???", "!!!"),
            ("バス", "ハス"),
            ("C++", "C"),
            ("Backside tricks", "B's tricks"),
            ("Session 1/12", "Session 11/2"),
            ("Week 1-2", "Week 12"),
            ("Week 1 2", "Week 12"),
            ("Weeks 1-3", "Weeks 1, 3"),
            ("Ollie 12 m", "Ollie 1.2 m"),
            ("Ollie 1-2 m", "Ollie 1.2 m"),
            ("Ollie 1/2 m", "Ollie 1.2 m"),
            ("Ollie .5 m", "Ollie 5 m"),
            ("Run 1:30", "Run 1.30"),
            ("1½ turns", "11/2 turns"),
            ("10²", "102"),
            ("①②", "12"),
            ("Days at -5", "Days at 5"),
            ("Days at −5", "Days at +5"),
            ("Stairs <5", "Stairs >5"),
            ("Board 5'10", "Board 510"),
            ("Drop 6'", "Drop 6\""),
            ("Part I-II", "Part III"),
            ("جلسة ١/١٢", "جلسة ١١/٢"),
            ("सत्र १-२", "सत्र १२"),
            ("รอบ ๑-๒", "รอบ ๑๒"),
            ("第十、二周", "第十二周"),
            ("Back 5-0", "Back 50"),
        ] {
            assert_ne!(title_key(a), title_key(b));
            assert_ne!(trick_key(a), trick_key(b));
        }
    }

    #[test]
    fn slang_is_spelled_out_in_tricks_and_not_in_titles() {
        for (long, short) in
            [("Backside 180", "bs180"), ("Frontside 360", "F/S 360°"), ("Switch flips", "SW flips")]
        {
            assert_eq!(trick_key(long), trick_key(short));
            assert_ne!(title_key(long), title_key(short));
        }
    }

    #[test]
    fn long_names_that_differ_only_at_the_end_have_short_and_different_keys() {
        let ligatures = "\u{FDFA}".repeat(1_999);
        let [a, b] = ["a", "b"].map(|ending| trick_key(&format!("{ligatures}{ending}")));
        assert_ne!(a, b);
        assert_eq!(a.chars().count(), 2_000);
    }
}
