//! The ways in which people mark their progress on a trick: ticks, and words such as "landed".

use super::fields::{ImportField, field};
use crate::domain::{TrickStatus, Vocabulary, text::title_key};

/// The header of a column that says how far someone is with each trick.
pub const STATUS: ImportField = field(
    "status",
    "progress state landed done complete completed learned learnt mastered checked check tick \
     gotit cando haveit gelandet erledigt geschafft fait statut hecho estado",
);
pub const LANDED_ON: ImportField = field(
    "landed_on",
    "datelanded landeddate landingdate firstlanded firstlandedon landedat datelearned learnedon \
     datecompleted completedon datedone date when datum fecha",
);

const TICKS: &str = "✓✔✅☑☒🗸🗹√👍🟢";
const EMPTY_BOXES: &str = "☐⬜🔲□❌✗✘✖⭕🔴";
const UNDER_WAY: &str = "🚧🟡🟠⏳🔄";

/// A mark or a word for progress.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ProgressMark {
    pub status: TrickStatus,
    /// Whether it can only be about progress. "Landed" and a tick can; "yes" may answer anything.
    pub is_unmistakable: bool,
}

pub fn parse_progress(text: &str) -> Option<ProgressMark> {
    if let Some((status, rest)) = split_leading_mark(text) {
        // In "✅ learning", the word says more than the mark.
        let status = parse_progress_word(rest).map_or(status, |word| word.status);
        return Some(ProgressMark { status, is_unmistakable: true });
    }
    parse_progress_word(text)
}

/// The status of a tick or a box at the start of the text, and the text after it.
pub fn split_leading_mark(text: &str) -> Option<(TrickStatus, &str)> {
    let text = text.trim();
    if let Some(rest) = text.strip_prefix('[')
        && let Some((inside, rest)) = rest.split_once(']')
    {
        let status = match inside.trim() {
            "" => TrickStatus::ToDo,
            "x" | "X" | "*" => TrickStatus::Complete,
            "~" | "/" | "-" | "." | ">" => TrickStatus::Learning,
            other if other.chars().count() <= 2 => status_of_symbol(other.chars().next()?)?,
            _ => return None,
        };
        return Some((status, rest.trim()));
    }
    let mut letters = text.chars();
    let status = status_of_symbol(letters.next()?)?;
    // An emoji may be followed by a selector that asks for its coloured form.
    Some((status, letters.as_str().trim_start_matches('\u{fe0f}').trim()))
}

pub fn status_of_symbol(symbol: char) -> Option<TrickStatus> {
    if TICKS.contains(symbol) {
        Some(TrickStatus::Complete)
    } else if EMPTY_BOXES.contains(symbol) {
        Some(TrickStatus::ToDo)
    } else if UNDER_WAY.contains(symbol) {
        Some(TrickStatus::Learning)
    } else {
        None
    }
}

fn parse_progress_word(text: &str) -> Option<ProgressMark> {
    let unmistakable = |status| Some(ProgressMark { status, is_unmistakable: true });
    let plain = |status| Some(ProgressMark { status, is_unmistakable: false });
    // A cheerful "Landed 🎉" is the same word.
    let text = text.trim_end_matches(|mark: char| !mark.is_ascii() && !mark.is_alphanumeric());
    match title_key(text).as_str() {
        "landed" | "landedit" | "mastered" | "learned" | "learnt" | "gotit" | "haveit"
        | "cando" | "dialed" | "dialled" | "onlock" | "locked" | "lockedin" | "consistent"
        | "stomped" | "bagged" | "nailed" | "nailedit" | "landedonce" | "gelandet"
        | "geschafft" => unmistakable(TrickStatus::Complete),
        "learning" | "workingon" | "workingonit" | "practising" | "practicing" | "trying"
        | "almost" | "nearly" | "close" | "soclose" | "gettingthere" | "relearning" => {
            unmistakable(TrickStatus::Learning)
        }
        "notyet" | "notlanded" | "notlandedyet" | "wanttolearn" | "tolearn" | "wishlist"
        | "someday" | "nottried" => unmistakable(TrickStatus::ToDo),
        "yes" | "y" | "yep" | "yeah" | "x" | "true" | "1" | "done" | "ok" | "checked" | "ja"
        | "oui" | "si" | "sim" | "wahr" | "vrai" | "verdadero" | "erledigt" | "fait" | "hecho" => {
            plain(TrickStatus::Complete)
        }
        "wip" | "working" | "started" | "doing" | "sometimes" | "kinda" | "sortof" | "~" => {
            plain(TrickStatus::Learning)
        }
        "no" | "n" | "nope" | "false" | "0" | "want" | "goal" | "next" | "planned" | "never"
        | "unchecked" | "nein" | "non" | "nao" | "falsch" | "faux" | "falso" => {
            plain(TrickStatus::ToDo)
        }
        _ => plain(TrickStatus::parse(text)?),
    }
}
