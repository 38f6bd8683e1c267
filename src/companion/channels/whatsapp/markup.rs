//! Writing styles in WhatsApp's own markup. It has no escapes, and no links behind words.

use std::ops::Range;

use crate::companion::formatting::{StyledRange, TextStyle};

/// Of two styles that overlap, the outer must come first.
pub fn with_markers(text: &str, styles: &[StyledRange]) -> String {
    let mut openings = Vec::new();
    let mut closings = Vec::new();
    for (place, styled) in styles.iter().enumerate() {
        let holds_it = |outer: &StyledRange| outer.style == styled.style && outer.end >= styled.end;
        // A doubled marker, as of bold within a heading, would be shown.
        if styles.iter().take(place).any(holds_it) {
            continue;
        }
        let whole = styled.start..styled.end;
        let (marker, stretches) = match &styled.style {
            TextStyle::Bold => ("*", lines_within(text, whole)),
            TextStyle::Italic => ("_", lines_within(text, whole)),
            TextStyle::Strikethrough => ("~", lines_within(text, whole)),
            TextStyle::Code => ("`", lines_within(text, whole)),
            TextStyle::CodeBlock => ("```", vec![whole]),
            TextStyle::Link { url } => {
                let label = text.get(whole).unwrap_or_default();
                if label.trim_end_matches('/') != url.trim_end_matches('/') {
                    closings.push((styled.end, format!(" ({url})")));
                }
                continue;
            }
        };
        for stretch in stretches {
            openings.push((stretch.start, marker.to_owned()));
            closings.push((stretch.end, marker.to_owned()));
        }
    }

    // At one place, inner styles close before outer ones, and only then do others open.
    let mut insertions = Vec::from_iter(closings.into_iter().rev().chain(openings));
    insertions.sort_by_key(|(offset, _)| *offset);
    let mut marked = String::new();
    let mut copied = 0;
    for (offset, insertion) in insertions {
        marked += text.get(copied..offset).unwrap_or_default();
        marked += &insertion;
        copied = offset;
    }
    marked + text.get(copied..).unwrap_or_default()
}

/// A marker counts only if it touches a word, and its pair is on the same line.
fn lines_within(text: &str, range: Range<usize>) -> Vec<Range<usize>> {
    let mut start = range.start;
    let mut lines = Vec::new();
    for line in text.get(range).unwrap_or_default().split_inclusive('\n') {
        let end = start + line.trim_end().len();
        lines.push(end - line.trim().len()..end);
        start += line.len();
    }
    lines.retain(|line| !line.is_empty());
    lines
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::companion::formatting::FormattedText;

    #[test]
    fn markdown_becomes_whatsapps_markup() {
        for (markdown, expected) in [
            ("🛹 **Pop** *it* ~~not~~ `x`", "🛹 *Pop* _it_ ~not~ `x`"),
            ("## A **big** plan", "*A big plan*"),
            ("***both***", "_*both*_"),
            ("**two\nlines**", "*two*\n*lines*"),
            ("```sh\na\nb\n```", "```a\nb```"),
            ("**[map](https://example.org/a)**", "*map (https://example.org/a)*"),
            ("[https://example.org](https://example.org)", "https://example.org"),
        ] {
            let FormattedText { text, styles } = FormattedText::from_markdown(markdown, &[]);
            assert_eq!(with_markers(&text, &styles), expected);
        }
    }
}
