//! What a trick is done on, and the words that riders have for it.

use super::{
    Vocabulary, spoken_as_text,
    text::{is_filler, words},
};

spoken_as_text!(Terrain);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Terrain {
    Flat,
    Ledge,
    Rail,
    Transition,
    Jump,
    Slope,
    Powder,
    Wave,
    Wake,
    Trail,
}

use Terrain::*;

impl Vocabulary for Terrain {
    const TERMS: &'static [(Self, &'static str, &'static [&'static str])] = &[
        (Flat, "flat", &["flatground", "flatland", "driveway", "garage", "carpark", "parkinglot"]),
        (Ledge, "ledge", &["curb", "kerb", "box", "bench", "hubba", "block", "manualpad", "pad"]),
        (Rail, "rail", &["flatbar", "flatrail", "handrail", "jib"]),
        (
            Transition,
            "transition",
            &[
                "ramp",
                "miniramp",
                "mini",
                "bowl",
                "pool",
                "vert",
                "pipe",
                "halfpipe",
                "quarter",
                "quarterpipe",
                "bank",
                "pumptrack",
                "snakerun",
            ],
        ),
        (Jump, "jump", &["kicker", "gap", "stair", "stairset", "dirtjump", "dirt", "sidehit"]),
        (Slope, "slope", &["hill", "piste", "groomer", "downhill"]),
        (Powder, "powder", &["pow", "backcountry", "offpiste"]),
        (Wave, "wave", &["surf", "beachbreak", "pointbreak", "reef"]),
        (Wake, "wake", &["boat", "cable"]),
        (Trail, "trail", &["singletrack"]),
    ];
}

impl Terrain {
    pub const IN_A_PARK: &[Self] = &[Flat, Ledge, Rail, Transition, Jump];
}

const STREET: &[Terrain] = &[Flat, Ledge, Rail, Jump];
/// These say nothing of the kind of terrain.
const IDLE_WORDS: [&str; 9] =
    ["only", "just", "ground", "small", "low", "big", "little", "terrain", "plus"];

/// The terrain in a text, and whether each of its words was understood.
pub struct TerrainMention {
    pub terrain: Vec<Terrain>,
    pub is_whole: bool,
}

impl TerrainMention {
    pub fn read(text: &str) -> Self {
        let words = words(text);
        let mut mention = Self { terrain: Vec::new(), is_whole: true };
        let mut rest = words.as_slice();
        while let [word, after_word @ ..] = rest {
            // Two words are tried first, so that a "flat bar" is not flat ground.
            if let [second, after_pair @ ..] = after_word
                && let Some(terrain) = terrain_named(&format!("{word}{second}"))
            {
                mention.terrain.extend(terrain);
                rest = after_pair;
                continue;
            }
            match terrain_named(word) {
                Some(terrain) => mention.terrain.extend(terrain),
                None => mention.is_whole &= is_filler(word) || IDLE_WORDS.contains(&word.as_str()),
            }
            rest = after_word;
        }
        mention.terrain.sort_unstable();
        mention.terrain.dedup();
        mention
    }
}

fn terrain_named(word: &str) -> Option<Vec<Terrain>> {
    let mut forms =
        [Some(word), word.strip_suffix('s'), word.strip_suffix("es")].into_iter().flatten();
    forms.find_map(|form| match form {
        "park" | "skatepark" => Some(Terrain::IN_A_PARK.to_vec()),
        "street" | "plaza" => Some(STREET.to_vec()),
        _ => Terrain::parse(form).map(|terrain| vec![terrain]),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terrain_is_read_from_riders_words() {
        for (text, terrain) in [
            ("Flat ground only", &[Flat][..]),
            ("a flat bar", &[Rail]),
            ("mini-ramp, boxes and stairs", &[Ledge, Transition, Jump]),
            ("car park", &[Flat]),
            ("street", STREET),
        ] {
            let mention = TerrainMention::read(text);
            assert_eq!((mention.terrain.as_slice(), mention.is_whole), (terrain, true), "{text}");
        }
        assert!(!TerrainMention::read("no rails").is_whole);
    }
}
