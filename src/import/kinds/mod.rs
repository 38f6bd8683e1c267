//! One reader for each kind of catalogue record. A reader says what its kind takes from a row.

mod events;
mod films;
mod knowledge;
mod personal;
mod reader;
mod spots;
mod trick_links;
mod tricks;

pub use events::EventReader;
pub use films::FilmReader;
pub use knowledge::KnowledgeReader;
pub use reader::{RecordReader, WholeFile};
pub use spots::SpotReader;
pub use tricks::TrickReader;
