//! Hearing, speaking, seeing and drawing, each through a model's API. They turn media into text and
//! text into media, and know nothing of channels or turns.

mod drawing;
mod endpoint;
mod flags;
mod hearing;
mod seeing;
mod speaking;

pub use endpoint::SenseError;
pub use flags::SenseFlags;
pub use hearing::seconds_of;

/// A sense is off unless its model is named.
pub struct Senses {
    pub hearing: Option<hearing::Hearing>,
    pub speaking: Option<speaking::Speaking>,
    pub seeing: Option<seeing::Seeing>,
    pub drawing: Option<drawing::Drawing>,
}
