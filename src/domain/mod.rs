//! Parsed types and pure rules. Nothing here does I/O.

mod day;
mod digest;
mod failure;
mod geo;
pub mod limits;
pub mod page;
pub mod places;
pub mod records;
mod rider_id;
pub mod text;
mod vector;
mod vocabulary;

pub use day::{Day, Zone};
pub use digest::Digest;
pub use failure::{Candidate, Code, Failure, Result};
pub use geo::{Coordinates, Direction};
pub use rider_id::RiderId;
pub use vector::Vector;
pub(crate) use vocabulary::spoken_as_text;
pub use vocabulary::{Difficulty, Sport, Stage, Stance, Topic, TrickStatus, Vocabulary};
