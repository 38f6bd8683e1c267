//! Works out which trick of the catalogue a new name is, for a list or a session.

use super::{TrickIdentity, in_sports};
use crate::{
    catalog::tricks::TrickCatalog,
    domain::{Candidate, Sport, text::trick_key},
    records::rider::StoredTrick,
    rider::{RiderError, RiderResult},
};

/// A name that is ready to be stored.
pub struct LinkedName {
    pub trick: StoredTrick,
    /// The catalogue's tricks that it may have been meant as, if it was linked to none.
    pub candidates: Vec<Candidate>,
}

/// For a name that several sports share, the first of `sport_hints` that has any of those sports
/// decides. If that hint has two of them, the name is ambiguous. If no hint has any, the trick is
/// stored with no sport.
pub fn link_name(
    name: &str,
    identity: &TrickIdentity,
    sport_hints: &[&[Sport]],
    catalog_tricks: &TrickCatalog,
) -> RiderResult<LinkedName> {
    let mut stored = StoredTrick { name: name.into(), sport: identity.sport, trickipedia_id: None };
    let hinted = sport_hints
        .iter()
        .map(|sports| in_sports(&identity.catalog_matches, sports))
        .find(|tricks| !tricks.is_empty());
    let sport_is_unknown = hinted.is_none() && identity.evident_sport().is_none();
    let matches = hinted.as_ref().unwrap_or(&identity.catalog_matches);

    let candidates = match matches.as_slice() {
        [] => catalog_tricks.one_typo_from(&identity.key, identity.sport),
        [trick] => {
            stored.name = trick.name.clone();
            stored.sport = trick.sport;
            stored.trickipedia_id = Some(trick.id.clone());
            Vec::new()
        }
        several => {
            let candidates = several.iter().map(|trick| trick.candidate()).collect();
            if !sport_is_unknown {
                return Err(RiderError::AmbiguousCatalogTrick { name: name.into(), candidates });
            }
            // The trick stays unlinked, but "ollie" still gets the catalogue's spelling.
            if let Some(namesake) = several.iter().find(|it| trick_key(&it.name) == identity.key) {
                stored.name = namesake.name.clone();
            }
            candidates
        }
    };
    Ok(LinkedName { trick: stored, candidates })
}
