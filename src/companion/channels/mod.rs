//! The channels, each with the command that runs it.

mod admin;
pub mod bluesky;
mod bot;
mod lossy_text;
pub mod telegram;
pub mod terminal;
pub mod whatsapp;
