//! The words of a name, with what each means in any sport.

use std::cell::OnceCell;

use compact_str::CompactString;

use super::{
    bases::{BaseId, Bases},
    modifiers::{ModifierWord, Modifiers},
};
use crate::domain::{Sport, SportSet, text::trick_words};

pub const MAX_BASE_WORDS: usize = 4;

/// The base that some words spell when they are run together, and then the one that they spell
/// without a final "s".
pub type SpelledBases = [Option<BaseId>; 2];

pub struct Word {
    pub text: CompactString,
    pub modifier: Option<ModifierWord>,
    /// What this word spells by itself, with the next, and so on.
    bases: OnceCell<[SpelledBases; MAX_BASE_WORDS]>,
}

/// The words of a name, with the spellings of one word made the same.
pub fn normal_words(name: &str) -> Option<Vec<CompactString>> {
    normal_words_if(name, |_| true)
}

/// Like [`normal_words`], unless the first is a word with which no name `may_begin`.
pub fn normal_words_if(name: &str, may_begin: impl Fn(&str) -> bool) -> Option<Vec<CompactString>> {
    let is_shove = |word: &str| {
        matches!(word.strip_suffix('s').unwrap_or(word), "shove" | "shuv" | "shuvit" | "shovit")
    };
    let mut words = trick_words(name, |first| is_shove(first) || may_begin(first))?;
    for word in words.iter_mut().filter(|word| is_shove(word)) {
        *word = "shoveit".into();
    }
    words.dedup_by(|word, previous| previous == "shoveit" && matches!(word.as_str(), "it" | "its"));
    Some(words)
}

pub fn analysed(words: &[CompactString]) -> Vec<Word> {
    let analyse = |text: &CompactString| Word {
        text: text.clone(),
        modifier: ModifierWord::parse(text),
        bases: OnceCell::new(),
    };
    words.iter().map(analyse).collect()
}

/// What the first `length` words spell, if anything. `words` must run to the name's end, because
/// the answers for every length are kept with the first of them.
pub fn spelled_bases(words: &[Word], length: usize, bases: &Bases) -> Option<SpelledBases> {
    let look_up_all = || {
        let mut joined = CompactString::default();
        let mut all = [SpelledBases::default(); MAX_BASE_WORDS];
        for (word, spelled) in words.iter().take_while(|word| word.text != "(").zip(&mut all) {
            joined.push_str(&word.text);
            let singular = joined.strip_suffix('s');
            *spelled = [bases.id_of(&joined), singular.and_then(|key| bases.id_of(key))];
        }
        all
    };
    let spelled = *words.first()?.bases.get_or_init(look_up_all).get(length - 1)?;
    spelled.iter().any(Option::is_some).then_some(spelled)
}

/// Some words, read as modifiers and then something more.
pub struct Split<'a> {
    pub modifiers: Modifiers,
    /// The sports whose riders say those modifiers.
    pub sports: SportSet,
    pub after: &'a [Word],
}

/// Each way to split `words`, with the most modifiers first.
pub fn splits(words: &[Word]) -> impl Iterator<Item = Split<'_>> {
    let leading = words.iter().take_while(|word| word.modifier.is_some()).count();
    (0..=leading).rev().filter_map(move |count| {
        let (before, after) = words.split_at(count);
        let first = &after.first()?.text;
        let is_misread = match before.last().map(|word| word.text.as_str()) {
            // A back flip is a somersault, and a backside flip is a kickflip.
            Some("back" | "front") => first.starts_with("flip"),
            Some("cab") => first.parse::<u32>().is_err(),
            _ => false,
        };
        let (modifiers, sports) = Modifiers::parse(before.iter().map(|word| word.modifier))?;
        (!is_misread).then_some(Split { modifiers, sports, after })
    })
}

/// The words in the form that the grammar reads, if this sport's riders say them in another.
pub fn reworded(
    words: &[CompactString],
    has_bracket: bool,
    sport: Sport,
) -> Option<Vec<CompactString>> {
    let moved = if has_bracket { with_bracket_first(words, sport) } else { None };
    let words = moved.as_deref().unwrap_or(words);
    let reworded = match sport {
        Sport::Skateboarding => without_180_before_flip(words),
        Sport::Bmx | Sport::Scooter => with_cab_spelled_out(words),
        _ => None,
    };
    reworded.or(moved)
}

/// "Kickflip (switch)" is a switch kickflip. Any other bracket stays, and is part of no trick.
pub fn with_bracket_first(words: &[CompactString], sport: Sport) -> Option<Vec<CompactString>> {
    let bracket = words.iter().position(|word| word == "(")?;
    let (before, inside) = (words.get(..bracket)?, words.get(bracket + 1..)?);
    let (_, sports) = Modifiers::parse(inside.iter().map(|word| ModifierWord::parse(word)))?;
    sports.contains(sport).then(|| [inside, before].concat())
}

/// On a bike or a scooter, a cab is a spin out of fakie.
fn with_cab_spelled_out(words: &[CompactString]) -> Option<Vec<CompactString>> {
    let [size, cab, rest @ ..] = words else { return None };
    let spin = match (size.as_str(), cab.as_str()) {
        ("half", "cab" | "cabs") => "180",
        ("full", "cab" | "cabs") => "360",
        _ => return None,
    };
    Some([&["fakie".into(), spin.into()], rest].concat())
}

/// A flip with a side turns 180 degrees, whether or not that is said.
fn without_180_before_flip(words: &[CompactString]) -> Option<Vec<CompactString>> {
    let is_said = |three: &[CompactString]| {
        let [side, spin, flip] = three else { return false };
        spin == "180"
            && matches!(flip.as_str(), "flip" | "kickflip" | "heel" | "heelflip")
            && matches!(side.as_str(), "frontside" | "backside")
    };
    let position = words.windows(3).position(is_said)?;
    let mut words = words.to_vec();
    words.remove(position + 1);
    Some(words)
}
