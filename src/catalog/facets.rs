//! What records of several kinds are filtered, labelled and ordered by.

use std::borrow::Cow;

use super::index::Standing;
use crate::domain::{Sport, Vocabulary};

pub fn sport(sport: Sport) -> String {
    format!("sport:{}", sport.name())
}

/// The labels by which a sport in a query finds its records. The lexicon leads other words to them.
pub fn sport_labels(sports: &[Sport]) -> impl Iterator<Item = Cow<'_, str>> {
    let is_on_bikes = sports.iter().any(|sport| matches!(sport, Sport::Bmx | Sport::Mtb));
    let names = sports.iter().map(|sport| sport.name());
    names.chain(is_on_bikes.then_some("bike")).map(Cow::Borrowed)
}

/// Orders records by their year, with those that have none last.
pub fn newest_first(year: Option<i32>) -> Standing {
    (u32::MAX - year.unwrap_or(0).max(0).cast_unsigned()).to_be_bytes()
}
