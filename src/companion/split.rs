//! Cutting a long text into messages that a channel accepts.

/// Cuts at a paragraph, a line or a word, where one ends in the second half of a part.
///
/// Length is in UTF-16 units, which is safe whether a channel counts those or characters.
pub fn split_text(text: &str, max_units: usize) -> Vec<&str> {
    let mut rest = text.trim();
    let mut parts = Vec::new();
    while !rest.is_empty() {
        let (part, after) = rest.split_at(end_of_first_part(rest, max_units));
        parts.push(part.trim_end());
        rest = after.trim_start();
    }
    parts
}

fn end_of_first_part(text: &str, max_units: usize) -> usize {
    let mut units = 0;
    for (offset, character) in text.char_indices() {
        units += character.len_utf16();
        if units > max_units {
            let fitting = &text[..offset];
            let last_gap = |gap| fitting.rfind(gap).filter(|start| *start > offset / 2);
            return ["\n\n", "\n", " "].into_iter().find_map(last_gap).unwrap_or(offset);
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(32))]
        #[test]
        fn parts_fit_and_lose_nothing_but_spacing(
            runs in prop::collection::vec(("[aé🛹 \n]", 1..3_000_usize), 0..8),
        ) {
            let text: String = runs.iter().map(|(unit, times)| unit.repeat(*times)).collect();
            let parts = split_text(&text, 4_096);
            for part in &parts {
                prop_assert!((1..=4_096).contains(&part.encode_utf16().count()));
            }
            let bare = |text: &str| text.replace([' ', '\n'], "");
            prop_assert_eq!(bare(&parts.concat()), bare(&text));
        }
    }
}
