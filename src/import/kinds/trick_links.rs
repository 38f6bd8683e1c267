//! Turning the names by which a file's tricks refer to each other into ids.

use std::collections::{HashMap, HashSet};

use crate::{
    domain::{
        Sport,
        records::{Edge, Trick},
        text::trick_key,
    },
    import::{
        identity::{DraftRecord, Ownership},
        values::quoted,
    },
};

/// A name such as "360 Flip (Tre Flip)", in its two parts.
pub struct BracketedName<'a> {
    pub before: &'a str,
    pub inside: &'a str,
}

impl<'a> BracketedName<'a> {
    pub fn parse(name: &'a str) -> Option<Self> {
        let (before, inside) = name.strip_suffix(')')?.rsplit_once('(')?;
        let parts = Self { before: before.trim(), inside: inside.trim() };
        (!parts.before.is_empty() && !parts.inside.is_empty()).then_some(parts)
    }
}

/// The id of every trick in the store and the file, by each thing that a file may call it.
#[derive(Default)]
pub struct TrickIds {
    by_sport_and_name: HashMap<(Option<Sport>, String), String>,
    by_file_id: HashMap<String, String>,
}

impl TrickIds {
    /// The first trick to claim a name has it. Names claim before aliases, and the store's tricks
    /// before the file's.
    pub fn index(rows: &[DraftRecord<Trick>], stored: &[Trick]) -> Self {
        let stored_tricks = stored.iter().map(|trick| (trick, &trick.id));
        let file_tricks = rows.iter().map(|row| (&row.record, &row.id));
        let tricks: Vec<_> = stored_tricks.chain(file_tricks).collect();

        let mut ids = Self::default();
        for (trick, id) in &tricks {
            ids.claim(trick.sport, &trick.name, id);
        }
        for (trick, id) in &tricks {
            for alias in &trick.aliases {
                ids.claim(trick.sport, alias, id);
            }
        }
        for row in rows {
            if let Some(file_id) = &row.file_id {
                ids.by_file_id.insert(file_id.clone(), row.id.clone());
            }
        }
        ids
    }

    fn claim(&mut self, sport: Option<Sport>, name: &str, id: &str) {
        self.by_sport_and_name.entry((sport, trick_key(name))).or_insert_with(|| id.to_owned());
    }

    fn by_name(&self, sport: Option<Sport>, name: &str) -> Option<&String> {
        self.by_sport_and_name.get(&(sport, trick_key(name)))
    }

    /// Removes each alias that names another trick, and returns a message for each.
    pub fn remove_taken_aliases(&self, trick: &mut Trick) -> Vec<String> {
        let mut messages = Vec::new();
        for alias in std::mem::take(&mut trick.aliases) {
            if self.by_name(trick.sport, &alias) == Some(&trick.id) {
                trick.aliases.push(alias);
            } else {
                messages.push(format!("the alias {} already names another trick", quoted(&alias)));
            }
        }
        messages
    }

    /// Replaces each prerequisite, which is still as the file wrote it, with a trick's id. Returns
    /// a message for each that has to be left out.
    pub fn resolve_prerequisites(&self, trick: &mut Trick) -> Vec<String> {
        let mut messages = Vec::new();
        for Edge { trick_id: written, .. } in std::mem::take(&mut trick.prerequisites) {
            let shown = quoted(&written);
            let Some(id) = self.find_prerequisite(trick.sport, &written) else {
                messages
                    .push(format!("the prerequisite {shown} is not in the file or the catalogue"));
                continue;
            };
            if *id == trick.id {
                messages.push(format!("the prerequisite {shown} is the trick itself"));
            } else if trick.prerequisites.iter().all(|edge| edge.trick_id != *id) {
                trick.prerequisites.push(Edge::to(id.clone()));
            }
        }
        messages
    }

    fn find_prerequisite(&self, sport: Option<Sport>, written: &str) -> Option<&String> {
        self.by_file_id
            .get(written)
            .or_else(|| self.by_name(sport, written))
            .or_else(|| self.by_name(sport, BracketedName::parse(written)?.before))
    }
}

/// A file in another language has its own name for a trick, and the usual one as an alias. Such a
/// row is the stored trick, and must not become its twin. Returns a note on each.
pub fn recognise_by_alias(rows: &mut [DraftRecord<Trick>], stored: &[Trick]) -> Vec<String> {
    let stored_ids = TrickIds::index(&[], stored);
    let stored_by_id: HashMap<_, _> = stored.iter().map(|trick| (&trick.id, trick)).collect();
    let ids_in_file: HashSet<String> = rows.iter().map(|row| row.id.clone()).collect();

    let mut notes = Vec::new();
    for row in rows.iter_mut().filter(|row| !stored_by_id.contains_key(&row.id)) {
        let find = |alias: &String| {
            stored_by_id.get(stored_ids.by_name(row.record.sport, alias)?).copied()
        };
        // If the file has the stored trick in another row, it means this one to be different.
        let Some(trick) = trick_meant_by(&row.record.aliases, find) else { continue };
        if ids_in_file.contains(&trick.id) {
            continue;
        }
        notes.push(format!(
            "By its alias, {} on line {} is the catalogue's {}.",
            quoted(&row.record.name),
            row.line,
            quoted(&trick.name)
        ));
        row.id.clone_from(&trick.id);
        row.ownership = Ownership::Theirs;
    }
    notes
}

/// The trick whose own name is one of the aliases, or that all of them mean. Two tricks may well
/// share one nickname among several.
fn trick_meant_by<'a>(
    aliases: &[String],
    find: impl Fn(&String) -> Option<&'a Trick>,
) -> Option<&'a Trick> {
    for alias in aliases {
        if let Some(trick) = find(alias)
            && trick_key(&trick.name) == trick_key(alias)
        {
            return Some(trick);
        }
    }
    let first = find(aliases.first()?)?;
    let means_first = |alias| find(alias).is_some_and(|trick| trick.id == first.id);
    aliases.iter().all(means_first).then_some(first)
}
