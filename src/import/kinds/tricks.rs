//! Tricks, and the edges between them.

use std::collections::HashMap;

use anyhow::Result;

use super::{DESCRIPTION, ID, Kind, SPORT, Settling};
use crate::{
    domain::{
        Difficulty, Sport, Vocabulary,
        records::{Edge, Trick, Tutorial},
        text::{name_key, slug},
    },
    import::{
        cells::{Cells, number, quoted, web_address},
        columns::Field,
        identity::{Fate, Likeness, Match},
        summary::Summary,
    },
};

/// In brackets these make another trick, where other words give another name.
const VARIATIONS: &str = "frontside backside switch fakie nollie regular goofy toeside heelside";

pub struct Tricks {
    sports: Vec<Sport>,
    /// The top of the scale, where difficulty is a number.
    hardest: f64,
    /// How many names have each part, before or inside their brackets.
    parts: HashMap<String, usize>,
}

impl Kind for Tricks {
    type Record = Trick;
    const NOUN: &str = "trick";
    const PLURAL: &str = "tricks";
    const FIELDS: &[&[Field]] = &[&[
        ID,
        ("name", "trick trickname title tricks move"),
        (
            "aliases",
            "alias altnames altname alternativenames alternatenames othernames aka alsoknownas nicknames synonyms",
        ),
        SPORT,
        ("category", ""),
        ("difficulty", "level skilllevel difficultylevel"),
        DESCRIPTION,
        ("prerequisites", "prerequisite prereqs prereq requires requirements"),
        ("steps", "howto instructions"),
        ("tips", "tip"),
        ("common_mistakes", "mistakes"),
        ("safety", ""),
        ("tutorials", "tutorial videos video videourl tutorialurl youtube youtubeurl"),
    ]];

    fn settle(file: Settling) -> Result<Self> {
        file.columns.require("name")?;
        // The app calls the sport a category. Other files mean "Flatground" by it.
        let categories = file.values("category");
        let are_sports = categories.iter().all(|it| Sport::parse(&it.1).is_some());
        if are_sports && !categories.is_empty() && !file.columns.has("sport") {
            file.columns.reassign("category", "sport");
        }
        file.columns.forget("category");
        file.require_one_sport()?;

        let top = file.values("difficulty").iter().filter_map(|it| number(&it.1)).reduce(f64::max);
        let hardest = [5.0, 10.0].into_iter().find(|it| top <= Some(*it)).unwrap_or(100.0);
        file.notes.extend(top.map(|_| {
            format!(
                "Difficulty is read as 1 to {hardest}, in four equal bands from Beginner to Expert."
            )
        }));
        let (mut parts, mut names) = (HashMap::new(), file.values("name"));
        names.sort_by(|a, b| a.1.cmp(&b.1));
        names.dedup_by(|a, b| a.1 == b.1);
        for (_, name) in &names {
            let (base, inside) = brackets(name).unwrap_or((name, ""));
            *parts.entry(name_key(base)).or_default() += 1;
            *parts.entry(format!("({}", name_key(inside))).or_default() += 1;
        }
        Ok(Self { sports: file.options.sports.clone(), hardest, parts })
    }

    fn read(&mut self, cells: &mut Cells) -> Result<Trick, String> {
        let (mut name, mut aliases) = (cells.required("name")?, cells.list("aliases"));
        if let Some((base, inside)) = brackets(&name).filter(|it| self.is_alias(it.0, it.1)) {
            let inside = inside.trim_start_matches("aka ").split([',', ';']);
            aliases.splice(..0, inside.map(|alias| alias.trim().to_owned()));
            name = base.to_owned();
        }
        let sport = cells.sport(&self.sports)?;
        let mut tutorials = Vec::new();
        for link in cells.list("tutorials") {
            match web_address(&link) {
                Some(url) => tutorials.push(Tutorial { url, ..Tutorial::default() }),
                None => cells
                    .dropped
                    .push(format!("the tutorial {} is not a web address", quoted(&link))),
            }
        }
        let levels = "Beginner, Intermediate, Advanced, Expert or a number";
        Ok(Trick {
            slug: Some(slug(&name)),
            name,
            aliases,
            sport: Some(sport),
            category: Some(sport.category().into()),
            difficulty: cells.parsed("difficulty", levels, |text| self.difficulty(text)),
            description: cells.text("description"),
            steps: cells.sentences("steps"),
            tips: cells.sentences("tips"),
            common_mistakes: cells.sentences("common_mistakes"),
            safety: cells.sentences("safety"),
            tutorials,
            // As the file names them, until `finish`.
            prerequisites: cells.list("prerequisites").into_iter().map(Edge::to).collect(),
            ..Trick::default()
        })
    }

    fn likeness(trick: &Trick) -> Likeness {
        called(trick, &trick.name)
    }

    fn aliases(trick: &Trick) -> Vec<Likeness> {
        trick.aliases.iter().map(|alias| called(trick, alias)).collect()
    }

    fn finish(self, matches: &mut [Match<Trick>], stored: &[Trick], summary: &mut Summary) {
        // The first claim to a name holds: names before aliases, and the store before the file.
        let mut ids = HashMap::new();
        let all = || {
            stored
                .iter()
                .map(|it| (it, &it.id))
                .chain(matches.iter().map(|it| (&it.record, &it.id)))
        };
        let names = all().map(|(trick, id)| (trick, &trick.name, id));
        let aliases =
            all().flat_map(|(trick, id)| trick.aliases.iter().map(move |it| (trick, it, id)));
        for (trick, name, id) in names.chain(aliases) {
            ids.entry((trick.sport, name_key(name))).or_insert_with(|| id.clone());
        }
        let own_ids = matches.iter().filter_map(|it| Some((it.own_id.clone()?, it.id.clone())));
        let own_ids: HashMap<_, _> = own_ids.collect();

        for Match { record: trick, id, line, .. } in
            matches.iter_mut().filter(|it| it.fate == Fate::Ours)
        {
            trick.id.clone_from(id);
            let named = |name: &str| ids.get(&(trick.sport, name_key(name)));
            let mut drop = |what: &str, name: &str, cause: &str| {
                summary.dropped.push((*line, format!("the {what} {} {cause}", quoted(name))));
            };
            trick.aliases.retain(|alias| {
                let is_own = named(alias) == Some(id);
                if !is_own {
                    drop("alias", alias, "already names another trick");
                }
                is_own
            });
            for Edge { trick_id: name, .. } in std::mem::take(&mut trick.prerequisites) {
                let base = || named(brackets(&name)?.0);
                match own_ids.get(&name).or_else(|| named(&name)).or_else(base) {
                    Some(found) if found == id => {
                        drop("prerequisite", &name, "is the trick itself")
                    }
                    Some(found) if trick.prerequisites.iter().any(|it| it.trick_id == *found) => {}
                    Some(found) => trick.prerequisites.push(Edge::to(found.clone())),
                    None => drop("prerequisite", &name, "is not in the file or the catalogue"),
                }
            }
        }
    }
}

impl Tricks {
    /// Not for "Air (frontside)", nor where the brackets tell namesakes apart or mark a group.
    fn is_alias(&self, base: &str, inside: &str) -> bool {
        let inside = name_key(inside);
        let is_alone = |part: &str| self.parts.get(part).is_none_or(|count| *count == 1);
        is_alone(&name_key(base))
            && is_alone(&format!("({inside}"))
            && !VARIATIONS.split(' ').any(|it| it == inside)
    }

    fn difficulty(&self, text: &str) -> Option<Difficulty> {
        Difficulty::parse(text).or_else(|| {
            let level = number(text).filter(|level| (0.0..=self.hardest).contains(level))?;
            let band = (level - 1.0) / (self.hardest - 1.0) * 4.0;
            Difficulty::all().nth((band as usize).min(3))
        })
    }
}

fn called(trick: &Trick, name: &str) -> Likeness {
    Likeness::named(format!("{} {}", trick.sport.map_or("", Sport::name), name_key(name)))
}

/// "360 Flip (Tre Flip)" is "360 Flip" and "Tre Flip".
fn brackets(name: &str) -> Option<(&str, &str)> {
    let (base, inside) = name.strip_suffix(')')?.rsplit_once('(')?;
    Some((base.trim(), inside.trim())).filter(|it| !it.0.is_empty() && !it.1.is_empty())
}
