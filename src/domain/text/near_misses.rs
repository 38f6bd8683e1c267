//! Finds the names that look like one that matched nothing, to offer in place of a guess.

use rapidfuzz::distance::osa::BatchComparator;

use super::trick_key;

const MAX_NEAR_MISSES: usize = 5;
/// An edit distance costs the product of two lengths, so only this much of each name is compared.
/// Up to 64 characters, the comparison takes one machine word.
const COMPARED_CHARS: usize = 64;
/// On a scale where 1 is the same spelling.
const MIN_SIMILARITY: f64 = 0.5;

/// The options whose names look most like `wanted`, best first.
pub fn near_misses<T>(
    wanted: &str,
    options: impl IntoIterator<Item = T>,
    name_of: impl Fn(&T) -> &str,
) -> Vec<T> {
    let wanted = compared_part(wanted);
    let comparator = BatchComparator::new(wanted.chars());

    let mut scored = Vec::new();
    for option in options {
        let name = compared_part(name_of(&option));
        let mut similarity = comparator.normalized_similarity(name.chars());
        if contains(&name, &wanted) || contains(&wanted, &name) {
            similarity += MIN_SIMILARITY;
        }
        if similarity >= MIN_SIMILARITY {
            scored.push((similarity, option));
        }
    }
    scored.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    scored.into_iter().take(MAX_NEAR_MISSES).map(|(_, option)| option).collect()
}

/// Titles get the key of a trick too, because a suggestion may be looser than a match.
fn compared_part(name: &str) -> String {
    let start: String = name.chars().take(2 * COMPARED_CHARS).collect();
    trick_key(&start).chars().take(COMPARED_CHARS).collect()
}

/// A letter or two are part of too many names to count.
fn contains(whole: &str, part: &str) -> bool {
    part.len() > 2 && whole.contains(part)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_closest_names_come_first_and_unlike_ones_not_at_all() {
        let names = ["Ollie", "Varial Kickflip", "Kickflip", "Week 1-2"];
        assert_eq!(near_misses("kikcflip", names, |name| name), ["Kickflip", "Varial Kickflip"]);
        assert_eq!(near_misses("week 12", names, |name| name), ["Week 1-2"]);
        assert_eq!(near_misses(&"\u{FDFA}".repeat(2_000), names, |name| name), [""; 0]);
    }
}
