//! The companion on Bluesky.

mod account;
mod posting;
mod public;
mod receiving;

use super::rig::{Rig, bluesky::Bluesky};

async fn set_up() -> (Rig, Bluesky) {
    (Rig::new().await, Bluesky::start().await)
}
