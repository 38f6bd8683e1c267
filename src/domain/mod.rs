//! The types and pure rules that the rest of the crate is built on. Nothing here does I/O, or
//! imports any other module of ours.

mod day;
mod digest;
mod failure;
pub mod forgetting;
pub mod gazetteer;
mod geo;
pub mod injury;
mod landing_date;
pub mod limits;
pub mod page;
pub mod records;
mod rider_id;
mod scope;
mod sport_set;
pub mod spreadsheet;
mod terms;
mod terrain;
pub mod text;
pub mod twins;
mod vector;
mod vocabulary;
mod web_address;

pub use day::{Day, Zone};
pub use digest::Digest;
pub use failure::{Candidate, Code, Failure, Result};
pub use geo::{Coordinates, Direction};
pub use landing_date::{DaySpan, LandingDate};
pub use rider_id::RiderId;
pub use scope::Scope;
pub use sport_set::SportSet;
pub use terms::{
    Difficulty, FactKind, ProfileField, Sport, Stage, Stance, Topic, TrickDetail, TrickStatus,
};
pub use terrain::{Terrain, TerrainMention};
pub use vector::Vector;
pub use vocabulary::Vocabulary;
pub(crate) use vocabulary::spoken_as_text;
pub use web_address::is_web_address;

/// Every request that we send has this, because common firewalls block one with no User-Agent.
pub const USER_AGENT: &str = concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION"));

/// It tells our own tokens from JWTs, and lets a scanner find one that was committed by mistake.
pub const ISSUED_TOKEN_PREFIX: &str = "tbk_";
