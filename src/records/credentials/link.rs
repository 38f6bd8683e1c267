//! `mcp_links`: the chats that act as another rider. A link's id is its chat's own rider id.

use bson::{Document, doc};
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

pub enum LinkKind {}
pub type Link = Record<LinkKind>;

impl RecordKind for LinkKind {
    const COLLECTION: Collection = Collection::Links;
}

impl CredentialKind for LinkKind {}

/// What a link code offers, and what the link that is made from it gives.
#[derive(Clone)]
pub struct LinkTerms {
    pub account: RiderId,
    pub scope: Scope,
    /// The personal token that made the code. Revoking it ends the link.
    pub token_id: Option<String>,
    /// A link lasts no longer than that token.
    pub ends_at: Option<Timestamp>,
}

impl LinkTerms {
    /// `None` if the document is damaged.
    pub(super) fn read(document: &Document) -> Option<Self> {
        Some(Self {
            account: RiderId::parse(document.get_str("rider").ok()?).ok()??,
            scope: document.get_str("scope").ok()?.parse().ok()?,
            token_id: document.string("tokenId"),
            ends_at: document.instant("endsAt"),
        })
    }

    pub(super) fn add_to(&self, document: &mut Document) {
        document.insert("rider", self.account.as_str());
        document.insert("scope", self.scope.as_str());
        if let Some(token_id) = &self.token_id {
            document.insert("tokenId", token_id);
        }
        if let Some(ends_at) = self.ends_at {
            document.insert("endsAt", date_value(ends_at));
        }
    }

    pub(super) fn is_in_force(&self) -> bool {
        self.ends_at.is_none_or(|ends_at| ends_at > Timestamp::now())
    }
}

impl Link {
    pub fn new(chat: &RiderId, code_id: &str, terms: &LinkTerms) -> Self {
        let mut document = doc! {
            "_id": chat.as_str(),
            SERIAL: new_serial(),
            "codeId": code_id,
            "createdAt": date_value(Timestamp::now()),
        };
        terms.add_to(&mut document);
        Self::inserted(document)
    }

    /// `None` once the link has run out.
    pub fn terms(&self) -> Option<LinkTerms> {
        LinkTerms::read(self.document()).filter(LinkTerms::is_in_force)
    }

    pub fn is_from_code(&self, code_id: &str) -> bool {
        self.document().get_str("codeId").is_ok_and(|stored| stored == code_id)
    }

    pub fn is_from_token(&self, token_id: &str) -> bool {
        self.document().get_str("tokenId").is_ok_and(|stored| stored == token_id)
    }

    pub fn linked_at(&self) -> Timestamp {
        self.document().instant("createdAt").unwrap_or_default()
    }
}
