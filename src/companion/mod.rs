//! A boardsport friend that gets all its abilities over MCP. It is a client of the service, and
//! reaches riders' data in no other way.
//!
//! `channels` put messages in the inbox that `threads` keeps. The `worker` makes text of each with
//! the `senses`, and hands it to the `responder`. That builds a `prompt` with the help of `memory`,
//! asks the `model`, and calls the tools of the `servers`. The reply goes back through the outbox.

mod channel;
mod channels;
mod character;
mod embeddings;
mod formatting;
mod health;
mod live_event;
mod media;
mod memory;
mod message;
mod model;
mod prompt;
mod ranking;
mod responder;
mod senses;
mod servers;
mod settings;
mod span;
mod split;
mod threads;
mod web;
mod worker;

pub use channels::{
    bluesky::BlueskyCommand, telegram::TelegramCommand, terminal::ChatCommand,
    whatsapp::WhatsAppCommand,
};
pub use threads::{ThreadArchive, ThreadStoreFlags};

use character::Character;
use embeddings::Embeddings;
use memory::recall::RecallCache;
use model::ChatModel;
use prompt::ToolRouter;
use senses::Senses;

/// What the conversations of one process share. They run side by side on one task, so nothing here
/// is locked.
struct Companion {
    character: Character,
    model: ChatModel,
    separate_fast_model: Option<ChatModel>,
    senses: Senses,
    embeddings: Embeddings,
    router: ToolRouter,
    recall_cache: RecallCache,
    /// A thread that is longer than this is folded, however large the model's window.
    max_thread_chars: usize,
    extracts_facts: bool,
    is_dry_run: bool,
    traces_text: bool,
}

impl Companion {
    /// The model for summaries and for picking out facts.
    fn fast_model(&self) -> &ChatModel {
        self.separate_fast_model.as_ref().unwrap_or(&self.model)
    }
}
