//! Which stored record, if any, each row of a file is.
//!
//! A file's name says nothing, and its ids may be mere row numbers. So ids count only within a
//! named source, and otherwise a record is known by what it says.

use std::{
    collections::{HashMap, HashSet},
    hash::Hash,
};

use crate::domain::{Coordinates, Digest};

/// How far a newer edition can move a spot that has no id.
const MOVED_KM: f64 = 10.0;
/// A namesake this near to a spot that was turned down is taken to be that spot.
const SAME_GROUND_KM: f64 = 0.25;

/// Records that agree in `name` and `detail` are the same record.
#[derive(Clone, Default)]
pub struct Likeness {
    pub name: String,
    pub detail: String,
    pub point: Option<Coordinates>,
}

impl Likeness {
    pub fn named(name: String) -> Self {
        Self { name, ..Self::default() }
    }

    pub fn key(&self) -> String {
        Digest::of(&[&self.name, &self.detail]).hex(12)
    }

    fn is_within(&self, km: f64, other: &Self) -> bool {
        self.point.zip(other.point).is_some_and(|(a, b)| a.km_to(b) < km)
    }

    /// Near, or the same but for a minus sign that has been put right.
    fn could_have_moved_to(&self, other: &Self) -> bool {
        self.point.is_none()
            || self.is_within(MOVED_KM, other)
            || self.detail.replace('-', "") == other.detail.replace('-', "")
    }
}

/// What an import left on a record that it made.
pub struct Mark {
    pub source: Option<String>,
    pub own_id: Option<String>,
    /// The likeness as it was imported, before anyone edited the record.
    pub key: String,
}

pub struct Stored {
    pub id: String,
    pub likeness: Likeness,
    pub aliases: Vec<Likeness>,
    pub mark: Option<Mark>,
    pub is_turned_down: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    /// New, or made by an earlier import of this data.
    Ours,
    /// The store has it from elsewhere.
    Theirs,
    TurnedDown,
}

pub struct Match<R> {
    pub line: usize,
    pub record: R,
    pub likeness: Likeness,
    pub key: String,
    pub own_id: Option<String>,
    /// Empty until it is matched.
    pub id: String,
    pub fate: Fate,
}

impl<R> Match<R> {
    pub fn new(line: usize, record: R, likeness: Likeness, own_id: Option<String>) -> Self {
        let key = likeness.key();
        Self { line, record, likeness, key, own_id, id: String::new(), fate: Fate::Ours }
    }
}

/// Takes out rows that repeat an earlier one, and returns their lines with the earlier line.
/// Two ids at one point are two places, but a trick, say, is one by its name alone.
pub fn drop_repeats<R>(rows: &mut Vec<Match<R>>) -> Vec<(usize, usize)> {
    let (mut first, mut repeats) = (HashMap::new(), Vec::new());
    rows.retain(|row| {
        let own_id = row.own_id.clone().filter(|_| !row.likeness.detail.is_empty());
        let earlier = first.get(&(row.key.clone(), own_id.clone())).copied();
        first.entry((row.key.clone(), own_id)).or_insert(row.line);
        repeats.extend(earlier.map(|earlier| (row.line, earlier)));
        earlier.is_none()
    });
    // An id that several records have identifies none of them.
    let unique =
        sole(rows.iter().enumerate().filter_map(|(at, it)| Some((it.own_id.clone()?, at))));
    rows.iter_mut().for_each(|row| drop(row.own_id.take_if(|id| !unique.contains_key(id))));
    repeats
}

/// Gives every row an id and a fate.
pub fn assign<R>(rows: &mut [Match<R>], stored: &[Stored], kind: &str, source: Option<&str>) {
    let marked = stored.iter().filter_map(|it| Some((it, it.mark.as_ref()?)));
    // What was imported with no source may be given one later.
    let ours: Vec<_> =
        marked.filter(|it| it.1.source.is_none() || it.1.source.as_deref() == source).collect();
    let edition: Vec<_> = ours.iter().copied().filter(|it| it.1.source.is_some()).collect();
    let mut pairing = Pairing { rows, claimed: HashSet::new() };
    let any = |_: &Likeness, _: &Likeness| true;
    let both = |a: &Option<String>, b: &str| Some((a.clone()?, b.to_owned()));
    let named = |it: &Likeness| Some(it.name.clone()).filter(|name| !name.is_empty());
    let placed = |it: &Likeness| it.point.map(|_| it.detail.clone());

    pairing.by(&edition, |row| row.own_id.clone(), |_, mark| mark.own_id.clone(), any);
    pairing.by(
        &ours,
        |row| both(&row.own_id, &row.key),
        |_, mark| both(&mark.own_id, &mark.key),
        any,
    );
    pairing.by_likeness(&ours);
    let is_near = |a: &Likeness, b: &Likeness| a.point.is_some() && a.could_have_moved_to(b);
    pairing.by(
        &ours,
        |row| both(&row.own_id, &named(&row.likeness)?),
        |old, mark| both(&mark.own_id, &old.likeness.name),
        is_near,
    );
    // Where both editions have ids, and they differ, the records differ.
    let has_ids = pairing.rows.iter().any(|row| row.own_id.is_some());
    let edition: Vec<_> =
        edition.into_iter().filter(|it| !has_ids || it.1.own_id.is_none()).collect();
    pairing.by(&edition, |row| placed(&row.likeness), |old, _| placed(&old.likeness), any);
    pairing.by(
        &edition,
        |row| named(&row.likeness),
        |old, _| named(&old.likeness),
        Likeness::could_have_moved_to,
    );

    let Pairing { rows, claimed } = pairing;
    settle_the_rest(rows, stored, &claimed, kind);
}

fn settle_the_rest<R>(
    rows: &mut [Match<R>],
    stored: &[Stored],
    claimed: &HashSet<&str>,
    kind: &str,
) {
    let others = || stored.iter().filter(|it| !claimed.contains(it.id.as_str()));
    // Later entries win, so a name comes before an alias.
    let aliases = others().flat_map(|it| it.aliases.iter().map(move |alias| (alias.key(), it)));
    let imported = others().filter_map(|it| Some((it.mark.as_ref()?.key.clone(), it)));
    let theirs: HashMap<_, _> =
        aliases.chain(imported).chain(others().map(|it| (it.likeness.key(), it))).collect();
    let mut turned_down: HashMap<_, Vec<_>> = HashMap::new();
    for old in others().filter(|it| it.is_turned_down && !it.likeness.name.is_empty()) {
        turned_down.entry(&old.likeness.name).or_default().push(old);
    }
    let mut taken: HashSet<_> = stored.iter().map(|it| it.id.clone()).collect();
    for row in rows.iter_mut().filter(|row| row.id.is_empty()) {
        let mut namesakes = turned_down.get(&row.likeness.name).into_iter().flatten();
        let near = || namesakes.find(|old| old.likeness.is_within(SAME_GROUND_KM, &row.likeness));
        if let Some(old) = theirs.get(&row.key).or_else(near) {
            row.id.clone_from(&old.id);
            row.fate = if old.is_turned_down { Fate::TurnedDown } else { Fate::Theirs };
            continue;
        }
        // The same on every run, so that two imports at once make one record.
        let own_id = row.own_id.as_deref().unwrap_or_default();
        let mut ids =
            (0_u32..).map(|nth| Digest::of(&[kind, &row.key, own_id, &nth.to_string()]).hex(12));
        row.id = ids.find(|id| taken.insert(id.clone())).unwrap_or_default();
    }
}

/// The lines of rows that stay beside a nearby namesake which no import made.
pub fn beside_namesakes<R>(rows: &[Match<R>], stored: &[Stored]) -> Vec<usize> {
    let unmarked = stored.iter().filter(|it| it.mark.is_none() && !it.likeness.name.is_empty());
    let by_name = sole(unmarked.map(|it| (&it.likeness.name, &it.likeness)));
    let has_one = |row: &&Match<R>| {
        by_name.get(&row.likeness.name).is_some_and(|it| it.is_within(MOVED_KM, &row.likeness))
    };
    rows.iter().filter(|row| row.fate == Fate::Ours).filter(has_one).map(|row| row.line).collect()
}

/// Pairs rows with stored records, one to one. Earlier passes have the better evidence.
struct Pairing<'a, 'b, R> {
    rows: &'b mut [Match<R>],
    claimed: HashSet<&'a str>,
}

impl<'a, R> Pairing<'a, '_, R> {
    /// By a key that just one row and just one record have.
    fn by<K: Eq + Hash>(
        &mut self,
        stored: &[(&'a Stored, &'a Mark)],
        of_row: impl Fn(&Match<R>) -> Option<K>,
        of_stored: impl Fn(&Stored, &Mark) -> Option<K>,
        fits: impl Fn(&Likeness, &Likeness) -> bool,
    ) {
        let stored =
            sole(stored.iter().filter_map(|(old, mark)| Some((of_stored(old, mark)?, *old))));
        let rows = self.rows.iter_mut().filter_map(|row| Some((of_row(row)?, row)));
        for (key, row) in sole(rows.take_while(|_| !stored.is_empty())) {
            if let Some(old) = stored.get(&key)
                && row.id.is_empty()
                && fits(&old.likeness, &row.likeness)
                && self.claimed.insert(&old.id)
            {
                row.id.clone_from(&old.id);
            }
        }
    }

    fn by_likeness(&mut self, stored: &[(&'a Stored, &'a Mark)]) {
        let mut alike: HashMap<_, Vec<_>> = HashMap::new();
        for (old, mark) in stored.iter().filter(|it| !self.claimed.contains(it.0.id.as_str())) {
            alike.entry(&mark.key).or_default().push(&old.id);
        }
        for row in self.rows.iter_mut().filter(|row| row.id.is_empty()) {
            if let Some(id) = alike.get_mut(&row.key).and_then(Vec::pop) {
                self.claimed.insert(id);
                row.id.clone_from(id);
            }
        }
    }
}

/// The entries whose key comes just once.
fn sole<K: Eq + Hash, V>(entries: impl Iterator<Item = (K, V)>) -> HashMap<K, V> {
    let mut seen = HashMap::new();
    for (key, value) in entries {
        seen.entry(key).and_modify(|only| *only = None).or_insert(Some(value));
    }
    seen.into_iter().filter_map(|(key, only)| Some((key, only?))).collect()
}

/// The app has a unique index on slugs, and links to a record must outlive a change of title.
pub struct Slugs {
    by_id: HashMap<String, String>,
    taken: HashSet<String>,
}

impl Slugs {
    pub fn of<'a>(stored: impl Iterator<Item = (&'a String, &'a Option<String>)>) -> Self {
        let by_id: HashMap<_, _> =
            stored.filter_map(|(id, slug)| Some((id.clone(), slug.clone()?))).collect();
        Self { taken: by_id.values().cloned().collect(), by_id }
    }

    pub fn claim(&mut self, id: &str, wanted: String) -> String {
        match self.by_id.get(id) {
            Some(slug) => slug.clone(),
            None if !wanted.is_empty() && self.taken.insert(wanted.clone()) => wanted,
            None => format!("{wanted}-{id}").trim_start_matches('-').to_owned(),
        }
    }
}
