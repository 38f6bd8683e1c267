//! `mcp_link_guesses`: how many wrong codes a chat has lately sent, to any replica.

use bson::doc;
use jiff::Timestamp;

use super::session::CredentialKind;
use crate::{
    domain::{RiderId, limits::LINK_GUESS_WINDOW},
    records::{
        collections::Collection,
        record::{Record, RecordKind},
    },
    store::{Fields, date_value},
};

pub enum LinkGuessesKind {}
pub type LinkGuesses = Record<LinkGuessesKind>;

impl RecordKind for LinkGuessesKind {
    const COLLECTION: Collection = Collection::LinkGuesses;
}

impl CredentialKind for LinkGuessesKind {}

impl LinkGuesses {
    pub fn new(chat: &RiderId) -> Self {
        Self::inserted(doc! { "_id": chat.as_str() })
    }

    /// The count starts again one window after its first guess.
    pub fn count(&self) -> i32 {
        let first_guess = self.document().instant("createdAt").unwrap_or_default();
        if first_guess + LINK_GUESS_WINDOW <= Timestamp::now() {
            return 0;
        }
        self.document().integer("count").unwrap_or(0)
    }

    pub fn add_one(&mut self) {
        let count = self.count();
        if count == 0 {
            self.edit().insert("createdAt", date_value(Timestamp::now()));
        }
        self.edit().insert("count", count + 1);
    }
}
