//! A boardsport friend that gets all its abilities over MCP. It is a client of the service, and
//! knows nothing of its insides. Every channel stores a message and calls [`Companion::respond`].

mod address;
mod calls;
mod channel;
mod character;
mod chat;
mod commands;
mod fold;
mod model;
mod prompt;
mod respond;
mod servers;
mod settings;
mod span;
mod telegram;
mod threads;

pub use chat::Chat;
pub use telegram::Telegram;
pub use threads::Archive;

use character::Character;
use model::Model;
use threads::Threads;

/// All that conversations share. They run side by side on one task, so nothing here is locked.
struct Companion {
    character: Character,
    model: Model,
    threads: Threads,
    /// A thread longer than this is folded.
    thread_chars: usize,
    dry_run: bool,
    trace_text: bool,
}

/// The first `most` characters, with a mark if there were more.
fn clip(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}… [cut]", &text[..end]),
        None => text.to_owned(),
    }
}
