//! What a heading, or the name of a sheet, says about the tricks under it.

use crate::{
    domain::{Sport, TrickStatus, text::title_key},
    import::{
        progress::{parse_progress, split_leading_mark},
        values::parse_sport,
    },
};

/// What spreadsheet programs call a sheet that nobody has named.
const DEFAULT_SHEET_NAMES: [&str; 7] =
    ["sheet", "tabelle", "feuille", "feuil", "hoja", "foglio", "planilha"];

#[derive(Clone, Default)]
pub struct Section {
    pub list: Option<String>,
    pub sport: Option<Sport>,
    /// The status of the tricks that have none of their own.
    pub status: Option<TrickStatus>,
}

impl Section {
    /// The section that a heading opens inside this one. A heading is a sport, a status or a list.
    pub fn under(&self, heading: &str) -> Self {
        let heading = heading.trim().trim_end_matches(':').trim();
        let mut section = self.clone();
        if let Some(sport) = sport_of(heading) {
            section.sport = Some(sport);
        } else if let Some(status) = status_of(heading) {
            section.status = Some(status);
        } else if !heading.is_empty() {
            section.list = Some(heading.to_owned());
            section.sport = sport_mentioned_in(heading).or(self.sport);
        }
        section
    }

    /// The name of a lone sheet is seldom meant as a title.
    pub fn under_sheet(&self, name: &str, is_one_of_several: bool) -> Self {
        let key = title_key(name);
        let is_default = DEFAULT_SHEET_NAMES.contains(&key.trim_end_matches(char::is_numeric));
        let section = self.under(name);
        if is_one_of_several && !is_default {
            return section;
        }
        Self { list: self.list.clone(), ..section }
    }
}

/// Whether a bare line or cell is a heading, though nothing else marks it as one.
pub fn is_heading(text: &str) -> bool {
    text.ends_with(':') || sport_of(text).is_some() || status_of(text).is_some()
}

fn sport_of(heading: &str) -> Option<Sport> {
    parse_sport(words_of(heading))
}

fn status_of(heading: &str) -> Option<TrickStatus> {
    let words = words_of(heading).to_lowercase();
    let words = words.trim_start_matches("tricks ").trim_end_matches(" tricks");
    // "Goals" or "Wishlist" is a list, and a lone number or letter says nothing.
    let is_title = matches!(words, "wishlist" | "wish list" | "goal") || words.len() < 3;
    if is_title || split_leading_mark(words).is_some() {
        return None;
    }
    Some(parse_progress(words)?.status)
}

/// "🛹 Skate (12)" is "Skate".
fn words_of(heading: &str) -> &str {
    let before_count = heading.split('(').next().unwrap_or(heading);
    before_count.trim_matches(|letter: char| !letter.is_alphanumeric())
}

/// The sport in a title such as "Snowboard goals", if it names just one.
fn sport_mentioned_in(title: &str) -> Option<Sport> {
    let words = title.split(|letter: char| !letter.is_alphanumeric());
    let mut sports: Vec<_> = words.filter_map(parse_sport).collect();
    sports.dedup();
    if sports.len() == 1 { sports.pop() } else { None }
}
