//! Keeping a rider's text from running as a formula when a CSV file is opened in a spreadsheet.

use std::borrow::Cow;

/// A spreadsheet takes a cell that starts with one of these for a formula.
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// Puts an apostrophe, the spreadsheets' own sign for text, before what could be a formula.
pub fn escape_cell(text: &str) -> Cow<'_, str> {
    if needs_escape(text) { format!("'{text}").into() } else { text.into() }
}

/// Reverses [`escape_cell`].
pub fn unescape_cell(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| needs_escape(rest)).unwrap_or(text)
}

/// Text that already looks escaped is escaped again, so that it reads back as it was.
fn needs_escape(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    text.starts_with(['\t', '\r', '\n']) || text.trim_start().starts_with(FORMULA_STARTS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_could_run_is_escaped_and_all_reads_back() {
        for (text, escaped) in [
            ("=1+1", "'=1+1"),
            (" @me", "' @me"),
            ("'=1", "''=1"),
            ("'til dark", "'til dark"),
            ("5-0", "5-0"),
        ] {
            assert_eq!(escape_cell(text), escaped);
            assert_eq!(unescape_cell(escaped), text);
        }
    }
}
