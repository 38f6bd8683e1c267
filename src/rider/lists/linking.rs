//! Works out which trick of the catalogue a new name is, for a list or a session.

use super::TrickIdentity;
use crate::{
    catalog::tricks::{Reading, TrickCatalog},
    domain::{Candidate, Sport, text::trick_key},
    records::rider::StoredTrick,
    rider::{RiderError, RiderResult},
};

/// A name that is ready to be stored.
pub struct LinkedName {
    pub trick: StoredTrick,
    /// It is a trick of the catalogue, or a variant of one. A variant is stored with no id, which
    /// would make it its base trick to the app.
    pub is_linked: bool,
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
    let readings = catalog_tricks.readings(name, identity.sport);
    let has_match = |sports: &&[Sport]| readings.iter().any(|it| it.is_in(sports));
    let hint = sport_hints.iter().copied().find(has_match);
    let sport_is_unknown = hint.is_none() && identity.evident_sport().is_none();
    let matches = Reading::narrow(readings, hint.unwrap_or_default());

    let candidates = match matches.as_slice() {
        [] => catalog_tricks.one_typo_from(&trick_key(name), identity.sport),
        [trick] => {
            stored.name = catalog_tricks.spelling(trick, name);
            stored.sport = trick.sport();
            stored.trickipedia_id = trick.catalog_trick().map(|trick| trick.id.clone());
            Vec::new()
        }
        several => {
            let candidates = several.iter().map(Reading::candidate).collect();
            if !sport_is_unknown {
                return Err(RiderError::AmbiguousCatalogTrick { name: name.into(), candidates });
            }
            // The trick stays unlinked, but "ollie" still gets the catalogue's spelling.
            let key = trick_key(name);
            if let Some(namesake) = several.iter().find(|it| trick_key(&it.name()) == key) {
                stored.name = namesake.name().into_owned();
            }
            candidates
        }
    };
    Ok(LinkedName { trick: stored, is_linked: matches.len() == 1, candidates })
}
