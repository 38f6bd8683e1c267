//! A rider's spots: the public ones that they have saved, and the private ones that they have added.

mod find;
mod own;
mod saved;

pub use own::{AddSpot, SpotAdded};
pub use saved::{SaveSpot, SpotSaved};

pub(super) use find::FoundSpot;
pub(super) use own::check_restored_spots;
