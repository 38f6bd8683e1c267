//! What the companion keeps of a conversation without being asked, and how it forgets.

pub mod extraction;
pub mod forgetting;
pub mod recall;
pub mod summary;
