//! Cutting a long text into messages that a channel accepts.

use unicode_segmentation::UnicodeSegmentation;

/// The most that one message holds.
#[derive(Clone, Copy)]
pub enum TextLimit {
    /// This is safe whether a channel counts those units or characters.
    Utf16Units(usize),
    Graphemes {
        count: usize,
        bytes: usize,
    },
}

impl TextLimit {
    pub fn fits(self, text: &str) -> bool {
        self.fitting_bytes(text) == text.len()
    }

    /// The length of the longest start of `text` that is within the limit.
    fn fitting_bytes(self, text: &str) -> usize {
        let excess = match self {
            Self::Utf16Units(max_units) => {
                let mut units = 0;
                let first_over = text.char_indices().find(|(_, character)| {
                    units += character.len_utf16();
                    units > max_units
                });
                first_over.map(|(offset, _)| offset)
            }
            Self::Graphemes { count, bytes } => {
                let mut graphemes = text.grapheme_indices(true).enumerate();
                let first_over = graphemes.find(|(place, (offset, grapheme))| {
                    *place >= count || offset + grapheme.len() > bytes
                });
                // A letter with enough accents is larger than a message by itself.
                first_over.map(|(_, (offset, _))| match offset {
                    0 => text.floor_char_boundary(bytes),
                    _ => offset,
                })
            }
        };
        excess.unwrap_or(text.len())
    }
}

/// Cuts at a paragraph, a line or a word, where one ends in the second half of a part.
pub fn split_text(text: &str, limit: TextLimit) -> Vec<&str> {
    let mut rest = text.trim();
    let mut parts = Vec::new();
    while !rest.is_empty() {
        let (part, after) = rest.split_at(end_of_first_part(rest, limit));
        parts.push(part.trim_end());
        rest = after.trim_start();
    }
    parts
}

fn end_of_first_part(text: &str, limit: TextLimit) -> usize {
    let end = limit.fitting_bytes(text);
    if end == text.len() {
        return end;
    }
    let fitting = &text[..end];
    let late_gap = |gap| fitting.rfind(gap).filter(|start| *start > end / 2);
    // A link is of use only whole, so it is worth a short part.
    let gap_before_link = || {
        let start = fitting.rfind(char::is_whitespace)?;
        fitting[start..].contains("://").then_some(start)
    };
    ["\n\n", "\n", " "].into_iter().find_map(late_gap).or_else(gap_before_link).unwrap_or(end)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const POST: TextLimit = TextLimit::Graphemes { count: 300, bytes: 3_000 };

    #[test]
    fn a_post_is_cut_between_graphemes_and_before_a_link() {
        let (skater, family) = ("🏄🏽", "👨‍👩‍👧‍👦");
        assert_eq!(split_text(&skater.repeat(301), POST), [&skater.repeat(300), skater]);
        assert_eq!(split_text(&family.repeat(121), POST), [&family.repeat(120), family]);
        let link = format!("https://example.org/{}", "a".repeat(275));
        assert_eq!(split_text(&format!("Look here: {link}"), POST), ["Look here:", &link]);
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(32))]
        #[test]
        fn posts_fit_and_lose_nothing_but_spacing(
            runs in prop::collection::vec(("[a🛹\u{301}\u{200d}🇵 \n]", 1..2_000_usize), 0..6),
        ) {
            let text: String = runs.iter().map(|(unit, times)| unit.repeat(*times)).collect();
            let parts = split_text(&text, POST);
            for part in &parts {
                prop_assert!((1..=300).contains(&part.graphemes(true).count()) && part.len() <= 3_000);
            }
            let bare = |text: &str| text.replace([' ', '\n'], "");
            prop_assert_eq!(bare(&parts.concat()), bare(&text));
        }

        #[test]
        fn parts_fit_and_lose_nothing_but_spacing(
            runs in prop::collection::vec(("[aé🛹 \n]", 1..3_000_usize), 0..8),
        ) {
            let text: String = runs.iter().map(|(unit, times)| unit.repeat(*times)).collect();
            let parts = split_text(&text, TextLimit::Utf16Units(4_096));
            for part in &parts {
                prop_assert!((1..=4_096).contains(&part.encode_utf16().count()));
            }
            let bare = |text: &str| text.replace([' ', '\n'], "");
            prop_assert_eq!(bare(&parts.concat()), bare(&text));
        }
    }
}
