//! The channels, each with the command that runs it.

mod bot;
pub mod telegram;
pub mod terminal;
