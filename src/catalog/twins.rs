//! Shows a starter spot and its imported twin as one spot, under the starter's id.
//!
//! The store keeps both records as they are, and they are paired only here. So a pair forms in
//! whichever order they were written, and parts again when either is withdrawn, renamed or moved.

use std::collections::{HashMap, HashSet};

use super::index::SearchIndex;
use crate::domain::{
    records::{Spot, SpotOrigin},
    twins::StarterSpots,
};

#[derive(Clone, Default)]
pub struct SpotTwins {
    /// Every starter spot, and every imported spot that could be the twin of one, as stored.
    candidates: HashMap<String, Spot>,
    starter_id_by_twin_id: HashMap<String, String>,
    twin_id_by_starter_id: HashMap<String, String>,
}

/// What to take out of the index, and what to put in.
pub struct SpotChanges {
    pub removed_ids: Vec<String>,
    pub added: Vec<Spot>,
}

impl SpotTwins {
    /// The id under which a spot is shown.
    pub fn shown_id<'a>(&'a self, id: &'a str) -> &'a str {
        self.starter_id_by_twin_id.get(id).map_or(id, String::as_str)
    }

    /// Every id of the spot that has this one, with the one that is shown first.
    pub fn all_ids(&self, id: &str) -> Vec<String> {
        let shown_id = self.shown_id(id);
        let mut ids = vec![shown_id.to_owned()];
        ids.extend(self.twin_id_by_starter_id.get(shown_id).cloned());
        ids
    }

    /// Takes in changes to the stored spots, and returns the changes to those that are shown.
    pub fn apply(&mut self, index: &SearchIndex<Spot>, changes: SpotChanges) -> SpotChanges {
        let SpotChanges { mut removed_ids, added } = changes;
        let mut is_affected = false;
        for id in &removed_ids {
            is_affected |= self.candidates.remove(id).is_some();
        }
        let (new_starters, mut added): (Vec<_>, Vec<_>) =
            added.into_iter().partition(|spot| spot.origin.is_starter());
        let has_new_starters = !new_starters.is_empty();
        self.add_candidates(new_starters);

        let starters = StarterSpots::among(self.candidates.values());
        let could_be_twin = |spot: &Spot| {
            spot.origin == SpotOrigin::Imported && !starters.nearby_namesakes(spot).is_empty()
        };
        let mut new_twins: Vec<_> = added.extract_if(.., |spot| could_be_twin(spot)).collect();
        // A starter spot that is new or has changed may pair with a spot that is already shown.
        if has_new_starters {
            let removed: HashSet<_> = removed_ids.iter().collect();
            let shown = index.records().map(|indexed| &*indexed.record);
            let shown = shown.filter(|spot| !removed.contains(&spot.id));
            new_twins.extend(shown.filter(|spot| could_be_twin(spot)).cloned());
        }
        is_affected |= has_new_starters || !new_twins.is_empty();
        self.add_candidates(new_twins);

        // There are a few hundred candidates, so all of them are simply paired and shown afresh.
        if is_affected {
            removed_ids.extend(self.candidates.keys().cloned());
            added.extend(self.pair_candidates());
        }
        SpotChanges { removed_ids, added }
    }

    fn add_candidates(&mut self, spots: Vec<Spot>) {
        self.candidates.extend(spots.into_iter().map(|spot| (spot.id.clone(), spot)));
    }

    /// Returns the candidates as they are to be shown.
    fn pair_candidates(&mut self) -> Vec<Spot> {
        self.starter_id_by_twin_id.clear();
        self.twin_id_by_starter_id.clear();
        let mut shown = self.candidates.clone();
        let imported = self.candidates.values().filter(|spot| !spot.origin.is_starter());
        for pair in StarterSpots::among(self.candidates.values()).pair_with(imported) {
            let (starter_id, twin_id) = (&pair.starter.id, &pair.imported.id);
            shown.remove(twin_id);
            shown.insert(starter_id.clone(), pair.merged());
            self.starter_id_by_twin_id.insert(twin_id.clone(), starter_id.clone());
            self.twin_id_by_starter_id.insert(starter_id.clone(), twin_id.clone());
        }
        shown.into_values().collect()
    }
}
