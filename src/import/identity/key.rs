//! What a record is known by when it has no id to trust.

use crate::domain::{Coordinates, Digest};

/// How far a newer edition of a data set can move a spot, and still mean the same one.
pub const MAX_MOVE_KM: f64 = 10.0;

/// Two records that agree in `name` and `detail` are the same record. Both are hashed into stored
/// ids, so what a reader puts in them can never change.
#[derive(Clone, Default)]
pub struct MatchKey {
    /// The key of the record's name. It is empty for a spot that has none.
    pub name: String,
    /// What tells namesakes apart, such as a spot's point or a film's year.
    pub detail: String,
    /// The name's key by today's rules, which tell "Gap 1.2" from "Gap 12" as `name` does not.
    /// It is never stored.
    pub exact_name: String,
    /// Only a spot has this.
    pub point: Option<Coordinates>,
}

impl MatchKey {
    pub fn digest(&self) -> String {
        Digest::of(&[&self.name, &self.detail]).hex(12)
    }

    /// Whether the two names differ in a way that `name` cannot show.
    pub fn is_false_namesake_of(&self, other: &Self) -> bool {
        self.name == other.name && self.exact_name != other.exact_name
    }

    pub fn is_within(&self, km: f64, other: &Self) -> bool {
        match (self.point, other.point) {
            (Some(here), Some(there)) => here.km_to(there) < km,
            _ => false,
        }
    }

    /// Whether the points are near, or differ only by a minus sign that has been put right.
    pub fn could_have_moved_to(&self, other: &Self) -> bool {
        self.point.is_none()
            || self.is_within(MAX_MOVE_KM, other)
            || self.detail.replace('-', "") == other.detail.replace('-', "")
    }
}
