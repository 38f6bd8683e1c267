//! Where a trick can be done.
//!
//! The app's documents have no field for it, so it is not stored. Any trick has the terrain of the
//! starter trick that is its namesake, or else its base.

use std::sync::{Arc, LazyLock};

use ahash::HashMap;

use super::{grammar::Reading, naming::TrickNames};
use crate::{
    domain::{Sport, Terrain, records::Trick, text::trick_key},
    starter,
};

struct StarterTerrain {
    names: TrickNames,
    by_trick_id: HashMap<String, Vec<Terrain>>,
}

/// The starter's tests prove that its files can be read.
static STARTER: LazyLock<StarterTerrain> = LazyLock::new(|| {
    let mut tricks = Vec::new();
    let mut by_trick_id = HashMap::default();
    for (trick, terrain) in starter::tricks_with_terrain().unwrap_or_default() {
        by_trick_id.insert(trick.id.clone(), terrain);
        tricks.push(Arc::new(trick));
    }
    StarterTerrain { names: TrickNames::new(&tricks), by_trick_id }
});

/// It is empty if the terrain is not known.
pub fn terrain_of(reading: &Reading) -> &'static [Terrain] {
    match reading {
        Reading::Trick(trick) => terrain_of_trick(trick),
        Reading::Variant(variant) => narrowest(variant.bases().map(|base| terrain_of_trick(base))),
    }
}

fn terrain_of_trick(trick: &Trick) -> &'static [Terrain] {
    let by_name = || trick.names().find_map(|name| terrain_of_name(name, trick.sport?));
    let own = STARTER.by_trick_id.get(&trick.id).map(Vec::as_slice);
    own.or_else(by_name).unwrap_or_default()
}

fn terrain_of_name(name: &str, sport: Sport) -> Option<&'static [Terrain]> {
    // Each trick that these readings have is a starter's, so this goes no deeper.
    STARTER.names.readings(name, &trick_key(name), Some(sport)).first().map(terrain_of)
}

/// A combination needs what its most demanding part needs: a kickflip to tailslide needs a ledge.
fn narrowest(parts: impl Iterator<Item = &'static [Terrain]>) -> &'static [Terrain] {
    let freedom = |terrain: &&[Terrain]| (terrain.contains(&Terrain::Flat), terrain.len());
    parts.min_by_key(freedom).unwrap_or_default()
}
