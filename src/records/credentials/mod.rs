//! The records that let a caller act as a rider: tokens, link codes and links.
//!
//! A caller presents one before we know who they are, so these are also found by id alone. No
//! secret is stored, only its hash.

mod copy;
mod journal;
mod link;
mod link_code;
mod link_guesses;
mod restore;
mod session;
mod token;

pub(super) use copy::copy_credentials;
pub(super) use journal::Journal;
pub use link::{Link, LinkTerms};
pub use link_code::LinkCode;
pub use link_guesses::LinkGuesses;
pub use restore::{RestoredCredentials, remove_ended_credentials};
pub use session::CredentialSession;
pub use token::{NewToken, Token, TokenHolder};
