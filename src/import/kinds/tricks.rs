//! Reading rows as tricks for the public catalogue.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::{
    personal::refuse_personal_checklist,
    reader::{RecordReader, WholeFile},
    trick_links::{BracketedName, TrickIds, recognise_by_alias},
};
use crate::{
    domain::{
        Difficulty, Sport, Vocabulary,
        records::{Edge, Trick, Tutorial},
        text::{frozen_key, slug, trick_key},
    },
    import::{
        fields::{DESCRIPTION, ID, ImportField, SPORT, field},
        identity::{DraftRecord, MatchKey, Ownership},
        row_fields::RowFields,
        summary::{ImportSummary, LineText},
        values::{parse_number, parse_web_address, quoted},
    },
};

/// In brackets, these words make another trick. Other words there give the trick another name.
const VARIATIONS: [&str; 9] = [
    "frontside",
    "backside",
    "switch",
    "fakie",
    "nollie",
    "regular",
    "goofy",
    "toeside",
    "heelside",
];

pub struct TrickReader {
    default_sport: Option<Sport>,
    /// The top of the scale, where the file gives difficulty as a number.
    max_difficulty: f64,
    name_parts: NamePartCounts,
}

impl RecordReader for TrickReader {
    type Record = Trick;
    const NOUN: &str = "trick";
    const PLURAL: &str = "tricks";
    const FIELDS: &[&[ImportField]] = &[&[
        ID,
        field("name", "trick trickname title tricks move"),
        field(
            "aliases",
            "alias altnames altname alternativenames alternatenames othernames aka alsoknownas \
             nicknames synonyms",
        ),
        SPORT,
        field("category", ""),
        field("difficulty", "level skilllevel difficultylevel"),
        DESCRIPTION,
        field("prerequisites", "prerequisite prereqs prereq requires requirements"),
        field("steps", "howto instructions"),
        field("tips", "tip"),
        field("common_mistakes", "mistakes"),
        field("safety", ""),
        field("tutorials", "tutorial videos video videourl tutorialurl youtube youtubeurl"),
    ]];

    fn for_file(mut file: WholeFile) -> Result<Self> {
        refuse_personal_checklist(&file)?;
        file.columns.require("name")?;
        use_category_if_sport(&mut file);
        Ok(Self {
            default_sport: file.one_default_sport()?,
            max_difficulty: choose_difficulty_scale(&mut file),
            name_parts: NamePartCounts::count(&file.values("name")),
        })
    }

    fn read_row(&mut self, row: &mut RowFields) -> Result<Trick, String> {
        let mut name = row.required_label("name")?;
        let mut aliases = Vec::new();
        if let Some(parts) = BracketedName::parse(&name)
            && self.name_parts.brackets_hold_aliases(&parts)
        {
            let inside = parts.inside.trim_start_matches("aka ");
            aliases.extend(inside.split([',', ';']).map(|alias| alias.trim().to_owned()));
            name = parts.before.to_owned();
        }
        aliases.extend(row.list("aliases"));

        let sport = row.one_sport(self.default_sport)?;
        let tutorials = read_tutorials(row);
        let levels = "Beginner, Intermediate, Advanced, Expert or a number";
        let difficulty =
            row.parse_or_skip("difficulty", levels, |text| self.parse_difficulty(text));
        Ok(Trick {
            slug: Some(slug(&name)),
            name,
            aliases,
            sport: Some(sport),
            category: Some(sport.category().into()),
            difficulty,
            description: row.prose("description"),
            steps: row.sentences("steps"),
            tips: row.sentences("tips"),
            common_mistakes: row.sentences("common_mistakes"),
            safety: row.sentences("safety"),
            tutorials,
            // These hold the file's own words until `finish` turns them into ids.
            prerequisites: row.list("prerequisites").into_iter().map(Edge::to).collect(),
            ..Trick::default()
        })
    }

    fn match_key(trick: &Trick) -> MatchKey {
        key_of_name(trick.sport, &trick.name)
    }

    fn alias_keys(trick: &Trick) -> Vec<MatchKey> {
        trick.aliases.iter().map(|alias| key_of_name(trick.sport, alias)).collect()
    }

    fn finish(
        self,
        rows: &mut [DraftRecord<Trick>],
        stored: &[Trick],
        summary: &mut ImportSummary,
    ) {
        summary.notes.extend(recognise_by_alias(rows, stored));
        let ids = TrickIds::index(rows, stored);
        for row in rows.iter_mut().filter(|row| row.ownership == Ownership::Ours) {
            row.record.id.clone_from(&row.id);
            let mut messages = ids.remove_taken_aliases(&mut row.record);
            messages.extend(ids.resolve_prerequisites(&mut row.record));
            for text in messages {
                summary.skipped_values.push(LineText { line: row.line, text });
            }
        }
    }
}

impl TrickReader {
    /// A level's name, or a number on the file's scale, which is cut into four equal bands.
    fn parse_difficulty(&self, text: &str) -> Option<Difficulty> {
        if let Some(named) = Difficulty::parse(text) {
            return Some(named);
        }
        let level =
            parse_number(text).filter(|level| (0.0..=self.max_difficulty).contains(level))?;
        let share_of_scale = (level - 1.0) / (self.max_difficulty - 1.0);
        let band = (share_of_scale * 4.0) as usize;
        Difficulty::all().nth(band.min(3))
    }
}

/// The app calls a trick's sport its category. Other files mean "Flatground" or the like by that.
fn use_category_if_sport(file: &mut WholeFile) {
    let categories = file.values("category");
    let are_sports = categories.iter().all(|category| Sport::parse(&category.text).is_some());
    if !categories.is_empty() && are_sports && !file.columns.has("sport") {
        file.columns.reassign("category", "sport");
    }
    file.columns.remove("category");
}

/// The top of the smallest usual scale that holds every difficulty in the file.
fn choose_difficulty_scale(file: &mut WholeFile) -> f64 {
    let difficulties = file.values("difficulty");
    let numbers = difficulties.iter().filter_map(|difficulty| parse_number(&difficulty.text));
    let Some(hardest) = numbers.reduce(f64::max) else { return 5.0 };
    let top = [5.0, 10.0].into_iter().find(|top| hardest <= *top).unwrap_or(100.0);
    file.notes.push(format!(
        "Difficulty is read as 1 to {top}, in four equal bands from Beginner to Expert."
    ));
    top
}

fn read_tutorials(row: &mut RowFields) -> Vec<Tutorial> {
    let mut tutorials = Vec::new();
    let links = match row.hyperlink("tutorials") {
        Some(address) => vec![address.to_owned()],
        None => row.list("tutorials"),
    };
    for link in links {
        match parse_web_address(&link) {
            Some(url) => tutorials.push(Tutorial { url, ..Tutorial::default() }),
            None => {
                let message = format!("the tutorial {} is not a web address", quoted(&link));
                row.skipped_values.push(message);
            }
        }
    }
    tutorials
}

fn key_of_name(sport: Option<Sport>, name: &str) -> MatchKey {
    let sport = sport.map_or("", Sport::name);
    MatchKey {
        name: format!("{sport} {}", frozen_key(name)),
        exact_name: format!("{sport} {}", trick_key(name)),
        ..MatchKey::default()
    }
}

/// How many of a file's different names have each text before their brackets, and inside them.
#[derive(Default)]
struct NamePartCounts {
    before: HashMap<String, usize>,
    inside: HashMap<String, usize>,
}

impl NamePartCounts {
    fn count(names: &[LineText]) -> Self {
        let different_names: HashSet<&str> = names.iter().map(|name| name.text.as_str()).collect();
        let mut counts = Self::default();
        for name in different_names {
            let parts = BracketedName::parse(name);
            let parts = parts.unwrap_or(BracketedName { before: name, inside: "" });
            *counts.before.entry(trick_key(parts.before)).or_default() += 1;
            *counts.inside.entry(trick_key(parts.inside)).or_default() += 1;
        }
        counts
    }

    /// Brackets hold no alias in "Air (frontside)". Nor do they where they tell namesakes apart,
    /// or where several tricks have the same words in them, as with "(old school)".
    fn brackets_hold_aliases(&self, parts: &BracketedName) -> bool {
        let inside_key = trick_key(parts.inside);
        let has_namesake =
            self.before.get(&trick_key(parts.before)).is_some_and(|count| *count > 1);
        let marks_a_group = self.inside.get(&inside_key).is_some_and(|count| *count > 1);
        !has_namesake && !marks_a_group && !VARIATIONS.contains(&inside_key.as_str())
    }
}
