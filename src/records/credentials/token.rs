//! `mcp_tokens`: the tokens that `token issue` made.

use bson::doc;
use jiff::Timestamp;

use super::{
    journal::{SERIAL, new_serial},
    session::CredentialKind,
};
use crate::{
    domain::{RiderId, Scope},
    records::{
        collections::Collection,
        record::{Record, RecordKind},
    },
    store::{Fields, date_value},
};

/// The owner of a service token. No rider can have this id.
const NO_RIDER: &str = "null";

pub enum TokenKind {}
pub type Token = Record<TokenKind>;

impl RecordKind for TokenKind {
    const COLLECTION: Collection = Collection::Tokens;
}

impl CredentialKind for TokenKind {}

#[derive(Clone)]
pub enum TokenHolder {
    Rider(RiderId),
    /// A bot, by the name that its operator gave it.
    Service(String),
}

pub struct NewToken {
    pub holder: TokenHolder,
    pub scope: Scope,
    pub expires_at: Option<Timestamp>,
}

impl Token {
    pub fn new(id: &str, hash: &str, new: &NewToken) -> Self {
        let mut document = doc! {
            "_id": id,
            SERIAL: new_serial(),
            "hash": hash,
            "scope": new.scope.as_str(),
            "createdAt": date_value(Timestamp::now()),
        };
        match &new.holder {
            TokenHolder::Rider(rider) => document.extend(doc! { "rider": rider.as_str() }),
            TokenHolder::Service(name) => {
                document.extend(doc! { "rider": NO_RIDER, "service": name });
            }
        }
        if let Some(expires_at) = new.expires_at {
            document.insert("expiresAt", date_value(expires_at));
        }
        Self::inserted(document)
    }

    pub fn has_hash(&self, hash: &str) -> bool {
        self.document().get_str("hash").is_ok_and(|stored| stored == hash)
    }

    /// `None` if the record is damaged.
    pub fn holder(&self) -> Option<TokenHolder> {
        match self.document().get_str("rider").ok()? {
            NO_RIDER => self.document().string("service").map(TokenHolder::Service),
            rider => RiderId::parse(rider).ok()?.map(TokenHolder::Rider),
        }
    }

    pub fn scope(&self) -> Scope {
        let stored = self.document().get_str("scope").unwrap_or_default();
        stored.parse().unwrap_or(Scope::Read)
    }

    pub fn issued_at(&self) -> Timestamp {
        self.document().instant("createdAt").unwrap_or_default()
    }

    pub fn expires_at(&self) -> Option<Timestamp> {
        self.document().instant("expiresAt")
    }

    pub fn has_expired(&self) -> bool {
        self.expires_at().is_some_and(|expires_at| expires_at <= Timestamp::now())
    }
}
