//! Splits a text into the words that are indexed and searched for.
//!
//! Records and queries go through the same steps, so a word only has to come out the same on both
//! sides. It does not matter that "ollie" is stemmed to "olli".

use crate::domain::text::{is_unspaced, stem, words};

/// Endings that riders also write as a word of their own: "skatepark", "kickflip".
const COMPOUND_ENDINGS: [&str; 6] = ["park", "flip", "slide", "grind", "whip", "spin"];
const NUMBERS_BELOW_TWENTY: [&str; 20] = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
];
const TENS: [&str; 8] =
    ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];

/// A word, a number, or a run of letters in a script that has no spaces.
#[derive(Clone)]
pub struct SearchWord {
    /// As it was written, apart from case and accents.
    pub written: String,
    /// The word's stem, or a number's digits.
    pub term: String,
}

impl SearchWord {
    pub fn is_number(&self) -> bool {
        self.term.starts_with(char::is_numeric)
    }

    pub fn is_unspaced(&self) -> bool {
        self.term.starts_with(is_unspaced)
    }

    /// Only these words are joined with a neighbour, or forgiven a typo.
    pub fn is_spelled(&self) -> bool {
        !self.is_number() && !self.is_unspaced()
    }

    /// The terms that a text must have to contain this word. We cannot tell where the words of an
    /// unspaced run end, so its terms are all its pairs of neighbouring letters.
    pub fn terms(&self) -> Vec<String> {
        if !self.is_unspaced() || self.term.chars().nth(1).is_none() {
            return vec![self.term.clone()];
        }
        let pairs = self.term.chars().zip(self.term.chars().skip(1));
        pairs.map(|(first, second)| String::from_iter([first, second])).collect()
    }

    /// The term of the two words written as one: "kick flips" gives "kickflip".
    pub fn joined_with(&self, next: &Self) -> Option<String> {
        let can_join = self.is_spelled() && next.is_spelled();
        can_join.then(|| stem(&format!("{}{}", self.written, next.written)).into_owned())
    }

    /// The terms of a compound's two halves: "skateparks" gives "skate" and "park".
    pub fn compound_parts(&self) -> Option<[String; 2]> {
        let singular = self.written.strip_suffix('s').unwrap_or(&self.written);
        COMPOUND_ENDINGS.into_iter().find_map(|ending| {
            let start = singular.strip_suffix(ending).filter(|start| start.len() > 2)?;
            Some([stem(start).into_owned(), stem(ending).into_owned()])
        })
    }
}

pub fn split(text: &str) -> Vec<SearchWord> {
    let mut found: Vec<SearchWord> = Vec::new();
    let mut words = words(text).into_iter().peekable();
    while let Some(mut written) = words.next() {
        let follows_five = found.last().is_some_and(|previous| previous.term == "5");
        let term = if let Some(first) = spelled_number(&written) {
            let both = words.peek().and_then(|next| two_word_number(first, next));
            if let Some(next) = words.next_if(|_| both.is_some()) {
                written = format!("{written} {next}");
            }
            both.unwrap_or(first).to_string()
        } else if follows_five && matches!(written.as_str(), "o" | "oh") {
            // The 5-0 grind is spoken "five-o".
            "0".to_owned()
        } else {
            stem(&written).into_owned()
        };
        found.push(SearchWord { written, term });
    }
    found
}

fn spelled_number(word: &str) -> Option<usize> {
    let below_twenty = NUMBERS_BELOW_TWENTY.iter().position(|number| *number == word);
    below_twenty.or_else(|| Some(20 + 10 * TENS.iter().position(|number| *number == word)?))
}

/// Reads "fifty one", "nine hundred" and "three sixty". "Fifty fifty" is two numbers.
fn two_word_number(first: usize, next_word: &str) -> Option<usize> {
    match (first, spelled_number(next_word)) {
        (1..20, None) if next_word == "hundred" => Some(first * 100),
        (1..20, Some(tens @ 20..)) => Some(first * 100 + tens),
        (20.., Some(ones @ 1..10)) => Some(first + ones),
        _ => None,
    }
}

/// A looser key for a whole name than its exact one. It is the same for "Back 3" and "back three",
/// for "Noseslide" and "nose slides", and for "Mt. Hood" and "Mount Hood".
pub fn stemmed_key<'a>(words: impl IntoIterator<Item = &'a SearchWord>) -> String {
    let mut key = String::new();
    for word in words {
        if word.is_number() && key.ends_with(char::is_numeric) {
            key.push('-');
        }
        key.push_str(match word.written.as_str() {
            _ if word.is_number() => &word.term,
            "mount" | "mountain" | "mtn" => "mt",
            "saint" | "sankt" => "st",
            "fort" => "ft",
            written => written,
        });
    }
    stem(&key).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ways_of_saying_one_name_share_a_stemmed_key() {
        for (a, b) in [
            ("Back 3", "back three"),
            ("Frontside 360", "fs three sixty"),
            ("Backside 1080", "backside ten eighty"),
            ("Cab 900", "cab nine hundred"),
            ("Area 51", "area fifty-one"),
            ("50-50", "fifty fifty"),
            ("5-0", "five oh"),
            ("Noseslide", "nose slides"),
            ("Bench", "benches"),
            ("Mt. Hood", "Mount Hood"),
        ] {
            assert_eq!(stemmed_key(&split(a)), stemmed_key(&split(b)));
        }
        assert_ne!(stemmed_key(&split("5-0")), stemmed_key(&split("fifty")));
    }
}
