//! Finding a post's links, mentions and hashtags, which Bluesky shows only if facets mark them.

use std::ops::Range;

use serde_json::{Value, json};

use super::{session::BlueskySession, xrpc::XrpcError};
use crate::companion::{split::TextLimit, web::parse_url};

const MAX_TAG: TextLimit = TextLimit::Graphemes { count: 64, bytes: 640 };
const OPENING_MARKS: [char; 7] = ['(', '[', '<', '"', '\'', '“', '‘'];
const CLOSING_MARKS: &str = ".,;:!?)]>\"'”’…。、！？";

#[derive(Debug, PartialEq)]
enum FacetFeature<'a> {
    Link(&'a str),
    Mention(&'a str),
    Tag(&'a str),
}

/// A handle that is nobody's, or is of someone who is blocked, stays text.
pub async fn facets_of(session: &BlueskySession, text: &str) -> Result<Vec<Value>, XrpcError> {
    let mut facets = Vec::new();
    for (bytes, feature) in features_in(text) {
        let feature = match feature {
            FacetFeature::Link(uri) => {
                json!({ "$type": "app.bsky.richtext.facet#link", "uri": uri })
            }
            FacetFeature::Tag(tag) => json!({ "$type": "app.bsky.richtext.facet#tag", "tag": tag }),
            FacetFeature::Mention(handle) => {
                match session.profile_of(&handle.to_lowercase()).await? {
                    Some(person) if !person.is_blocked_or_muted() => {
                        json!({ "$type": "app.bsky.richtext.facet#mention", "did": person.did })
                    }
                    _ => continue,
                }
            }
        };
        let index = json!({ "byteStart": bytes.start, "byteEnd": bytes.end });
        facets.push(json!({ "index": index, "features": [feature] }));
    }
    Ok(facets)
}

fn features_in(text: &str) -> Vec<(Range<usize>, FacetFeature<'_>)> {
    let mut features = Vec::new();
    let mut offset = 0;
    for word in text.split_inclusive(char::is_whitespace) {
        // A link may follow anything, as in `[map](https://…)`.
        let start_of_link = ["https://", "http://"].iter().filter_map(|it| word.find(it)).min();
        let after_marks = word.len() - word.trim_start_matches(OPENING_MARKS).len();
        let start = start_of_link.unwrap_or(after_marks);
        if let Some((length, feature)) = feature_at_start(word[start..].trim_end()) {
            features.push((offset + start..offset + start + length, feature));
        }
        offset += word.len();
    }
    features
}

/// Returns its length in bytes too.
fn feature_at_start(word: &str) -> Option<(usize, FacetFeature<'_>)> {
    if let Some(rest) = word.strip_prefix('@') {
        let is_of_handle = |it: char| it.is_ascii_alphanumeric() || matches!(it, '.' | '-');
        let handle = rest.split(|it| !is_of_handle(it)).next()?.trim_end_matches(['.', '-']);
        return handle.contains('.').then_some((1 + handle.len(), FacetFeature::Mention(handle)));
    }
    if let Some(rest) = word.strip_prefix('#') {
        let tag = rest.trim_end_matches(|it| CLOSING_MARKS.contains(it));
        // "#1" is a number.
        let is_tag = tag.contains(char::is_alphabetic) && MAX_TAG.fits(tag);
        return is_tag.then_some((1 + tag.len(), FacetFeature::Tag(tag)));
    }
    let link = without_closing_marks(word);
    let is_link = link.contains("://") && parse_url(link).is_ok();
    is_link.then_some((link.len(), FacetFeature::Link(link)))
}

/// A bracket that the link itself opened is part of it.
fn without_closing_marks(mut link: &str) -> &str {
    while let Some(shorter) = link.strip_suffix(|it| CLOSING_MARKS.contains(it)) {
        if link.ends_with(')') && link.matches('(').count() >= link.matches(')').count() {
            break;
        }
        link = shorter;
    }
    link
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn features_are_marked_by_bytes_and_without_the_punctuation_around_them() {
        let text = "🛹 é (@ana.bsky.social's) #kickflip! #1 me@ana.example @nobody http:// \
            [map](https://example.org/a_(b)).\n“#滑板” https://example.org/?q=1#top, @b.test.";
        let features = features_in(text);
        let marked = features.into_iter().map(|(bytes, feature)| (&text[bytes], feature));
        assert_eq!(
            Vec::from_iter(marked),
            [
                ("@ana.bsky.social", FacetFeature::Mention("ana.bsky.social")),
                ("#kickflip", FacetFeature::Tag("kickflip")),
                ("https://example.org/a_(b)", FacetFeature::Link("https://example.org/a_(b)")),
                ("#滑板", FacetFeature::Tag("滑板")),
                (
                    "https://example.org/?q=1#top",
                    FacetFeature::Link("https://example.org/?q=1#top")
                ),
                ("@b.test", FacetFeature::Mention("b.test")),
            ]
        );
    }
}
