//! Turning a model's Markdown into plain text with styled ranges, which any channel can show.
//!
//! Only the markers of what is styled are taken out. All else stays as it was written, so nothing
//! needs escaping, and HTML is never more than text.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag};
use serde::{Deserialize, Serialize};

use super::web::parse_url;

/// A backslash before any other character is more likely meant, as in a path.
const ESCAPED_MARKERS: [char; 7] = ['*', '_', '`', '~', '[', ']', '#'];

#[derive(Default)]
pub struct FormattedText {
    pub text: String,
    pub styles: Vec<StyledRange>,
}

/// `start` and `end` count bytes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StyledRange {
    pub start: usize,
    pub end: usize,
    pub style: TextStyle,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum TextStyle {
    Bold,
    Italic,
    Strikethrough,
    Code,
    CodeBlock,
    Link { url: String },
}

/// A stretch of the source, and what stands in its place.
struct Replacement {
    source: Range<usize>,
    text: &'static str,
}

impl FormattedText {
    /// Markup that occurs as it is in one of `riders_texts` is a quotation, and stays as it is.
    pub fn from_markdown(source: &str, riders_texts: &[&str]) -> Self {
        let is_quotation = |markup: &str| riders_texts.iter().any(|text| text.contains(markup));
        let mut replacements = Vec::new();
        let mut styles = Vec::new();
        let mut end_of_text = 0;
        for (event, range) in
            Parser::new_ext(source, Options::ENABLE_STRIKETHROUGH).into_offset_iter()
        {
            let (before, rest) = source.split_at(range.start);
            let markup = source[range.clone()].trim_end();
            match event {
                Event::Text(_) => {
                    let is_escaped = end_of_text < range.start
                        && before.ends_with('\\')
                        && rest.starts_with(ESCAPED_MARKERS);
                    if is_escaped && !is_quotation(word_around(before, source)) {
                        let source = range.start - 1..range.start;
                        replacements.push(Replacement { source, text: "" });
                    }
                    end_of_text = range.end;
                }
                Event::Start(Tag::Item) if markup.starts_with("* ") && !is_quotation(markup) => {
                    let source = range.start..range.start + 1;
                    replacements.push(Replacement { source, text: "•" });
                }
                event => {
                    let Some(inner) = styled_part(&event, markup) else { continue };
                    if inner.start >= inner.end || is_product(before, rest) || is_quotation(markup)
                    {
                        continue;
                    }
                    let (start, end) = (range.start + inner.start, range.start + inner.end);
                    let closing = end..range.start + markup.len();
                    replacements.push(Replacement { source: range.start..start, text: "" });
                    replacements.push(Replacement { source: closing, text: "" });
                    styles.push(StyledRange { start, end, ..inner });
                }
            }
        }
        Self::with_replacements(source, replacements, styles)
    }

    /// Makes the replacements, and moves the styles along with the text.
    fn with_replacements(
        source: &str,
        mut replacements: Vec<Replacement>,
        mut styles: Vec<StyledRange>,
    ) -> Self {
        replacements.sort_by_key(|replacement| replacement.source.start);
        let mut text = String::new();
        let mut new_offsets = Vec::with_capacity(source.len() + 1);
        let last = Replacement { source: source.len()..source.len() + 1, text: "" };
        for replacement in replacements.iter().chain([&last]) {
            let Some(kept) = source.get(new_offsets.len()..replacement.source.start) else {
                continue;
            };
            new_offsets.extend(text.len()..text.len() + kept.len());
            text.push_str(kept);
            new_offsets.resize(replacement.source.end, text.len());
            text.push_str(replacement.text);
        }
        for style in &mut styles {
            style.start = new_offsets.get(style.start).copied().unwrap_or(text.len());
            style.end = new_offsets.get(style.end).copied().unwrap_or(text.len());
        }
        Self { text, styles }
    }

    /// The styles of one stretch of the text, counted from its start.
    pub fn styles_within(&self, range: Range<usize>) -> Vec<StyledRange> {
        let mut within = Vec::new();
        for styled in &self.styles {
            let (start, end) = (styled.start.max(range.start), styled.end.min(range.end));
            if start < end {
                let style = styled.style.clone();
                within.push(StyledRange {
                    start: start - range.start,
                    end: end - range.start,
                    style,
                });
            }
        }
        within
    }
}

/// What lies between the markers of `markup`, and its style.
fn styled_part(event: &Event<'_>, markup: &str) -> Option<StyledRange> {
    let part = |start, end, style| Some(StyledRange { start, end, style });
    let between = |width, style| part(width, markup.len().checked_sub(width)?, style);
    let leading = |markers: &[char]| markup.len() - markup.trim_start_matches(markers).len();
    match event {
        Event::Start(Tag::Strong) => between(2, TextStyle::Bold),
        Event::Start(Tag::Emphasis) => between(1, TextStyle::Italic),
        // One tilde usually means "about".
        Event::Start(Tag::Strikethrough) if markup.starts_with("~~") => {
            between(2, TextStyle::Strikethrough)
        }
        Event::Code(_) => between(leading(&['`']), TextStyle::Code),
        Event::Start(Tag::Heading { .. }) if markup.starts_with('#') => {
            part(leading(&['#', ' ']), markup.len(), TextStyle::Bold)
        }
        Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => {
            let is_closed = markup.ends_with("```") || markup.ends_with("~~~");
            let end = if is_closed { markup.rfind('\n')? } else { markup.len() };
            part(markup.find('\n')? + 1, end, TextStyle::CodeBlock)
        }
        Event::Start(Tag::Link { link_type: LinkType::Inline, dest_url, .. }) => {
            let url = parse_url(dest_url).ok()?;
            // Telegram refuses a whole message for a link to a host with no dot.
            url.host_str().filter(|host| host.contains('.'))?;
            part(1, markup.rfind("](")?, TextStyle::Link { url: url.into() })
        }
        _ => None,
    }
}

/// Markdown would take the stars of `2*3*4` for italics.
fn is_product(before: &str, rest: &str) -> bool {
    rest.starts_with('*') && before.ends_with(|character: char| character.is_ascii_alphanumeric())
}

/// The word of `source` in which its start, `before`, ends.
fn word_around<'a>(before: &str, source: &'a str) -> &'a str {
    let start = before.trim_end_matches(|character: char| !character.is_whitespace()).len();
    source[start..].split_whitespace().next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// The text, and then each styled stretch.
    fn shown(source: &str, riders_texts: &[&str]) -> Vec<String> {
        let FormattedText { text, styles } = FormattedText::from_markdown(source, riders_texts);
        let stretches =
            styles.iter().map(|it| format!("{:?} {}", it.style, &text[it.start..it.end]));
        std::iter::once(text.clone()).chain(stretches).collect()
    }

    #[test]
    fn markers_become_styles() {
        assert_eq!(
            shown(
                "## Plan 🛹\n* ***pop*** it\n* `a*b`, ~~not~~ a\\_b\n\n```sh\nx **y**\n```\nend",
                &[]
            ),
            [
                "Plan 🛹\n• pop it\n• a*b, not a_b\n\nx **y**\nend",
                "Bold Plan 🛹",
                "Italic pop",
                "Bold pop",
                "Code a*b",
                "Strikethrough not",
                "CodeBlock x **y**",
            ]
        );
        assert_eq!(
            shown("[the *map*](https://example.org/a_(b))", &[]),
            ["the map", r#"Link { url: "https://example.org/a_(b)" } the map"#, "Italic map"]
        );
    }

    #[test]
    fn what_is_not_meant_as_markup_stays() {
        for text in [
            "<b>x</b> &amp; snake_case_name, 2*3*4, ~5 to ~10 km, **open",
            "[tap](tg://user?id=1) [here](javascript:go()) C:\\Users\\ana",
            "3. third\n\n    indented\n- dash\n#hashtag",
        ] {
            assert_eq!(shown(text, &[]), [text]);
        }
        let riders = "call it *my* [list](https://example.org) ¯\\_(ツ)_/¯";
        assert_eq!(
            shown(&format!("**Done:** {riders}"), &[riders]),
            [format!("Done: {riders}"), "Bold Done:".into()]
        );
    }

    proptest! {
        #[test]
        fn any_text_keeps_its_letters_and_gets_ranges_that_fit(
            source in "([*_`~#\\[\\]()\\\\>\n\r\t é🛹a]|```|\\*\\*|\\]\\(http://1.1\\)){0,40}",
        ) {
            let formatted = FormattedText::from_markdown(&source, &[]);
            for styled in &formatted.styles {
                prop_assert!(formatted.text.get(styled.start..styled.end).is_some());
            }
            // A fence's first line names a language, and a link's title is not shown.
            if !["```", "~~~", "http"].iter().any(|marker| source.contains(marker)) {
                prop_assert_eq!(formatted.text.matches('é').count(), source.matches('é').count());
            }
        }
    }
}
