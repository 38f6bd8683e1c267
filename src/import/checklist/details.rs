//! One line of free text about a trick: "Kickflip - landed 3 May 2021 at Burnside, still sketchy".
//!
//! A status, a date or a spot is taken only where a part of the line is nothing else. So "broke my
//! wrist in 2020" stays a note, and does not become the date of a landing.

use super::{entry::WrittenEntry, landing_dates::is_landing_date};
use crate::{
    domain::{TrickStatus, limits::NOTES_CHARS, text::trick_key},
    import::{
        progress::{ProgressMark, parse_progress, split_leading_mark, status_of_symbol},
        values::single_line,
    },
};

/// What stands between a trick's name and its details, and between one detail and the next.
const SEPARATORS: [&str; 9] = [" - ", " – ", " — ", "—", " -- ", " | ", " · ", "; ", "\t"];
/// In brackets, these are part of a trick's name.
const VARIATIONS: [&str; 7] =
    ["frontside", "backside", "switch", "fakie", "nollie", "toeside", "heelside"];
/// The most words in "working on it" or in "Friday the 3rd of May 2021".
const MAX_STATUS_WORDS: usize = 3;
const MAX_DATE_WORDS: usize = 6;
/// Longer text is not searched for facts, as it will be refused for its length anyway.
const MAX_TEXT_BYTES: usize = 5 * NOTES_CHARS;

/// Reads a line that starts with a trick's name, or with a tick and then the name.
pub fn read_line(text: &str, entry: &mut WrittenEntry) {
    let mut text = text.trim();
    if let Some((status, rest)) = split_leading_mark(text) {
        entry.status = Some(status);
        text = rest;
    }
    if let Some(name) = text.strip_suffix(" x").filter(|_| entry.status.is_none()) {
        entry.status = Some(TrickStatus::Complete);
        text = name;
    }
    let name_length = if text.len() > MAX_TEXT_BYTES { text.len() } else { name_length(text) };
    let (name, details) = text.split_at(name_length);
    entry.name = single_line(name.trim_end_matches([',', ':', ' ']));
    read_details(details, entry);
}

/// Reads what is written beside a trick.
pub fn read_details(text: &str, entry: &mut WrittenEntry) {
    if text.len() > MAX_TEXT_BYTES {
        entry.notes.push(text.to_owned());
        return;
    }
    let mut parts = vec![text];
    for separator in SEPARATORS {
        parts = parts.into_iter().flat_map(|part| part.split(separator)).collect();
    }
    for part in parts {
        let mut rest = part.trim_matches([' ', ',', ':', '-']);
        while let Some((inside, after)) =
            rest.strip_prefix('(').and_then(|rest| rest.split_once(')'))
        {
            read_clauses(inside, entry);
            rest = after.trim_start_matches([' ', ',', ':']);
        }
        read_clauses(rest, entry);
    }
}

/// The name ends at the first separator, bracket or tick, or where only facts follow.
fn name_length(text: &str) -> usize {
    let separators = SEPARATORS.iter().chain(&[": ", " @"]).filter_map(|mark| text.find(mark));
    let brackets = text.match_indices('(').map(|(position, _)| position).filter(|position| {
        let inside = text.get(position + 1..).and_then(|rest| rest.split(')').next());
        !VARIATIONS.contains(&trick_key(inside.unwrap_or_default()).as_str())
    });
    let tick = text.find(|letter| status_of_symbol(letter).is_some());
    let end =
        separators.chain(brackets).chain(tick).filter(|end| *end > 0).min().unwrap_or(text.len());

    let name = text.get(..end).unwrap_or(text);
    for (position, _) in name.match_indices(' ').take(12) {
        let rest = name.get(position + 1..).unwrap_or_default();
        let (clause, _) = split_first_clause(rest);
        // "Backside 1980" is a spin, and "Layback Next" has only a word that may be a status.
        let is_spin = clause.parse::<u32>().is_ok_and(|degrees| degrees % 180 == 0);
        let starts_facts = Facts::parse(clause).is_some_and(|facts| {
            facts.mark.is_some_and(|mark| mark.is_unmistakable) || facts.date.is_some()
        });
        if starts_facts && !is_spin {
            return position;
        }
    }
    end
}

/// Takes facts from the front, one clause at a time. From the first other clause on, it is a note.
fn read_clauses(mut text: &str, entry: &mut WrittenEntry) {
    loop {
        text = text.trim();
        if text.is_empty() {
            return;
        }
        let (clause, rest) = split_first_clause(text);
        match Facts::parse(clause) {
            Some(facts) if facts.agree_with(entry) => {
                let says_more = facts.says_more;
                facts.add_to(entry);
                if says_more {
                    break;
                }
            }
            _ => break,
        }
        text = rest;
    }
    let note = ["note:", "notes:"].iter().find_map(|label| strip_label(text, label));
    entry.notes.push(note.unwrap_or(text).to_owned());
}

/// Cuts at the first comma or bracket, but not at the comma in "May 3, 2021".
fn split_first_clause(text: &str) -> (&str, &str) {
    for (position, mark) in text.match_indices([',', '(']) {
        let (clause, rest) = text.split_at(position);
        if mark == "(" {
            return (clause, rest.trim_start_matches('(').trim_end_matches(')'));
        }
        let rest = rest.trim_start_matches([',', ' ']);
        let next_word = rest.split([' ', ',']).next().unwrap_or_default();
        let is_year = next_word.len() == 4 && next_word.parse::<u16>().is_ok();
        let follows_day =
            clause.trim_end_matches(['s', 't', 'n', 'd', 'r', 'h']).ends_with(char::is_numeric);
        if !(is_year && follows_day) {
            return (clause, rest);
        }
    }
    (text, "")
}

/// A clause such as "landed on 3 May 2021 at Burnside". Any of its three parts may be missing.
#[derive(Default)]
struct Facts {
    mark: Option<ProgressMark>,
    date: Option<String>,
    spot: Option<String>,
    /// It goes on, as "landed in 2018 with Sam" does, and so is a note as well.
    says_more: bool,
}

impl Facts {
    /// `None` if the clause says anything else as well, unless it begins with a dated landing.
    fn parse(clause: &str) -> Option<Self> {
        let mut facts = Self::default();
        let mut clause = clause.trim().trim_end_matches(['.', '!']);
        if let Some((status, rest)) = split_leading_mark(clause) {
            facts.mark = Some(ProgressMark { status, is_unmistakable: true });
            clause = rest;
        }
        let words: Vec<&str> = clause.split_whitespace().collect();
        let mut words = skip_words(&words, &["first", "status:"]);

        // A lone "1" or "x" is a tick in a sheet's cell, but not in a sentence.
        let is_status = |text: &str| text.len() > 1 && parse_progress(text).is_some();
        if let Some(text) = take_longest(&mut words, MAX_STATUS_WORDS, is_status) {
            facts.mark = parse_progress(&text);
        }
        words = skip_words(words, &["on", "in", "date:"]);
        facts.date = take_longest(&mut words, MAX_DATE_WORDS, is_landing_date);

        let rest = words.join(" ");
        let has_other_facts = facts.mark.is_some() || facts.date.is_some();
        // Alone, "at" starts many a note: "at speed", "at night".
        let labels: &[&str] =
            if has_other_facts { &["@", "spot:", "at "] } else { &["@", "spot:"] };
        facts.spot = labels.iter().find_map(|label| strip_label(&rest, label)).map(String::from);
        facts.says_more = facts.spot.is_none() && !rest.is_empty();
        let is_landed = facts.mark.is_some_and(|mark| mark.status == TrickStatus::Complete);
        let is_usable = match facts.says_more {
            true => is_landed && facts.date.is_some(),
            false => has_other_facts || facts.spot.is_some(),
        };
        is_usable.then_some(facts)
    }

    /// A box outweighs a word, so "[ ] Kickflip - landed once" stays to do, with that as a note.
    fn agree_with(&self, entry: &WrittenEntry) -> bool {
        let agrees = match (entry.status, self.mark.map(|mark| mark.status)) {
            (Some(TrickStatus::ToDo), Some(TrickStatus::Learning)) => true,
            (Some(of_box), Some(of_word)) => of_box == of_word,
            _ => true,
        };
        let repeats = (self.date.is_some() && entry.date.is_some())
            || (self.spot.is_some() && entry.spot.is_some());
        agrees && !repeats
    }

    fn add_to(self, entry: &mut WrittenEntry) {
        let status = self.mark.map(|mark| mark.status);
        entry.status = status.or(entry.status);
        entry.is_landing_date |= self.date.is_some() && status == Some(TrickStatus::Complete);
        entry.date = self.date.or(entry.date.take());
        entry.spot = self.spot.or(entry.spot.take());
    }
}

fn skip_words<'a, 'w>(words: &'a [&'w str], skipped: &[&str]) -> &'a [&'w str] {
    match words.split_first() {
        Some((first, rest)) if skipped.contains(&first.to_lowercase().as_str()) => rest,
        _ => words,
    }
}

/// Takes the most words from the front that `fits` accepts.
fn take_longest(words: &mut &[&str], most: usize, fits: impl Fn(&str) -> bool) -> Option<String> {
    for count in (1..=most.min(words.len())).rev() {
        let (taken, rest) = words.split_at(count);
        let text = taken.join(" ");
        // A date may end in "at" before a time, but here that word starts the spot.
        if !text.ends_with(" at") && !text.ends_with(" @") && fits(&text) {
            *words = rest;
            return Some(text);
        }
    }
    None
}

fn strip_label<'a>(text: &'a str, label: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(label.len())?;
    (start.eq_ignore_ascii_case(label) && !rest.trim().is_empty()).then_some(rest.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> String {
        let mut entry = WrittenEntry::default();
        read_line(line, &mut entry);
        let status = entry.status.map(|status| format!("{status:?}"));
        let facts = [status, entry.date, entry.spot].map(Option::unwrap_or_default).join("|");
        format!("{}|{facts}|{}", entry.name, entry.notes.join("/"))
    }

    #[test]
    fn facts_are_taken_and_the_rest_is_a_note() {
        for (line, expected) in [
            (
                "[x] Ollie - landed May 3, 2021 at The Yard, still low",
                "Ollie|Complete|May 3, 2021|The Yard|still low",
            ),
            (
                "[x] Ollie (2019) broke my wrist in 2020",
                "Ollie|Complete|2019||broke my wrist in 2020",
            ),
            ("Ollie ✅ 2024-03-01", "Ollie|Complete|2024-03-01||"),
            ("Ollie landed June 2019", "Ollie|Complete|June 2019||"),
            ("[ ] Heelflip: working on it; flick later", "Heelflip|Learning|||flick later"),
            ("[ ] Heelflip - landed once", "Heelflip|ToDo|||landed once"),
            ("[x] Drop In @ The Yard (years ago)", "Drop In|Complete|years ago|The Yard|"),
            ("Air (frontside) - at speed", "Air (frontside)||||at speed"),
            ("Ollie - learned in 2018 with Sam", "Ollie|Complete|2018||learned in 2018 with Sam"),
            ("Backside 1980", "Backside 1980||||"),
            ("FS 50-50 to 5-0", "FS 50-50 to 5-0||||"),
            ("Rock, Fakie", "Rock, Fakie||||"),
            ("No Comply", "No Comply||||"),
        ] {
            assert_eq!(read(line), expected);
        }
    }
}
