//! Cutting a reply into messages that Telegram accepts.

/// Telegram's limit is 4,096 characters. Counting UTF-16 units is safe however it counts them.
const MOST_UNITS: usize = 4_096;

/// Cuts at a paragraph, a line or a word, where one ends in the second half of a part.
pub fn parts(text: &str) -> Vec<&str> {
    let (mut rest, mut parts) = (text.trim(), Vec::new());
    while !rest.is_empty() {
        let mut units = 0;
        let overflow = rest.char_indices().find(|(_, character)| {
            units += character.len_utf16();
            units > MOST_UNITS
        });
        let end = overflow.map_or(rest.len(), |(most, _)| {
            let last = |gap| rest[..most].rfind(gap).filter(|at| *at > most / 2);
            ["\n\n", "\n", " "].into_iter().find_map(last).unwrap_or(most)
        });
        parts.push(rest[..end].trim_end());
        rest = rest[end..].trim_start();
    }
    parts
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
            let parts = parts(&text);
            for part in &parts {
                prop_assert!((1..=4_096).contains(&part.encode_utf16().count()));
            }
            let bare = |text: &str| text.replace([' ', '\n'], "");
            prop_assert_eq!(bare(&parts.concat()), bare(&text));
        }
    }
}
