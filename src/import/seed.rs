//! Putting the starter catalogue into a store, and keeping it in step with the release.
//!
//! What people or the app wrote stays as it is. That goes for their own records, and for each field
//! of a starter record that they have edited.

use std::collections::{HashMap, HashSet};

use crate::{
    domain::{
        Result,
        records::{Film, Spot, Trick},
        text::{title_key, trick_key},
    },
    records::catalog::{
        ExistingRecord, IncomingRecord, StarterLog, WritableRecord, WriteEffect, load_with_hidden,
        write_records,
    },
    starter,
    store::Store,
};

/// Starter coordinates are rough, and a resort is large.
const SAME_SPOT_KM: f64 = 10.0;

pub struct AddedCounts {
    pub tricks: usize,
    pub spots: usize,
    pub films: usize,
}

/// Says, by its id, whether a starter record that the store lacks may be added.
type MayAdd<'a> = &'a (dyn Fn(&str) -> bool + Sync);

/// Adds every starter record that the store lacks, and updates the rest.
pub async fn seed(store: &Store) -> Result<AddedCounts> {
    apply_edition(store, &|_| true).await
}

/// Does what needs no asking. A new SQLite file is seeded, and a seeded store gets this release's
/// edition once. MongoDB may be the app's database, so nothing is ever added to it here.
pub async fn follow_release(store: &Store) -> Result<()> {
    let is_sqlite = store.is_sqlite();
    let log = match StarterLog::read(store).await? {
        Some(log) => log,
        None if is_sqlite => StarterLog::default(),
        None => return Ok(()),
    };
    if !log.editions.contains(&starter::edition()) {
        apply_edition(store, &|id| is_sqlite && !log.offered_ids.contains(id)).await?;
    }
    Ok(())
}

/// The records of one kind that a new SQLite file will hold.
pub fn once_seeded<R: WritableRecord>() -> Result<Vec<ExistingRecord<R>>> {
    let mut records = ExistingRecord::once_seeded(&starter::tricks()?);
    records.extend(ExistingRecord::once_seeded(&starter::spots()?));
    records.extend(ExistingRecord::once_seeded(&starter::films()?));
    Ok(records)
}

async fn apply_edition(store: &Store, may_add: MayAdd<'_>) -> Result<AddedCounts> {
    let tricks = starter::tricks()?;
    let spots = starter::spots()?;
    let films = starter::films()?;
    let mut log = StarterLog::default();
    log.editions.insert(starter::edition());
    log.offered_ids.extend(tricks.iter().map(|trick| trick.id.clone()));
    log.offered_ids.extend(spots.iter().map(|spot| spot.id.clone()));
    log.offered_ids.extend(films.iter().map(|film| film.id.clone()));

    // Hidden records count as stored, so that seeding never brings back one that was turned down.
    let tricks = tricks_to_write(tricks, &load_with_hidden(store).await?, may_add);
    let spots = spots_to_write(spots, &load_with_hidden(store).await?, may_add);
    let films = films_to_write(films, &load_with_hidden(store).await?, may_add);
    let added = AddedCounts {
        tricks: write(store, &tricks).await?,
        spots: write(store, &spots).await?,
        films: write(store, &films).await?,
    };
    // The log comes last, so that the next start finishes a run that was interrupted.
    log.add_to(store).await?;
    Ok(added)
}

/// Returns how many of the records were new.
async fn write<R: WritableRecord>(store: &Store, records: &[R]) -> Result<usize> {
    let incoming: Vec<_> = records.iter().map(IncomingRecord::starter).collect();
    let effects = write_records(store, &incoming, |_| {}).await?;
    Ok(effects.into_iter().filter(|effect| *effect == WriteEffect::Added).count())
}

/// A starter trick that the store has under any of its names is left out, and the other starter
/// tricks then name the stored one as their prerequisite.
fn tricks_to_write(starter: Vec<Trick>, stored: &[Trick], may_add: MayAdd) -> Vec<Trick> {
    let stored_ids: HashSet<_> = stored.iter().map(|trick| &trick.id).collect();
    let mut ids_by_name = HashMap::new();
    for trick in stored {
        for alias in &trick.aliases {
            ids_by_name.entry((trick.sport, trick_key(alias))).or_insert(&trick.id);
        }
        // A name wins over another trick's alias.
        ids_by_name.insert((trick.sport, trick_key(&trick.name)), &trick.id);
    }

    let mut tricks = Vec::new();
    let mut replacement_ids = HashMap::new();
    for trick in starter {
        let namesake_id =
            trick.names().find_map(|name| ids_by_name.get(&(trick.sport, trick_key(name))));
        match namesake_id {
            _ if stored_ids.contains(&trick.id) => tricks.push(trick),
            Some(id) => drop(replacement_ids.insert(trick.id, *id)),
            None if may_add(&trick.id) => tricks.push(trick),
            None => {}
        }
    }
    for edge in tricks.iter_mut().flat_map(|trick| &mut trick.prerequisites) {
        if let Some(id) = replacement_ids.get(&edge.trick_id) {
            edge.trick_id.clone_from(id);
        }
    }
    tricks
}

/// A starter spot is left out if the store has a namesake nearby, or one with no coordinates.
fn spots_to_write(mut starter: Vec<Spot>, stored: &[Spot], may_add: MayAdd) -> Vec<Spot> {
    let stored_ids: HashSet<_> = stored.iter().map(|spot| &spot.id).collect();
    let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
    for spot in stored {
        by_name.entry(title_key(&spot.name)).or_default().push(spot);
    }
    starter.retain(|spot| {
        let is_same_place = |other: &&Spot| {
            let points = spot.place.coordinates.zip(other.place.coordinates);
            points.is_none_or(|(a, b)| a.km_to(b) < SAME_SPOT_KM)
        };
        let namesakes = by_name.get(&title_key(&spot.name));
        let has_twin = namesakes.is_some_and(|namesakes| namesakes.iter().any(is_same_place));
        stored_ids.contains(&spot.id) || (!has_twin && may_add(&spot.id))
    });
    starter
}

/// A starter film is left out if the store has its title, as a title or as a slug.
fn films_to_write(mut starter: Vec<Film>, stored: &[Film], may_add: MayAdd) -> Vec<Film> {
    let stored_ids: HashSet<_> = stored.iter().map(|film| &film.id).collect();
    let titles = stored.iter().map(|film| &film.title);
    let slugs = stored.iter().filter_map(|film| film.slug.as_ref());
    let taken: HashSet<_> = titles.chain(slugs).map(|text| title_key(text)).collect();
    starter.retain(|film| {
        let has_twin = taken.contains(&title_key(&film.title));
        stored_ids.contains(&film.id) || (!has_twin && may_add(&film.id))
    });
    starter
}
